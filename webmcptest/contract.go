package webmcptest

import (
	"cmp"
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// CheckContract breaks each rule of the tool's published schema in turn, just past
// its boundary, starting from a valid input. It fails the test unless every such
// call is refused before the handler, and returns how many it made. It makes no valid call.
func (v *Visitor) CheckContract(tool string, valid any) int {
	v.t.Helper()
	contract, err := plan.Parse(v.tool(tool).InputSchema)
	if err != nil {
		v.t.Fatalf("webmcptest: %s: %v", tool, err)
	}
	check := func(input any) (string, []plan.Problem) {
		text, _ := json.Marshal(input) // it came from JSON
		return string(text), contract.Root.Check(string(text))
	}
	base := v.object(valid)
	if text, problems := check(base); problems != nil {
		v.t.Fatalf("webmcptest: %s: the input %s is not valid to begin with: %s %s", tool, text, problems[0].Path, problems[0].Message)
	}
	calls := 0
	for _, input := range mutations(contract.Root, base) {
		text, problems := check(input)
		if _, isObject := input.(map[string]any); !isObject || problems == nil {
			continue
		}
		calls++
		r := v.Call(tool, input)
		// A broken id finds no row, which is a refusal too.
		noRow := r.call.request == nil && r.Status == toolkit.Failed
		if r.Ran || r.Code != toolkit.InvalidInput && !noRow {
			v.t.Errorf("%s: %.200s breaks a rule (%s %s), but got %s; the handler ran: %t", tool, text, problems[0].Path, problems[0].Message, r, r.Ran)
		}
	}
	return calls
}

// mutations returns values that differ from a valid one in one place. Some may still be valid.
func mutations(n *plan.Node, valid any) []any {
	values := []any{nil, true, "1", json.Number("0.5"), []any{}}
	if n.Is(plan.String) {
		values = append(values, "", "not valid")
	}
	step := big.NewRat(1, 1000)
	if n.MultipleOf != nil {
		step = n.MultipleOf.Rat()
		values = append(values, number(new(big.Rat).Add(lowest(n), new(big.Rat).Quo(step, big.NewRat(2, 1)))))
	} else if n.Is(plan.Integer) {
		step = big.NewRat(1, 1)
	}
	for _, bound := range []*plan.Decimal{n.Minimum, n.Maximum, n.ExclusiveMinimum, n.ExclusiveMaximum} {
		if bound != nil {
			values = append(values, number(bound.Rat()), number(new(big.Rat).Add(bound.Rat(), step)), number(new(big.Rat).Sub(bound.Rat(), step)))
		}
	}
	if n.Is(plan.Number) && n.Enum != nil {
		values = append(values, json.Number("987654"))
	}
	for _, length := range []int{n.MinLength - 1, n.MaxLength + 1} {
		if length > 0 && length < 1<<16 {
			values = append(values, strings.Repeat("x", length))
		}
	}
	if items, _ := valid.([]any); len(items) > 0 {
		for _, count := range []int{2, n.MinItems - 1, n.MaxItems + 1} {
			if count > 0 && count <= 1000 {
				values = append(values, slices.Repeat(items[:1], count))
			}
		}
		for _, item := range mutations(n.Items, items[0]) {
			values = append(values, append([]any{item}, items[1:]...))
		}
	}
	if members, isObject := valid.(map[string]any); isObject {
		with := func(name string, value any) map[string]any {
			changed := maps.Clone(members)
			changed[name] = value
			return changed
		}
		values = append(values, with("not_a_field", 1))
		for _, f := range n.Fields {
			without := maps.Clone(members)
			delete(without, f.Name)
			values = append(values, without)
			for _, value := range mutations(f.Node, members[f.Name]) {
				values = append(values, with(f.Name, value))
			}
		}
	}
	return values
}

func lowest(n *plan.Node) *big.Rat {
	if low := cmp.Or(n.Minimum, n.ExclusiveMinimum); low != nil {
		return low.Rat()
	}
	return new(big.Rat)
}

func number(r *big.Rat) json.Number {
	digits, _ := r.FloatPrec()
	return json.Number(r.FloatString(digits))
}
