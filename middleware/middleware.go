package webmcp

import (
	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/view"
	"github.com/echo-webmcp/echo-webmcp/internal/wire"
)

// Middleware adds the tools to pages and answers calls. Mount it on e or on a group.
//
// On e it goes after Gzip, and before auth and CSRF so that it can report their
// refusals. Middleware of a group or a route may come in any order.
func (m *MCP) Middleware() echo.MiddlewareFunc {
	m.hasMiddleware.Store(true)
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if view.Wanted.Load() {
				defer m.lendForms(c).end()
			}
			r := m.routeOf(c)
			switch {
			case r == nil && c.Path() == m.scripts.route:
				return m.serveScript(c) // ahead of the app's auth
			case r != nil && len(r.middleware) > 0:
				// The route's own middleware may compress or buffer, so the page is rewritten inside it.
				if !r.mounted.Load() {
					r.mounted.Store(true)
				}
				return m.serve(c, r, next)
			case isMarked(c):
				return m.serve(c, r, func(c echo.Context) error { return m.servePage(c, r, next) })
			}
			m.preparePerson(c, r)
			return m.servePage(c, r, next)
		}
	}
}

func isMarked(c echo.Context) bool { return len(c.Request().Header[wire.HeaderTool]) > 0 }

// serve is the way in for every request. It does its work once, at the outermost place that calls it.
func (m *MCP) serve(c echo.Context, r *route, next echo.HandlerFunc) error {
	if !isMarked(c) {
		if len(r.middleware) > 0 {
			m.preparePerson(c, r)
		}
		return next(c)
	}
	if callOf(c) != nil {
		return next(c)
	}
	return m.serveCall(c, r, next)
}
