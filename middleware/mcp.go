package webmcp

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/memstore"
)

// An MCP holds the tools of one Echo instance.
type MCP struct {
	echo   *echo.Echo
	config Config
	log    *slog.Logger
	mode   atomic.Int32

	routes      routeTable
	lastRoute   *route // how Handle learns a group's prefix and host
	slashRoutes bool   // some route ends in a slash
	tools       []*tool
	byName      map[string]*tool
	pages       pageIndex
	descriptors descriptors

	settings      string // the manifest members that are the same on every page
	csrfHeader    string // in net/http's spelling
	scripts       scripts
	started       sync.Once
	findings      []Finding
	hasMiddleware atomic.Bool
	warned        sync.Map
	writers       sync.Pool
}

// New prepares e for tools. Call it before adding routes: it must see them being
// added in order to put its checks after their middleware.
func New(e *echo.Echo, config Config) *MCP {
	config.BasePath = strings.TrimSuffix(config.BasePath, "/")
	if config.BasePath != "" && !isLocalPath(config.BasePath) {
		panic(fmt.Sprintf("webmcp: BasePath %q must be a path such as \"/app\"", config.BasePath))
	}
	if config.Polyfill != "" && !isLocalPath(config.Polyfill) {
		panic(fmt.Sprintf("webmcp: Polyfill %q must be a path on this origin, such as \"/static/polyfill.js\"", config.Polyfill))
	}
	if _, err := selector(config.SignedOut); err != nil {
		panic("webmcp: SignedOut: " + err.Error())
	}
	config.PerMinute = cmp.Or(config.PerMinute, 120)
	config.MaxBody = min(cmp.Or(config.MaxBody, 1<<20), 1<<50) // so that adding to it cannot overflow
	config.CrossOrigin = cmp.Or(config.CrossOrigin, new(http.CrossOriginProtection))
	config.CSRF = CSRF{cmp.Or(config.CSRF.ContextKey, "csrf"), cmp.Or(config.CSRF.Header, echo.HeaderXCSRFToken), cmp.Or(config.CSRF.Field, "_csrf")}
	if config.Store == nil {
		config.Store = new(memstore.Store)
	}
	m := &MCP{
		echo: e, config: config, log: cmp.Or(config.Logger, slog.Default()),
		routes: routeTable{}, byName: map[string]*tool{}, descriptors: descriptors{},
	}
	m.settings, m.csrfHeader = manifestSettings(&config), http.CanonicalHeaderKey(config.CSRF.Header)
	m.checkOriginTrials()
	m.serveScripts()
	m.watchRoutes()

	// Echo has no start hook. This one covers e.Start; the first page covers the rest.
	base := e.Server.BaseContext
	e.Server.BaseContext = func(l net.Listener) context.Context {
		if m.start(); base != nil {
			return base(l)
		}
		return context.Background()
	}
	return m
}

func isLocalPath(s string) bool {
	return strings.HasPrefix(s, "/") && !strings.HasPrefix(s, "//") && !strings.ContainsAny(s, `\"<>`)
}

func (m *MCP) start() {
	m.started.Do(func() {
		m.findings = m.Lint()
		for _, f := range m.findings {
			m.log.Warn("webmcp: lint", "tool", f.Tool, "problem", f.Problem, "fix", f.Fix)
		}
	})
}

// warnOnce logs a fault of the set-up the first time that it shows.
func (m *MCP) warnOnce(message string, args ...any) {
	if _, warned := m.warned.LoadOrStore(message, true); !warned {
		m.log.Warn("webmcp: "+message, args...)
	}
}

// Mode says which tools agents get. People are not affected.
type Mode int32

// The modes of an [MCP].
const (
	AllTools Mode = iota
	ReadOnlyTools
	NoTools
)

// SetMode changes the mode of this instance at once. New pages leave the withheld
// tools out, and an open page drops them at its next call, which is refused.
func (m *MCP) SetMode(mode Mode) { m.mode.Store(int32(mode)) }

// withheld says why the mode keeps a tool from agents, or nothing if it does not.
func (m *MCP) withheld(t *tool) string {
	switch mode := Mode(m.mode.Load()); {
	case mode == NoTools:
		return "tools are switched off"
	case mode == ReadOnlyTools && !t.hints.ReadOnly:
		return "only read-only tools are switched on"
	}
	return ""
}

// publicPath returns the path by which a browser reaches one of Echo's.
func (m *MCP) publicPath(path string) string {
	if base := m.config.BasePath; path != base && !strings.HasPrefix(path, base+"/") {
		return base + path
	}
	return path
}
