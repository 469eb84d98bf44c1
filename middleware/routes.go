package webmcp

import (
	"cmp"
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
	"github.com/echo-webmcp/echo-webmcp/internal/wire"
)

type routeKey struct{ host, method, path string }

func (k routeKey) String() string { return k.method + " " + k.path }

// A route is one of the app's, with our steps around its middleware:
//
//	enter → the group's and route's middleware → arrive → gate → handler
type route struct {
	routeKey
	handler    echo.HandlerFunc
	middleware []echo.MiddlewareFunc
	tools      []*tool
	people     *tool // whose contract holds for unmarked requests
	// mounted is set once Middleware has run for the route and left its page to arrive.
	mounted atomic.Bool
}

// A routeTable is keyed by the pattern alone, since one string hashes much faster than three.
type routeTable map[string][]*route

func (t routeTable) find(host, method, path string) *route {
	for _, r := range t[path] {
		if r.method == method && r.host == host {
			return r
		}
	}
	return nil
}

func (m *MCP) watchRoutes() {
	previous := m.echo.OnAddRouteHandler
	m.echo.OnAddRouteHandler = func(host string, added echo.Route, handler echo.HandlerFunc, middleware []echo.MiddlewareFunc) {
		if previous != nil {
			previous(host, added, handler, middleware)
		}
		if added.Method == echo.RouteNotFound {
			return
		}
		r := m.routes.find(host, added.Method, added.Path)
		if r == nil {
			r = &route{routeKey: routeKey{host, added.Method, added.Path}}
			m.routes[r.path] = append(m.routes[r.path], r)
		}
		r.handler, r.middleware, m.lastRoute = handler, middleware, r
		m.slashRoutes = m.slashRoutes || len(r.path) > 1 && strings.HasSuffix(r.path, "/")
		m.router(host).Add(r.method, r.path, m.enter(r))
	}
}

func (m *MCP) router(host string) *echo.Router {
	return cmp.Or(m.echo.Routers()[host], m.echo.Router())
}

// enter lets a call be answered even where Middleware is not mounted.
func (m *MCP) enter(r *route) echo.HandlerFunc {
	gate := func(c echo.Context) error { return m.gate(c, r) }
	arrive := func(c echo.Context) error {
		if r.method == http.MethodGet {
			if held, probing := c.Request().Header[wire.HeaderProbe]; probing {
				return m.answerProbe(c, held[0])
			}
		}
		if useContext(c); r.mounted.Load() {
			return m.servePage(c, r, gate)
		}
		return gate(c)
	}
	chain := func(c echo.Context) error {
		h := arrive
		for _, middleware := range slices.Backward(r.middleware) {
			h = middleware(h)
		}
		return h(c)
	}
	return func(c echo.Context) error {
		if w, ok := c.Response().Writer.(*pageWriter); ok && w.served == r {
			return chain(c)
		}
		return m.serve(c, r, chain)
	}
}

func (m *MCP) hostOf(r *http.Request) string {
	if m.echo.Routers()[r.Host] != nil {
		return r.Host
	}
	return ""
}

func (m *MCP) routeOf(c echo.Context) *route {
	r := c.Request()
	return m.routes.find(m.hostOf(r), r.Method, c.Path())
}

// resolve finds the route that a browser's request for the path would reach.
func (m *MCP) resolve(host, method, path string) *route {
	c := m.echo.NewContext(nil, nil)
	return m.resolveWith(c, host, method, path)
}

func (m *MCP) resolveWith(scratch echo.Context, host, method, path string) (found *route) {
	// A proxy may strip the base path, and Pre middleware may add or remove a trailing slash.
	inner := cmp.Or(strings.TrimPrefix(path, m.config.BasePath), "/")
	for i := range 4 {
		candidate := [...]string{path, inner}[i%2]
		if i >= 2 {
			if trimmed, ok := strings.CutSuffix(candidate, "/"); ok {
				candidate = trimmed
			} else if m.slashRoutes {
				candidate += "/"
			}
		}
		scratch.SetPath("")
		m.router(host).Find(method, candidate, scratch)
		r := m.routes.find(host, method, scratch.Path())
		if r != nil && !strings.HasSuffix(r.path, "*") {
			return r
		}
		found = cmp.Or(found, r)
	}
	return found
}

// namedRoute finds "METHOD /path" or a route's name.
func (m *MCP) namedRoute(name string) (*route, error) {
	method, path, isPath := splitRoute(name)
	var found []*route
	var beforeNew bool
	var near []string
	for host, router := range m.allRouters() {
		for _, known := range router.Routes() {
			r := m.routes.find(host, known.Method, known.Path)
			if isPath && known.Method == method && known.Path == path || !isPath && known.Name == name {
				found, beforeNew = append(found, r), beforeNew || r == nil
			} else if isPath && r != nil && strings.HasSuffix(blankParams(known.Path), blankParams(path)) {
				near = append(near, r.String())
			}
		}
	}
	switch {
	case beforeNew:
		return nil, fmt.Errorf("the route %q was added before webmcp.New; call New right after echo.New", name)
	case len(found) > 1:
		return nil, fmt.Errorf("%q stands for %d routes; give the one that is meant a name of its own, or use its method and path", name, len(found))
	case len(found) == 1:
		return found[0], nil
	case near != nil:
		slices.Sort(near)
		return nil, fmt.Errorf("there is no route %q; did you mean one of %q?", name, near[:min(5, len(near))])
	}
	return nil, fmt.Errorf(`there is no route %q; call Expose after adding it, with its name or as "POST /full/path"`, name)
}

func (m *MCP) allRouters() map[string]*echo.Router {
	all := map[string]*echo.Router{"": m.echo.Router()}
	for host, router := range m.echo.Routers() {
		all[host] = router
	}
	return all
}

// pathParam matches Echo's parameters, and its escaped colon so that it can be passed over.
var pathParam = regexp.MustCompile(`\\:|:[^/?&]+|\*`)

func blankParams(path string) string {
	return strings.TrimSuffix(pathParam.ReplaceAllString(path, ":"), "/")
}

func (r *route) params() (names []string) {
	for _, param := range pathParam.FindAllString(r.path, -1) {
		if param != `\:` {
			names = append(names, strings.TrimPrefix(param, ":"))
		}
	}
	return names
}

// template rewrites a route pattern for the runtime, with the input's names for its parameters.
func (m *MCP) template(pattern string, input *plan.Plan) (path string, err error) {
	path = pathParam.ReplaceAllStringFunc(pattern, func(param string) string {
		name := strings.TrimPrefix(param, ":")
		i := slices.IndexFunc(input.Root.Fields, func(f *plan.Field) bool { return f.Wire == name || f.Name == name })
		switch {
		case param == `\:`:
			return ":"
		case i < 0:
			err = fmt.Errorf("%q needs the parameter %q, which the input lacks", pattern, name)
			return ""
		case param == "*":
			return "{" + input.Root.Fields[i].Name + "*}"
		}
		return "{" + input.Root.Fields[i].Name + "}"
	})
	return m.publicPath(path), err
}

// covers reports whether all the middleware of other, such as its auth, has run for r too.
func (r *route) covers(other *route) bool {
	code := func(f echo.MiddlewareFunc) uintptr { return reflect.ValueOf(f).Pointer() }
	return len(other.middleware) <= len(r.middleware) && slices.EqualFunc(other.middleware, r.middleware[:len(other.middleware)],
		func(a, b echo.MiddlewareFunc) bool { return code(a) == code(b) })
}
