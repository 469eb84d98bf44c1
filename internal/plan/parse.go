package plan

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Parse compiles a written JSON Schema. It refuses any keyword that it cannot enforce.
func Parse(schema []byte) (*Plan, error) {
	value := jsontext.Value(bytes.Clone(bytes.TrimPrefix(schema, []byte("\uFEFF"))))
	if err := value.Format(); err != nil {
		return nil, fmt.Errorf("the schema is not valid JSON: %w", err)
	}
	root, err := parseNode(value, "", 0)
	if err == nil {
		err = root.checkDefaults()
	}
	if err != nil {
		return nil, err
	}
	return &Plan{Root: root, Picked: true}, nil
}

// A fieldError names the field whose declaration is wrong.
type fieldError struct {
	path string
	err  error
}

func (e *fieldError) Error() string {
	if e.path == "" {
		return e.err.Error()
	}
	return fmt.Sprintf("field %q: %v", e.path, e.err)
}

func at(path string, err error) error {
	if _, placed := errors.AsType[*fieldError](err); placed || err == nil {
		return err
	}
	return &fieldError{path, err}
}

func members(object jsontext.Value, visit func(name string, value jsontext.Value) error) error {
	dec := jsontext.NewDecoder(bytes.NewBuffer(object))
	if t, err := dec.ReadToken(); err != nil || t.Kind() != '{' {
		return fmt.Errorf("expected an object, not %s", Clip(string(object), 40))
	}
	for dec.PeekKind() == '"' {
		key, _ := dec.ReadToken()
		name := key.String()
		value, _ := dec.ReadValue()
		if err := visit(name, value); err != nil {
			return err
		}
	}
	return nil
}

func parseNode(schema jsontext.Value, path string, depth int) (*Node, error) {
	switch {
	case schema.Kind() == 't':
		return newNode(Any), nil
	case schema.Kind() == 'f':
		return newNode(0), nil
	case depth > MaxDepth:
		return nil, at(path, fmt.Errorf("the schema is nested more than %d levels deep", MaxDepth))
	}
	n := newNode(Any)
	var fields []*Field
	var required []string
	err := members(schema, func(keyword string, value jsontext.Value) (err error) {
		switch keyword {
		case "properties":
			return members(value, func(name string, value jsontext.Value) error {
				child, err := parseNode(value, join(path, name), depth+1)
				fields = append(fields, &Field{Name: name, Wire: name, Node: child})
				return err
			})
		case "items":
			n.Items, err = parseNode(value, path+"[]", depth+1)
		case "additionalProperties":
			n.Extra, err = parseNode(value, join(path, "*"), depth+1)
		case "required":
			if json.Unmarshal(value, &required) != nil {
				err = errors.New("required must be an array of names")
			}
		default:
			err = n.set(keyword, value)
		}
		return err
	})
	for _, name := range required {
		if i := slices.IndexFunc(fields, func(f *Field) bool { return f.Name == name }); i >= 0 {
			fields[i].Required = true
		} else {
			fields = append(fields, &Field{Name: name, Wire: name, Required: true, Node: n.Extra, implicit: true})
		}
	}
	n.setFields(fields)
	return n, at(path, err)
}

var typesByName = map[string]Type{
	"string": String, "integer": Integer, "number": Number, "boolean": Boolean, "array": Array, "object": Object, "null": Null,
}

// set applies a keyword that holds no schema.
func (n *Node) set(keyword string, value jsontext.Value) error {
	bounds := map[string]**Decimal{
		"minimum": &n.Minimum, "maximum": &n.Maximum, "multipleOf": &n.MultipleOf,
		"exclusiveMinimum": &n.ExclusiveMinimum, "exclusiveMaximum": &n.ExclusiveMaximum,
	}
	counts := map[string]*int{"minLength": &n.MinLength, "maxLength": &n.MaxLength, "minItems": &n.MinItems, "maxItems": &n.MaxItems}
	x := new(Decimal)
	isNumber := value.Kind() == '0' && x.parse(string(value))
	var err error
	switch keyword {
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
		if !isNumber || keyword == "multipleOf" && x.Rat().Sign() <= 0 {
			err = errors.New("expected a number, and for multipleOf a positive one")
		}
		*bounds[keyword] = x
	case "minLength", "maxLength", "minItems", "maxItems":
		if !isNumber || !x.isInteger() || x.neg {
			err = errors.New("expected a whole number from 0")
		}
		*counts[keyword] = int(min(x.Float, 1<<28))
	case "type":
		err = n.setTypes(value)
	case "enum":
		var values []jsontext.Value
		if value.Kind() != '[' || json.Unmarshal(value, &values) != nil {
			err = errors.New("expected an array")
		}
		n.narrow(values)
	case "const":
		n.narrow([]jsontext.Value{value})
	case "default":
		n.Default, n.defaults = string(value), tokenize(string(value))
	case "pattern":
		var source string
		if err = json.Unmarshal(value, &source); err == nil {
			n.Pattern, err = compilePattern(source)
		}
	case "format":
		err = json.Unmarshal(value, &n.Format)
		if n.format = formats[n.Format]; n.format == nil {
			err = errors.New("the formats are email, uri, uuid, date, time and date-time; use a pattern for others")
		}
	case "uniqueItems":
		err = json.Unmarshal(value, &n.Unique)
	case "title":
		err = json.Unmarshal(value, &n.Title)
	case "description":
		err = json.Unmarshal(value, &n.Description)
	case "examples", "deprecated", "readOnly", "writeOnly":
		n.annotations = append(n.annotations, `"`+keyword+`":`+string(value))
	case "$schema", "$id", "$comment":
	default:
		return fmt.Errorf("the keyword %q cannot be enforced; remove it and check that rule in the handler", keyword)
	}
	if err != nil {
		return fmt.Errorf("%s %s cannot be enforced: %w", keyword, Clip(string(value), 80), err)
	}
	return nil
}

func (n *Node) setTypes(value jsontext.Value) error {
	if value.Kind() != '[' {
		value = jsontext.Value("[" + string(value) + "]")
	}
	var names []string
	if err := json.Unmarshal(value, &names); err != nil {
		return err
	}
	n.Types = 0
	for _, name := range names {
		if typesByName[name] == 0 {
			return fmt.Errorf("%q is not a JSON type", name)
		}
		n.Types |= typesByName[name]
	}
	return nil
}

// narrow keeps those of the values that the node already allows, since enum and const may meet.
func (n *Node) narrow(values []jsontext.Value) {
	kept := []string{}
	for _, v := range values {
		if n.Enum == nil || n.Enum.has(tokenize(string(v))) {
			kept = append(kept, string(v))
		}
	}
	n.Enum = newEnum(kept)
}

// Check validates one JSON value against the node alone.
func (n *Node) Check(value string) []Problem {
	return new(Decoder).decode(n, &Input{JSON: []byte(value)}, reflect.Value{})
}

// checkDefaults refuses a default that breaks its own rules, since the handler would receive it.
func (n *Node) checkDefaults() (err error) {
	n.Walk("", func(path string, n *Node) {
		if n.Default == "" || err != nil {
			return
		}
		if problems := n.Check(n.Default); problems != nil {
			err = at(path, fmt.Errorf("the default %s %s", n.Default, problems[0].Message))
		}
	})
	return err
}
