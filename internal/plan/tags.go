package plan

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"
)

const keywords = "title, enum, default, example, minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf, minLength, maxLength, pattern, format, minItems, maxItems"

type ownSchema interface{ JSONSchema() *jsonschema.Schema }

type tagFlags struct{ required, nullable bool }

var (
	tagKey   = regexp.MustCompile(`(?:^|\s)([^\s:"]+):"(?:[^"\\]|\\.)*"`)
	nearMiss = regexp.MustCompile(`(?i)^(json.?s[ch]|j\w*schema|schema_desc)`)
	tagPart  = regexp.MustCompile(`(?:\\,|[^,])+`)
)

// taggedNode has invopop/jsonschema describe one field. That library ignores what
// it does not understand, so every part of the tag must show up in its answer.
func taggedNode(f reflect.StructField) (n *Node, flags tagFlags, err error) {
	if err := checkTagKeys(f.Tag); err != nil {
		return nil, flags, err
	}
	var parts []string
	for _, part := range tagPart.FindAllString(f.Tag.Get("jsonschema"), -1) {
		switch part {
		case "required":
			flags.required = true
		case "nullable":
			flags.nullable = true
		case "uniqueItems":
			parts = append(parts, "uniqueItems=true")
		case "uniqueItems=false":
		default:
			if !strings.Contains(part, "=") {
				return nil, flags, fmt.Errorf(`%q in its jsonschema tag is not keyword=value; a comma ends a value, so write enum=a,enum=b, escape a pattern's comma as \\, and put prose in jsonschema_description`, part)
			}
			parts = append(parts, part)
		}
	}
	tag := `json:"v" jsonschema:` + strconv.Quote(strings.Join(parts, ","))
	for _, key := range []string{"jsonschema_description", "jsonschema_extras"} {
		tag += " " + key + ":" + strconv.Quote(f.Tag.Get(key))
	}
	schema, err := describeField(f.Type, reflect.StructTag(tag))
	if err != nil {
		return nil, flags, err
	}
	if n, err = parseNode(schema, "", 0); err != nil {
		return nil, flags, errors.New(err.Error()) // the caller knows the path
	}
	return n, flags, checkApplied(parts, schema)
}

func checkTagKeys(tag reflect.StructTag) error {
	if rest := strings.TrimSpace(tagKey.ReplaceAllString(string(tag), "")); rest != "" {
		return fmt.Errorf("cannot read %q in its tag; write key:\"value\" pairs with spaces between", rest)
	}
	for _, m := range tagKey.FindAllStringSubmatch(string(tag), -1) {
		key := m[1]
		if _, ok := tag.Lookup(key); !ok {
			return fmt.Errorf("Go cannot read its %s tag; double every backslash", key) //nolint:staticcheck // a proper noun
		}
		if nearMiss.MatchString(key) && !slices.Contains([]string{"jsonschema", "jsonschema_description", "jsonschema_extras"}, key) {
			return fmt.Errorf("the tag %s is unknown; use jsonschema or jsonschema_description", key)
		}
	}
	return nil
}

// describeField reflects a struct of this one field. Nested structs stay empty
// objects, for the caller to fill with encoding/json's rules.
func describeField(t reflect.Type, tag reflect.StructTag) (schema []byte, err error) {
	for e, seen := t, 0; e.Kind() == reflect.Pointer || e.Kind() == reflect.Slice || e.Kind() == reflect.Map || e.Kind() == reflect.Array; e = e.Elem() {
		if seen++; seen > MaxDepth {
			return nil, fmt.Errorf("%s contains itself; give the tool a type of fixed depth", t)
		}
	}
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%v", p)
		}
	}()
	holder := reflect.StructOf([]reflect.StructField{{Name: "V", Type: t, Tag: tag}})
	r := jsonschema.Reflector{Anonymous: true, DoNotReference: true, Mapper: func(t reflect.Type) *jsonschema.Schema {
		own, describes := reflect.New(t).Interface().(ownSchema)
		switch {
		case t == holder, t == timeType:
			return nil
		case describes:
			s := *own.JSONSchema() // tags are applied to it, so it must be a copy
			return &s
		case implements[encoding.TextUnmarshaler](t):
			return &jsonschema.Schema{Type: "string"}
		case t == numberType:
			return &jsonschema.Schema{Type: "number"}
		case t.Kind() == reflect.Struct:
			return &jsonschema.Schema{Type: "object"}
		}
		return nil
	}}
	root := r.ReflectFromType(holder)
	if root.OneOf != nil || root.AnyOf != nil {
		return nil, errors.New("oneOf and anyOf cannot be enforced; check that rule in the handler")
	}
	return json.Marshal(root.Properties.Value("v"))
}

func checkApplied(parts []string, schema []byte) error {
	var got map[string]any
	_ = json.Unmarshal(schema, &got) // the schema `true` has no keywords
	items, _ := got["items"].(map[string]any)
	enums := 0
	for _, part := range parts {
		keyword, _, _ := strings.Cut(part, "=")
		if keyword == "example" {
			keyword = "examples"
		}
		value := got[keyword]
		if value == nil {
			value = items[keyword]
		}
		if list, _ := value.([]any); keyword == "enum" {
			if enums++; len(list) < enums {
				value = nil
			}
		}
		if value == nil {
			return fmt.Errorf("%q in its jsonschema tag is misspelt, has a bad value, or does not apply to this type; the keywords are %s", part, keywords)
		}
	}
	return nil
}
