package webmcp

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/outcome"
	"github.com/echo-webmcp/echo-webmcp/internal/plan"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// preparePerson runs ahead of the app's middleware for an unmarked request. Echo's
// CSRF middleware looks only in a header by default, which a plain form cannot set.
func (m *MCP) preparePerson(c echo.Context, r *route) {
	if r == nil || r.people == nil || r.people.exposed() || r.method == http.MethodGet {
		return
	}
	req := c.Request()
	kind, _ := encodingOf(req)
	if kind != asForm && kind != asMultipart || len(req.Header["Cookie"]) == 0 || header(req.Header, m.csrfHeader) != "" {
		return
	}
	field, token := m.config.CSRF.Field, ""
	switch {
	case kind == asMultipart:
		pairs, _ := m.peekMultipart(req) // here as below, the gate reports what cannot be read
		if i := slices.IndexFunc(pairs, func(p plan.Pair) bool { return p.Name == field }); i >= 0 {
			token = pairs[i].Value
		}
	case len(req.PostForm) > 0:
		token = req.PostForm.Get(field)
	default:
		g := m.newPassage(c, r.people)
		text, _ := g.reader.readKept(m, req)
		g.release()
		token = firstValue(text, field)
	}
	if token != "" {
		req.Header[m.csrfHeader] = []string{token}
	}
}

// admitPerson enforces the contract on an unmarked request.
func (m *MCP) admitPerson(c echo.Context, t *tool) error {
	g := m.newPassage(c, t)
	defer g.release()
	if g.audited = m.auditing(c, t, false); g.audited {
		g.reply.Result = t.interrupted() // stands if the handler panics
		defer m.audit(c, t, &g.progress, nil, time.Now())
	}
	err := g.checkOrigin()
	if err == nil {
		err = g.validate(nil)
	}
	if form := c.Request().MultipartForm; form != nil {
		defer form.RemoveAll() //nolint:errcheck // net/http does this only for the request that it made itself
	}
	if err != nil {
		return g.refusePerson(err)
	}
	if g.ran = true; t.exposed() {
		err = t.route.handler(c)
		g.reply.Result = outcome.Unconfirmed("its answer went to the person")
		if result, refused := refusal(err); refused {
			g.reply.Result = result
		}
		return err
	}
	output, err := t.do(c, g.input)
	if err != nil {
		return g.refusePerson(err)
	}
	if t.show == nil || g.wantsJSON() {
		g.reply.Result = m.success(t, output)
		return sendResult(c.Response(), &g.reply.Result)
	}
	if g.reply.Result = (toolkit.Result{Status: toolkit.OK}); t.hints.ReadOnly {
		g.keepValues(nil)
	}
	return t.show(c, output)
}

func (g *passage) wantsJSON() bool {
	r := g.c.Request()
	accept := header(r.Header, echo.HeaderAccept)
	if strings.Contains(accept, "html") || len(r.Header["Hx-Request"]) > 0 {
		return false
	}
	kind, _ := encodingOf(r)
	return kind == asJSON || strings.Contains(accept, "json")
}
