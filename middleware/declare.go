package webmcp

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/cascadia"
	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/outcome"
	"github.com/echo-webmcp/echo-webmcp/internal/plan"
	"github.com/echo-webmcp/echo-webmcp/internal/rewrite"
	"github.com/echo-webmcp/echo-webmcp/internal/wire"
)

// A tool is a checked declaration, with everything that can be prepared before a request.
type tool struct {
	Tool
	route  *route
	input  *plan.Plan
	output *plan.Node
	hints  wire.Hints
	// newInput returns a pointer to decode into.
	newInput func() any

	choiceFields   []string
	descriptor     string   // whole, for a tool that is the same for everyone
	reference      string   // the JSON that can stand for it
	descriptorHead string   // all that comes before the input's schema
	schemas        sync.Map // by which fields are fixed
	annotations    *rewrite.Annotations

	// For Handle.
	encoding json.Options
	do       func(c echo.Context, input any) (any, error)
	show     func(c echo.Context, output any) error

	// For Expose.
	rules      *outcome.Rules
	form       cascadia.Selector
	wholeInput *plan.Plan // before an edit made its fields optional
	isEdit     bool
	from       string
}

func (t *tool) exposed() bool { return t.rules != nil }

// personal reports whether visitors may differ in what they see of the tool.
func (t *tool) personal() bool { return t.When != nil || t.Choices != nil }

var toolName = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,128}$`)

func must(name string, err error) {
	if err != nil {
		panic(fmt.Sprintf("webmcp: tool %q: %v", name, err))
	}
}

// declare checks what Handle and Expose have in common, and puts the tool on its route.
func (m *MCP) declare(t *tool) error {
	switch {
	case !toolName.MatchString(t.Name):
		return errors.New(`a name is 1 to 128 of A-Z, a-z, 0-9, "_", "." and "-"`)
	case m.byName[t.Name] != nil:
		return fmt.Errorf("the name is taken by %s; choose another", m.byName[t.Name].route)
	case strings.TrimSpace(t.Description) == "":
		return errors.New("it has no Description, and browsers refuse such a tool; say what it does")
	case t.route.people != nil && (!t.exposed() || t.EnforceForPeople || !t.route.people.exposed()):
		return fmt.Errorf("%s already enforces the contract of %q for people; a route can have only one", t.route, t.route.people.Name)
	case t.Challenge != nil && (t.Challenge.Check == nil || t.Challenge.Prompt == ""):
		return errors.New("its Challenge needs a Prompt and a Check")
	case t.Budget != 0 && t.Budget < 300:
		return errors.New("a Budget below 300 characters leaves no room for data")
	}
	t.choiceFields = slices.Sorted(maps.Keys(t.Choices))
	if err := errors.Join(t.checkFields(), t.checkPlaces()); err != nil {
		return err
	}
	t.Budget, t.PerMinute = cmp.Or(t.Budget, 1500), cmp.Or(t.PerMinute, m.config.PerMinute)
	m.prepareMarkup(t)

	m.tools, m.byName[t.Name] = append(m.tools, t), t
	m.pages.add(t)
	t.route.tools = append(t.route.tools, t)
	if !t.exposed() || t.EnforceForPeople {
		t.route.people = t
	}
	return nil
}

func (t *tool) checkFields() error {
	for _, name := range t.choiceFields {
		f := t.input.Root.Member(name)
		if f == nil {
			return fmt.Errorf("its Choices name %q, but the input's fields are %s", name, t.input.Root.FieldNames())
		}
		n := f.Node
		if n.Is(plan.Array) {
			n = n.Items
		}
		if !n.Is(plan.String|plan.Number) || n.Enum != nil {
			return fmt.Errorf("field %q has Choices, so it must be a string, a number or a list of them, without an enum", name)
		}
	}
	for _, name := range t.LogValues {
		if t.input.Root.Member(name) == nil {
			return fmt.Errorf("its LogValues name %q, but the input's fields are %s", name, t.input.Root.FieldNames())
		}
	}
	return nil
}

func (t *tool) checkPlaces() error {
	for _, page := range t.Pages {
		if page != "*" && !strings.HasPrefix(page, "/") {
			return fmt.Errorf(`the page %q must be a route pattern such as "/products/:sku", or "*"`, page)
		}
	}
	for _, origin := range t.ExposedTo {
		u, err := url.Parse(origin)
		if err != nil || u.Scheme+"://"+u.Host != origin || u.Scheme != "https" && (u.Scheme != "http" || !isLoopback(u.Host)) {
			return fmt.Errorf(`ExposedTo %q must be a secure origin such as "https://example.com"`, origin)
		}
	}
	return nil
}

func (t *tool) setHints() error {
	asks := t.Summary != nil || t.Challenge != nil
	if asks && t.Effect != ByMethod && t.Effect != Consequential {
		return errors.New("a Summary or Challenge makes it Consequential; remove its Effect")
	}
	byMethod := t.Effect == ByMethod && !asks
	t.hints = wire.Hints{
		ReadOnly:      t.Effect == ReadOnlyDespiteMethod || byMethod && t.route.method == http.MethodGet,
		Consequential: t.Effect == Consequential || asks || byMethod && t.exposed() && t.route.method == http.MethodDelete,
		Untrusted:     t.Untrusted || t.ReadText != "",
	}
	return nil
}

// title is the tool's name for people.
func (t *tool) title() string { return cmp.Or(t.Title, plan.Words(t.Name)) }

func selector(css string) (cascadia.Selector, error) {
	if css == "" {
		return nil, nil
	}
	s, err := cascadia.Compile(css)
	if err != nil {
		return nil, fmt.Errorf("%q is not a CSS selector: %w", css, err)
	}
	return s, nil
}
