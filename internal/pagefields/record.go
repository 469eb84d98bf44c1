package pagefields

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
)

// Complete fills the members that the agent left out from the record as it is now.
// A member that the record lacks is a problem, since sending nothing might blank it.
func Complete(members map[string]json.RawMessage, record string, contract *plan.Plan, given map[string]any) (problems []plan.Problem) {
	fields := slices.Concat(contract.Root.Fields, contract.Omitted)
	current := unwrap([]byte(record), fields)
	for i, f := range fields {
		value, known := lookup(current, f.Name)
		_, isGiven := given[f.Name]
		switch {
		case isGiven && f.Is(plan.Object) && known:
			members[f.Name] = merge(value, members[f.Name])
		case isGiven && f.In != plan.InPath || f.In == plan.InQuery:
		case known:
			members[f.Name] = value
		case f.In == plan.InPath:
		case i < len(contract.Root.Fields):
			problems = append(problems, plan.Problem{Path: f.Name, Message: "is required, because its present value is unknown"})
		default:
			problems = append(problems, plan.Problem{Message: "cannot be saved: the present value of " + f.Name + " is unknown, and this tool cannot set it"})
		}
	}
	return problems
}

// lookup ignores case, as the app's decoder does.
func lookup(object map[string]json.RawMessage, name string) (json.RawMessage, bool) {
	if value, ok := object[name]; ok {
		return value, true
	}
	for key, value := range object {
		if strings.EqualFold(key, name) {
			return value, true
		}
	}
	return nil, false
}

// unwrap finds the record itself in an answer such as {"data": {...}}: the object with most of the fields.
func unwrap(text []byte, fields []*plan.Field) map[string]json.RawMessage {
	score := func(object map[string]json.RawMessage) (n int) {
		for _, f := range fields {
			if _, ok := lookup(object, f.Name); ok {
				n++
			}
		}
		return n
	}
	var outer map[string]json.RawMessage
	_ = json.Unmarshal(text, &outer) // anything else has no fields
	best, most := outer, score(outer)
	for _, member := range outer {
		var inner map[string]json.RawMessage
		if json.Unmarshal(member, &inner) == nil && score(inner) > most {
			best, most = inner, score(inner)
		}
	}
	return best
}

// merge lays the agent's object over the present one, so that nested members are kept too.
func merge(present, given json.RawMessage) json.RawMessage {
	var base, over map[string]json.RawMessage
	if json.Unmarshal(present, &base) != nil || json.Unmarshal(given, &over) != nil || base == nil || over == nil {
		return given
	}
	for name, value := range over {
		base[name] = merge(base[name], value)
	}
	merged, _ := json.Marshal(base)
	return merged
}
