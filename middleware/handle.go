package webmcp

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
)

// A Router is an *echo.Echo or an *echo.Group.
type Router interface {
	Add(method, path string, handler echo.HandlerFunc, middleware ...echo.MiddlewareFunc) *echo.Route
}

// Handle adds a route, written as "POST /cart/items", and declares its tool. The
// struct In is the contract (see [toolkit.For]); it holds for agents and people
// alike, in JSON or a form.
//
// do does the work and alone decides the verdict: its value is the result's data,
// and a [toolkit.Error] or an echo.HTTPError is a refusal. show then shows the
// outcome to the person, by redirecting or rendering; nil sends the result as JSON.
func Handle[In, Out any](m *MCP, router Router, route string, declaration Tool,
	do func(echo.Context, In) (Out, error), show func(echo.Context, Out) error, middleware ...echo.MiddlewareFunc,
) *echo.Route {
	t := &tool{Tool: declaration, newInput: func() any { return new(In) }, output: plan.Output(reflect.TypeFor[Out]())}
	if do == nil {
		must(t.Name, errors.New("its handler is nil"))
	}
	t.do = func(c echo.Context, input any) (any, error) {
		output, err := do(c, *input.(*In))
		return &output, err // the encoder would copy a value to get its address
	}
	if show != nil {
		t.show = func(c echo.Context, output any) error { return show(c, *output.(*Out)) }
	}
	added, err := m.handle(t, router, route, middleware)
	must(t.Name, err)
	return added
}

func (m *MCP) handle(t *tool, router Router, route string, middleware []echo.MiddlewareFunc) (*echo.Route, error) {
	method, path, ok := splitRoute(route)
	if !ok {
		return nil, fmt.Errorf(`the route %q must be a method and a path, such as "POST /cart/items"`, route)
	}
	if t.Input != nil || t.EnforceForPeople || t.Standalone || t.JSON || t.Outcome != nil || t.ReadJSON != nil ||
		t.Form+t.From+t.Success+t.Failure+t.ReadText != "" {
		return nil, errors.New("it sets a field that is for Expose only; with Handle, the handler's types are the contract and the result")
	}
	input, err := plan.Reflect(reflect.TypeOf(t.newInput()).Elem(), nil)
	if err != nil {
		return nil, err
	}
	if input.Unenforced != nil {
		return nil, fmt.Errorf("nothing would enforce the validate rules %q; remove them and check that in the handler", input.Unenforced)
	}
	if t.encoding = plainOptions; t.output.MayHoldNumberType() {
		t.encoding = dataOptions
	}
	m.lastRoute = nil
	added := router.Add(method, path, func(echo.Context) error { return echo.ErrNotFound }, middleware...)
	if t.route = m.lastRoute; t.route == nil {
		return nil, errors.New("its router is not the Echo given to New, or OnAddRouteHandler was replaced after New")
	}
	added.Name = t.Name
	if err := t.setHints(); err != nil {
		return nil, err
	}
	if t.input, err = input.OnRoute(t.route.params()); err != nil {
		return nil, err
	}
	return added, m.declare(t)
}

func splitRoute(route string) (method, path string, ok bool) {
	method, path, _ = strings.Cut(strings.TrimSpace(route), " ")
	path = strings.TrimSpace(path)
	switch method {
	case "GET", "POST", "PUT", "PATCH", "DELETE":
		return method, path, path == "" || path[0] == '/'
	}
	return "", "", false
}
