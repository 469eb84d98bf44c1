package plan

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

type presence uint8

const (
	absent presence = iota
	inURL
	inBody
)

func (d *Decoder) container(n *Node, t token, v reflect.Value) {
	if d.depth >= MaxDepth {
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
	if d.depth++; want == Object {
		d.object(n, v)
	} else {
		d.array(n, v)
	}
	d.depth--
	if n.Enum != nil {
		if tape := d.replay(mark); len(d.problems) == before && !d.stopped && !n.Enum.has(tape) {
			d.fail(n.Enum.message())
		}
	}
}

func (d *Decoder) array(n *Node, v reflect.Value) {
	list := v
	if v.Kind() == reflect.Interface {
		list = reflect.ValueOf(&[]any{}).Elem()
	} else if v.Kind() == reflect.Slice {
		list.Grow(4)
	}
	var firstAt map[string]int
	count, limit, left := 0, max(MaxItems, n.MaxItems), d.left()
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
					list.Grow(d.more(n, v, count, left))
				}
				list.SetLen(count + 1)
			}
			item = list.Index(count)
		}
		before := len(d.problems)
		if n.Unique {
			firstAt = d.uniqueItem(n.Items, t, item, count, firstAt)
		} else {
			d.value(n.Items, t, item)
		}
		if len(d.problems) > before {
			d.place(before, "["+strconv.Itoa(count)+"]")
		}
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

// more guesses how many items are to come in a list that began with so much input left. A list
// of the input struct tends to be most of the input; to guess so for every list would be quadratic.
func (d *Decoder) more(n *Node, list reflect.Value, count, left int) int {
	if d.depth > 2 || list.Kind() != reflect.Slice {
		return 1 + count
	}
	guess := min(2+d.left()*count/(left-d.left())*9/8, 32*count)
	if n.MaxItems >= 0 {
		return min(guess, n.MaxItems-count)
	}
	return guess
}

func (d *Decoder) uniqueItem(n *Node, t token, v reflect.Value, index int, firstAt map[string]int) map[string]int {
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
		firstAt[string(key)] = index
	}
	return firstAt
}

func (d *Decoder) object(n *Node, v reflect.Value) {
	if v.Kind() == reflect.Interface {
		members := reflect.ValueOf(map[string]any{})
		v.Set(members)
		v = members
	} else if v.Kind() == reflect.Map {
		v.Set(reflect.MakeMap(v.Type()))
	}
	var few [32]presence
	seen, root := few[:], d.depth == 1
	if len(n.Fields) > len(few) {
		seen = make([]presence, len(n.Fields))
	}
	if root && len(d.in.URL) > 0 {
		d.urlFields(n, v, seen)
	}
	var extras map[string]bool
	next, given := 0, 0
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
			continue
		case seen[i] == absent:
			d.member(n.Fields[i], t, v)
			given++
		case seen[i] == inBody:
			d.reject(key.text, t, "is given more than once")
		default:
			d.compareWithURL(n.Fields[i], t)
		}
		seen[i], next = inBody, i+1
	}
	if given == len(n.Fields) && (!root || d.in.Given == nil) {
		return
	}
	for i, f := range n.Fields {
		switch {
		case seen[i] != absent:
			if root && d.in.Given != nil {
				*d.in.Given = append(*d.in.Given, f.Name)
			}
		case f.Required:
			d.reject(f.Name, token{}, "is required")
		case f.defaults != nil && v.IsValid():
			d.supply(f, f.defaults, v)
		}
	}
}

// member checks one member and stores it in the struct or map v.
func (d *Decoder) member(f *Field, t token, v reflect.Value) {
	before := len(d.problems)
	switch {
	case v.Kind() == reflect.Map:
		dst := reflect.New(v.Type().Elem()).Elem()
		d.value(f.Node, t, dst)
		v.SetMapIndex(reflect.ValueOf(f.Name).Convert(v.Type().Key()), dst)
	case !v.IsValid() || f.index == nil:
		d.value(f.Node, t, reflect.Value{})
	case len(f.index) == 1:
		d.value(f.Node, t, v.Field(f.index[0]))
	default:
		d.value(f.Node, t, embedded(v, f.index))
	}
	if len(d.problems) > before {
		d.place(before, "."+Clip(f.Name, 40))
	}
}

// embedded is v.FieldByIndex, but makes the structs that pointers on the way should hold.
func embedded(v reflect.Value, index []int) reflect.Value {
	for _, i := range index {
		if v.Kind() == reflect.Pointer {
			if v.IsNil() {
				v.Set(reflect.New(v.Type().Elem()))
			}
			v = v.Elem()
		}
		v = v.Field(i)
	}
	return v
}

// reject reports a problem with a member and passes over its value.
func (d *Decoder) reject(name string, t token, message string) {
	before := len(d.problems)
	d.fail(message)
	d.value(anything, t, reflect.Value{})
	d.place(before, "."+Clip(name, 40))
}

func (d *Decoder) extra(n *Node, name string, t token, v reflect.Value, seen map[string]bool) map[string]bool {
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
		d.member(&Field{Name: name, Node: n.Extra}, t, v)
	case like >= 0:
		d.reject(name, t, fmt.Sprintf("is not a known field; write it as %q", n.Fields[like].Name))
	case d.in.Lenient && d.depth == 1:
		d.member(&Field{Name: name, Node: anything}, t, reflect.Value{})
	case len(seen) > 0 || len(n.Fields) == 0:
		d.reject(name, t, "is not a known field")
	default:
		d.reject(name, t, "is not a known field; the fields are "+n.FieldNames())
	}
	seen[name] = true
	return seen
}

// supply decodes a member from tokens that are not part of the body.
func (d *Decoder) supply(f *Field, tape []token, v reflect.Value) {
	rest, at, recording, recorded := d.tape, d.at, d.recording, d.recorded
	d.tape, d.at, d.recording, d.recorded = tape, 0, 0, nil
	d.member(f, d.read(), v)
	d.tape, d.at, d.recording, d.recorded = rest, at, recording, recorded
}
