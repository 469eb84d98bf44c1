package templates

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/a-h/templ"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
)

// A control is what one field needs in order to be written.
type control struct {
	*plan.Field
	path, name, id string
	label          string
	kind           string // an input's type, or select, textarea, group or list
	values         []string
	problems       []string
	overrides      []templ.Attributes
	except         []string
	inOptional     bool // its group may be left empty as a whole
}

func (f *instance) control(path string, overrides []templ.Attributes) (*control, error) {
	field := f.Root.Field(path)
	if field == nil {
		return nil, fmt.Errorf("templates: form %q has no field %q; its fields, without fixed ones and path parameters, are %s", f.id, path, f.Root.FieldNames())
	}
	c := &control{Field: field, path: path, name: field.Wire, id: f.id + "-" + path, overrides: overrides}
	for parent := path; field.Name != path && f.Root.Field(parent).Name != parent; {
		parent = strings.TrimSuffix(parent, "."+f.Root.Field(parent).Name)
		c.name = f.Root.Field(parent).Wire + "." + c.name
		c.inOptional = c.inOptional || !f.Root.Field(parent).Required
	}
	given := attributes(nil).with(overrides)
	c.id = cmp.Or(given.get("id"), c.id)
	if c.label = cmp.Or(given.get("label"), field.Title); c.label == "" {
		c.label = plan.Words(field.Name)
	}
	c.kind = cmp.Or(given.get("type"), kindOf(field))
	if field.Default != "" {
		c.values = plan.FormValues(field.Default)
	}
	if values, ok := f.start[c.name]; ok {
		c.values = values
	}
	for _, attrs := range overrides {
		if checked, ok := attrs["checked"]; ok {
			c.values = []string{text(checked)}
		} else if list, isList := attrs["value"].([]string); isList {
			c.values = list
		} else if value, ok := attrs["value"]; ok && value != nil {
			c.values = []string{text(value)}
		}
	}
	if f.sent == nil {
		return c, nil
	}
	// A missing value of a refused form is an unticked box or an emptied field.
	if sent := f.sent.Values[c.name]; c.kind != "hidden" && (sent != nil || f.sent.Problems != nil && f.Method != "GET") {
		c.values = sent
	}
	for _, p := range f.sent.Problems {
		if withoutIndex(p.Name) == path {
			c.problems = append(c.problems, sentence(c.label, p.Value))
		}
	}
	return c, nil
}

func withoutIndex(path string) string {
	path, _, _ = strings.Cut(path, "[")
	return path
}

// sentence joins a label and a message, unless the message is a sentence already.
func sentence(label, message string) string {
	if label == "" || message != "" && message[0] >= 'A' && message[0] <= 'Z' {
		return plan.Capital(message)
	}
	return label + " " + message + "."
}

var inputTypes = map[string]string{"email": "email", "uri": "url", "date": "date", "time": "time", "date-time": "datetime-local"}

func kindOf(f *plan.Field) string {
	switch {
	case f.Is(plan.Boolean):
		return "checkbox"
	case f.Enum != nil:
		return "select"
	case f.Is(plan.Array) && f.Items.Enum != nil:
		return "checkbox"
	case f.Is(plan.Array):
		return "list"
	case f.Is(plan.Object):
		return "group"
	}
	return inputType(f.Node, f.Name)
}

func inputType(n *plan.Node, name string) string {
	switch {
	case n.Is(plan.Number):
		return "number"
	case n.Format != "":
		return cmp.Or(inputTypes[n.Format], "text")
	case n.MaxLength > 255:
		return "textarea"
	case plan.IsPassword(name):
		return "password"
	}
	return "text"
}

func (c *control) value() string {
	if len(c.values) == 0 || c.kind == "password" {
		return ""
	}
	// These controls take no zone, and the server reads them as UTC.
	var sent, shown string
	switch c.kind {
	case "datetime-local":
		sent, shown = time.RFC3339, "2006-01-02T15:04:05"
	case "time":
		sent, shown = "15:04:05Z07:00", time.TimeOnly
	default:
		return c.values[0]
	}
	if t, err := time.Parse(sent, c.values[0]); err == nil {
		return t.UTC().Format(shown)
	}
	return c.values[0]
}

// common returns the attributes that every kind of control has.
func (c *control) common() attributes {
	a := append(make(attributes, 0, 8), plan.Pair{Name: "name", Value: c.name}, plan.Pair{Name: "id", Value: c.id})
	a.setIf(c.Description != "", "toolparamdescription", c.Description)
	if c.problems != nil {
		a.set("aria-invalid", "true")
		a.set("aria-describedby", c.id+"-error")
	}
	return a
}

// finish applies the caller's attributes, but for those that control has read.
func (c *control) finish(a attributes) attributes {
	if c.overrides == nil {
		return a
	}
	kept := attributes{}
	for _, name := range []string{"type", "value", "checked", "id"} {
		if i := a.index(name); i >= 0 {
			kept = append(kept, a[i])
		}
	}
	a = slices.DeleteFunc(a.with(c.overrides), func(p plan.Pair) bool {
		return slices.Contains([]string{"type", "value", "checked", "id", "label"}, p.Name)
	})
	return append(a, kept...)
}

func (c *control) mustFill() bool { return c.Required && !c.inOptional && c.Types&plan.Null == 0 }

func (c *control) inputAttributes() attributes {
	a := c.common()
	if c.kind == "checkbox" {
		a.set("type", "checkbox")
		a.set("value", "true")
		a.setIf(slices.ContainsFunc(c.values, func(v string) bool { on, _ := plan.ParseBool(v); return on }), "checked", "")
		a.setIf(c.Enum != nil && !slices.Contains(c.Enum.Values, "false"), "required", "")
		return a
	}
	a.setIf(c.mustFill(), "required", "")
	if c.kind == "select" {
		return a
	}
	if c.kind != "textarea" {
		value := c.value()
		a.set("type", c.kind)
		a.setIf(value != "", "value", value)
	}
	constrain(&a, c.Node, c.kind)
	return a
}

// constrain adds what a browser can check. It never refuses what the server would take,
// but for maxlength, which counts some emoji as two.
func constrain(a *attributes, n *plan.Node, kind string) {
	if kind != "number" && kind != "range" {
		a.setIf(n.MinLength > 1, "minlength", strconv.Itoa(n.MinLength))
		a.setIf(n.MaxLength >= 0, "maxlength", strconv.Itoa(n.MaxLength))
		if n.Pattern != nil && kind != "textarea" {
			a.set("pattern", n.Pattern.HTML)
		}
		return
	}
	step := n.MultipleOf
	if step != nil {
		a.set("step", step.Plain())
	} else if n.Is(plan.Integer) {
		step = plan.One
	} else {
		a.set("step", "any")
	}
	if low := cmp.Or(n.Minimum, n.ExclusiveMinimum); low != nil {
		a.set("min", onStep(low, n.Minimum == nil, step))
	}
	if high := cmp.Or(n.Maximum, n.ExclusiveMaximum); high != nil {
		a.set("max", high.Plain())
	}
}

// onStep raises a lower bound to a multiple of the step, because a browser counts steps from min.
func onStep(low *plan.Decimal, exclusive bool, step *plan.Decimal) string {
	if step == nil || !exclusive && low.IsMultipleOf(step) {
		return low.Plain()
	}
	steps := new(big.Rat).Quo(low.Rat(), step.Rat())
	floor := new(big.Int).Div(steps.Num(), steps.Denom())
	first := steps.Mul(new(big.Rat).SetInt(floor.Add(floor, big.NewInt(1))), step.Rat())
	digits, _ := first.FloatPrec()
	return first.FloatString(digits)
}
