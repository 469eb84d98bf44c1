// Package browser tests the library in Chromium, whose WebMCP is the judge.
package browser

import (
	"database/sql"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/example/shop"
	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/test/chrome"
)

var (
	agent = &chrome.Browser{WebMCP: true}
	plain = &chrome.Browser{}
	quiet = slog.New(slog.DiscardHandler)
)

func TestMain(m *testing.M) {
	code := m.Run()
	agent.Close()
	plain.Close()
	os.Exit(code)
}

// A site is a server that remembers its requests, as "POST /path" with " agent" or " probe" if they are marked so.
type site struct {
	*httptest.Server
	mu       sync.Mutex
	requests []string
}

func serve(t *testing.T, h http.Handler) *site {
	s := new(site)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		line := r.Method + " " + r.URL.Path
		if r.Header.Get("WebMCP-Tool") != "" {
			line += " agent"
		} else if r.Header.Get("WebMCP-Probe") != "" {
			line += " probe"
		}
		if filepath.Ext(r.URL.Path) == "" {
			s.mu.Lock()
			s.requests = append(s.requests, line)
			s.mu.Unlock()
		}
		h.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	return s
}

// take returns the requests since it was last called.
func (s *site) take() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

type shopSite struct {
	*site
	*shop.Shop
	db *sql.DB
}

func serveShop(t *testing.T, config webmcp.Config) *shopSite {
	db, err := shop.OpenDB(filepath.Join(t.TempDir(), "shop.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	config.Logger = quiet
	app := shop.New(db, config)
	return &shopSite{serve(t, app.Echo), app, db}
}

// rows returns a query's single column, joined by spaces.
func (s *shopSite) rows(t *testing.T, query string) string {
	t.Helper()
	var text sql.NullString
	if err := s.db.QueryRow(`WITH q(v) AS (` + query + `) SELECT group_concat(v, ' ') FROM q`).Scan(&text); err != nil {
		t.Fatal(err)
	}
	return text.String
}

func (s *shopSite) signIn(tab *chrome.Tab, role string) {
	tab.Open(s.URL + "/session")
	tab.Load(func() { tab.Click(fmt.Sprintf("button[value=%q]", role)) })
}

// newApp returns an Echo with the middleware, and a way to add pages.
func newApp(config webmcp.Config) (*echo.Echo, *webmcp.MCP) {
	e := echo.New()
	e.Logger.SetOutput(io.Discard)
	if config.Logger == nil {
		config.Logger = quiet
	}
	mcp := webmcp.New(e, config)
	e.Use(mcp.Middleware())
	return e, mcp
}

func html(body string) echo.HandlerFunc {
	return func(c echo.Context) error {
		return c.HTML(http.StatusOK, "<!doctype html><html><head><title>t</title></head><body>"+body+"</body></html>")
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%s: %q lacks %q", what, got, want)
	}
}

func expect(t *testing.T, r chrome.Result, verdict string) chrome.Result {
	t.Helper()
	if !strings.HasPrefix(r.Verdict(), verdict) {
		t.Fatalf("got %s %s, want %s", r.Verdict(), r.Raw, verdict)
	}
	return r
}

func call(t *testing.T, tab *chrome.Tab, tool, input, verdict string) chrome.Result {
	t.Helper()
	tab.WaitTools(tool)
	return expect(t, tab.Call(tool, input), verdict)
}

// callAndLoad makes a call after which the page loads again.
func callAndLoad(t *testing.T, tab *chrome.Tab, tool, input string) {
	t.Helper()
	tab.Load(func() { call(t, tab, tool, input, "ok") })
	tab.Wait(`document.readyState === "complete"`)
}

const (
	approve = "dialog button[value=approve]"
	decline = "dialog button[value=decline]"
	status  = `document.querySelector("[data-webmcp-ui][aria-live=polite]")?.textContent`
)

func waitStatus(t *testing.T, tab *chrome.Tab, text string) {
	t.Helper()
	tab.Wait(fmt.Sprintf("%s?.includes(%q)", status, text))
}

func isNative(tab *chrome.Tab, tool string) bool {
	listed := tab.Tool(tool)
	return listed != nil && listed.BackendNodeID != 0
}

func waitTakenOver(tab *chrome.Tab, tool string) {
	tab.Until(tool+" to be taken over", func() bool { return tab.Tool(tool) != nil && !isNative(tab, tool) })
}

// A log is a list that handlers add to and tests read.
type log[T any] struct {
	mu    sync.Mutex
	items []T
}

func (l *log[T]) add(item T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.items = append(l.items, item)
}

func (l *log[T]) all() []T {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.items)
}

func (l *log[T]) String() string { return fmt.Sprint(l.all()) }

// screenshot saves the window if SCREENSHOTS names a folder.
func screenshot(tab *chrome.Tab, name string) {
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		tab.Screenshot(filepath.Join(dir, name+".png"))
	}
}
