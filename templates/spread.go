package templates

import (
	"context"
	"io"

	"github.com/a-h/templ"
)

// own returns the tool's form for hand-written markup. A spread cannot return an error, so it panics.
func own(ctx context.Context, tool string) *instance {
	form, err := lookup(ctx, tool)
	if err != nil {
		panic(err)
	}
	return newInstance(form, tool, tool)
}

// FormAttrs returns the method, action and tool attributes for a form element of
// your own. Put [Hidden] inside it. It panics on an unknown tool.
func FormAttrs(ctx context.Context, tool string) templ.Attributes {
	f := own(ctx, tool)
	f.Rendered++
	return f.attributes().spread()
}

// FieldAttrs returns the name, type, constraints, kept value and error state for
// an input of your own. It panics on an unknown tool or field.
func FieldAttrs(ctx context.Context, tool, field string) templ.Attributes {
	c, err := own(ctx, tool).control(field, nil)
	if err != nil {
		panic(err)
	}
	return c.inputAttributes().spread()
}

// FieldError writes the error, if any, that [FieldAttrs] points its input to.
func FieldError(tool, field string) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		c, err := own(ctx, tool).control(field, nil)
		if err != nil {
			return err
		}
		return write(w, func(out *markup) error {
			out.problem(c)
			return nil
		})
	})
}

// Hidden writes the CSRF token, the fixed values and any error about the whole
// form, for a form element of your own.
func Hidden(tool string) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		f := own(ctx, tool)
		return write(w, func(out *markup) error {
			out.hidden(f.Hidden)
			out.formProblems(f)
			return nil
		})
	})
}
