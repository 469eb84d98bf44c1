package browser

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/echo-webmcp/echo-webmcp/test/chrome"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
	"github.com/echo-webmcp/echo-webmcp/webmcptest"
)

// A driver plays a scenario, in Chromium or with the test kit.
type driver interface {
	signIn(path, user string)
	open(path string)
	// waitTools waits for exactly these tools.
	waitTools(names string)
	// call makes a call, and answers "approve" or "decline" if that is given.
	call(tool, input, answer string) toolkit.Result
}

// A play is one run of a scenario, with what the agent was told.
type play struct {
	driver
	t          *testing.T
	transcript []string
}

func (p *play) do(tool, input, verdict string, answer ...string) toolkit.Result {
	p.t.Helper()
	r := p.call(tool, input, strings.Join(answer, ""))
	if got := (chrome.Result{Result: r}).Verdict(); got != verdict {
		p.t.Fatalf("%s %s: got %+v, want %s", tool, input, r, verdict)
	}
	p.transcript = append(p.transcript, fmt.Sprint(tool, input, r.Status, r.Code, r.Fields, normal(r.Data), r.Page))
	return r
}

func normal(data json.RawMessage) string {
	var value any
	_ = json.Unmarshal(data, &value)
	return fmt.Sprint(value)
}

// bothWays plays a scenario through the kit and through Chromium, which must agree.
func bothWays[App any](t *testing.T, build func(*testing.T) (App, http.Handler), scenario func(*testing.T, *play, App)) {
	var transcripts [2][]string
	for i, name := range []string{"kit", "chromium"} {
		t.Run(name, func(t *testing.T) {
			app, handler := build(t)
			p := &play{t: t}
			if name == "kit" {
				p.driver = &kitDriver{t, webmcptest.Open(t, handler, "/")}
			} else {
				p.driver = &chromeDriver{t, agent.Tab(t), serve(t, handler)}
			}
			scenario(t, p, app)
			transcripts[i] = p.transcript
		})
	}
	if !t.Failed() && transcripts[0] != nil && transcripts[1] != nil && !slices.Equal(transcripts[0], transcripts[1]) {
		t.Errorf("the kit and Chromium disagree:\n%s\n\n%s", strings.Join(transcripts[0], "\n"), strings.Join(transcripts[1], "\n"))
	}
}

type kitDriver struct {
	t *testing.T
	v *webmcptest.Visitor
}

func (d *kitDriver) open(path string) { d.v.Open(path) }

func (d *kitDriver) signIn(path, user string) {
	d.v.Open(path)
	if path == "/" {
		d.v.PostJSON("/api/login", map[string]string{"email": user + "@example.com", "password": user + "-password"},
			http.Header{"X-Request-Token": {d.v.Attr("meta[name=request-token]", "content")}})
		return
	}
	d.v.Submit("#login", url.Values{"email": {user + "@example.com"}, "password": {user + "-password"}})
}

func (d *kitDriver) waitTools(names string) {
	d.t.Helper()
	equal(d.t, "tools", strings.Join(d.v.Tools(), " "), names)
}

func (d *kitDriver) call(tool, input, answer string) toolkit.Result {
	d.t.Helper()
	r := d.v.Call(tool, json.RawMessage(input))
	switch answer {
	case "approve":
		r = r.Approve()
	case "decline":
		r = r.Decline()
	}
	return r.Result
}

type chromeDriver struct {
	t   *testing.T
	tab *chrome.Tab
	*site
}

func (d *chromeDriver) open(path string) { d.tab.Open(d.URL + path) }

func (d *chromeDriver) signIn(path, user string) {
	d.open(path)
	d.tab.Type("#login [name=email]", user+"@example.com")
	d.tab.Type("#login [name=password]", user+"-password")
	d.tab.Load(func() { d.tab.Click("#login button") })
}

func (d *chromeDriver) waitTools(names string) {
	d.t.Helper()
	d.tab.Until("exactly the tools "+names, func() bool { return strings.Join(d.tab.Tools(), " ") == names })
}

func (d *chromeDriver) call(tool, input, answer string) toolkit.Result {
	d.t.Helper()
	d.tab.WaitTools(tool)
	pending := d.tab.Begin(tool, input)
	if answer != "" {
		d.tab.Click("dialog button[value=" + answer + "]")
	}
	loads, _ := d.tab.Counts()
	r := pending.Result()
	if r.Refused != "" {
		d.t.Fatalf("%s %s: %s", tool, input, r.Refused)
	}
	// A page with no tool left after a write is on its way out.
	if r.Page != "" && len(d.tab.Tools()) == 0 {
		d.tab.Until("the next page", func() bool { now, _ := d.tab.Counts(); return now > loads || len(d.tab.Tools()) > 0 })
		d.tab.Wait(`document.readyState === "complete"`)
	}
	return r.Result
}
