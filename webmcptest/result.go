package webmcptest

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// A Result is what the agent would receive, and what a test wants to know besides.
type Result struct {
	toolkit.Result
	// Ran is whether the handler was started.
	Ran bool
	// Summary is set while the call waits for Approve or Decline.
	Summary string

	call  *call
	token string
}

// Approve approves the call that waits, with the answer to its Challenge if it has one.
// If the summary has changed meanwhile, the result waits again.
func (r Result) Approve(answer ...string) Result {
	r.call.t.Helper()
	return r.decide("answer", cmp.Or(answer...))
}

// Decline declines the call that waits.
func (r Result) Decline() Result {
	r.call.t.Helper()
	return r.decide("declined", "1")
}

func (r Result) decide(claim, value string) Result {
	r.call.t.Helper()
	if r.token == "" {
		r.call.t.Fatalf("webmcptest: %s did not ask for approval; its result is %s", r.call.tool.Name, r)
	}
	r.call.claims.Set("approval", r.token)
	r.call.claims.Set(claim, value)
	return r.call.send()
}

// WantOK fails the test unless the call succeeded. It unmarshals the data into data, unless that is nil.
func (r Result) WantOK(data any) {
	t := r.call.t
	t.Helper()
	if r.Status != toolkit.OK {
		t.Fatalf("%s: got %s, want ok", r.call.tool.Name, r)
	}
	if data == nil {
		return
	}
	if err := json.Unmarshal(r.Data, data); err != nil {
		t.Fatalf("%s: the data %s: %v", r.call.tool.Name, r.Data, err)
	}
}

// WantError fails the test unless the call failed with this code.
func (r Result) WantError(code toolkit.Code) {
	r.call.t.Helper()
	if r.Code != code || r.token != "" {
		r.call.t.Fatalf("%s: got %s, want %s", r.call.tool.Name, r, code)
	}
}

func (r Result) String() string {
	if r.token != "" {
		return fmt.Sprintf("a request to approve %q", r.Summary)
	}
	text, _ := json.Marshal(r.Result)
	return string(text)
}
