package templates

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
)

var fieldClass = attributes{{Name: "class", Value: "webmcp-field"}}

func (out *markup) field(f *instance, c *control) error {
	switch {
	case c.kind == "hidden":
		out.hidden([]plan.Pair{{Name: c.name, Value: c.value()}})
		out.problem(c)
		return nil
	case c.kind == "group" && c.Fields == nil, c.kind == "list" && !c.Items.Is(plan.String|plan.Number):
		return fmt.Errorf("templates: field %q is a map or a list of objects, which has no usual control; write its inputs yourself, named like %s[0].name", c.path, c.name)
	case c.kind == "radio" && c.Enum == nil, c.kind == "select" && c.Enum == nil:
		return fmt.Errorf("templates: field %q has no enum or Choices to make a %s of", c.path, c.kind)
	case c.kind == "group", c.kind == "list", c.kind == "radio", c.kind == "checkbox" && c.Is(plan.Array):
		return out.fieldset(f, c)
	}
	out.open("div", fieldClass)
	label := attributes{{Name: "for", Value: c.id}}
	if c.kind != "checkbox" {
		out.element("label", label, c.label)
	}
	switch a := c.finish(c.inputAttributes()); c.kind {
	case "select":
		out.open("select", a)
		if c.Default == "" {
			out.raw(`<option value=""></option>`)
		}
		item := make(attributes, 0, 2)
		for _, o := range options(c.Enum, c.values) {
			item = append(item[:0], plan.Pair{Name: "value", Value: o.value})
			item.setIf(o.chosen, "selected", "")
			out.element("option", item, o.label)
		}
		out.raw("</select>")
	case "textarea":
		value := c.value()
		if strings.HasPrefix(value, "\n") || strings.HasPrefix(value, "\r") {
			value = "\n" + value // a parser drops the first line break
		}
		out.element("textarea", a, value)
	case "checkbox":
		if c.Default == "true" || c.Types&plan.Null != 0 {
			out.hidden([]plan.Pair{{Name: c.name, Value: "false"}}) // or an unticked box would send nothing
		}
		out.open("input", a)
		out.element("label", label, c.label)
	default:
		out.open("input", a)
	}
	out.problem(c)
	out.raw("</div>")
	return nil
}

type option struct {
	value, label string
	chosen       bool
}

func options(e *plan.Enum, chosen []string) []option {
	chosen = slices.Sorted(slices.Values(chosen))
	list := make([]option, 0, len(e.Values))
	for i, literal := range e.Values {
		values := plan.FormValues(literal)
		if len(values) != 1 {
			continue
		}
		o := option{value: values[0]}
		if _, o.chosen = slices.BinarySearch(chosen, o.value); i < len(e.Labels) {
			o.label = e.Labels[i]
		} else {
			o.label = plan.Capital(strings.ReplaceAll(o.value, "_", " "))
		}
		list = append(list, o)
	}
	return list
}

func (out *markup) fieldset(f *instance, c *control) (err error) {
	a := c.common()
	a.remove("name")
	a.remove("aria-invalid")
	out.open("fieldset", append(a, fieldClass...))
	out.element("legend", nil, c.label)
	switch c.kind {
	case "group":
		err = out.fields(f, c.path+".", c.Node, c.except)
	case "list":
		// Without script a list cannot grow, so it always has a spare input.
		count := max(len(c.values)+1, c.MinItems, 3)
		for i := 0; i < count && (c.MaxItems < 0 || i < max(c.MaxItems, len(c.values))); i++ {
			kind := strings.Replace(inputType(c.Items, c.Name), "textarea", "text", 1)
			input := attributes{{Name: "type", Value: kind}, {Name: "name", Value: c.name}, {Name: "aria-label", Value: c.label + " " + strconv.Itoa(i+1)}}
			if constrain(&input, c.Items, kind); i < len(c.values) {
				input.set("value", c.values[i])
			}
			out.open("input", c.finish(input))
		}
	default:
		choices := c.Enum
		if c.kind == "checkbox" {
			choices = c.Items.Enum
		}
		for _, o := range options(choices, c.values) {
			input := attributes{{Name: "type", Value: c.kind}, {Name: "name", Value: c.name}, {Name: "value", Value: o.value}}
			input.setIf(o.chosen, "checked", "")
			input.setIf(c.kind == "radio" && c.mustFill(), "required", "")
			out.raw("<label>")
			out.open("input", c.finish(input))
			out.element("span", nil, o.label)
			out.raw("</label>")
		}
	}
	out.problem(c)
	out.raw("</fieldset>")
	return err
}

func (out *markup) problem(c *control) {
	if c.problems != nil {
		a := attributes{{Name: "id", Value: c.id + "-error"}, {Name: "class", Value: "webmcp-error"}, {Name: "role", Value: "alert"}}
		out.element("p", a, strings.Join(c.problems, " "))
	}
}
