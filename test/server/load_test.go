package server

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/wire"
	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/templates"
)

type pick struct {
	List string `json:"list"`
}

// personalApp puts the visitor's name into everything: choices, token, fixed values, summaries and results.
func personalApp() *echo.Echo {
	e := echo.New()
	user := func(c echo.Context) string { return c.Get("user").(string) }
	mcp := webmcp.New(e, webmcp.Config{Visitor: user, PerMinute: 1 << 20, Logger: slog.New(slog.NewJSONHandler(io.Discard, nil))})
	e.Use(mcp.Middleware(), func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			c.Set("user", c.Request().Header.Get("User"))
			c.Set("csrf", "token-"+user(c))
			return next(c)
		}
	})
	page := func(c echo.Context) error {
		mcp.Offer(c, "order", map[string]any{"list": user(c)})
		c.Response().Header().Set("Content-Type", "text/html")
		return templates.Form("write").Render(templ.WithChildren(c.Request().Context(), templates.Fields()), c.Response())
	}
	e.GET("/", page)
	e.GET("/json", func(c echo.Context) error { return c.JSON(http.StatusOK, user(c)) })
	own := map[string]func(echo.Context) ([]webmcp.Choice, error){"list": func(c echo.Context) ([]webmcp.Choice, error) { return []webmcp.Choice{{Value: user(c)}}, nil }}
	do := func(_ echo.Context, in pick) (pick, error) { return in, nil }
	webmcp.Handle(mcp, e, "POST /write", webmcp.Tool{Name: "write", Description: "d", Choices: own, Redisplay: page}, do, nil)
	webmcp.Handle(mcp, e, "POST /order", webmcp.Tool{Name: "order", Description: "d", Choices: own, Effect: webmcp.Consequential}, do, nil)
	e.POST("/old", func(c echo.Context) error { return c.HTML(http.StatusOK, "<p class=ok>"+user(c)) })
	mcp.Expose("POST /old", webmcp.Tool{Name: "old", Description: "d", Success: ".ok", ReadText: "p"})
	return e
}

var visitorName = regexp.MustCompile(`user\d{3}`)

func TestNothingCrossesUnderLoad(t *testing.T) {
	const visitors, rounds, each = 200, 5, 100
	server := httptest.NewServer(personalApp())
	defer server.Close()
	client := &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: visitors}}

	visit := func(user string, round int) error {
		approval := ""
		for i := range each {
			id := fmt.Sprint("client=c&id=", user, "-", round, "-", i)
			kind := [][5]string{
				{"GET", "/", "", "", `"csrf":"token-` + user},
				{"POST", "/write", "write", "list=" + user, `"status":"ok"`},
				{"POST", "/order", "order", "list=" + user, `"confirm"`},
				{"POST", "/order", "order", "list=" + user, `"status":"ok"`},
				{"POST", "/write", "", "list=wrong", "webmcp-error"},
				{"POST", "/old", "old", "", `"status":"ok"`},
				{"GET", "/json", "", "", user},
			}[i%7]
			r, _ := http.NewRequest(kind[0], server.URL+kind[1], strings.NewReader(kind[3]))
			r.Header = http.Header{"User": {user}, "Content-Type": {"application/x-www-form-urlencoded"}}
			if kind[2] != "" {
				r.Header[wire.HeaderTool], r.Header[wire.HeaderCall] = []string{kind[2]}, []string{id + "&approval=" + approval}
			}
			res, err := client.Do(r)
			if err != nil {
				return err
			}
			text, _ := io.ReadAll(res.Body)
			_ = res.Body.Close()
			body := string(text)
			if !strings.Contains(body, kind[4]) || !strings.Contains(body, user) || visitorName.MatchString(strings.ReplaceAll(body, user, "")) {
				return fmt.Errorf("%s asked for %v and got %s", user, kind, body)
			}
			if approval = ""; i%7 == 2 {
				approval = parse(body).Confirm.Token
			}
		}
		return nil
	}
	var heap []uint64
	for round := range rounds {
		var wg sync.WaitGroup
		for v := range visitors {
			wg.Go(func() {
				if err := visit(fmt.Sprintf("user%03d", v), round); err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&stats)
		heap = append(heap, stats.HeapAlloc>>20)
	}
	// All that grows is the memory store, which keeps each write's result up to its bound.
	if t.Logf("MiB of heap after each 20,000 requests: %v", heap); heap[rounds-1] > heap[0]+8 {
		t.Error("memory grew by more than the store's bound")
	}
}
