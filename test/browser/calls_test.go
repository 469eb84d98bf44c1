package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// These tests follow what Chromium does to a page that uses WebMCP naively.

type none struct{}

type note struct {
	Text string `json:"text" jsonschema_description:"Text"`
}

var home = []string{"/"}

// noteApp has the tool "note", which keeps its text, and a home page with the given markup.
func noteApp(config webmcp.Config, tool webmcp.Tool, page echo.HandlerFunc) (*echo.Echo, *webmcp.MCP, *log[string]) {
	e, mcp := newApp(config)
	notes := new(log[string])
	e.GET("/", page)
	tool.Name, tool.Description, tool.Pages = "note", "Keep a note.", home
	webmcp.Handle(mcp, e, "POST /notes", tool, func(_ echo.Context, in note) (note, error) {
		notes.add(in.Text)
		return in, nil
	}, func(c echo.Context, _ note) error { return c.Redirect(http.StatusSeeOther, "/") })
	return e, mcp, notes
}

func TestBackToBackAcrossNavigations(t *testing.T) {
	e, _, notes := noteApp(webmcp.Config{PerMinute: -1}, webmcp.Tool{}, html("<p>No regions, so each write loads the page."))
	tab := agent.Tab(t)
	tab.Open(serve(t, e).URL, "note")
	var answered []string
	for i := range 300 {
		if i%3 == 0 { // the others come at once, while the page is leaving or loading
			tab.Until("the tool", func() bool { return tab.Tool("note") != nil })
		}
		switch r := tab.Call("note", fmt.Sprintf(`{"text":"%d"}`, i)); {
		case r.Status == toolkit.OK:
			answered = append(answered, fmt.Sprint(i))
		case r.Refused == "no answer":
			t.Fatalf("call %d was never answered", i)
		}
	}
	t.Logf("%d ran and answered, %d were refused", len(answered), 300-len(answered))
	equal(t, "the calls that ran", notes.String(), fmt.Sprint(answered))
	if loads, _ := tab.Counts(); len(answered) < 90 || loads < 90 {
		t.Errorf("only %d calls ran, with %d page loads", len(answered), loads)
	}
}

func TestCallsAtOnce(t *testing.T) {
	e, _, notes := noteApp(webmcp.Config{}, webmcp.Tool{}, html(""))
	tab := agent.Tab(t)
	tab.Open(serve(t, e).URL, "note")
	first, second, third := tab.Begin("note", `{"text":"1"}`), tab.Begin("note", `{"text":"2"}`), tab.Begin("note", `{"text":"3"}`)
	expect(t, first.Result(), "ok")
	want := "[1"
	for i, r := range []toolkit.Result{second.Result().Result, third.Result().Result} {
		if r.Status == toolkit.OK {
			want += fmt.Sprint(" ", i+2)
		}
	}
	equal(t, "the calls that ran", notes.String(), want+"]")
}

func TestResentWriteRunsOnce(t *testing.T) {
	e, _, notes := noteApp(webmcp.Config{}, webmcp.Tool{}, html(`<p id=r data-webmcp-region>`))
	var drops, posts atomic.Int32
	s := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			if posts.Add(1); drops.Add(-1) >= 0 {
				e.ServeHTTP(httptest.NewRecorder(), r)
				panic(http.ErrAbortHandler) // the write happens, and the connection drops
			}
		}
		e.ServeHTTP(w, r)
	}))
	tab := agent.Tab(t)
	tab.Open(s.URL, "note")
	drops.Store(1)
	equal(t, "data", string(call(t, tab, "note", `{"text":"resent"}`, "ok").Data), `{"text":"resent"}`)
	equal(t, "requests", posts.Load(), 2)
	drops.Store(100)
	call(t, tab, "note", `{"text":"never answered"}`, "unconfirmed")
	equal(t, "notes", notes.String(), "[resent never answered]")
}

func TestCancelReachesTheContext(t *testing.T) {
	for name, page := range map[string]string{"imperative": "", "native": `<form action=/slow><input name=text><button>Go</button></form>`} {
		t.Run(name, func(t *testing.T) {
			e, mcp := newApp(webmcp.Config{})
			e.GET("/", html(page))
			events := new(log[string])
			webmcp.Handle(mcp, e, "GET /slow", webmcp.Tool{Name: "slow", Description: "d", Pages: home}, func(c echo.Context, _ note) (none, error) {
				events.add("started")
				<-c.Request().Context().Done()
				events.add(fmt.Sprint(errors.Is(c.Request().Context().Err(), context.Canceled)))
				return none{}, c.Request().Context().Err()
			}, nil)
			tab := agent.Tab(t)
			tab.Open(serve(t, e).URL, "slow")
			equal(t, "native", isNative(tab, "slow"), page != "")
			pending := tab.Begin("slow", `{"text":"x"}`)
			tab.Until("the handler", func() bool { return events.String() == "[started]" })
			pending.Cancel()
			expect(t, pending.Result(), "refused by the browser: Canceled")
			tab.Until("the cancellation", func() bool { return events.String() == "[started true]" })
		})
	}
}

func TestFailuresArriveAsResults(t *testing.T) {
	e, mcp := newApp(webmcp.Config{})
	e.GET("/", html(`<p id=r data-webmcp-region>`))
	type input struct {
		ID  string `json:"id"`
		Big int64  `json:"big,omitempty"`
	}
	webmcp.Handle(mcp, e, "POST /items/:id", webmcp.Tool{Name: "item", Description: "d", Pages: home}, func(_ echo.Context, in input) (input, error) {
		switch in.ID {
		case "error":
			return in, errors.New("secret")
		case "panic":
			panic("secret")
		}
		return in, nil
	}, nil)
	siblings := new(log[string])
	e.POST("/items/all", func(echo.Context) error { siblings.add("all"); return nil })
	e.POST("/", func(echo.Context) error { siblings.add("root"); return nil })
	tab := agent.Tab(t)
	tab.Open(serve(t, e).URL, "item")
	for input, verdict := range map[string]string{
		`{"id":"error"}`: "internal", `{"id":"panic"}`: "unconfirmed", `{"id":"all"}`: "not_found", `{"id":".."}`: "invalid_input", `{}`: "invalid_input",
		`{"id":"a","big":9007199254740993}`: "invalid_input", `{"id":"` + strings.Repeat("x", 2000) + `"}`: "ok",
	} {
		equal(t, "leak", strings.Contains(call(t, tab, "item", input, verdict).Raw, "secret"), false)
	}
	for _, id := range []string{"a/b?c#d%2F e", "é", "日本😀"} {
		equal(t, "data", normal(call(t, tab, "item", `{"id":"`+id+`","big":2147483648}`, "ok").Data), fmt.Sprintf("map[big:2.147483648e+09 id:%s]", id))
	}
	equal(t, "other routes that ran", siblings.String(), "[]")
}

func TestCSRFOnBothPaths(t *testing.T) {
	for _, lookup := range []string{"", "form:_csrf"} {
		for _, byToken := range []bool{false, true} {
			e, _, notes := noteApp(webmcp.Config{}, webmcp.Tool{}, html(""))
			e.Use(middleware.CSRFWithConfig(middleware.CSRFConfig{TokenLookup: lookup}))
			tab := agent.Tab(t)
			tab.Open(serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if byToken {
					r.Header.Del("Sec-Fetch-Site")
				}
				e.ServeHTTP(w, r)
			})).URL)
			callAndLoad(t, tab, "note", `{"text":"a"}`)
			equal(t, "notes", notes.String(), "[a]")
		}
	}
}

func TestBackForwardCache(t *testing.T) {
	var open atomic.Bool
	open.Store(true)
	e, mcp := newApp(webmcp.Config{})
	e.GET("/", html(`<form method=post action=/go><button>Go</button></form>`))
	e.GET("/next", html(""))
	webmcp.Handle(mcp, e, "POST /go", webmcp.Tool{Name: "go", Description: "d", When: func(echo.Context) bool { return open.Load() }},
		func(echo.Context, none) (none, error) { return none{}, nil }, func(c echo.Context, _ none) error { return c.Redirect(http.StatusSeeOther, "/next") })
	tab := agent.Tab(t)
	tab.Open(serve(t, e).URL, "go")
	tab.Eval("window.kept = true")
	for _, stillOpen := range []bool{true, false} {
		waitTakenOver(tab, "go")
		callAndLoad(t, tab, "go", `{}`)
		open.Store(stillOpen)
		tab.Load(func() { tab.Eval("history.back()") })
		tab.Wait(fmt.Sprintf(`window.kept && await new Promise(r => setTimeout(r, 200, true)) && (await document.modelContext.getTools()).length > 0 === %t`, stillOpen))
	}
}

func TestFlashOutsideRegionsIsNotLost(t *testing.T) {
	var flash atomic.Value
	flash.Store("")
	e, mcp := newApp(webmcp.Config{})
	e.GET("/", func(c echo.Context) error {
		return html(fmt.Sprint("<p>", flash.Swap(""), "</p><p id=r data-webmcp-region>"))(c)
	})
	webmcp.Handle(mcp, e, "POST /x", webmcp.Tool{Name: "x", Description: "d", Pages: home}, func(echo.Context, none) (none, error) {
		flash.Store("Shown only &lt;once&gt;")
		return none{}, nil
	}, nil)
	tab := agent.Tab(t)
	tab.Open(serve(t, e).URL)
	callAndLoad(t, tab, "x", `{}`)
	waitStatus(t, tab, "Shown only <once>")
}

func TestApprovalDialog(t *testing.T) {
	var total atomic.Int32
	e, _, notes := noteApp(webmcp.Config{}, webmcp.Tool{
		Summary: func(_ echo.Context, in any) (string, error) {
			return fmt.Sprint(in.(note).Text, " for $", total.Load()), nil
		},
		Challenge: &webmcp.Challenge{Prompt: "Password", Check: func(_ echo.Context, answer string) error {
			if answer != "pä ss&" {
				return errors.New("wrong")
			}
			return nil
		}},
	}, html(`<p id=r data-webmcp-region>`))
	tab := agent.Tab(t)
	tab.Open(serve(t, e).URL, "note")
	const input, dialog = `{"text":"<img src=x onerror=alert(1)>"}`, `document.querySelector("dialog:modal")`

	pending := tab.Begin("note", input)
	tab.Wait(dialog)
	equal(t, "dialog", tab.Eval(`(d => [d.role, d.ariaLabel, document.getElementById(d.getAttribute("aria-describedby")).textContent, d.querySelector("img"), document.activeElement.type])(`+dialog+`)`),
		`["alertdialog","Your agent asks for approval","<img src=x onerror=alert(1)> for $0",null,"password"]`)
	tab.Type("dialog input", "pä ss&")
	tab.Eval(`(b => { b.click(); b.dispatchEvent(new MouseEvent("click", {bubbles: true})) })(document.querySelector("` + approve + `"))`)
	tab.Click(decline)
	expect(t, pending.Result(), "declined")

	pending = tab.Begin("note", input)
	tab.Wait(dialog)
	pending.Cancel()
	tab.Wait("!" + dialog)

	pending = tab.Begin("note", input)
	tab.Click(approve)
	expect(t, pending.Result(), "forbidden")
	equal(t, "notes", notes.String(), "[]")

	pending = tab.Begin("note", `{"text":"Tea"}`)
	tab.Type("dialog input", "pä ss&")
	total.Store(9)
	tab.Click(approve)
	tab.Wait(dialog + `?.innerText.includes("Tea for $9")`)
	tab.Type("dialog input", "pä ss&")
	tab.Click(approve)
	expect(t, pending.Result(), "ok")
	equal(t, "notes", notes.String(), "[Tea]")
}

func TestSwitchingOffWithdrawsTools(t *testing.T) {
	e, mcp, notes := noteApp(webmcp.Config{}, webmcp.Tool{}, html(""))
	tab := agent.Tab(t)
	tab.Open(serve(t, e).URL, "note")
	mcp.SetMode(webmcp.ReadOnlyTools)
	call(t, tab, "note", `{"text":"a"}`, "unavailable")
	equal(t, "tools and notes", fmt.Sprint(tab.Tools(), notes), "[] []")
}

func TestResultHidesSecretsInThePagesAddress(t *testing.T) {
	e, mcp := newApp(webmcp.Config{})
	e.GET("/", html(""))
	webmcp.Handle(mcp, e, "POST /keys", webmcp.Tool{Name: "make", Description: "d", Pages: home}, func(echo.Context, none) (none, error) { return none{}, nil },
		func(c echo.Context, _ none) error { return c.Redirect(http.StatusSeeOther, "/?tab=2&api_token=abc") })
	tab := agent.Tab(t)
	tab.Open(serve(t, e).URL, "make")
	tab.Load(func() { equal(t, "page", call(t, tab, "make", `{}`, "ok").Page, "/?tab=2&api_token=…") })
	contains(t, "the person's address", tab.Eval("location.search"), "api_token=abc")
}

func TestCallWaitsForTheAppsOwnHTMXConfirm(t *testing.T) {
	e, _, notes := noteApp(webmcp.Config{}, webmcp.Tool{}, html(`<script src=/htmx.js></script><form hx-post=/notes hx-swap=none><input name=text></form>
		<script>document.addEventListener("htmx:confirm", (e) => { e.preventDefault(); window.proceed = e.detail.issueRequest })</script>`))
	e.File("/htmx.js", "../node_modules/htmx2/dist/htmx.min.js")
	s, tab := serve(t, e), agent.Tab(t)
	tab.Open(s.URL, "note")
	waitTakenOver(tab, "note")
	s.take()
	pending := tab.Begin("note", `{"text":"a"}`)
	tab.Wait(`window.proceed && (window.since ??= performance.now()) < performance.now() - 300`)
	equal(t, "requests while the app asks", len(s.take()), 0)
	tab.Eval("proceed()")
	expect(t, pending.Result(), "ok")
	equal(t, "notes", notes.String(), "[a]")
	equal(t, "the first request", s.take()[0], "POST /notes agent")
}
