package webmcp

import (
	"strings"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

var (
	marksPair = [256]bool{'&': true, '=': true, '%': true, '+': true}
	// hexValues are one too high, so that zero means no digit.
	hexValues = func() (values [256]byte) {
		for i := range byte(16) {
			values["0123456789abcdef"[i]], values["0123456789ABCDEF"[i]] = i+1, i+1
		}
		return values
	}()
)

// parsePairs appends the fields of a form or a query. Unlike url.ParseQuery it keeps their
// order, keeps a stray percent sign as browsers do, and seldom allocates.
func parsePairs(pairs []plan.Pair, text string) ([]plan.Pair, error) {
	var plain strings.Builder
	for text != "" {
		end, equals, escaped := 0, -1, false
		for ; end < len(text); end++ {
			c := text[end]
			if !marksPair[c] {
				continue
			}
			if c == '&' {
				break
			} else if c != '=' {
				escaped = true
			} else if equals < 0 {
				equals = end
			}
		}
		name, value := text[:end], ""
		if equals >= 0 {
			name, value = text[:equals], text[equals+1:end]
		}
		if escaped {
			if plain.Cap()-plain.Len() < end {
				plain.Grow(max(end, min(len(text), 64)))
			}
			name, value = unescape(&plain, name), unescape(&plain, value)
		}
		if name != "" {
			if len(pairs) == maxPairs {
				return nil, toolkit.Fail(toolkit.TooLarge, "The form has more than 20,000 fields, so nothing was done.")
			}
			pairs = append(pairs, plan.Pair{Name: name, Value: value})
		}
		text = text[min(end+1, len(text)):]
	}
	return pairs, nil
}

// findPair returns the first field of that name, still encoded.
func findPair(text, name string) string {
	var plain strings.Builder
	for pair := range strings.SplitSeq(text, "&") {
		if written, _, _ := strings.Cut(pair, "="); len(written) >= len(name) && unescape(&plain, written) == name {
			return pair
		}
	}
	return ""
}

// unescape returns s, or its plain text at the end of out.
func unescape(out *strings.Builder, s string) string {
	start, from := out.Len(), 0
	for i := 0; i < len(s); i++ {
		c, next := s[i], i+1
		switch {
		case c == '+':
			c = ' '
		case c == '%' && i+2 < len(s) && hexValues[s[i+1]] != 0 && hexValues[s[i+2]] != 0:
			c, next = (hexValues[s[i+1]]-1)<<4|(hexValues[s[i+2]]-1), i+3
		default:
			continue
		}
		if from < i {
			out.WriteString(s[from:i])
		}
		out.WriteByte(c)
		from, i = next, next-1
	}
	if from == 0 {
		return s
	}
	out.WriteString(s[from:])
	return out.String()[start:]
}
