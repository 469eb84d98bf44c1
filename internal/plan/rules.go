package plan

import (
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// These are the go-playground/validator rules that one keyword can stand for.
var (
	ruleFormats = map[string]string{
		"email": "email", "url": "uri", "uri": "uri", "uuid": "uuid",
		"datetime=2006-01-02": "date", "datetime=2006-01-02T15:04:05Z07:00": "date-time",
	}
	rulePatterns = map[string]string{
		"alpha": "^[a-zA-Z]+$", "alphanum": "^[a-zA-Z0-9]+$", "number": "^[0-9]+$", "numeric": `^[-+]?[0-9]+(?:\.[0-9]+)?$`,
	}
	ruleBounds = map[string]string{
		"min": "minimum", "gte": "minimum", "gt": "exclusiveMinimum", "max": "maximum", "lte": "maximum", "lt": "exclusiveMaximum",
	}
	oneOfValue = regexp.MustCompile(`'[^']*'|\S+`)
)

// applyRules adds a validate tag to the node. It returns whether the value must
// be sent, and the rules that only the app's own validator can check.
func applyRules(n *Node, t reflect.Type, tag string) (required bool, left []string) {
	if tag == "" || tag == "-" {
		return false, nil
	}
	own, inner, dives := strings.Cut(","+tag, ",dive")
	optional := false
	for rule := range strings.SplitSeq(strings.TrimPrefix(own, ","), ",") {
		switch rule {
		case "":
		case "omitempty", "omitnil", "omitzero":
			optional = true
		case "required":
			required = true
		default:
			if !n.applyRule(rule) {
				left = append(left, rule)
			}
		}
	}
	if inner = strings.TrimPrefix(inner, ","); dives && inner != "" {
		if n.Is(Array) {
			_, more := applyRules(n.Items, indirect(t).Elem(), inner)
			left = append(left, more...)
		} else {
			left = append(left, "dive,"+inner)
		}
	}
	zero := map[Type]string{String: `""`, Integer: "0", Number: "0", Array: "[]"}[n.Types]
	zeroFails := zero != "" && !n.unmarshals && n.Check(zero) != nil
	// On a value that is no pointer, required also refuses the zero value.
	if required && !zeroFails && t.Kind() != reflect.Pointer && !n.unmarshals {
		switch {
		case n.Is(String):
			n.MinLength = 1
		case n.Is(Boolean):
			n.Enum = newEnum([]string{"true"})
		case n.Is(Number) && n.Minimum != nil && n.Minimum.Float == 0:
			n.Minimum, n.ExclusiveMinimum = nil, n.Minimum
		}
	}
	return required || zeroFails && !optional, left
}

func (n *Node) applyRule(rule string) bool {
	name, argument, _ := strings.Cut(rule, "=")
	set := func(keyword, value string) bool {
		trial := *n
		ok := jsontext.Value(value).IsValid() && trial.set(keyword, jsontext.Value(value)) == nil
		if ok {
			*n = trial
		}
		return ok
	}
	switch {
	case strings.Contains(rule, "|") || n.unmarshals:
		return false
	case ruleFormats[rule] != "" && n.Is(String):
		return set("format", Quote(ruleFormats[rule]))
	case rulePatterns[rule] != "" && n.Is(String) && n.Pattern == nil:
		return set("pattern", Quote(rulePatterns[rule]))
	case rule == "unique" && n.Is(Array):
		return set("uniqueItems", "true")
	case name == "oneof" && n.Is(String|Number):
		values := oneOfValue.FindAllString(argument, -1)
		for i, v := range values {
			if n.Is(String) {
				values[i] = Quote(strings.Trim(v, "'"))
			}
		}
		return set("enum", "["+strings.Join(values, ",")+"]")
	case name == "len":
		return n.applyRule("min="+argument) && n.applyRule("max="+argument)
	case ruleBounds[name] != "" && n.Is(Number):
		return set(ruleBounds[name], argument)
	case ruleBounds[name] != "" && (n.Is(String) || n.Is(Array)):
		count, err := strconv.Atoi(argument)
		count += map[string]int{"gt": 1, "lt": -1}[name]
		keyword := map[Type]string{String: "Length", Array: "Items"}[n.Types]
		if strings.HasSuffix(ruleBounds[name], "inimum") {
			return err == nil && set("min"+keyword, strconv.Itoa(count))
		}
		return err == nil && set("max"+keyword, strconv.Itoa(count))
	}
	return false
}
