package plan

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"mime/multipart"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

var (
	timeType   = reflect.TypeFor[time.Time]()
	numberType = reflect.TypeFor[json.Number]()
	fileType   = reflect.TypeFor[multipart.FileHeader]()
)

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

type reflector struct {
	plan   Plan
	within []reflect.Type
}

// Reflect compiles a struct type. If names are given, the contract holds only those fields.
func Reflect(t reflect.Type, only []string) (*Plan, error) {
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("the input must be a struct, not %s", t)
	}
	r := reflector{plan: Plan{Root: newNode(Object), Picked: len(only) > 0}}
	if err := r.bindStruct(r.plan.Root, t, "", only); err != nil {
		return nil, err
	}
	for _, name := range only {
		if r.plan.Root.Field(name) == nil && !hasKey(r.plan.Root.byWire, name) {
			return nil, fmt.Errorf("there is no field %q to offer; use its json or form name, and no file", name)
		}
	}
	return &r.plan, r.plan.Root.checkDefaults()
}

func (r *reflector) bindStruct(n *Node, t reflect.Type, path string, only []string) error {
	if slices.Contains(r.within, t) {
		return fmt.Errorf("%s contains itself; give the tool a type of fixed depth", t)
	}
	r.within = append(r.within, t)
	defer func() { r.within = r.within[:len(r.within)-1] }()

	all, err := structFields(t, true)
	if err != nil {
		return err
	}
	// An app's own struct says what is required with validate tags, not with omitempty.
	validated := slices.ContainsFunc(all, func(f structField) bool { return f.Tag.Get("validate") != "" })
	r.plan.Validated = r.plan.Validated || validated
	var fields []*Field
	for _, sf := range all {
		f := &Field{Name: sf.name, Wire: sf.wire, In: sf.in, index: sf.Index, Node: anything}
		if elem := indirect(sf.Type); elem == fileType || elem.Kind() == reflect.Slice && indirect(elem.Elem()) == fileType {
			continue
		}
		if len(only) > 0 && !slices.Contains(only, f.Name) && !slices.Contains(only, f.Wire) {
			r.plan.Omitted = append(r.plan.Omitted, f)
			continue
		}
		if err := r.bindField(f, sf, join(path, f.Name), validated); err != nil {
			return at(join(path, f.Name), err)
		}
		fields = append(fields, f)
	}
	n.Extra = nothing
	n.setFields(fields)
	return nil
}

func (r *reflector) bindField(f *Field, sf structField, path string, validated bool) error {
	if sf.quoted {
		return errors.New(`json:",string" is not supported; remove it, or leave the field out`)
	}
	n, flags, err := taggedNode(sf.StructField)
	if err != nil {
		return err
	}
	if err := r.bind(n, sf.Type, path); err != nil {
		return err
	}
	f.Node = n
	required, left := applyRules(n, sf.Type, sf.Tag.Get("validate"))
	for _, rule := range left {
		r.plan.Unenforced = append(r.plan.Unenforced, path+": "+rule)
	}
	byJSON := !validated && (sf.hasJSON || !sf.tagged) && !sf.omitEmpty
	f.Required = flags.required || (required || byJSON) && n.Default == ""
	if flags.nullable || sf.Type.Kind() == reflect.Pointer && !required {
		n.allowNull()
	}
	return nil
}

func (n *Node) allowNull() {
	n.Types |= Null
	if n.Enum != nil && !slices.Contains(n.Enum.Values, "null") {
		n.Enum = newEnum(append(slices.Clone(n.Enum.Values), "null"))
	}
}

// bind ties a node to the Go type that will hold its values.
func (r *reflector) bind(n *Node, t reflect.Type, path string) error {
	t = indirect(t)
	fits := Type(0)
	switch kind := t.Kind(); {
	case implements[encoding.TextUnmarshaler](t):
		n.goType, n.unmarshals, fits = t, true, String|Number
	case implements[json.Unmarshaler](t):
		return fmt.Errorf("%s reads JSON by itself, so its rules are unknown; give it UnmarshalText", t)
	case t == numberType, kind == reflect.Float32, kind == reflect.Float64:
		n.goType, fits = t, Number
	case kind >= reflect.Int && kind <= reflect.Uint64:
		n.goType, fits = t, Integer
		n.boundTo(t)
	case kind == reflect.String:
		fits = String
	case kind == reflect.Bool:
		fits = Boolean
	case kind == reflect.Interface && t.NumMethod() == 0:
		fits = Any
	case kind == reflect.Struct && n.Is(Object):
		return r.bindStruct(n, t, path, nil)
	case (kind == reflect.Slice || kind == reflect.Array && n.MaxItems == t.Len()) && n.Is(Array) && n.Items != anything:
		return r.bind(n.Items, t.Elem(), path+"[]")
	case kind == reflect.Map && t.Key().Kind() == reflect.String && n.Is(Object) && n.Fields == nil:
		if n.Extra == anything {
			n.Extra = newNode(Any)
		}
		return r.bind(n.Extra, t.Elem(), join(path, "*"))
	}
	if n.goKind = t.Kind(); n.goKind >= reflect.Int && n.goKind <= reflect.Float64 {
		n.goBits = t.Bits()
	}
	if n.Types&^(fits|Null) != 0 {
		return fmt.Errorf("the Go type %s cannot hold %s", t, describe(n.Types))
	}
	return nil
}

// boundTo publishes a sized integer's range. That of 64 bits is enforced too, but would only be noise.
func (n *Node) boundTo(t reflect.Type) {
	low, high := 0.0, math.Exp2(float64(t.Bits()))-1
	if t.Kind() <= reflect.Int64 {
		low, high = -(high+1)/2, (high-1)/2
	}
	plain := func(f float64) jsontext.Value { return jsontext.Value(strconv.FormatFloat(f, 'f', 0, 64)) }
	if (t.Bits() < 64 || low == 0) && (n.Minimum == nil || n.Minimum.Float < low) {
		_ = n.set("minimum", plain(low))
	}
	if t.Bits() < 64 && (n.Maximum == nil || n.Maximum.Float > high) {
		_ = n.set("maximum", plain(high))
	}
}
