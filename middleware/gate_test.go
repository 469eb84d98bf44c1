package webmcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

func TestHandlerErrors(t *testing.T) {
	for want, fail := range map[string]func() error{
		"not_found [{sku is unknown}]": func() error {
			return fmt.Errorf("wrapped: %w", toolkit.FailField(toolkit.NotFound, "sku", "is unknown"))
		},
		"rejected []":  func() error { return &toolkit.Error{Message: "No."} },
		"forbidden []": func() error { return fmt.Errorf("wrapped: %w", echo.ErrForbidden) },
		"internal []":  func() error { return errors.New("secret dsn") },
		" []":          func() error { panic("secret dsn") },
	} {
		a := newApp(webmcp.Config{})
		a.HTTPErrorHandler = func(error, echo.Context) { t.Error("the app's error handler ran") }
		webmcp.Handle(a.mcp, a, "POST /x", webmcp.Tool{Name: "x", Description: "d"}, func(echo.Context, none) (none, error) { return none{}, fail() }, nil)
		r := a.call("x", "POST /x", "").Result
		equal(t, "result", fmt.Sprint(r.Code, " ", r.Fields), want)
		equal(t, "unconfirmed", r.Status == toolkit.Unconfirmed, r.Code == "")
		contains(t, r.Message, "NOT secret")
	}
}

func TestShowNeverChangesTheVerdict(t *testing.T) {
	for _, show := range []func(echo.Context, []int) error{
		func(echo.Context, []int) error { return errors.New("no template") },
		func(echo.Context, []int) error { panic("no template") },
		func(c echo.Context, _ []int) error { return c.HTML(http.StatusInternalServerError, "oops") },
	} {
		a := newApp(webmcp.Config{})
		webmcp.Handle(a.mcp, a, "POST /x", webmcp.Tool{Name: "x", Description: "d"}, func(echo.Context, none) ([]int, error) { return nil, nil }, show)
		equal(t, "data", string(verdict(t, a.call("x", "POST /x", "{}", "WebMCP-Call", "client=c"), "ok").Data), "[]")
	}
}

func TestPathParameters(t *testing.T) {
	type input struct {
		ID   string `json:"id"`
		Page int    `json:"page,omitempty" query:"page"`
	}
	a := newApp(webmcp.Config{})
	webmcp.Handle(a.mcp, a.Group("/v1"), "PUT /items/:id", webmcp.Tool{Name: "x", Description: "d"}, func(_ echo.Context, in input) (input, error) { return in, nil }, nil)
	a.PUT("/v1/items/all", func(echo.Context) error { panic("a sibling route ran") })
	for _, c := range []struct{ path, input, want string }{
		{"a%2Fb%2525", `{}`, `{"id":"a/b%25"}`}, {"100%25", `{"id":"100%"}`, `{"id":"100%"}`}, {"a?page=2", `{}`, `{"id":"a","page":2}`},
	} {
		equal(t, c.path, string(verdict(t, a.call("x", "PUT /v1/items/"+c.path, c.input), "ok").Data), c.want)
	}
	verdict(t, a.call("x", "PUT /v1/items/mine", `{"id":"yours"}`), "invalid_input")
	verdict(t, a.call("x", "PUT /v1/items/all", `{}`), "not_found")
	verdict(t, a.call("unknown", "PUT /v1/items/a", `{}`), "unavailable")
}

func TestPolicyAndModes(t *testing.T) {
	var seen []webmcp.Call
	a := newApp(webmcp.Config{Policy: func(c echo.Context, call webmcp.Call) error {
		if seen = append(seen, call); call.Input == (addInput{"gold", 1}) || !webmcp.IsAgent(c) {
			return errors.New("secret rule")
		}
		return nil
	}})
	a.add(everywhere)
	webmcp.Handle(a.mcp, a, "POST /find", webmcp.Tool{Name: "find", Description: "d", Pages: []string{"*"}, Effect: webmcp.ReadOnlyDespiteMethod},
		func(c echo.Context, _ none) (bool, error) { return webmcp.IsAgent(c), nil }, nil)
	a.GET("/", page(""))
	contains(t, verdict(t, a.call("add", "POST /add", `{"sku":"gold"}`), "forbidden").Message, "NOT secret")
	equal(t, "agent", string(a.call("find", "POST /find", "").Result.Data), "true")
	contains(t, a.send("POST /find", "").Body.String(), `"data":false`)
	equal(t, "calls", fmt.Sprint(seen), "[{add false false false {gold 1}} {find true false false {}}]")

	a.mcp.SetMode(webmcp.ReadOnlyTools)
	verdict(t, a.call("add", "POST /add", `{"sku":"a"}`), "unavailable")
	verdict(t, a.call("find", "POST /find", ""), "ok")
	contains(t, a.send("GET /", "").Body.String(), `"name":"find"`, `NOT "name":"add"`)
	a.mcp.SetMode(webmcp.NoTools)
	verdict(t, a.call("find", "POST /find", ""), "unavailable")
	contains(t, a.send("GET /", "").Body.String(), "NOT webmcp")
	equal(t, "a person", a.send("POST /add", "sku=a", "Content-Type", asForm).Code, http.StatusOK)
	equal(t, "runs", a.runs.Load(), 1)
}

func TestRateLimits(t *testing.T) {
	a := newApp(webmcp.Config{PerMinute: 2})
	a.add(webmcp.Tool{})
	for _, cookie := range []string{"webmcp_visitor=a", "webmcp_visitor=b", ""} { // all from one address
		for i, want := range []string{"ok", "ok", "rate_limited"} {
			r := verdict(t, a.call("add", "POST /add", `{"sku":"a"}`, "Cookie", cookie, "X-Forwarded-For", fmt.Sprint("192.0.2.", i), "X-Real-IP", fmt.Sprint("192.0.2.", i)), want)
			equal(t, "a wait is given", r.RetryAfter > 0 && r.RetryAfter <= 60, want != "ok")
		}
	}
	// A browser's first call is its own, and brings its cookie.
	w := a.send("POST /add", `{"sku":"a"}`, "WebMCP-Tool", "add", "WebMCP-Call", "client=new", "Content-Type", asJSON)
	verdict(t, replyOf(w), "ok")
	contains(t, w.Header().Get("Set-Cookie"), "webmcp_visitor=", "HttpOnly")
}

func TestRepeatGetsTheFirstResult(t *testing.T) {
	a := newApp(webmcp.Config{})
	a.add(webmcp.Tool{When: func(echo.Context) bool { return a.runs.Load() == 0 }})
	id := []string{"WebMCP-Call", "client=c&id=1"}
	verdict(t, a.call("add", "POST /add", `{"qty":0}`, id...), "invalid_input")
	for range 2 {
		equal(t, "data", string(verdict(t, a.call("add", "POST /add", `{"sku":"a"}`, id...), "ok").Data), `{"sku":"a","qty":1}`)
	}
	equal(t, "another visitor's data", string(verdict(t, a.call("add", "POST /add", `{"sku":"a"}`, append(id, "Cookie", "webmcp_visitor=w")...), "unconfirmed").Data), "")
	equal(t, "runs", a.runs.Load(), 1)
}

func TestInterruptedWritesAreUnconfirmed(t *testing.T) {
	for name, stop := range map[string]func() error{
		"cancel": func() error { return context.Canceled }, "panic": func() error { panic("boom") }, "timeout": func() error { select {} },
	} {
		a, started := newApp(webmcp.Config{}), make(chan bool, 2)
		// Like Echo's Timeout, which cannot be used here because it races with itself when it fires.
		giveUp := func(next echo.HandlerFunc) echo.HandlerFunc {
			return func(c echo.Context) error {
				if name != "timeout" || a.runs.Load() > 0 {
					return next(c)
				}
				go next(c) //nolint:errcheck // it never returns
				<-started
				return c.NoContent(http.StatusServiceUnavailable)
			}
		}
		webmcp.Handle(a.mcp, a, "POST /x", webmcp.Tool{Name: "x", Description: "d"}, func(echo.Context, none) (none, error) {
			a.runs.Add(1)
			started <- true
			return none{}, stop()
		}, nil, giveUp)
		for range 2 {
			verdict(t, a.call("x", "POST /x", "", "WebMCP-Call", "client=c&id=1"), "unconfirmed")
		}
		equal(t, name, a.runs.Load(), 1)
	}
}

func TestCrossOriginWrites(t *testing.T) {
	a := newApp(webmcp.Config{})
	a.add(webmcp.Tool{})
	for _, from := range [][]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "https://elsewhere.test"}} {
		verdict(t, a.call("add", "POST /add", `{"sku":"a"}`, from...), "forbidden")
		equal(t, "a person", a.send("POST /add", "sku=a", append(from, "Content-Type", asForm)...).Code, http.StatusForbidden)
	}
	equal(t, "runs", a.runs.Load(), 0)
}

func TestAudit(t *testing.T) {
	var records []string
	a := newApp(webmcp.Config{Audit: func(_ echo.Context, r webmcp.Record) {
		records = append(records, fmt.Sprint(r.Tool, " ", r.Agent, " ", r.Page, " ", r.Decision, " ", r.Outcome, " ", r.RequestID, r.Fields, r.Values))
	}})
	a.add(webmcp.Tool{LogValues: []string{"qty"}}, func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if c.QueryParam("deny") != "" {
				return echo.ErrUnauthorized
			}
			return next(c)
		}
	})
	a.call("add", "POST /add", `{"sku":"private","qty":2}`, "WebMCP-Call", "page=/a%0Alevel=ERROR?token=private", "X-Request-ID", "r1")
	a.call("add", "POST /add", `{"sku":"private","qty":0,"private":1}`)
	a.call("add", "POST /add?deny=1", `{}`)
	a.send("POST /add", "sku=private", "Content-Type", asForm, "Referer", "http://example.com/b?token=private")
	equal(t, "records", strings.Join(records, "|"), "add true /a\nlevel=ERROR allowed ok r1[sku qty] map[qty:2]|add true  refused invalid_input [sku qty] map[]|"+
		"add true  refused unauthenticated [] map[]|add false /b allowed ok [sku] map[qty:1]")
	equal(t, "lines", strings.Count(a.log.String(), "\n"), 4)
	contains(t, a.log.String(), "caller=agent", "caller=person", "duration=", "NOT private")
}

func TestTransactionMiddleware(t *testing.T) {
	errWork, errCommit := errors.New("work"), errors.New("commit")
	for _, c := range []struct {
		work, commit error
		want         string
	}{{nil, nil, "ok"}, {errWork, nil, "internal"}, {nil, errCommit, "unconfirmed"}} {
		a, committed := newApp(webmcp.Config{}), false
		webmcp.Handle(a.mcp, a, "POST /x", webmcp.Tool{Name: "x", Description: "d"}, func(echo.Context, none) (none, error) { return none{}, c.work }, nil,
			func(next echo.HandlerFunc) echo.HandlerFunc {
				return func(ctx echo.Context) error {
					if err := next(ctx); err != nil {
						return err
					}
					committed = c.commit == nil
					return c.commit
				}
			})
		verdict(t, a.call("x", "POST /x", ""), c.want)
		equal(t, "committed", committed, c.want == "ok")
	}
}

func TestRepeatThatMiddlewareStops(t *testing.T) {
	a := newApp(webmcp.Config{})
	a.add(webmcp.Tool{}, func(next echo.HandlerFunc) echo.HandlerFunc {
		if a.runs.Load() > 0 {
			return echo.NotFoundHandler // the write has archived the record
		}
		return next
	})
	for _, c := range [][2]string{{"1", "ok"}, {"1", "unconfirmed"}, {"2", "not_found"}, {"2", "not_found"}} {
		verdict(t, a.call("add", "POST /add", `{"sku":"a"}`, "WebMCP-Call", "client=c&id="+c[0]), c[1])
	}
}

func TestTheVisitorIsFoundAmongOtherCookies(t *testing.T) {
	a := newApp(webmcp.Config{PerMinute: 1})
	a.add(webmcp.Tool{})
	call := func(cookies, want string) {
		t.Helper()
		verdict(t, a.call("add", "POST /add", `{"sku":"a"}`, "Cookie", cookies), want)
	}
	call("webmcp_visitor=v", "ok")
	call("a=1; my_webmcp_visitor=w;webmcp_visitor=v ; b=2", "rate_limited")
	call("a=webmcp_visitor=v; webmcp_visitor=w", "ok")
}

type cents struct{ N int }

func (c *cents) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%d¢", c.N), nil }

// The output schema counts a pointer's methods, so the encoder must too.
func TestDataUsesAPointersMarshaler(t *testing.T) {
	type price struct{ Each cents }
	a := newApp(webmcp.Config{})
	handle[none, price](a, "GET /price", webmcp.Tool{Name: "price", Description: "d"})
	equal(t, "data", string(a.call("price", "GET /price", "").Result.Data), `{"Each":"0¢"}`)
}

func TestAReplyIsOneWriteToEcho(t *testing.T) {
	a := bare(webmcp.Config{})
	var hooks, size int
	a.Use(func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			c.Response().After(func() { hooks, size = hooks+1, int(c.Response().Size) })
			return next(c)
		}
	}, a.mcp.Middleware())
	a.add(webmcp.Tool{})
	for _, headers := range [][]string{nil, {"WebMCP-Tool", "add"}, {"WebMCP-Tool", "add", "WebMCP-Call", "client=c"}} {
		hooks = 0
		w := a.send("POST /add", `{"sku":"a"}`, append(headers, "Content-Type", asJSON)...)
		equal(t, "After hooks", hooks, 1)
		equal(t, "size", size, w.Body.Len())
	}
}

func TestDataKeepsJSONNumbers(t *testing.T) {
	type named struct{ N []*json.Number }
	n := json.Number("1.10")
	a := newApp(webmcp.Config{})
	webmcp.Handle(a.mcp, a, "GET /a", webmcp.Tool{Name: "a", Description: "d"}, func(echo.Context, none) (named, error) { return named{[]*json.Number{&n}}, nil }, nil)
	webmcp.Handle(a.mcp, a, "GET /b", webmcp.Tool{Name: "b", Description: "d"}, func(echo.Context, none) (map[string]any, error) { return map[string]any{"N": []any{n}}, nil }, nil)
	for _, name := range []string{"a", "b"} {
		equal(t, name, string(a.call(name, "GET /"+name, "").Result.Data), `{"N":[1.10]}`)
	}
}
