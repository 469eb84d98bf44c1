package plan

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A structField is a Go field with the names that its tags give it.
type structField struct {
	reflect.StructField
	name, wire string
	in         Place
	tagged     bool
	omitEmpty  bool
	quoted     bool // json:",string"
	hasJSON    bool
	// behindPointer is set for a field of an embedded pointer, which JSON leaves out when nil.
	behindPointer bool
}

// structFields lists a struct's fields, with embedded ones shadowed as in encoding/json.
// For input, a field may also be named by the tags of Echo's binder.
func structFields(t reflect.Type, input bool) ([]structField, error) {
	all, err := collect(t, structField{}, input, nil)
	var visible []structField
	for _, f := range all {
		rank := func(f structField) int {
			if f.tagged {
				return 2 * len(f.Index)
			}
			return 2*len(f.Index) + 1
		}
		rival := slices.IndexFunc(all, func(g structField) bool {
			return g.name == f.name && rank(g) <= rank(f) && !slices.Equal(g.Index, f.Index)
		})
		if rival < 0 {
			visible = append(visible, f)
		} else if input && !slices.ContainsFunc(all, func(g structField) bool { return g.name == f.name && rank(g) < rank(f) }) {
			err = fmt.Errorf("%s and %s are both named %q; rename one", f.Name, all[rival].Name, f.name)
		}
	}
	return visible, err
}

func collect(t reflect.Type, parent structField, input bool, within []reflect.Type) (fields []structField, err error) {
	if slices.Contains(within, t) {
		return nil, nil
	}
	for sf := range t.Fields() {
		sf.Index = append(slices.Clone(parent.Index), sf.Index...)
		f := named(sf, input)
		f.behindPointer = parent.behindPointer
		switch inner := indirect(sf.Type); {
		case f.name == "":
		case sf.Anonymous && !f.tagged && inner.Kind() == reflect.Struct:
			if inner != sf.Type && !sf.IsExported() && input {
				return nil, fmt.Errorf("the embedded pointer %s is unexported and cannot be filled; embed it by value", sf.Name)
			}
			f.behindPointer = f.behindPointer || inner != sf.Type
			embedded, err := collect(inner, f, input, append(within, t))
			if err != nil {
				return nil, err
			}
			fields = append(fields, embedded...)
		case sf.IsExported():
			fields = append(fields, f)
		}
	}
	return fields, nil
}

// named reads a field's names. It leaves the name empty if the field is to be skipped.
func named(sf reflect.StructField, input bool) structField {
	name, options, _ := strings.Cut(sf.Tag.Get("json"), ",")
	has := func(option string) bool { return slices.Contains(strings.Split(options, ","), option) }
	f := structField{StructField: sf, omitEmpty: has("omitempty") || has("omitzero"), quoted: has("string"), hasJSON: name != ""}
	if input {
		for in, key := range []string{InBody: "form", InQuery: "query", InPath: "param"} {
			wire, _, _ := strings.Cut(sf.Tag.Get(key), ",")
			if wire != "" && wire != "-" && (f.wire == "" || Place(in) == InPath) {
				f.wire, f.in = wire, Place(in)
			}
		}
	}
	skipped := sf.Tag.Get("json") == "-"
	if skipped {
		name, f.hasJSON = "", false
	}
	if skipped && f.wire == "" || input && sf.Tag.Get("jsonschema") == "-" {
		return f
	}
	f.tagged = name != "" || f.wire != ""
	f.name = cmp.Or(name, strings.TrimSuffix(f.wire, "[]"), sf.Name)
	f.wire = cmp.Or(f.wire, f.name)
	return f
}

func indirect(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}
