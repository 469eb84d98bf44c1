package webmcp

import (
	"cmp"
	"log/slog"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
	"github.com/echo-webmcp/echo-webmcp/internal/wire"
)

// A Record is the audit record of one call.
type Record struct {
	Tool string
	// Agent is whether the request was marked as an agent's, which is its own claim.
	Agent    bool
	ReadOnly bool
	// Page is the path of the page that the request says it came from.
	Page string
	// Decision is "allowed", "refused" if the handler did not run, or "repeat" for a resent write.
	Decision string
	// Confirmation is empty, "asked", "approved in the page", "declined", "approval
	// not valid" or "challenge failed".
	Confirmation string
	// Outcome is "ok", "unconfirmed" or an error's code. It is "redirected" where
	// only the next page, which the browser loads later, tells how the call ended.
	Outcome   string
	Duration  time.Duration
	RequestID string
	// Fields are the names of the top-level fields that were sent.
	Fields []string
	// Values holds the fields that [Tool.LogValues] names.
	Values map[string]any
}

// notes are what the gate adds to a [Record].
type notes struct {
	decision, confirmation string
	fields                 []string
	values                 map[string]any
}

// A person's read is a page view, which would drown the rest.
func auditLevel(t *tool, agent bool) slog.Level {
	if !agent && t.hints.ReadOnly {
		return slog.LevelDebug
	}
	return slog.LevelInfo
}

func (m *MCP) auditing(c echo.Context, t *tool, agent bool) bool {
	return m.config.Audit != nil || m.log.Enabled(c.Request().Context(), auditLevel(t, agent))
}

// audit records a request. A person's has no claims.
func (m *MCP) audit(c echo.Context, t *tool, p *progress, claims *wire.Call, started time.Time) {
	agent, result := claims != nil, &p.reply.Result
	if !agent {
		claims = &wire.Call{Page: c.Request().Referer()}
	}
	r := Record{
		Tool: t.Name, Agent: agent, ReadOnly: t.hints.ReadOnly, Page: plan.Clip(pathOf(claims.Page), 200), Duration: time.Since(started),
		Decision: p.notes.decision, Confirmation: p.notes.confirmation, Fields: p.notes.fields, Values: p.notes.values,
		RequestID: plan.Clip(cmp.Or(c.Response().Header().Get(echo.HeaderXRequestID), c.Request().Header.Get(echo.HeaderXRequestID), claims.ID), 64),
	}
	if r.Outcome = cmp.Or(string(result.Code), string(result.Status)); p.reply.Follow {
		r.Outcome = "redirected"
	}
	if r.Decision = cmp.Or(r.Decision, "refused"); p.ran {
		r.Decision = "allowed"
	}
	caller := "person"
	if agent {
		caller = "agent"
	}
	m.log.LogAttrs(c.Request().Context(), auditLevel(t, agent), "webmcp call",
		slog.String("tool", r.Tool), slog.String("caller", caller), slog.String("page", r.Page),
		slog.String("decision", r.Decision), slog.String("confirmation", r.Confirmation), slog.String("outcome", r.Outcome),
		slog.Duration("duration", r.Duration), slog.String("request_id", r.RequestID), slog.Any("fields", r.Fields), valuesAttr(r.Values))
	if m.config.Audit != nil {
		_ = m.safely(func() error {
			m.config.Audit(c, r)
			return nil
		})
	}
}

func valuesAttr(values map[string]any) slog.Attr {
	if values == nil {
		return slog.Attr{}
	}
	return slog.Any("values", values)
}

// pathOf drops a URL's origin, and its query, which may hold secrets.
func pathOf(page string) string {
	if _, rest, absolute := strings.Cut(page, "://"); absolute && !strings.HasPrefix(page, "/") {
		_, rest, _ = strings.Cut(rest, "/")
		page = "/" + rest
	}
	page, _, _ = strings.Cut(page, "?")
	return page
}
