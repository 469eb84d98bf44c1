package webmcp_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/wire"
	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

type addInput struct {
	SKU string `json:"sku" jsonschema:"maxLength=40" jsonschema_description:"Product \"id\""`
	Qty int    `json:"qty,omitempty" jsonschema:"minimum=1,maximum=20,default=1" jsonschema_description:"Bags"`
}

type none struct{}

const (
	asJSON   = "application/json"
	asForm   = "application/x-www-form-urlencoded"
	addForm  = `<form method=post action=/add><input name=sku><input name=qty></form>`
	document = `<!doctype html><html><head><meta charset=utf-8></head><body><p>Hello</p>%s</body></html>`
)

type app struct {
	*echo.Echo
	mcp  *webmcp.MCP
	log  bytes.Buffer
	runs atomic.Int32
}

// bare returns an app on which the middleware is not mounted yet.
func bare(config webmcp.Config) *app {
	a := &app{Echo: echo.New()}
	a.Logger.SetOutput(io.Discard)
	config.Logger = slog.New(slog.NewTextHandler(&a.log, nil))
	a.mcp = webmcp.New(a.Echo, config)
	return a
}

func newApp(config webmcp.Config) *app {
	a := bare(config)
	a.Use(a.mcp.Middleware())
	return a
}

// add declares the tool "add" on POST /add, which returns its input.
func (a *app) add(tool webmcp.Tool, middleware ...echo.MiddlewareFunc) {
	tool.Name, tool.Description = "add", "Add a <product>."
	webmcp.Handle(a.mcp, a, "POST /add", tool, func(_ echo.Context, in addInput) (addInput, error) {
		a.runs.Add(1)
		return in, nil
	}, nil, middleware...)
}

func page(body string) echo.HandlerFunc {
	return func(c echo.Context) error { return c.HTML(http.StatusOK, fmt.Sprintf(document, body)) }
}

// send takes a request line such as "POST /add", and headers in pairs.
func (a *app) send(line, body string, headers ...string) *httptest.ResponseRecorder {
	method, target, _ := strings.Cut(line, " ")
	r := httptest.NewRequest(method, target, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	w := httptest.NewRecorder()
	a.ServeHTTP(w, r)
	return w
}

// call makes a marked call with JSON, as the visitor "v" unless the headers say otherwise.
func (a *app) call(tool, line, input string, headers ...string) wire.Reply {
	return replyOf(a.send(line, input, append([]string{"WebMCP-Tool", tool, "Content-Type", asJSON, "Cookie", "webmcp_visitor=v"}, headers...)...))
}

func replyOf(w *httptest.ResponseRecorder) (reply wire.Reply) {
	text, isReply := strings.CutPrefix(w.Body.String(), wire.ReplyOpen)
	if text, _, _ = strings.Cut(text, wire.ReplyClose); isReply {
		_ = json.Unmarshal([]byte(text), &reply)
	} else if json.Unmarshal(w.Body.Bytes(), &reply.Result) != nil {
		reply.Result.Status = toolkit.Status("not a result: " + w.Body.String())
	}
	return reply
}

func verdict(t *testing.T, reply wire.Reply, want string) toolkit.Result {
	t.Helper()
	if r := reply.Result; string(r.Code) != want && string(r.Status) != want {
		t.Errorf("got %s %s %q %v, want %s", r.Status, r.Code, r.Message, r.Fields, want)
	}
	return reply.Result
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func contains(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if absent, negated := strings.CutPrefix(want, "NOT "); strings.Contains(got, absent) == negated {
			t.Errorf("want %s in %.2000s", want, got)
		}
	}
}
