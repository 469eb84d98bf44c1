package webmcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
	"github.com/echo-webmcp/echo-webmcp/internal/view"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// A formSource is the request's context while its page is rendered: that is all
// that templ components see. It holds the request's copy too, to save an allocation.
type formSource struct {
	context.Context
	m *MCP
	c echo.Context
	// inPage is set while the handler runs. An error page is written later, past the rewriter, so its forms are no tools.
	inPage  atomic.Bool
	request http.Request
	outer   *http.Request
}

func (m *MCP) lendForms(c echo.Context) *formSource {
	r := c.Request()
	s := &formSource{Context: r.Context(), m: m, c: c, outer: r}
	s.request = *r.WithContext(s)
	c.SetRequest(&s.request)
	return s
}

func (s *formSource) end() {
	s.inPage.Store(false)
	// net/http removes a multipart form's files only if it is on the request that it made.
	s.outer.Form, s.outer.PostForm, s.outer.MultipartForm = s.request.Form, s.request.PostForm, s.request.MultipartForm
}

func (s *formSource) Value(key any) any {
	if key == (view.Key{}) {
		return s
	}
	return s.Context.Value(key)
}

func (s *formSource) Form(name string) (*view.Form, error) {
	t, inPage := s.m.byName[name], s.inPage.Load()
	switch {
	case !inPage && view.From(s.c.Request().Context()) != view.Source(s): // Echo has given its context to the next visitor
		return nil, errors.New("its request has ended")
	case t == nil:
		return nil, errors.New("there is no such tool; declare it with Handle or Expose")
	}
	p, _ := s.c.Get(pageKey).(*page)
	if p == nil {
		p = s.m.pageOf(s.c)
	}
	if !inPage {
		return p.form(t, false)
	}
	if p.forms[t] == nil {
		form, err := p.form(t, true)
		if err != nil {
			return nil, err
		}
		if p.forms == nil {
			p.forms = map[*tool]*view.Form{}
		}
		p.forms[t] = form
	}
	return p.forms[t], nil
}

func (p *page) form(t *tool, declare bool) (*view.Form, error) {
	input, err := p.inputOf(t)
	if err != nil {
		return nil, fmt.Errorf("its Choices failed: %w", err)
	}
	o, _ := p.offerOf(t)
	form := &view.Form{Method: http.MethodPost, Action: p.action(t, o.fixed), Root: input.Root}
	if len(o.fixed) > 0 || len(p.c.ParamNames()) > 0 || strings.ContainsAny(t.route.path, ":*") {
		form.Root = input.Without(func(f *plan.Field) bool {
			_, fixed := o.fixed[f.Name]
			return fixed || f.In == plan.InPath
		}).Root
	}
	hide := func(name, value string) { form.Hidden = append(form.Hidden, plan.Pair{Name: name, Value: value}) }
	switch t.route.method {
	case http.MethodGet:
		form.Method = http.MethodGet
	case http.MethodPost:
	default:
		hide("_method", t.route.method)
	}
	if token := p.m.csrfToken(p.c); token != "" && form.Method != http.MethodGet {
		hide(p.m.config.CSRF.Field, token)
	}
	for _, f := range input.Root.Fields {
		if value, fixed := o.fixed[f.Name]; fixed && f.In != plan.InPath {
			for _, text := range plan.FormValues(embedJSON(value)) {
				hide(f.Wire, text)
			}
		}
	}
	if declare && p.admits(t) && p.withheld(t) == "" && (p.m.config.Skipper == nil || !p.m.config.Skipper(p.c)) {
		form.Annotations = t.formAttributes()
	}
	if p.sentTo == t {
		form.Sent = p.sent
	}
	return form, nil
}

// action fills the route's parameters with fixed values, or else with the page's own of the same name.
func (p *page) action(t *tool, fixed map[string]any) string {
	if !strings.ContainsAny(t.route.path, ":*") {
		return p.m.publicPath(t.route.path)
	}
	var own submission
	own.readPath(p.c)
	path, _ := p.m.template(t.route.path, t.input)
	for _, f := range t.input.Root.Fields {
		if f.In != plan.InPath {
			continue
		}
		var values []string
		for _, param := range own.URL {
			if param.Name == f.Wire {
				values = []string{param.Value}
			}
		}
		if value, ok := fixed[f.Name]; ok {
			values = plan.FormValues(embedJSON(value))
		}
		if len(values) != 1 {
			return ""
		}
		escaped := url.PathEscape(values[0])
		path = strings.NewReplacer("{"+f.Name+"}", escaped, "{"+f.Name+"*}", strings.ReplaceAll(escaped, "%2F", "/")).Replace(path)
	}
	return path
}

// keepValues lets the page that is rendered next show what was sent, and what was wrong with it.
func (g *passage) keepValues(refusal *toolkit.Result) {
	if !view.Wanted.Load() || refusal == nil && g.IsForm && len(g.Form) == 0 {
		return
	}
	pairs := g.Form
	if !g.IsForm && refusal == nil {
		pairs = g.contract.Root.FormPairs(nil, "", g.values())
	}
	sent := &view.Submission{Values: url.Values{}}
	for _, p := range pairs {
		sent.Values.Add(p.Name, p.Value)
	}
	if refusal != nil {
		for _, f := range refusal.Fields {
			sent.Problems = append(sent.Problems, plan.Pair{Name: f.Path, Value: f.Message})
		}
		if sent.Problems == nil {
			sent.Problems = []plan.Pair{{Value: refusal.Message}}
		}
	}
	p := g.m.pageOf(g.c)
	p.sent, p.sentTo = sent, g.tool
}
