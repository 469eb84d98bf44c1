package plan

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
)

// Output describes what encoding/json writes for a type. It states types and
// meanings only, because a result is not validated and its lists may be cut.
func Output(t reflect.Type) *Node { return output(t, nil) }

// MayHoldNumberType reports whether an output can have a json.Number in it.
func (n *Node) MayHoldNumberType() (may bool) {
	n.Walk("", func(_ string, n *Node) { may = may || n.Types == Any || n.goType == numberType })
	return may
}

func output(t reflect.Type, within []reflect.Type) *Node {
	n := newNode(Any)
	if slices.Contains(within, t) {
		return n
	}
	within = append(within, t)
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		n = output(t.Elem(), within)
		n.Types |= Null
	case t == timeType:
		n.Types, n.Format = String, "date-time"
	case implements[json.Marshaler](t):
		if own, ok := reflect.New(t).Interface().(ownSchema); ok && typesByName[own.JSONSchema().Type] != 0 {
			n.Types = typesByName[own.JSONSchema().Type]
		}
	case t == numberType, kind == reflect.Float32 && !implements[encoding.TextMarshaler](t), kind == reflect.Float64 && !implements[encoding.TextMarshaler](t):
		n.Types, n.goType = Number, t
	case implements[encoding.TextMarshaler](t), kind == reflect.String, kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		n.Types = String
	case kind == reflect.Bool:
		n.Types = Boolean
	case kind >= reflect.Int && kind <= reflect.Uintptr:
		n.Types = Integer
	case kind == reflect.Slice, kind == reflect.Array:
		n.Types, n.Items = Array, output(t.Elem(), within)
	case kind == reflect.Map:
		n.Types, n.Extra = Object, output(t.Elem(), within)
	case kind == reflect.Struct:
		all, _ := structFields(t, false)
		var fields []*Field
		for _, sf := range all {
			f := &Field{Name: sf.name, Required: !sf.omitEmpty && !sf.behindPointer, Node: output(sf.Type, within)}
			if sf.quoted {
				f.Types |= String
			}
			f.Description = sf.Tag.Get("jsonschema_description")
			fields = append(fields, f)
		}
		n.Types = Object
		n.setFields(fields)
	}
	return n
}
