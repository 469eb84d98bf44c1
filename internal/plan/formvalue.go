package plan

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// convert reads one value as browsers write it. The zero token means empty.
func (f *former) convert(field *Field, s string) token {
	if field.Types&(String|Integer) == Integer && isPlainInteger(s) {
		return token{'0', s}
	}
	if !utf8.ValidString(s) {
		return token{kindProblem, "is not valid UTF-8"}
	}
	trimmed := s
	if s != "" && (!isVisibleASCII(s[0]) || !isVisibleASCII(s[len(s)-1])) {
		trimmed = strings.TrimSpace(s)
	}
	if field.Types&String != 0 {
		// Indentation in a text, and spaces in a password, are content.
		if f.trim && len(trimmed) < len(s) && !strings.Contains(trimmed, "\n") && !IsPassword(field.Name) {
			s = trimmed
		}
		if s == "" {
			return token{}
		}
		if strings.IndexByte(s, '\r') >= 0 {
			s = strings.ReplaceAll(s, "\r\n", "\n")
		}
		if field.format != nil && field.format.complete != nil {
			s = field.format.complete(s)
		}
		return token{'"', s}
	}
	if trimmed == "" {
		return token{}
	}
	if field.Types&Number != 0 {
		if literal, ok := numberLiteral(trimmed); ok {
			return token{'0', literal}
		}
		return token{kindProblem, "must be a number in the digits 0 to 9, with a point for decimals and no other marks"}
	}
	if value, ok := ParseBool(trimmed); !ok {
		return token{kindProblem, "must be " + describe(field.Types)}
	} else if value {
		return token{kind: 't'}
	}
	return token{kind: 'f'}
}

// ParseBool reads the words that forms use for yes and no.
func ParseBool(s string) (value, ok bool) {
	switch s {
	case "on", "true", "1", "yes":
		return true, true
	case "off", "false", "0", "no":
		return false, true
	}
	if lower := strings.ToLower(s); lower != s {
		return ParseBool(lower)
	}
	return false, false
}

func isVisibleASCII(c byte) bool { return c > ' ' && c <= '~' }

func isPlainInteger(s string) bool {
	for i := range len(s) {
		if s[i]-'0' > 9 {
			return false
		}
	}
	return s != "" && s[0] != '0'
}

// numberLiteral rewrites what a number input allows ("+5", "007", ".5", "5.") in JSON's syntax.
func numberLiteral(s string) (string, bool) {
	digits := func(s string) (string, string) {
		i := 0
		for i < len(s) && s[i]-'0' <= 9 {
			i++
		}
		return s[:i], s[i:]
	}
	sign, rest := "", s
	if s[0] == '-' || s[0] == '+' {
		sign, rest = strings.TrimPrefix(s[:1], "+"), s[1:]
	}
	whole, rest := digits(rest)
	var point, fraction string
	if strings.HasPrefix(rest, ".") {
		if fraction, rest = digits(rest[1:]); fraction != "" {
			point = "."
		}
	}
	if whole == "" && fraction == "" {
		return "", false
	}
	if rest != "" {
		if _, err := strconv.Atoi(rest[1:]); err != nil || rest[0]|0x20 != 'e' {
			return "", false
		}
	}
	if whole != "" && s[0] != '+' && (whole[0] != '0' || len(whole) == 1) && len(sign)+len(whole)+len(point)+len(fraction)+len(rest) == len(s) {
		return s, true
	}
	if whole = strings.TrimLeft(whole, "0"); whole == "" {
		whole = "0"
	}
	return sign + whole + point + fraction + rest, true
}
