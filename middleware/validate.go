package webmcp

import (
	"github.com/echo-webmcp/echo-webmcp/internal/plan"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// validate is the part of the gate that holds for people too, for whom k is nil.
func (g *passage) validate(k *call) (err error) {
	t, person := g.tool, k == nil
	if t.When != nil && !t.When(g.c) {
		return toolkit.Fail(toolkit.Unavailable, "This is not available now, so nothing was done.")
	}
	if g.contract = t.input; person && t.exposed() {
		g.contract = t.wholeInput
	}
	if g.contract, err = t.withChoices(g.c, g.contract); err != nil {
		return err
	}
	switch {
	case person || k.sent == nil:
		if err := g.read(g.m, g.c, t, &g.reader, person); err != nil {
			return err
		}
		if t.exposed() && !person && !g.IsForm {
			return g.m.errTooLarge() // only a form with the person's files may pass the limit
		}
	case !k.sent.complete:
		return k.refusal
	default:
		g.submission = *k.sent
	}
	g.input = t.newInput()
	if g.audited {
		g.Given = &g.notes.fields
	}
	problems := g.decoder.Decode(g.contract, &g.Input, g.input)
	if g.Given = nil; problems != nil {
		return invalid(problems)
	}
	if !person && t.exposed() {
		if k.refusal != nil {
			return k.refusal
		}
		if err := g.validateAsPerson(); err != nil {
			return err
		}
	}
	for _, name := range t.LogValues {
		if value, given := g.values()[name]; given {
			if g.notes.values == nil {
				g.notes.values = map[string]any{}
			}
			g.notes.values[name] = value
		}
	}
	return nil
}

// validateAsPerson checks the rewritten request, own fields and all, since the marker must not let more through.
func (g *passage) validateAsPerson() error {
	if g.tool.route.people == nil {
		return nil
	}
	person := g.m.newPassage(g.c, g.tool.route.people)
	defer person.release()
	return person.validate(nil)
}

// values returns the valid input as JSON values, as it was before the handler had it.
func (g *passage) values() map[string]any {
	if g.plainInput == nil {
		g.decoder.Decode(g.contract, &g.Input, &g.plainInput)
	}
	values, _ := g.plainInput.(map[string]any)
	return values
}

func invalid(problems []plan.Problem) error {
	code, message, fields := plan.Verdict[toolkit.FieldError](problems)
	return &toolkit.Error{Code: toolkit.Code(code), Message: message, Fields: fields}
}
