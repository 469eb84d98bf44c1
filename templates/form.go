// Package templates has templ components that write a tool's form from its
// contract: the right controls, labels, HTML constraints, kept values and errors.
//
// Render them with the request's context, under the middleware. They are
// unstyled; the classes webmcp-field and webmcp-error are there to be styled.
package templates

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"

	"github.com/a-h/templ"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
	"github.com/echo-webmcp/echo-webmcp/internal/view"
)

func init() { view.Wanted.Store(true) }

// An instance is one form element of a tool. A page may have one for each row.
type instance struct {
	*view.Form
	id    string
	start url.Values // what its controls hold at first
	// sent is nil unless it is this form whose submission the page answers.
	sent *view.Submission
}

type instanceKey struct{}

func lookup(ctx context.Context, tool string) (*view.Form, error) {
	source := view.From(ctx)
	if source == nil {
		return nil, fmt.Errorf("templates: tool %q: render with c.Request().Context(), on a route under mcp.Middleware()", tool)
	}
	form, err := source.Form(tool)
	if err != nil {
		return nil, fmt.Errorf("templates: tool %q: %w", tool, err)
	}
	return form, nil
}

func newInstance(form *view.Form, tool, id string) *instance {
	f := &instance{Form: form, id: id}
	if form.Sent != nil && cmp.Or(form.Sent.Values.Get(view.FieldForm), tool) == id {
		f.sent = form.Sent
	}
	return f
}

func (f *instance) attributes() attributes {
	a := attributes{{Name: "method", Value: f.Method}, {Name: "action", Value: f.Action}}
	if f.Rendered <= 1 { // of two forms with one name, a browser silently takes the first
		a = append(a, f.Annotations...)
	}
	return a
}

// startWith takes the controls' first values from anything that marshals to the input's JSON.
func (f *instance) startWith(record any) error {
	text, err := json.Marshal(record)
	f.start = url.Values{}
	for _, p := range f.Root.FormPairs(nil, "", plan.Value(string(text))) {
		f.start.Add(p.Name, p.Value)
	}
	return err
}

// Form writes a tool's form around its children, with its CSRF token and fixed
// values. attrs add to the element's attributes or replace them.
//
// For an edit form, the attribute "values" takes the record, as a struct or map with
// the input's JSON names. Where a page has one form for each row, an id keeps errors
// with their row when rows move.
func Form(tool string, attrs ...templ.Attributes) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		children := templ.GetChildren(ctx)
		ctx = templ.ClearChildren(ctx)
		form, err := lookup(ctx, tool)
		if err != nil {
			return err
		}
		id := tool
		if form.Rendered++; form.Rendered > 1 {
			id += "-" + strconv.Itoa(form.Rendered)
		}
		f := newInstance(form, tool, cmp.Or(attributes(nil).with(attrs).get("id"), id))
		a := f.attributes().with(attrs)
		a.remove("values")
		for _, given := range attrs {
			if record, ok := given["values"]; ok {
				if err := f.startWith(record); err != nil {
					return fmt.Errorf("templates: tool %q: its values: %w", tool, err)
				}
			}
		}
		action := cmp.Or(a.get("action"), a.get("hx-post"), a.get("hx-put"), a.get("hx-patch"), a.get("hx-delete"), a.get("hx-get"))
		if a.set("action", action); action == "" {
			return fmt.Errorf("templates: tool %q: its route has a parameter that this page lacks; fix it with mcp.Offer, or give the form an action", tool)
		}
		err = write(w, func(out *markup) error {
			out.open("form", a)
			if out.hidden(f.Hidden); f.id != tool {
				out.hidden([]plan.Pair{{Name: view.FieldForm, Value: f.id}})
			}
			out.formProblems(f)
			return nil
		})
		if err != nil {
			return err
		}
		if err := children.Render(context.WithValue(ctx, instanceKey{}, f), w); err != nil {
			return err
		}
		_, err = io.WriteString(w, "</form>")
		return err
	})
}

// formProblems writes what has no control of its own to stand beside.
func (out *markup) formProblems(f *instance) {
	if f.sent == nil {
		return
	}
	for _, p := range f.sent.Problems {
		if f.Root.Field(withoutIndex(p.Name)) == nil {
			out.element("p", attributes{{Name: "class", Value: "webmcp-error"}, {Name: "role", Value: "alert"}}, sentence(plan.Words(p.Name), p.Value))
		}
	}
}

// inForm makes a component that writes part of the enclosing [Form].
func inForm(build func(out *markup, f *instance) error) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		f, _ := ctx.Value(instanceKey{}).(*instance)
		if f == nil {
			return errors.New("templates: a field must be inside templates.Form; for a form of your own, use FieldAttrs")
		}
		return write(w, func(out *markup) error { return build(out, f) })
	})
}

// Field writes the label, control and error of one field; "address.city" is a nested one.
//
// attrs go on the control. A type of "textarea", "radio", "hidden" or any input's
// chooses the control, a value is what it starts with, and "label" replaces the
// label, which is otherwise the field's title or its name in words.
func Field(name string, attrs ...templ.Attributes) templ.Component {
	return inForm(func(out *markup, f *instance) error {
		c, err := f.control(name, attrs)
		if err != nil {
			return err
		}
		return out.field(f, c)
	})
}

// Fields writes every field but those named, in the contract's order.
func Fields(except ...string) templ.Component {
	return inForm(func(out *markup, f *instance) error { return out.fields(f, "", f.Root, except) })
}

func (out *markup) fields(f *instance, prefix string, object *plan.Node, except []string) error {
	for _, field := range object.Fields {
		if slices.Contains(except, prefix+field.Name) {
			continue
		}
		c, err := f.control(prefix+field.Name, nil)
		if err != nil {
			return err
		}
		c.except = except
		if err := out.field(f, c); err != nil {
			return err
		}
	}
	return nil
}

// Region marks its children as a part of the page that is replaced in place after
// an agent's call. On markup of your own, use an id and the attribute data-webmcp-region.
func Region(id string, attrs ...templ.Attributes) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		children := templ.GetChildren(ctx)
		err := write(w, func(out *markup) error {
			out.open("div", attributes{{Name: "id", Value: id}, {Name: "data-webmcp-region"}}.with(attrs))
			return nil
		})
		if err != nil {
			return err
		}
		if err := children.Render(templ.ClearChildren(ctx), w); err != nil {
			return err
		}
		_, err = io.WriteString(w, "</div>")
		return err
	})
}
