package webmcp

import (
	"log/slog"
	"net/http"

	"github.com/labstack/echo/v4"
)

// Config holds the settings of an [MCP]. The zero value is safe and useful.
type Config struct {
	// Skipper leaves a page without tools, such as one of HTML that users wrote.
	// Calls are checked regardless.
	Skipper func(echo.Context) bool
	// BasePath is the prefix under which browsers reach the app, such as "/app",
	// whether or not a proxy strips it. The runtime is served below it.
	BasePath string

	// Policy sees every valid agent call before it runs. An error refuses it: a
	// [toolkit.Error] with its own words, any other as forbidden.
	Policy func(echo.Context, Call) error
	// Visitor returns the id of the signed-in user or session, to which approvals
	// and rate limits are tied. Without one, a cookie set on the first call is used.
	Visitor func(echo.Context) string
	// PerMinute is how often one visitor's agent may call one tool. The default is
	// 120; a negative number is no limit.
	PerMinute int
	// MaxBody limits a call's body in bytes, not counting files that a person
	// uploads. The default is 1 MiB.
	MaxBody int64
	// Store keeps call ids, approvals and rate limits. The default is in memory and
	// serves one instance; see package redisstore for several.
	Store Store
	// CrossOrigin checks the writes of [Handle] routes and of agents. The default
	// trusts no other origin.
	CrossOrigin *http.CrossOriginProtection

	// Logger receives audit records, lint findings and errors. The default is [slog.Default].
	Logger *slog.Logger
	// Audit receives each call's record too, for metrics, tracing or a table.
	Audit func(echo.Context, Record)

	// CSRF says how the app wants its token, if not as Echo's middleware does.
	CSRF CSRF
	// SignedOut is a CSS selector that matches only on pages for visitors who are
	// signed out. The default looks for a sign-in form.
	SignedOut string

	// OriginTrials are Chrome's and Edge's origin-trial tokens.
	OriginTrials []string
	// Polyfill is the URL of a script on this origin that adds document.modelContext.
	// It is loaded only by browsers that lack it.
	Polyfill string
	// Inspector adds a debugging panel to pages. The default is none.
	Inspector *Inspector
}

// CSRF names the places of an app's CSRF token. A token in the tool's form is
// sent without any of this.
type CSRF struct {
	// ContextKey is where c.Get finds the token. The default is "csrf". Failing
	// that, the runtime takes it from a meta element or a hidden field of the page.
	ContextKey string
	// Header is the request header for it. The default is "X-CSRF-Token".
	Header string
	// Field is the form field for it. The default is "_csrf".
	Field string
}
