package plan

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

type presence uint8

const (
	absent presence = iota
	inURL
	inBody
)

func (d *decoder) container(n *Node, t token, v reflect.Value) {
	if len(d.path) >= MaxDepth {
		d.refuse("is nested more than %d levels deep", MaxDepth)
		return
	}
	want := Array
	if t.kind == '{' {
		want = Object
	}
	if !d.expect(n, want) {
		n, v = anything, reflect.Value{}
	}
	before, mark := len(d.problems), 0
	if n.Enum != nil {
		mark = d.record(t)
	}
	if want == Object {
		d.object(n, v)
	} else {
		d.array(n, v)
	}
	if n.Enum != nil {
		if tape := d.replay(mark); len(d.problems) == before && !d.stopped && !n.Enum.has(tape) {
			d.fail(n.Enum.message())
		}
	}
}

// record keeps the tokens from t, which was just read, until replay.
func (d *decoder) record(t token) int {
	if d.recording++; d.recording == 1 {
		d.recorded = append(d.recorded[:0], t)
	}
	return len(d.recorded) - 1
}

func (d *decoder) replay(mark int) []token {
	d.recording--
	return d.recorded[mark:]
}

func (d *decoder) array(n *Node, v reflect.Value) {
	list := v
	if v.Kind() == reflect.Interface {
		list = reflect.ValueOf(&[]any{}).Elem()
	} else if v.Kind() == reflect.Slice {
		list.Grow(4)
	}
	var firstAt map[string]int
	count, depth, limit := 0, len(d.path), max(MaxItems, n.MaxItems)
	for t := d.read(); t.kind != ']' && !d.stopped; t = d.read() {
		if count == limit {
			if n.MaxItems >= 0 {
				d.fail("must have at most " + plural(n.MaxItems, "item"))
				d.stopped = true
			}
			d.refuse("must have at most %d items", count)
			return
		}
		var item reflect.Value
		if list.IsValid() && (n.MaxItems < 0 || count < n.MaxItems) {
			if list.Kind() == reflect.Slice {
				if count == list.Cap() {
					list.Grow(1 + min(3*count, 1024+count)) // fewer copies than append's doubling
				}
				list.SetLen(count + 1)
			}
			item = list.Index(count)
		}
		d.path = append(d.path, step{index: count})
		if n.Unique {
			firstAt = d.uniqueItem(n.Items, t, item, firstAt)
		} else {
			d.value(n.Items, t, item)
		}
		d.path = d.path[:depth]
		count++
	}
	if count < n.MinItems {
		d.fail("must have at least " + plural(n.MinItems, "item"))
	}
	if n.MaxItems >= 0 && count > n.MaxItems {
		d.fail("must have at most " + plural(n.MaxItems, "item"))
	}
	if v.Kind() == reflect.Interface {
		v.Set(list)
	}
}

func (d *decoder) uniqueItem(n *Node, t token, v reflect.Value, firstAt map[string]int) map[string]int {
	before, mark := len(d.problems), d.record(t)
	d.value(n, t, v)
	tape := d.replay(mark)
	if len(d.problems) > before || d.stopped {
		return firstAt
	}
	if firstAt == nil {
		firstAt = map[string]int{}
	}
	key, _ := appendKey(nil, tape)
	if first, repeated := firstAt[string(key)]; repeated {
		d.fail(fmt.Sprintf("repeats item %d; items must be unique", first))
	} else {
		firstAt[string(key)] = d.path[len(d.path)-1].index
	}
	return firstAt
}

func (d *decoder) object(n *Node, v reflect.Value) {
	if v.Kind() == reflect.Interface {
		members := reflect.ValueOf(map[string]any{})
		v.Set(members)
		v = members
	} else if v.Kind() == reflect.Map {
		v.Set(reflect.MakeMap(v.Type()))
	}
	root, base := len(d.path) == 0, len(d.seen)
	d.seen = append(d.seen, make([]presence, len(n.Fields))...)
	if root {
		d.urlFields(n, v)
	}
	var extras map[string]bool
	next := 0
	for key := d.read(); key.kind == '"'; key = d.read() {
		// Members usually come in the schema's order, which saves the look-up.
		i, declared := next, next < len(n.Fields) && n.Fields[next].Name == key.text
		if !declared {
			i, declared = n.byName[key.text]
		}
		t := d.read()
		switch {
		case !declared:
			extras = d.extra(n, key.text, t, v, extras)
		case d.seen[base+i] == absent:
			d.member(n.Fields[i].Node, key.text, n.Fields[i].index, t, v)
		case d.seen[base+i] == inBody:
			d.reject(key.text, t, "is given more than once")
		default:
			d.compareWithURL(n.Fields[i], t)
		}
		if declared {
			d.seen[base+i], next = inBody, i+1
		}
	}
	for i, f := range n.Fields {
		switch {
		case d.seen[base+i] != absent:
			if root && d.in.Given != nil {
				*d.in.Given = append(*d.in.Given, f.Name)
			}
		case f.Required:
			d.reject(f.Name, token{}, "is required")
		case f.defaults != nil && v.IsValid():
			d.supply(f, f.defaults, v)
		}
	}
	d.seen = d.seen[:base]
}

// member checks one member and stores it in the struct or map v.
func (d *decoder) member(n *Node, name string, index []int, t token, v reflect.Value) {
	var dst reflect.Value
	if v.Kind() == reflect.Map {
		dst = reflect.New(v.Type().Elem()).Elem()
	} else if v.IsValid() && index != nil {
		dst = v.Field(index[0])
		for _, i := range index[1:] {
			if dst.Kind() == reflect.Pointer {
				if dst.IsNil() {
					dst.Set(reflect.New(dst.Type().Elem()))
				}
				dst = dst.Elem()
			}
			dst = dst.Field(i)
		}
	}
	d.path = append(d.path, step{name, -1})
	d.value(n, t, dst)
	d.path = d.path[:len(d.path)-1]
	if v.Kind() == reflect.Map {
		v.SetMapIndex(reflect.ValueOf(name).Convert(v.Type().Key()), dst)
	}
}

// reject reports a problem with a member and passes over its value.
func (d *decoder) reject(name string, t token, message string) {
	d.path = append(d.path, step{name, -1})
	d.fail(message)
	d.value(anything, t, reflect.Value{})
	d.path = d.path[:len(d.path)-1]
}

func (d *decoder) extra(n *Node, name string, t token, v reflect.Value, seen map[string]bool) map[string]bool {
	if seen == nil {
		seen = map[string]bool{}
	}
	like := -1
	if n.Extra.Types == 0 {
		like = slices.IndexFunc(n.Fields, func(f *Field) bool { return strings.EqualFold(f.Name, name) })
	}
	switch {
	case seen[name]:
		d.reject(name, t, "is given more than once")
	case len(seen) == MaxItems:
		d.refuse("must have at most %d members", MaxItems)
	case t.kind == kindProblem:
		d.reject(name, token{}, t.text)
	case n.Extra.Types != 0:
		d.member(n.Extra, name, nil, t, v)
	case like >= 0:
		d.reject(name, t, fmt.Sprintf("is not a known field; write it as %q", n.Fields[like].Name))
	case d.in.Lenient && len(d.path) == 0:
		d.member(anything, name, nil, t, reflect.Value{})
	case len(seen) > 0 || len(n.Fields) == 0:
		d.reject(name, t, "is not a known field")
	default:
		d.reject(name, t, "is not a known field; the fields are "+n.FieldNames())
	}
	seen[name] = true
	return seen
}

// supply decodes a member from tokens that are not part of the body.
func (d *decoder) supply(f *Field, tape []token, v reflect.Value) {
	rest, recording, recorded := d.tape, d.recording, d.recorded
	d.tape, d.recording, d.recorded = tape, 0, nil
	d.member(f.Node, f.Name, f.index, d.read(), v)
	d.tape, d.recording, d.recorded = rest, recording, recorded
}
