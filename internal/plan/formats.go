package plan

import (
	"net/url"
	"regexp"
	"time"
)

type format struct {
	valid   func(string) bool
	message string
	// complete adds what a browser's control leaves out.
	complete func(string) string
}

var formats = map[string]*format{
	"email": {valid: isEmail, message: "must be an email address such as name@example.com, in ASCII letters"},
	"uri":   {valid: isURI, message: "must be an absolute URI such as https://example.com/page, with spaces and non-ASCII letters percent-encoded"},
	"uuid":  {valid: isUUID, message: "must be a UUID such as 123e4567-e89b-12d3-a456-426614174000"},
	"date":  {valid: isDate, message: "must be a real date written as 2027-01-31"},
	"time":  {valid: isTime, message: "must be a time with an offset, such as 14:30:00Z", complete: completeTime},
	"date-time": {
		valid:   func(s string) bool { return len(s) > 11 && isDate(s[:10]) && s[10]|0x20 == 't' && isTime(s[11:]) },
		message: "must be a date and time with an offset, such as 2027-01-31T14:30:00Z",
		complete: func(s string) string {
			if len(s) > 11 && (s[10] == 'T' || s[10] == ' ') {
				return s[:10] + "T" + completeTime(s[11:])
			}
			return s
		},
	},
}

func byteSet(chars string) (set [256]bool) {
	for i := range len(chars) {
		set[chars[i]] = true
	}
	return set
}

// skip returns the first offset from i whose byte is not in the set.
func skip(s string, i int, set *[256]bool) int {
	for i < len(s) && set[s[i]] {
		i++
	}
	return i
}

const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

var (
	localBytes = byteSet(alphanumeric + ".!#$%&'*+/=?^_`{|}~-")
	labelBytes = byteSet(alphanumeric + "-")
	uriBytes   = byteSet(alphanumeric + "-._~:/?#[]@!$&'()*+,;=%")
	hexBytes   = byteSet("0123456789abcdefABCDEF")

	localTime = regexp.MustCompile(`^\d\d:\d\d(:\d\d(\.\d+)?)?$`)
	isTime    = regexp.MustCompile(`^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,9})?([Zz]|[+-]([01]\d|2[0-3]):[0-5]\d)$`).MatchString
)

// isEmail is the rule of HTML's input type=email.
func isEmail(s string) bool {
	i := skip(s, 0, &localBytes)
	if i == 0 || i == len(s) || s[i] != '@' {
		return false
	}
	for {
		label := i + 1
		if i = skip(s, label, &labelBytes); i == label || i-label > 63 || s[label] == '-' || s[i-1] == '-' {
			return false
		}
		if i == len(s) || s[i] != '.' {
			return i == len(s)
		}
	}
}

func isURI(s string) bool {
	u, err := url.Parse(s)
	_, escapes := url.PathUnescape(s)
	return err == nil && escapes == nil && u.Scheme != "" && skip(s, 0, &uriBytes) == len(s)
}

func isUUID(s string) bool {
	if len(s) != 36 {
		return false
	}
	for i := range len(s) {
		if dash := i == 8 || i == 13 || i == 18 || i == 23; dash && s[i] != '-' || !dash && !hexBytes[s[i]] {
			return false
		}
	}
	return true
}

func isDate(s string) bool {
	_, err := time.Parse(time.DateOnly, s)
	return err == nil
}

// completeTime reads a control's wall-clock time as UTC, since the browser sends no zone.
func completeTime(s string) string {
	switch {
	case !localTime.MatchString(s):
		return s
	case len(s) == len("14:30"):
		return s + ":00Z"
	}
	return s + "Z"
}
