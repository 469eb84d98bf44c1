package outcome

import (
	"cmp"
	"net/http"

	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

var codes = map[toolkit.Code]struct {
	status  int
	message string
}{
	toolkit.InvalidInput:    {http.StatusUnprocessableEntity, "The input is not valid, so nothing was done."},
	toolkit.Unauthenticated: {http.StatusUnauthorized, "The person is not signed in. Ask them to sign in, then try again."},
	toolkit.Forbidden:       {http.StatusForbidden, "This is not allowed."},
	toolkit.Unavailable:     {http.StatusConflict, "This is not available now."},
	toolkit.NotFound:        {http.StatusNotFound, "Nothing was found, or the person may not see it."},
	toolkit.Rejected:        {http.StatusUnprocessableEntity, "The app refused this."},
	toolkit.Declined:        {http.StatusForbidden, "The person declined. Nothing was done; do not try again unless they ask."},
	toolkit.RateLimited:     {http.StatusTooManyRequests, "Too many calls. Wait before trying again."},
	toolkit.TooLarge:        {http.StatusRequestEntityTooLarge, "The request is too large."},
	toolkit.Internal:        {http.StatusInternalServerError, "The app failed."},
}

// Failure returns an error result, with the code's own sentence if there is no message.
func Failure(code toolkit.Code, message string) toolkit.Result {
	if _, known := codes[code]; !known {
		code = toolkit.Rejected
	}
	return toolkit.Result{Status: toolkit.Failed, Code: code, Message: cmp.Or(message, codes[code].message)}
}

// Unconfirmed returns the result of a write whose end is unknown.
func Unconfirmed(reason string) toolkit.Result {
	return toolkit.Result{Status: toolkit.Unconfirmed, Message: "The request was sent, but " + reason + ". Check before repeating it."}
}

// HTTPStatus returns the status that a result is sent with.
func HTTPStatus(r *toolkit.Result) int {
	switch r.Status {
	case toolkit.OK:
		return http.StatusOK
	case toolkit.Unconfirmed:
		return http.StatusAccepted
	}
	return codes[r.Code].status
}

// ForStatus reads an honest 4xx or 5xx. The message of a 5xx is dropped, since it may leak.
func ForStatus(status int, message string) Verdict {
	switch status {
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		return failure(toolkit.InvalidInput, message)
	case http.StatusUnauthorized:
		return signedOut()
	case http.StatusForbidden:
		return failure(toolkit.Forbidden, message)
	case http.StatusNotFound, http.StatusGone:
		return failure(toolkit.NotFound, message)
	case http.StatusRequestEntityTooLarge:
		return failure(toolkit.TooLarge, message)
	case http.StatusTooManyRequests:
		return failure(toolkit.RateLimited, message)
	}
	if status >= 500 {
		return failure(toolkit.Internal, "")
	}
	return failure(toolkit.Rejected, message)
}

func failure(code toolkit.Code, message string) Verdict {
	return Verdict{Result: Failure(code, message)}
}
func signedOut() Verdict                { return failure(toolkit.Unauthenticated, "") }
func unconfirmed(reason string) Verdict { return Verdict{Result: Unconfirmed(reason)} }
