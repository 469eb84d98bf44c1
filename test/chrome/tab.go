package chrome

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/audits"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/webmcp"
	"github.com/chromedp/chromedp"
)

// patience bounds every wait: a DevTools call without a deadline can hang across a reload.
const patience = 15 * time.Second

// A Tab is one visitor, with cookies of their own.
type Tab struct {
	t     testing.TB
	ctx   context.Context
	crash context.CancelCauseFunc

	mu    sync.Mutex
	frame cdp.FrameID
	// document ends soon after its page does. DevTools never answers some commands that it was sent.
	document  context.Context
	leave     context.CancelFunc
	tools     map[string]*webmcp.Tool
	changes   int
	loads     int
	responses map[string]chan *webmcp.EventToolResponded
	faults    []string
}

// Tab opens a blank tab. The test fails if its pages throw or raise an issue, unless it takes those with Faults.
func (b *Browser) Tab(t testing.TB) *Tab {
	t.Helper()
	if b.once.Do(b.start); b.err != nil {
		t.Fatal(b.err)
	}
	tab := &Tab{t: t, tools: map[string]*webmcp.Tool{}, responses: map[string]chan *webmcp.EventToolResponded{}}
	ctx, cancel := chromedp.NewContext(b.ctx, chromedp.WithNewBrowserContext(), chromedp.WithNewWindow(true), chromedp.WithListener(tab.hear))
	tab.ctx, tab.crash = context.WithCancelCause(ctx)
	t.Cleanup(func() {
		if faults := tab.Faults(); faults != nil {
			t.Errorf("the browser complained: %q", faults)
		}
		cancel()
	})
	tab.must(chromedp.Do(ctx))
	Send(tab, audits.Enable, cdp.Empty{})
	if b.WebMCP {
		Send(tab, webmcp.Enable, cdp.Empty{})
	}
	return tab
}

func (tab *Tab) hear(event any) {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	switch e := event.(type) {
	case *page.EventFrameNavigated:
		if e.Frame.ParentID == "" {
			tab.frame, tab.loads = e.Frame.ID, tab.loads+1
			clear(tab.tools)
			if tab.leave != nil {
				time.AfterFunc(200*time.Millisecond, tab.leave)
			}
			tab.document, tab.leave = context.WithCancel(context.Background())
		}
	case *webmcp.EventToolsAdded:
		for _, tool := range e.Tools {
			tab.tools[tool.Name], tab.changes = tool, tab.changes+1
		}
	case *webmcp.EventToolsRemoved:
		for _, tool := range e.Tools {
			delete(tab.tools, tool.Name)
			tab.changes++
		}
	case *webmcp.EventToolResponded:
		tab.response(e.InvocationID) <- e
	case *inspector.EventTargetCrashed:
		tab.crash(errors.New("the tab crashed"))
	case *runtime.EventExceptionThrown:
		text := e.ExceptionDetails.Text
		if e.ExceptionDetails.Exception != nil {
			text += e.ExceptionDetails.Exception.Description
		}
		tab.faults = append(tab.faults, text)
	case *runtime.EventConsoleAPICalled:
		if len(e.Args) > 0 && strings.Contains(string(e.Args[0].Value), "webmcp") {
			text := ""
			for _, arg := range e.Args {
				text += string(arg.Value) + arg.Description + " "
			}
			tab.faults = append(tab.faults, text)
		}
	case *audits.EventIssueAdded:
		text, _ := json.Marshal(e.Issue.Details)
		if strings.Contains(string(text), "FormModelContext") || e.Issue.Details.ContentSecurityPolicyIssueDetails != nil {
			tab.faults = append(tab.faults, string(text))
		}
	}
}

func (tab *Tab) response(id string) chan *webmcp.EventToolResponded {
	if tab.responses[id] == nil {
		tab.responses[id] = make(chan *webmcp.EventToolResponded, 4)
	}
	return tab.responses[id]
}

// Faults takes the exceptions, runtime warnings, CSP violations and WebMCP form issues so far.
func (tab *Tab) Faults() []string {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	faults := tab.faults
	tab.faults = nil
	return faults
}

// Counts returns how often the page has loaded and how often its tool list has changed.
func (tab *Tab) Counts() (loads, changes int) {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	return tab.loads, tab.changes
}

func (tab *Tab) must(err error) {
	tab.t.Helper()
	if err != nil {
		tab.t.Fatal(err)
	}
}

// onThisPage returns a context for one command, which is given up when the page has been left.
func (tab *Tab) onThisPage() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	tab.mu.Lock()
	defer tab.mu.Unlock()
	if tab.document != nil {
		context.AfterFunc(tab.document, cancel)
	}
	return ctx, cancel
}

// Send runs a DevTools command.
func Send[P, R any](tab *Tab, command cdp.Command[P, R], params P) R {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	result, err := chromedp.Call(ctx, command, params)
	tab.must(err)
	return result
}

// Until waits for a condition.
func (tab *Tab) Until(what string, done func() bool) {
	tab.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(2 * time.Millisecond) {
		tab.must(context.Cause(tab.ctx))
		if time.Now().After(deadline) {
			body, _ := tab.eval("location.href + '\\n' + document.body.innerText")
			tab.t.Fatalf("gave up waiting for %s; tools %v; page %s", what, tab.Tools(), body)
		}
	}
}

// settle waits for the page and its runtime. Chromium 156 can crash if a page is left
// while a form's registration is still queued, with or without this library.
func (tab *Tab) settle() {
	tab.t.Helper()
	tab.Wait(`document.readyState === "complete" &&
		(!window[Symbol.for("webmcp")] || await window[Symbol.for("webmcp")] && await new Promise(r => setTimeout(r, 10, true)))`)
}

// Start begins a navigation.
func (tab *Tab) Start(url string) {
	tab.t.Helper()
	tab.settle()
	tab.Load(func() { Send(tab, page.Navigate, page.NavigateParams{URL: url}) })
}

// Open loads a page and waits for the named tools.
func (tab *Tab) Open(url string, tools ...string) {
	tab.t.Helper()
	tab.Start(url)
	tab.settle()
	tab.WaitTools(tools...)
}

// Load does something and waits until it has brought a new document.
func (tab *Tab) Load(action func()) {
	tab.t.Helper()
	before, _ := tab.Counts()
	action()
	tab.Until("a new page", func() bool { loads, _ := tab.Counts(); return loads > before })
}

func (tab *Tab) eval(script string) (string, error) {
	ctx, cancel := tab.onThisPage()
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[string](
		"(async () => { const v = await ("+script+"); return typeof v === 'string' ? v : String(JSON.stringify(v)) })()", chromedp.EvalAwaitPromise))
}

// Eval returns an expression's value: a string as it is, anything else as JSON.
func (tab *Tab) Eval(script string) string {
	tab.t.Helper()
	value, err := tab.eval(script)
	tab.must(err)
	return value
}

// Wait waits until an expression is truthy.
func (tab *Tab) Wait(script string) {
	tab.t.Helper()
	tab.Until(script, func() bool { value, _ := tab.eval("!!(" + script + ")"); return value == "true" })
}

// WaitText waits until the page shows the text.
func (tab *Tab) WaitText(text string) {
	tab.t.Helper()
	tab.Wait(fmt.Sprintf("document.body.innerText.includes(%q)", text))
}
