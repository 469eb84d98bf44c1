package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/middleware/redisstore"
	"github.com/echo-webmcp/echo-webmcp/test/redistest"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// runtimeCall sends a call as the browser runtime does, each with a new id, beside any fields of the page's own.
func runtimeCall(e *echo.Echo, method, tool, input, want string, own ...string) func() {
	path, payload := "/", strings.Join(append(own, "_webmcp="+url.QueryEscape(input)), "&")
	if method == http.MethodGet {
		path, payload = path+"?"+payload, ""
	}
	id := 0
	return exchange(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id++
		r.Header["Webmcp-Call"][0] = "client=c&page=%2F&id=" + strconv.Itoa(id)
		e.ServeHTTP(w, r)
	}), method, path, payload, want, contentType, asForm, "WebMCP-Tool", tool, "WebMCP-Call", "")
}

func features() {
	for _, kb := range []int{10, 100} {
		race(fmt.Sprintf("Expose: a write judged by selectors on a table of %d KB", kb), func() []contender {
			e, mcp := newApp()
			page := inPieces(append(rowsPage(kb*1000), `<p class="ok">Saved</p>`...))
			e.GET("/", page)
			e.POST("/", func(c echo.Context) error {
				check(c.Bind(new(signup)))
				return page(c)
			})
			mcp.Expose("POST /", webmcp.Tool{Name: "write", Description: "d", Input: toolkit.For[signup](), Success: ".ok", Failure: ".error"})
			mcp.Expose("GET /", webmcp.Tool{Name: "read", Description: "d", ReadText: "table"})
			return []contender{
				{"the call", runtimeCall(e, "POST", "write", signupJSON, `"status":"ok"`)},
				{"reading the table as text", runtimeCall(e, "GET", "read", "{}", `"lines"`)},
				{"a person's post", exchange(e, "POST", "/", "name=x", "Saved", contentType, asForm)},
			}
		})
	}
	for _, n := range []int{1, 10} {
		raceWithTemplates(fmt.Sprintf("templates.Form: a page with %d of 5 fields", n), func() []contender {
			e, mcp := newApp()
			webmcp.Handle(mcp, e, "POST /signup", webmcp.Tool{Name: "signup", Description: "Join."}, doNothing[signup], nil)
			e.GET("/", func(c echo.Context) error {
				for range n {
					check(showForm("signup")(c))
				}
				return nil
			})
			return []contender{{"echo-webmcp", exchange(e, "GET", "/", "", `type="email"`)}}
		})
	}
	race("A write's store: call id, rate limit, result", func() []contender {
		call := func(store webmcp.Store) func() {
			e, settings := echo.New(), config()
			settings.Store = store
			webmcp.Handle(webmcp.New(e, settings), e, "POST /", webmcp.Tool{Name: "t", Description: "d"}, doNothing[signup], nil)
			return runtimeCall(e, "POST", "t", signupJSON, `"ok"`)
		}
		client := redistest.Start(tb).Client()
		return []contender{{"in memory", call(nil)}, {"Redis on a local socket", call(redisstore.New(client))}, {"one Redis PING", func() { check(client.Ping(context.Background()).Err()) }}}
	})
	race("Start-up and first page", func() []contender {
		start := func(n int) func() { return func() { exchange(manyTools(n), "GET", "/", "", "tool_49") } }
		return []contender{{"100 tools", start(100)}, {"1,000 tools", start(1000)}}
	})
}

// A harness lets the test helpers serve a command.
type harness struct {
	testing.TB
	cleanups []func()
}

var tb = new(harness)

func (*harness) Helper()                           {}
func (*harness) Fatal(args ...any)                 { log.Fatal(args...) }
func (*harness) Fatalf(format string, args ...any) { log.Fatalf(format, args...) }
func (*harness) Errorf(format string, args ...any) { log.Printf(format, args...) }
func (*harness) TempDir() string                   { return scratchDir() }
func (h *harness) Cleanup(f func())                { h.cleanups = append([]func(){f}, h.cleanups...) }

func (h *harness) close() {
	for _, f := range h.cleanups {
		f()
	}
}

func scratchDir() string {
	dir := must(os.MkdirTemp("", "webmcp-bench"))
	tb.Cleanup(func() { check(os.RemoveAll(dir)) })
	return dir
}

func goRoot() string {
	return strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output())))
}
