package toolkit

import (
	"encoding/json"
	"strings"
)

// Status says whether a call took effect.
type Status string

// The statuses of a [Result].
const (
	OK     Status = "ok"
	Failed Status = "error"
	// Unconfirmed means that the request was sent and nothing shows how it ended.
	Unconfirmed Status = "unconfirmed"
)

// Code is the kind of a failure.
type Code string

// The codes of an [Error].
const (
	InvalidInput    Code = "invalid_input"   // the input breaks a rule
	Unauthenticated Code = "unauthenticated" // the person must sign in
	Forbidden       Code = "forbidden"       // the person, or their agent, may not do this
	Unavailable     Code = "unavailable"     // the tool is not on offer now
	NotFound        Code = "not_found"       // the input names nothing that exists
	Rejected        Code = "rejected"        // the input is valid, and the app said no
	Declined        Code = "declined"        // the person did not approve
	RateLimited     Code = "rate_limited"    // too many calls
	TooLarge        Code = "too_large"       // the input or the answer passes a limit
	Internal        Code = "internal"        // the app failed; the details are only logged
)

// A Result is what the agent receives from every call.
type Result struct {
	Status  Status       `json:"status"`
	Code    Code         `json:"code,omitempty"`
	Message string       `json:"message,omitempty"`
	Fields  []FieldError `json:"fields,omitempty"`
	// Data is the handler's return value, or what the tool read.
	Data json.RawMessage `json:"data,omitempty"`
	// Omitted counts the items that the output budget cut from each list, by its path.
	Omitted map[string]int `json:"omitted,omitempty"`
	// RetryAfter is the wait, in seconds, of a [RateLimited] call.
	RetryAfter int `json:"retry_after,omitempty"`
	// Page is where the person is after a write.
	Page string `json:"page,omitempty"`
	// Stale is set when that page could not be brought up to date.
	Stale bool `json:"stale,omitempty"`
}

// An Error refuses a call with words that are meant for the agent and the person.
// Any other error that a handler returns is reported as [Internal].
type Error struct {
	// Code defaults to [Rejected].
	Code    Code
	Message string
	Fields  []FieldError
}

// A FieldError is a problem with one value of the input.
type FieldError struct {
	// Path is the field's name, or a path such as items[2].qty. It is empty for the whole input.
	Path string `json:"path"`
	// Message continues the path as a sentence: "must be at most 20".
	Message string `json:"message"`
}

// Fail returns an [*Error] that is about the call as a whole.
func Fail(code Code, message string) error { return &Error{Code: code, Message: message} }

// FailField returns an [*Error] that is about one field. A person sees the message beside its control.
func FailField(code Code, path, message string) error {
	return &Error{Code: code, Fields: []FieldError{{path, message}}}
}

func (e *Error) Error() string {
	parts := make([]string, len(e.Fields))
	for i, f := range e.Fields {
		if parts[i] = f.Path + " " + f.Message; f.Path == "" {
			parts[i] = "the input " + f.Message
		}
	}
	return strings.TrimSpace(e.Message + " " + strings.Join(parts, "; "))
}
