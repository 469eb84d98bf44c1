// Package pagefields writes an agent's values among the fields that a page would
// have sent by itself.
package pagefields

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
	"github.com/echo-webmcp/echo-webmcp/internal/wire"
)

// A Form is a page's own fields, in order.
type Form struct {
	Pairs    []plan.Pair
	controls []wire.Control
}

// New starts from the form's fields and the runtime's list of its controls, if it sent one.
func New(pairs []plan.Pair, controls string) *Form {
	f := &Form{Pairs: slices.Clone(pairs)}
	_ = json.Unmarshal([]byte(controls), &f.controls) // without it, values are written the plain way
	return f
}

func (f *Form) find(name, kind string) (values []string) {
	for _, c := range f.controls {
		if c[0] == name && c[1] == kind {
			values = append(values, c[2])
		}
	}
	return values
}

// Set replaces a field's pairs, and refuses a value that the page's control could not have sent.
func (f *Form) Set(field *plan.Field, value any) []plan.Problem {
	name := field.Wire
	if field.Is(plan.Array) && (f.find(name+"[]", "checkbox") != nil || f.find(name+"[]", "option") != nil || slices.ContainsFunc(f.Pairs, func(p plan.Pair) bool { return p.Name == name+"[]" })) {
		name += "[]"
	}
	pairs := field.FormPairs(nil, name, value)
	if on, isBool := value.(bool); isBool {
		pairs = f.boolean(name, on)
	}
	for i, p := range pairs {
		switch {
		case f.find(name, "datetime-local") != nil && field.Format == "date-time" && len(p.Value) > 19:
			pairs[i].Value = strings.TrimSuffix(p.Value[:19], ":00") // the control has no zone
		case f.find(name, "time") != nil && field.Format == "time" && len(p.Value) > 8:
			pairs[i].Value = strings.TrimSuffix(p.Value[:8], ":00")
		}
	}
	var problems []plan.Problem
	if options := append(f.find(name, "option"), f.find(name, "radio")...); options != nil {
		for _, p := range pairs {
			if problems == nil && p.Value != "" && !slices.Contains(options, p.Value) {
				problems = []plan.Problem{{Path: field.Name, Message: "must be one of the form's options: " + plan.Clip(strings.Join(options, ", "), 200)}}
			}
		}
	}
	belongs := func(p plan.Pair) bool {
		return strings.EqualFold(p.Name, name) || field.Types&(plan.Object|plan.Array) != 0 && (strings.HasPrefix(p.Name, name+"[") || strings.HasPrefix(p.Name, name+"."))
	}
	at := slices.IndexFunc(f.Pairs, belongs)
	if f.Pairs = slices.DeleteFunc(f.Pairs, belongs); at < 0 {
		at = len(f.Pairs)
	}
	f.Pairs = slices.Insert(f.Pairs, at, pairs...)
	return problems
}

// boolean writes yes or no as the form's controls of that name would.
func (f *Form) boolean(name string, on bool) (pairs []plan.Pair) {
	if f.find(name, "checkbox") != nil {
		for _, c := range f.controls {
			if c[0] == name && (c[1] == "hidden" || c[1] == "checkbox" && on) {
				pairs = append(pairs, plan.Pair{Name: name, Value: c[2]})
			}
		}
		return pairs
	}
	for _, c := range f.controls {
		if value, ok := plan.ParseBool(c[2]); c[0] == name && ok && value == on {
			return []plan.Pair{{Name: name, Value: c[2]}}
		}
	}
	return plan.Anything().FormPairs(nil, name, on)
}
