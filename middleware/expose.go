package webmcp

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/echo-webmcp/echo-webmcp/internal/outcome"
	"github.com/echo-webmcp/echo-webmcp/internal/plan"
)

// Expose gives a tool to a route that the app has already added, named as
// "POST /todos/:id" with its full path, or by its route name. The handler and the
// templates stay as they are: an agent's call reaches the handler as its own page
// would have sent it, and people's requests are left alone.
func (m *MCP) Expose(route string, declaration Tool) {
	must(declaration.Name, m.expose(&tool{Tool: declaration, newInput: func() any { return new(any) }}, route))
}

func (m *MCP) expose(t *tool, route string) (err error) {
	if t.route, err = m.namedRoute(route); err != nil {
		return err
	}
	if err := errors.Join(t.compileRules(m), t.setHints()); err != nil {
		return err
	}
	switch {
	case t.Redisplay != nil:
		return errors.New("its Redisplay is for Handle only")
	case t.hints.ReadOnly && t.ReadText == "" && t.ReadJSON == nil && t.Outcome == nil:
		return errors.New("it reads, so set ReadText or ReadJSON to choose what the agent gets; if the route changes something, set Effect")
	case t.Standalone && t.From != "":
		return errors.New("it is Standalone, which means that it needs no From; remove one")
	case t.Pages == nil && strings.ContainsAny(stripBrackets(t.Form), " >+~"):
		return fmt.Errorf("its Form %q looks beyond the form's own tag, which only the browser can do; set Pages too", t.Form)
	}
	t.rules.ReadOnly = t.hints.ReadOnly
	if err := t.compileInput(); err != nil {
		return err
	}
	if t.from, err = m.fromTemplate(t); err != nil {
		return err
	}
	return m.declare(t)
}

func (t *tool) compileRules(m *MCP) error {
	t.rules = &outcome.Rules{ReadJSON: t.ReadJSON, IsID: m.isInputID, SignsOut: outcome.IsSignOut(t.route.path)}
	var errs [4]error
	t.rules.SignedOut, _ = selector(m.config.SignedOut) // New has checked it
	t.rules.Success, errs[0] = selector(t.Success)
	t.rules.Failure, errs[1] = selector(t.Failure)
	t.rules.ReadText, errs[2] = selector(t.ReadText)
	t.form, errs[3] = selector(t.Form)
	return errors.Join(errs[:]...)
}

func (t *tool) compileInput() error {
	input := plan.Empty()
	if t.Input != nil {
		input = (*plan.Plan)(t.Input)
	}
	if input.Root.Types&plan.Object == 0 {
		return errors.New("its Input must describe an object")
	}
	input, err := input.OnRoute(t.route.params())
	if err != nil {
		return err
	}
	if !input.Picked {
		if input, err = withoutPasswords(input); err != nil {
			return err
		}
	}
	t.wholeInput = input.Closed()
	t.input = t.wholeInput

	fields := input.Root.Fields
	namesRecord := slices.ContainsFunc(fields, (*plan.Field).IsID)
	changesFields := slices.ContainsFunc(fields, func(f *plan.Field) bool { return !f.IsID() })
	method := t.route.method
	if t.hints.ReadOnly || t.Standalone || method == http.MethodDelete || method == http.MethodGet {
		return nil
	}
	if t.JSON && t.From == "" && (changesFields || method != http.MethodPost) {
		return errors.New("it may overwrite what the agent leaves out; set From to the GET route of the record, or Standalone if it creates one or keeps missing fields")
	}
	t.isEdit = method != http.MethodPost || namesRecord && changesFields || t.JSON && t.From != ""
	// POST /posts/:id/comments names a record too, but makes another, whose fields stay required.
	if t.isEdit && (method != http.MethodPost || t.JSON || editPath.MatchString(t.route.path)) {
		t.input = t.input.ForEdit()
	}
	return nil
}

// withoutPasswords refuses a nested one: the agent writes the object around it, and so would blank it.
func withoutPasswords(input *plan.Plan) (_ *plan.Plan, err error) {
	isPassword := func(f *plan.Field) bool { return plan.IsPassword(f.Name) || plan.IsPassword(f.Wire) }
	input = input.Without(isPassword)
	input.Root.Walk("", func(path string, n *plan.Node) {
		if i := slices.IndexFunc(n.Fields, isPassword); i >= 0 {
			err = fmt.Errorf(`field %q would ask the agent for a password; name the fields to offer, as in toolkit.For[T]("name")`, path+"."+n.Fields[i].Name)
		}
	})
	return input, err
}

var editPath = regexp.MustCompile(`(?i)edit|update|save|:[^/]+/?$`)

// needsForm reports whether the tool is useless on a page without its form.
func (t *tool) needsForm() bool {
	return t.Review || t.exposed() && !t.hints.ReadOnly && !t.Standalone && !t.JSON && t.From == "" &&
		t.route.method != http.MethodDelete && t.route.method != http.MethodGet
}

func (m *MCP) fromTemplate(t *tool) (string, error) {
	if t.From == "" {
		return "", nil
	}
	from := strings.TrimPrefix(t.From, "GET ")
	path, _, _ := strings.Cut(from, "?")
	page := m.resolve(t.route.host, http.MethodGet, path)
	if page == nil {
		return "", fmt.Errorf("its From %q is not a GET route; give the full path, with the group's prefix", t.From)
	}
	if t.Pages != nil && !t.JSON && !slices.Contains(t.Pages, page.path) {
		t.Pages = append(slices.Clip(t.Pages), page.path) // the page with its form has the tool too
	}
	return m.template(from, t.input)
}

// isInputID reports whether a hidden field of this name says which record a tool acts on.
func (m *MCP) isInputID(name string) bool {
	return !plan.IsSecret(name) && slices.ContainsFunc(m.tools, func(t *tool) bool {
		return slices.ContainsFunc(t.input.Root.Fields, func(f *plan.Field) bool { return f.Wire == name && f.Required })
	})
}

var bracketed = regexp.MustCompile(`\[[^\]]*\]|,\s*`)

func stripBrackets(css string) string {
	return strings.TrimSpace(bracketed.ReplaceAllString(css, ""))
}
