package webmcp

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
)

// A Finding is something that works, but badly or unsafely.
type Finding struct {
	// Tool is empty for a finding about a page.
	Tool    string `json:"tool"`
	Problem string `json:"problem"`
	Fix     string `json:"fix"`
}

func (f Finding) String() string {
	return strings.TrimPrefix(f.Tool+": "+f.Problem+"; "+f.Fix, ": ")
}

type linter struct {
	tool     *tool
	findings []Finding
}

func (l *linter) report(when bool, fix, problem string, args ...any) {
	if when {
		f := Finding{Problem: fmt.Sprintf(problem, args...), Fix: fix}
		if l.tool != nil {
			f.Tool = l.tool.Name
		}
		l.findings = append(l.findings, f)
	}
}

// Lint checks the declarations. Call it from a test once all routes are added;
// the same findings are logged when the server starts.
func (m *MCP) Lint() []Finding {
	pages := map[string]bool{}
	for _, router := range m.allRouters() {
		for _, r := range router.Routes() {
			if r.Method == http.MethodGet && !strings.HasSuffix(r.Path, "/_webmcp/*") {
				pages[r.Path] = true
			}
		}
	}
	paths := slices.Sorted(maps.Keys(pages))
	var l linter
	for _, l.tool = range m.tools {
		l.budgets()
		l.fields()
		l.exposure()
		for _, pattern := range l.tool.Pages {
			matched := pages[pattern] || slices.ContainsFunc(paths, func(path string) bool { return coversPage(pattern, path) })
			l.report(!matched, "write the route's pattern in full, with its group's prefix and parameter names", "the page %q matches no GET route", pattern)
		}
	}
	l.tool = nil
	l.report(!m.hasMiddleware.Load(), "add e.Use(mcp.Middleware())", "no page gets tools, because the middleware is not mounted")
	for _, path := range paths {
		tools, size := m.pages.on(path), 0
		for _, t := range tools {
			size += len(t.descriptor)
		}
		l.report(len(tools) > 40, "narrow their Pages; models choose worse among so many", "the page %s has %d tools, more than 40", path, len(tools))
		l.report(size > 56<<10, "narrow their Pages or shorten their schemas; some hosts turn WebMCP off at 64 KiB", "the page %s has %d KiB of descriptors", path, size>>10)
	}
	return l.findings
}

// budgets are Chrome's, in characters.
func (l *linter) budgets() {
	t := l.tool
	l.report(len(t.Name) > 30, "shorten it to 30", "the name has %d characters", len(t.Name))
	length := utf8.RuneCountInString(t.Description)
	l.report(length > 500, "shorten it to 500", "the description has %d characters", length)
	l.report(t.Budget > 1500, "return less and leave Budget at 1,500", "results may have %d characters, more than Chrome's budget", t.Budget)
}

func (l *linter) fields() {
	t := l.tool
	var secrets []string
	t.input.Root.Walk("", func(path string, n *plan.Node) {
		if path == "" {
			return
		}
		member := !strings.HasSuffix(path, "[]") && !strings.HasSuffix(path, "*")
		chosen := t.Choices[strings.TrimSuffix(path, "[]")] != nil
		length := utf8.RuneCountInString(n.Description)
		l.report(member && length == 0 && !t.exposed(), "add a jsonschema_description tag", "field %q has no description", path)
		l.report(member && length == 0 && t.exposed() && !strings.Contains(t.Description, path[strings.LastIndex(path, ".")+1:]),
			"add a jsonschema_description tag, or name the field in the tool's Description", "field %q has no description", path)
		l.report(length > 150, "shorten it to 150", "the description of field %q has %d characters", path, length)
		l.report(n.Is(plan.String) && n.MaxLength < 0 && n.Enum == nil && !chosen && !slices.Contains([]string{"uuid", "date", "time", "date-time"}, n.Format),
			"give it a maxLength", "field %q is a string of any length", path)
		l.report(n.Is(plan.Array) && n.MaxItems < 0, "give it a maxItems", "field %q is a list of any length", path)
		if member && plan.IsSecret(path) {
			secrets = append(secrets, path)
		}
	})
	for _, path := range secrets {
		l.report(true, "leave it out of the contract and let the person type it", "field %q looks like a secret, which would pass through the model", path)
	}
	l.report(secrets != nil && !t.hints.ReadOnly && !t.Review && !t.hints.Consequential,
		"set Review, or Effect: Consequential", "a form with credentials or payment details is submitted without the person")
	edits := !t.exposed() && !t.hints.ReadOnly && (t.route.method == http.MethodPut || t.route.method == http.MethodPatch ||
		t.route.method == http.MethodPost && editPath.MatchString(t.route.path) && slices.ContainsFunc(t.input.Root.Fields, (*plan.Field).IsID))
	for _, f := range t.input.Root.Fields {
		l.report(edits && !f.Required && f.Types&plan.Null == 0, "make it required, or a pointer that the handler skips when nil",
			"an edit cannot tell whether field %q was left out or cleared", f.Name)
	}
	outputs := slices.Clone(t.ReadJSON)
	if t.output != nil {
		t.output.Walk("", func(path string, _ *plan.Node) { outputs = append(outputs, path) })
	}
	for _, path := range outputs {
		l.report(plan.IsSecret(path) && !strings.HasSuffix(path, "[]"), "leave it out of the result", "the result's field %q looks like a secret", path)
	}
}

func (l *linter) exposure() {
	t := l.tool
	if !t.exposed() {
		return
	}
	for _, rule := range t.input.Unenforced {
		field, _, _ := strings.Cut(rule, ":")
		l.report(t.input.Root.Field(strings.ReplaceAll(field, "[]", "")) != nil,
			"state it in the description, and make sure that the handler runs its validator", "the validate rule %q is left to the app", rule)
	}
	hasRules := slices.ContainsFunc(t.wholeInput.Root.Fields, func(f *plan.Field) bool {
		return f.In != plan.InPath && (f.Enum != nil || f.Pattern != nil || f.Format != "" || f.Minimum != nil || f.Maximum != nil ||
			f.ExclusiveMinimum != nil || f.ExclusiveMaximum != nil || f.MinLength > 0 || f.MaxLength >= 0 || f.MaxItems >= 0)
	})
	l.report(!t.hints.ReadOnly && !t.EnforceForPeople && (hasRules && !t.input.Validated || t.Choices != nil),
		"set EnforceForPeople; an agent can drop the marker by using the form", "nothing is known to enforce its rules for people")
	l.report(!t.hints.ReadOnly && !t.JSON && t.Success == "" && t.Outcome == nil && !t.rules.SignsOut,
		`set Success ("body:empty" for an empty answer) or Outcome`, "nothing tells its success, so most calls will end unconfirmed")
	l.report(t.Pages == nil && (t.JSON || t.From != "" || t.Standalone) && t.Form == "",
		"set Pages", "it needs no form, but appears only where it has one")
}
