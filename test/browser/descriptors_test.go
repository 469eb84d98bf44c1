package browser

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/labstack/echo/v4"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
)

func TestDescriptorsAreFetchedOnceAndSurviveADeploy(t *testing.T) {
	version := func(title string) *echo.Echo {
		e, _, _ := noteApp(webmcp.Config{}, webmcp.Tool{Title: title, When: func(echo.Context) bool { return true }}, html(`<p id=r data-webmcp-region>`))
		return e
	}
	var lookups atomic.Int32
	var pages atomic.Pointer[echo.Echo]
	old := version("Old")
	pages.Store(old)
	s := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".json") {
			lookups.Add(1)
			old.ServeHTTP(w, r)
		} else {
			pages.Load().ServeHTTP(w, r)
		}
	}))
	person := plain.Tab(t)
	person.Open(s.URL)
	equal(t, "look-ups without WebMCP", lookups.Load(), 0)

	tab := agent.Tab(t)
	for _, query := range []string{"/?first", "/?second"} {
		tab.Open(s.URL+query, "note")
		call(t, tab, "note", `{"text":"a"}`, "ok")
	}
	equal(t, "look-ups for two pages", lookups.Load(), 1)

	pages.Store(version("New"))
	tab.Open(s.URL+"/?third", "note")
	call(t, tab, "note", `{"text":"b"}`, "ok")
	waitStatus(t, tab, "New, done")
	equal(t, "look-ups after the deploy", lookups.Load(), 2)
}

const (
	withHTMX = `<script src=/htmx.js></script><a hx-boost=true href=/other>Other</a><button hx-post=/out>Sign out</button>`
	noteForm = `<form method=post action=/notes><input name=text></form>`
)

// byID has the home page's tool "note" for visitors who are signed in, and the tool "stay" everywhere.
func byID(pages []string, markup string) *echo.Echo {
	e, mcp := newApp(webmcp.Config{})
	var out atomic.Bool
	keep := func(_ echo.Context, in note) (note, error) { return in, nil }
	webmcp.Handle(mcp, e, "POST /notes", webmcp.Tool{Name: "note", Description: "d", Pages: pages, When: func(echo.Context) bool { return !out.Load() }}, keep, nil)
	webmcp.Handle(mcp, e, "POST /stay", webmcp.Tool{Name: "stay", Description: "d", Pages: []string{"*"}}, keep, nil)
	e.File("/htmx.js", "../node_modules/htmx2/dist/htmx.min.js")
	e.GET("/", html(markup))
	e.GET("/other", html("Gone"))
	e.POST("/out", func(c echo.Context) error {
		out.Store(true)
		return c.HTML(http.StatusOK, "Gone")
	})
	return e
}

func TestHTMXMovesOnWhileTheRuntimeStarts(t *testing.T) {
	for _, slow := range []string{"/runtime.js", ".json"} {
		for _, click := range []string{"a", "button"} {
			t.Run(click+" before "+slow, func(t *testing.T) {
				e, asked, release := byID(home, withHTMX), make(chan bool, 9), make(chan bool)
				s := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					if strings.HasSuffix(r.URL.Path, slow) {
						asked <- true
						<-release
					}
					e.ServeHTTP(w, r)
				}))
				tab := agent.Tab(t)
				tab.Start(s.URL)
				tab.Until("the slow request", func() bool { return len(asked) > 0 })
				tab.Wait(`window.htmx && document.readyState !== "loading"`)
				tab.Click(click)
				tab.WaitText("Gone")
				close(release)
				tab.Until("only the tool that stays", func() bool { return fmt.Sprint(tab.Tools()) == "[stay]" })
			})
		}
	}
}

func TestAFormThatIsAttachedLaterIsLookedUp(t *testing.T) {
	tab := agent.Tab(t)
	tab.Open(serve(t, byID(nil, noteForm+`<script>window.form = document.forms[0]; form.remove()</script>`)).URL, "stay")
	tab.Eval(`void document.body.append(form)`)
	waitTakenOver(tab, "note")
	contains(t, "schema", string(tab.Tool("note").InputSchema), `"text"`)
}

func TestBackWhenLookUpsFail(t *testing.T) {
	e := byID(nil, withHTMX+noteForm)
	tab := agent.Tab(t)
	tab.Open(serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".json") {
			http.NotFound(w, r)
		} else {
			e.ServeHTTP(w, r)
		}
	})).URL, "stay")
	waitTakenOver(tab, "note")
	tab.Click("a")
	tab.WaitGone("note")
	tab.Eval(`history.back()`)
	waitTakenOver(tab, "note")
}
