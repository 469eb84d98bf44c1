package plan

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Quote returns s as a JSON string.
func Quote(s string) string {
	quoted, _ := jsontext.AppendQuote(make([]byte, 0, len(s)+2), s) // invalid UTF-8 is replaced
	return string(quoted)
}

func typeNames(t Type) []string {
	var names []string
	for _, name := range []string{"string", "number", "integer", "boolean", "array", "object", "null"} {
		if bits := typesByName[name]; t&bits == bits {
			names, t = append(names, name), t&^bits
		}
	}
	return names
}

// Schema prints the node as JSON Schema.
func (n *Node) Schema() string {
	if n.Types == 0 {
		return "false"
	}
	var parts []string
	add := func(when bool, keyword, value string) {
		if when {
			parts = append(parts, `"`+keyword+`":`+value)
		}
	}
	names := typeNames(n.Types)
	add(len(names) == 1, "type", Quote(names[0]))
	add(len(names) > 1 && n.Types != Any, "type", `["`+strings.Join(names, `","`)+`"]`)
	add(n.Title != "", "title", Quote(n.Title))
	add(n.Description != "", "description", Quote(n.Description))
	if n.Enum != nil {
		add(true, "enum", "["+strings.Join(n.Enum.Values, ",")+"]")
		legend := n.legend()
		add(legend != "", "$comment", Quote(legend))
	}
	add(n.Default != "", "default", n.Default)
	bound := func(keyword string, x *Decimal) {
		if x != nil {
			add(true, keyword, x.Text)
		}
	}
	bound("minimum", n.Minimum)
	bound("exclusiveMinimum", n.ExclusiveMinimum)
	bound("maximum", n.Maximum)
	bound("exclusiveMaximum", n.ExclusiveMaximum)
	bound("multipleOf", n.MultipleOf)
	add(n.MinLength > 0, "minLength", strconv.Itoa(n.MinLength))
	add(n.MaxLength >= 0, "maxLength", strconv.Itoa(n.MaxLength))
	if n.Pattern != nil {
		add(true, "pattern", Quote(n.Pattern.Source))
	}
	add(n.Format != "", "format", Quote(n.Format))
	if n.Items != anything {
		add(true, "items", n.Items.Schema())
	}
	add(n.MinItems > 0, "minItems", strconv.Itoa(n.MinItems))
	add(n.MaxItems >= 0, "maxItems", strconv.Itoa(n.MaxItems))
	add(n.Unique, "uniqueItems", "true")
	var properties, required []string
	for _, f := range n.Fields {
		if !f.implicit {
			properties = append(properties, Quote(f.Name)+":"+f.Schema())
		}
		if f.Required {
			required = append(required, Quote(f.Name))
		}
	}
	add(properties != nil || n.Extra == nothing, "properties", "{"+strings.Join(properties, ",")+"}")
	add(required != nil, "required", "["+strings.Join(required, ",")+"]")
	if n.Extra != anything {
		add(true, "additionalProperties", n.Extra.Schema())
	}
	return "{" + strings.Join(append(parts, n.annotations...), ",") + "}"
}

// legend tells the agent the labels that differ from their values.
func (n *Node) legend() string {
	var entries []string
	for i, label := range n.Enum.Labels {
		if literal := n.Enum.Values[i]; n.Literal(label) != literal {
			entries = append(entries, literal+" is "+Quote(Clip(label, 60)))
		}
	}
	return strings.Join(entries, ", ")
}
