// Package server tests the library as it is deployed: several instances on Redis, and under load.
package server

import (
	"cmp"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/wire"
	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/middleware/redisstore"
	"github.com/echo-webmcp/echo-webmcp/test/redistest"
)

type none struct{}

// instance has the tools "order" (consequential), "write" and "read", which all run work.
func instance(redis *redistest.Server, perMinute int, work func()) *echo.Echo {
	e := echo.New()
	mcp := webmcp.New(e, webmcp.Config{Store: redisstore.New(redis.Client()), PerMinute: perMinute, Logger: slog.New(slog.DiscardHandler)})
	e.Use(mcp.Middleware())
	for name, effect := range map[string]webmcp.Effect{"order": webmcp.Consequential, "write": webmcp.Writes, "read": webmcp.ReadOnlyDespiteMethod} {
		webmcp.Handle(mcp, e, "POST /"+name, webmcp.Tool{Name: name, Description: "d", Effect: effect}, func(echo.Context, none) (none, error) {
			work()
			return none{}, nil
		}, nil)
	}
	return e
}

func parse(body string) (reply wire.Reply) {
	text, _, _ := strings.Cut(strings.TrimPrefix(body, wire.ReplyOpen), wire.ReplyClose)
	_ = json.Unmarshal([]byte(text), &reply)
	return reply
}

func call(e *echo.Echo, tool, claims string) wire.Reply {
	r, w := httptest.NewRequest(http.MethodPost, "/"+tool, nil), httptest.NewRecorder()
	r.Header = http.Header{wire.HeaderTool: {tool}, wire.HeaderCall: {"client=c&" + claims}, "Cookie": {"webmcp_visitor=v"}}
	e.ServeHTTP(w, r)
	return parse(w.Body.String())
}

func verdict(reply wire.Reply) string {
	return cmp.Or(string(reply.Result.Code), string(reply.Result.Status))
}

func want(t *testing.T, reply wire.Reply, expected string) {
	t.Helper()
	if verdict(reply) != expected {
		t.Errorf("got %+v, want %s", reply.Result, expected)
	}
}

func TestFiftyAtOnceRunOnce(t *testing.T) {
	redis := redistest.Start(t)
	var runs atomic.Int32
	instances := []*echo.Echo{instance(redis, 0, func() { runs.Add(1) }), instance(redis, 0, func() { runs.Add(1) })}
	token := call(instances[0], "order", "id=ask").Confirm.Token
	for tool, c := range map[string]struct {
		claims func(i int) string
		ok     int32
	}{
		"order": {func(i int) string { return "approval=" + token + "&id=" + strconv.Itoa(i) }, 1},
		"write": {func(int) string { return "id=same" }, 50}, // each repeat gets the first result
	} {
		var ok atomic.Int32
		var wg sync.WaitGroup
		runs.Store(0)
		for i := range 50 {
			wg.Go(func() {
				if verdict(call(instances[i%2], tool, c.claims(i))) == "ok" {
					ok.Add(1)
				}
			})
		}
		if wg.Wait(); runs.Load() != 1 || ok.Load() != c.ok {
			t.Errorf("%s ran %d times, and %d calls were ok", tool, runs.Load(), ok.Load())
		}
	}
}

func TestRateLimitIsShared(t *testing.T) {
	redis := redistest.Start(t)
	a, b := instance(redis, 2, func() {}), instance(redis, 2, func() {})
	want(t, call(a, "read", ""), "ok")
	want(t, call(b, "read", ""), "ok")
	limited := call(a, "read", "")
	if want(t, limited, "rate_limited"); limited.Result.RetryAfter < 1 || limited.Result.RetryAfter > 60 {
		t.Errorf("the wait is %d", limited.Result.RetryAfter)
	}
}

func TestRestartsInMidCall(t *testing.T) {
	redis := redistest.Start(t)
	started := make(chan bool)
	// An instance that dies never gets to store its result.
	dying := instance(redis, 0, func() { close(started); select {} })
	go call(dying, "write", "id=1")
	<-started
	next := instance(redis, 0, func() { t.Error("the write ran again") })
	want(t, call(next, "write", "id=1"), "unconfirmed")

	want(t, call(instance(redis, 0, redis.Kill), "write", "id=2"), "ok")
	redis.Restart()
	want(t, call(next, "write", "id=2"), "unconfirmed")
}

func TestStoreDown(t *testing.T) {
	redis := redistest.Start(t)
	runs := 0
	e := instance(redis, 0, func() { runs++ })
	token := call(e, "order", "id=1").Confirm.Token
	redis.Kill()
	want(t, call(e, "order", "id=2&approval="+token), "unavailable")
	want(t, call(e, "order", "approval="+token), "unavailable")
	want(t, call(e, "write", "id=3"), "unavailable")
	if want(t, call(e, "read", ""), "ok"); runs != 1 {
		t.Errorf("%d calls ran", runs)
	}
}
