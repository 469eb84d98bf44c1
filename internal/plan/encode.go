package plan

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// FormPairs writes a decoded JSON value as form fields under the given name.
func (n *Node) FormPairs(pairs []Pair, name string, value any) []Pair {
	switch v := value.(type) {
	case []any:
		for i, item := range v {
			key := name
			if _, row := item.(map[string]any); row {
				key += "[" + strconv.Itoa(i) + "]"
			}
			pairs = n.Items.FormPairs(pairs, key, item)
		}
		return pairs
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if i, ok := n.byName[key]; ok {
				pairs = n.Fields[i].FormPairs(pairs, join(name, n.Fields[i].Wire), v[key])
			} else {
				pairs = n.Extra.FormPairs(pairs, name+"["+key+"]", v[key])
			}
		}
		return pairs
	}
	return append(pairs, Pair{name, formText(value)})
}

func formText(value any) string {
	switch v := value.(type) {
	case string:
		return v
	case bool:
		return strconv.FormatBool(v)
	case json.Number:
		var x Decimal
		if x.parse(string(v)) {
			return x.Plain()
		}
	}
	return ""
}

// Value returns valid JSON as Go values, with numbers as written.
func Value(literal string) (value any) {
	new(Decoder).decode(anything, &Input{JSON: []byte(literal)}, reflect.ValueOf(&value).Elem())
	return value
}

// FormValues returns the values that a form would hold for a JSON scalar or list.
func FormValues(literal string) []string {
	if isPlainInteger(literal) {
		return []string{literal}
	}
	if text, ok := strings.CutPrefix(literal, `"`); ok && !strings.Contains(text, `\`) {
		return []string{strings.TrimSuffix(text, `"`)}
	}
	value := Value(literal)
	if value == nil {
		return nil
	}
	var values []string
	for _, p := range anything.FormPairs(nil, "", value) {
		values = append(values, p.Value)
	}
	return values
}
