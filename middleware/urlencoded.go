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
		end := skipPlain(text, 0)
		name, value := text[:end], ""
		if end < len(text) && text[end] == '=' {
			end = skipPlain(text, end+1)
			value = text[len(name)+1 : end]
		}
		if end < len(text) && text[end] != '&' {
			pair, _, _ := strings.Cut(text, "&")
			if end = len(pair); plain.Cap()-plain.Len() < end {
				plain.Grow(max(end, min(len(text), 64)))
			}
			name, value, _ = strings.Cut(pair, "=")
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

func skipPlain(text string, i int) int {
	for i < len(text) && !marksPair[text[i]] {
		i++
	}
	return i
}

// firstValue finds one field without parsing the others.
func firstValue(text, name string) string {
	var plain strings.Builder
	for pair := range strings.SplitSeq(text, "&") {
		if written, value, _ := strings.Cut(pair, "="); len(written) >= len(name) && unescape(&plain, written) == name {
			return unescape(&plain, value)
		}
	}
	return ""
}

// unescape returns s, or its plain text at the end of out.
func unescape(out *strings.Builder, s string) string {
	i := 0
	for i < len(s) && s[i] != '%' && s[i] != '+' {
		i++
	}
	if i == len(s) {
		return s
	}
	start := out.Len()
	out.WriteString(s[:i])
	var batch [64]byte // the Builder is slow to take single bytes
	for i < len(s) {
		n := 0
		for ; n < len(batch) && i < len(s); n, i = n+1, i+1 {
			switch batch[n] = s[i]; {
			case s[i] == '+':
				batch[n] = ' '
			case s[i] == '%' && i+2 < len(s) && hexValues[s[i+1]] != 0 && hexValues[s[i+2]] != 0:
				batch[n], i = (hexValues[s[i+1]]-1)<<4|(hexValues[s[i+2]]-1), i+2
			}
		}
		out.Write(batch[:n])
	}
	return out.String()[start:]
}
