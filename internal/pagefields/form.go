// Package pagefields writes an agent's values among the fields that a page would
// have sent by itself.
package pagefields

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
	"github.com/echo-webmcp/echo-webmcp/internal/wire"
)

// A Form is a page's own fields, in order.
type Form struct {
	Pairs    []plan.Pair
	controls []wire.Control
}

// New starts from the page's own fields and the runtime's list of the form's controls, if it sent one.
func New(ownQuery, ownBody []plan.Pair, controlsJSON string) (query, body *Form) {
	var controls []wire.Control
	_ = json.Unmarshal([]byte(controlsJSON), &controls) // without it, values are written the plain way
	return &Form{slices.Clone(ownQuery), controls}, &Form{slices.Clone(ownBody), controls}
}

func (f *Form) find(name, kind string) (values []string) {
	for _, c := range f.controls {
		if c[0] == name && c[1] == kind {
			values = append(values, c[2])
		}
	}
	return values
}

func belongsTo(field *plan.Field, name string) bool {
	rest, ok := strings.CutPrefix(strings.ToLower(name), strings.ToLower(field.Wire))
	return ok && (rest == "" || field.Types&(plan.Object|plan.Array) != 0 && (rest[0] == '[' || rest[0] == '.'))
}

// Has reports whether the form has a control for the field.
func (f *Form) Has(field *plan.Field) bool {
	return slices.ContainsFunc(f.controls, func(c wire.Control) bool { return belongsTo(field, c[0]) }) ||
		slices.ContainsFunc(f.Pairs, func(p plan.Pair) bool { return belongsTo(field, p.Name) })
}

// Holds reports whether the form has a value of its own for the field.
func (f *Form) Holds(field *plan.Field) bool {
	return f.find(field.Wire, "checkbox") != nil || slices.ContainsFunc(f.Pairs, func(p plan.Pair) bool { return p.Value != "" && belongsTo(field, p.Name) })
}

// Remove drops a field's pairs, and returns where they were.
func (f *Form) Remove(field *plan.Field) int {
	belongs := func(p plan.Pair) bool { return belongsTo(field, p.Name) }
	at := slices.IndexFunc(f.Pairs, belongs)
	if f.Pairs = slices.DeleteFunc(f.Pairs, belongs); at < 0 {
		return len(f.Pairs)
	}
	return at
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
	// These controls have no zone. A person would type the wall-clock time.
	if len(pairs) == 1 && field.Format == "date-time" && len(pairs[0].Value) > 19 && f.find(name, "datetime-local") != nil {
		pairs[0].Value = strings.TrimSuffix(pairs[0].Value[:19], ":00")
	} else if len(pairs) == 1 && field.Format == "time" && len(pairs[0].Value) > 8 && f.find(name, "time") != nil {
		pairs[0].Value = strings.TrimSuffix(pairs[0].Value[:8], ":00")
	}
	var problems []plan.Problem
	if options := append(f.find(name, "option"), f.find(name, "radio")...); options != nil {
		sorted := slices.Sorted(slices.Values(options))
		for _, p := range pairs {
			if _, found := slices.BinarySearch(sorted, p.Value); problems == nil && p.Value != "" && !found {
				problems = []plan.Problem{{Path: field.Name, Message: "must be one of the form's options: " + plan.Clip(strings.Join(options, ", "), 200)}}
			}
		}
	}
	at := f.Remove(field)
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
	return []plan.Pair{{Name: name, Value: strconv.FormatBool(on)}}
}
