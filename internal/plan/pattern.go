package plan

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// A Pattern is one ECMA-262 expression, in Unicode mode, in the three dialects that must agree.
type Pattern struct {
	Source string
	// HTML is for the pattern attribute, which is anchored and uses the v flag.
	HTML string
	re   *regexp.Regexp
}

// RE2's \s is ASCII only, so ECMA-262's set and its complement are spelt out.
const (
	spaces    = `\t-\r \x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}`
	nonSpaces = `\x00-\x08\x0e-\x1f!-\x{9f}\x{a1}-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`
	everyRune = `\x00-\x{10ffff}`
)

var (
	quantifier  = regexp.MustCompile(`^(?:[*+?]|\{(?:0|[1-9]\d*)(?:,(?:0|[1-9]\d*)?)?\})\??`)
	groupOpener = regexp.MustCompile(`^\((?:\?:|\?<[A-Za-z_]\w*>)?`)
	codeEscape  = regexp.MustCompile(`^(?:x([[:xdigit:]]{2})|u([[:xdigit:]]{4})|u\{([[:xdigit:]]{1,6})\})`)
	property    = regexp.MustCompile(`^[pP]\{(?:(Script|sc|General_Category|gc)=)?(\w+)\}`)
)

type translator struct {
	rest      string
	re2, html strings.Builder
}

func compilePattern(source string) (*Pattern, error) {
	t := translator{rest: source}
	depth, repeatable := 0, false
	anchored, endsInAnchor := strings.HasPrefix(source, "^"), false
	for t.rest != "" {
		var err error
		c, after := t.rest[0], true
		switch q := quantifier.FindString(t.rest); {
		case q != "" && repeatable:
			t.copy(len(q))
			after = false
		case strings.IndexByte("*+?{}]", c) >= 0:
			err = fmt.Errorf("%q has nothing to repeat or close (lookarounds and flags are not supported)", c)
		case c == '(':
			t.rest = t.rest[len(groupOpener.FindString(t.rest)):]
			t.emit("(?:", "(?:")
			depth, after = depth+1, false
		case c == ')':
			t.copy(1)
			depth--
		case c == '|', c == '^', c == '$':
			t.copy(1)
			anchored, after = anchored && (c != '|' || depth > 0), false
		case strings.HasPrefix(t.rest, `\b`), strings.HasPrefix(t.rest, `\B`):
			t.copy(2)
			after = false
		case c == '.':
			t.rest = t.rest[1:]
			t.emit(`[^\n\r\x{2028}\x{2029}]`, ".")
		case c == '[':
			err = t.class()
		default:
			t.re2.WriteByte('[')
			_, err = t.atom(false)
			t.re2.WriteByte(']')
		}
		if err != nil {
			return nil, err
		}
		repeatable, endsInAnchor = after, c == '$'
	}
	re, err := regexp.Compile(t.re2.String())
	if err != nil {
		return nil, err
	}
	html := t.html.String()
	if !anchored || !endsInAnchor {
		html = `[\s\S]*(?:` + html + `)[\s\S]*`
	}
	return &Pattern{Source: source, HTML: html, re: re}, nil
}

func (t *translator) emit(re2, html string) {
	t.re2.WriteString(re2)
	t.html.WriteString(html)
}

func (t *translator) copy(n int) {
	t.emit(t.rest[:n], t.rest[:n])
	t.rest = t.rest[n:]
}

func (t *translator) class() error {
	if rest, ok := strings.CutPrefix(t.rest, "[]"); ok {
		t.rest = rest
		t.emit("[^"+everyRune+"]", "[]")
		return nil
	}
	if rest, ok := strings.CutPrefix(t.rest, "[^]"); ok {
		t.rest = rest
		t.emit("["+everyRune+"]", `[\s\S]`)
		return nil
	}
	t.copy(1)
	if strings.HasPrefix(t.rest, "^") {
		t.copy(1)
	}
	for !strings.HasPrefix(t.rest, "]") {
		low, err := t.atom(true)
		if err != nil {
			return err
		}
		if strings.HasPrefix(t.rest, "-") && !strings.HasPrefix(t.rest, "-]") {
			t.copy(1)
			if high, err := t.atom(true); err != nil {
				return err
			} else if low < 0 || high < low {
				return errors.New("a range must run from one character up to another; write a literal - as \\-")
			}
		}
	}
	t.copy(1)
	return nil
}

// atom translates one character, or one set of them, for which it returns -1.
func (t *translator) atom(inClass bool) (rune, error) {
	if t.rest == "" || t.rest == `\` {
		return 0, errors.New("it ends too early")
	}
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	if r == '\\' {
		var err error
		if r, err = t.escape(inClass); err != nil || r < 0 {
			return r, err
		}
	}
	// The v flag reserves most punctuation inside a class; a code is safe everywhere.
	html := string(r)
	if !unicode.IsLetter(r) && !unicode.IsDigit(r) && (inClass || !strings.ContainsRune(" -_@:,", r)) {
		html = fmt.Sprintf(`\u{%x}`, r)
	}
	t.emit(fmt.Sprintf(`\x{%x}`, r), html)
	return r, nil
}

func (t *translator) escape(inClass bool) (rune, error) {
	if r, ok := t.code(); ok {
		if rest, ok := strings.CutPrefix(t.rest, `\`); ok && utf16.IsSurrogate(r) {
			t.rest = rest
			low, _ := t.code()
			if pair := utf16.DecodeRune(r, low); pair != unicode.ReplacementChar {
				r = pair
			}
		}
		if !utf8.ValidRune(r) {
			return 0, fmt.Errorf("U+%X is not a character", r)
		}
		return r, nil
	}
	if m := property.FindStringSubmatch(t.rest); m != nil {
		t.rest = t.rest[len(m[0]):]
		known := unicode.Categories[m[2]] != nil || unicode.CategoryAliases[m[2]] != ""
		if m[1] == "Script" || m[1] == "sc" {
			known = unicode.Scripts[m[2]] != nil
		}
		if !known {
			return 0, fmt.Errorf(`\%s is not a general category or Script=name`, m[0])
		}
		t.emit(`\`+m[0][:2]+m[2]+"}", `\`+m[0])
		return -1, nil
	}
	c := t.rest[0]
	t.rest = t.rest[1:]
	control := strings.IndexByte("tnvfr", c)
	switch {
	case strings.IndexByte("dDwW", c) >= 0:
		t.emit(`\`+string(c), `\`+string(c))
	case c == 's':
		t.emit(spaces, `\s`)
	case c == 'S':
		t.emit(nonSpaces, `\S`)
	case control >= 0:
		return '\t' + rune(control), nil
	case c == 'b':
		return '\b', nil
	case c == 'c' && t.rest != "" && (t.rest[0]|0x20)-'a' < 26:
		c, t.rest = t.rest[0], t.rest[1:]
		return rune(c % 32), nil
	case c == '0' && (t.rest == "" || t.rest[0]-'0' > 9):
		return 0, nil
	case strings.IndexByte(`^$\.*+?()[]{}|/`, c) >= 0, c == '-' && inClass:
		return rune(c), nil
	default:
		return 0, fmt.Errorf(`\%c is a back-reference or not an escape in Unicode mode`, c)
	}
	return -1, nil
}

func (t *translator) code() (rune, bool) {
	m := codeEscape.FindStringSubmatch(t.rest)
	if m == nil {
		return 0, false
	}
	t.rest = t.rest[len(m[0]):]
	r, _ := strconv.ParseInt(m[1]+m[2]+m[3], 16, 32)
	return rune(r), true
}
