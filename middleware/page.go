package webmcp

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
	"github.com/echo-webmcp/echo-webmcp/internal/view"
)

const pageKey = "webmcp.page"

// A page is the choice of tools for one response.
type page struct {
	m *MCP
	c echo.Context
	// listed are the tools whose Pages cover this route.
	listed  []*tool
	offers  []offer
	hidden  []*tool
	sent    *view.Submission
	sentTo  *tool
	forms   map[*tool]*view.Form
	choices map[*tool]*plan.Plan
}

type offer struct {
	tool  *tool
	fixed map[string]any
}

func (m *MCP) pageOf(c echo.Context) *page {
	p, _ := c.Get(pageKey).(*page)
	if p == nil {
		p = &page{m: m, listed: m.pages.on(c.Path())}
		c.Set(pageKey, p)
	}
	p.c = c // the innermost, which may be the app's own type
	return p
}

func (m *MCP) mustFind(name string) *tool {
	t := m.byName[name]
	if t == nil {
		panic(fmt.Sprintf("webmcp: there is no tool %q; declare it with Handle or Expose", name))
	}
	return t
}

// Offer adds a tool to the page that c is about to render, if its When allows.
// fixed, which may be nil, gives fields their values on this page, such as the
// product being viewed; the agent is not asked for them. That is presentation: the
// handler must still authorize what it receives. Offer panics on an unknown tool or field.
func (m *MCP) Offer(c echo.Context, name string, fixed map[string]any) {
	t := m.mustFind(name)
	for field := range fixed {
		if t.input.Root.Member(field) == nil {
			must(name, fmt.Errorf("the field %q that Offer fixes is not in the input", field))
		}
	}
	p := m.pageOf(c)
	p.offers = append(slices.DeleteFunc(p.offers, func(o offer) bool { return o.tool == t }), offer{t, fixed})
}

// Hide removes a tool from the page that c is about to render. Calls are still
// accepted; only When refuses them. Hide panics on an unknown tool.
func (m *MCP) Hide(c echo.Context, name string) {
	p := m.pageOf(c)
	p.hidden = append(p.hidden, m.mustFind(name))
}

func (p *page) offerOf(t *tool) (offer, bool) {
	i := slices.IndexFunc(p.offers, func(o offer) bool { return o.tool == t })
	if i < 0 {
		return offer{}, false
	}
	return p.offers[i], true
}

// admits reports whether the tool belongs on this page if its form is there. A
// page that answers a write is usually another page shown again, so it admits all.
func (p *page) admits(t *tool) bool {
	_, offered := p.offerOf(t)
	return t.Pages == nil || offered || p.c.Request().Method != http.MethodGet || slices.Contains(p.listed, t)
}

// withheld says why this visitor does not get the tool here, or nothing if they do.
func (p *page) withheld(t *tool) string {
	if reason := p.m.withheld(t); reason != "" {
		return reason
	}
	if slices.Contains(p.hidden, t) {
		return "the page's handler hides it"
	}
	if t.When != nil && !t.When(p.c) {
		return "its When is false for this visitor"
	}
	if t.Choices == nil {
		return ""
	}
	input, err := p.inputOf(t)
	if err != nil {
		p.m.log.Error("webmcp: a tool is withheld because its Choices failed", "tool", t.Name, "error", err)
		return "its Choices failed"
	}
	for _, f := range input.Root.Fields {
		if f.Required && f.Enum != nil && len(f.Enum.Values) == 0 {
			return fmt.Sprintf("its field %q has no choices", f.Name)
		}
	}
	return ""
}

// inputOf returns the tool's contract for this visitor, asking for the choices once a page.
func (p *page) inputOf(t *tool) (*plan.Plan, error) {
	if t.Choices == nil {
		return t.input, nil
	}
	if p.choices[t] == nil {
		input, err := t.withChoices(p.c, t.input)
		if err != nil {
			return nil, err
		}
		if p.choices == nil {
			p.choices = map[*tool]*plan.Plan{}
		}
		p.choices[t] = input
	}
	return p.choices[t], nil
}

func (t *tool) withChoices(c echo.Context, input *plan.Plan) (*plan.Plan, error) {
	for _, name := range t.choiceFields {
		choices, err := t.Choices[name](c)
		if err != nil {
			return nil, err
		}
		values, labels := make([]string, len(choices)), make([]string, len(choices))
		for i, choice := range choices {
			values[i], labels[i] = choice.Value, cmp.Or(choice.Label, choice.Value)
		}
		input = input.WithChoices(name, values, labels)
	}
	return input, nil
}
