package webmcp

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/budget"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// gate stands between a route's middleware and its handler.
func (m *MCP) gate(c echo.Context, r *route) error {
	if r.tools == nil {
		return r.handler(c)
	}
	if k := callOf(c); k != nil && !k.landing && k.tool.route == r {
		return m.admitAgent(c, k)
	}
	if r.people != nil {
		return m.admitPerson(c, r.people)
	}
	return r.handler(c)
}

func (m *MCP) admitAgent(c echo.Context, k *call) error {
	g := m.newPassage(c, k.tool)
	defer g.release()
	g.reached, g.audited = true, k.audited
	defer k.publish(&g.progress)

	if err := g.check(k); err != nil || g.decided {
		if err != nil {
			g.decide(m.failure(g.tool, err, false))
		}
		return nil
	}
	if g.ran = true; !k.publish(&g.progress) {
		return nil // a timeout has already answered that nothing was done
	}
	cookies := len(c.Response().Header()[echo.HeaderSetCookie])
	g.err = g.run(k)
	g.ended, g.answered = true, c.Response().Committed || k.capture.status != 0
	// A new cookie may mean a new session, which this request cannot see.
	if k.claims.Held != "" && len(c.Response().Header()[echo.HeaderSetCookie]) == cookies {
		g.updateTools(k)
	}
	// The app's middleware must learn of a failure, to roll back say, but an error type of ours could break its error handler.
	if _, ours := errors.AsType[*toolkit.Error](g.err); ours {
		c.Response().Status = http.StatusUnprocessableEntity
		return nil
	}
	return g.err
}

func (g *passage) decide(result toolkit.Result) {
	budget.Fit(&result, g.tool.Budget, !g.tool.hints.ReadOnly)
	g.reply.Result, g.decided = result, true
}

// check asks, in order: first time? available? not too often? valid? allowed? confirmed?
// A repeat is recognised first, because the write itself may have made the tool unavailable.
func (g *passage) check(k *call) error {
	m, t := g.m, g.tool
	if err := g.checkOrigin(); err != nil {
		return err
	}
	visitor := g.identify(k.claims)
	if err := g.claimID(k); err != nil || g.decided {
		return err
	}
	if reason := m.withheld(t); reason != "" {
		return toolkit.Fail(toolkit.Unavailable, "This is not available now: "+reason+".")
	}
	if g.limit(visitor); g.decided {
		return nil
	}
	if err := g.validate(k); err != nil {
		return err
	}
	if m.config.Policy != nil {
		if err := m.config.Policy(g.c, Call{t.Name, t.hints.ReadOnly, t.hints.Consequential, t.hints.Untrusted, g.decoded()}); err != nil {
			return forbidden(err, "The site does not let an agent do this.")
		}
	}
	if t.hints.Consequential || k.claims.Question != "" {
		return g.confirm(visitor.id, k.claims)
	}
	return nil
}

func forbidden(err error, message string) error {
	if _, shown := refusal(err); shown {
		return err
	}
	return toolkit.Fail(toolkit.Forbidden, message)
}

func (g *passage) checkOrigin() error {
	// Check allows this first case too, but spends longer on the header's spelling than on finding it.
	if r := g.c.Request(); header(r.Header, "Sec-Fetch-Site") != "same-origin" && g.m.config.CrossOrigin.Check(r) != nil {
		return toolkit.Fail(toolkit.Forbidden, "This request came from another site, so nothing was done.")
	}
	return nil
}

func (g *passage) run(k *call) error {
	m, c, t := g.m, g.c, g.tool
	if t.exposed() {
		return m.safely(func() error { return t.route.handler(c) })
	}
	var output any
	err := m.safely(func() (err error) {
		output, err = t.do(c, g.input)
		return err
	})
	if err != nil {
		g.decide(m.failure(t, err, true))
		return err
	}
	g.decide(m.success(t, output))
	if t.show == nil || k.claims.Client == "" || t.hints.ReadOnly && k.claims.Show == "" {
		return nil
	}
	k.publish(&g.progress) // the verdict stands, however long showing it takes
	if t.hints.ReadOnly {
		g.keepValues(nil)
	}
	if err := m.safely(func() error { return t.show(c, output) }); err != nil {
		m.log.Error("webmcp: showing an outcome failed", "tool", t.Name, "error", err)
	}
	return nil
}

// updateTools saves the runtime a request, where this one has passed all the middleware of the open page.
func (g *passage) updateTools(k *call) {
	page, err := url.Parse(k.claims.Page)
	if err != nil || !strings.HasPrefix(page.Path, "/") {
		return
	}
	if r := g.m.resolve(g.tool.route.host, http.MethodGet, page.EscapedPath()); r != nil && g.tool.route.covers(r) {
		_ = g.m.safely(func() error {
			g.reply.Tools = g.m.update(g.c, r.path, k.claims.Held)
			return nil
		})
	}
}
