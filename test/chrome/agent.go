package chrome

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/webmcp"
	"github.com/chromedp/chromedp"

	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// Tool returns what an agent sees of a tool, or nil. A declarative one has a BackendNodeID.
func (tab *Tab) Tool(name string) *webmcp.Tool {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	return tab.tools[name]
}

// WaitTools waits until the runtime has started and these tools are listed.
func (tab *Tab) WaitTools(names ...string) {
	tab.t.Helper()
	if len(names) > 0 {
		tab.Wait(`window[Symbol.for("webmcp")] && await window[Symbol.for("webmcp")]`)
	}
	tab.Until(fmt.Sprint("the tools ", names), func() bool {
		return !slices.ContainsFunc(names, func(name string) bool { return tab.Tool(name) == nil })
	})
}

// WaitGone waits until a tool is no longer listed.
func (tab *Tab) WaitGone(name string) {
	tab.t.Helper()
	tab.Until(name+" to go", func() bool { return tab.Tool(name) == nil })
}

// A Result is how a call ended.
type Result struct {
	toolkit.Result
	// Refused is the browser's own message, if it never gave the page's answer.
	Refused string
	// Raw is the output as the agent reads it.
	Raw string
}

// A Pending is a call that has been started.
type Pending struct {
	tab     *Tab
	id      string
	refused error
}

// The generated command sends toolId, which Chromium 156 refuses.
var invokeTool = cdp.Command[map[string]any, webmcp.InvokeToolResult]{Method: "WebMCP.invokeTool"}

// Begin starts a call with a JSON input.
func (tab *Tab) Begin(name, input string) *Pending {
	tab.mu.Lock()
	frame := tab.frame
	tab.mu.Unlock()
	ctx, cancel := tab.onThisPage()
	defer cancel()
	started, err := chromedp.Call(ctx, invokeTool, map[string]any{"frameId": frame, "toolName": name, "input": json.RawMessage(input)})
	return &Pending{tab, started.InvocationID, err}
}

// Call makes a call and waits for its end.
func (tab *Tab) Call(name, input string) Result {
	tab.t.Helper()
	return tab.Begin(name, input).Result()
}

// Cancel cancels the call, as an agent can.
func (p *Pending) Cancel() {
	p.tab.t.Helper()
	Send(p.tab, webmcp.CancelInvocation, webmcp.CancelInvocationParams{InvocationID: p.id})
}

// Result waits for the call's end.
func (p *Pending) Result() Result {
	p.tab.t.Helper()
	if p.refused != nil {
		return Result{Refused: p.refused.Error()}
	}
	p.tab.mu.Lock()
	response := p.tab.response(p.id)
	p.tab.mu.Unlock()
	select {
	case e := <-response:
		r := Result{Raw: string(e.Output)}
		_ = json.Unmarshal(e.Output, &r.Raw) // output with Latin-1 letters comes as a string of JSON
		if e.Status != "Completed" || json.Unmarshal([]byte(r.Raw), &r.Result) != nil {
			r.Refused = fmt.Sprint(e.Status, ": ", e.ErrorText, r.Raw)
		}
		return r
	case <-time.After(patience):
		return Result{Refused: "no answer"}
	}
}

// Verdict is the result's code, or its status if it has none.
func (r Result) Verdict() string {
	switch {
	case r.Refused != "":
		return "refused by the browser: " + r.Refused
	case r.Code != "":
		return string(r.Code)
	}
	return string(r.Status)
}

// Tools returns the sorted names of the tools that an agent sees.
func (tab *Tab) Tools() []string {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	names := make([]string, 0, len(tab.tools))
	for name := range tab.tools {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}
