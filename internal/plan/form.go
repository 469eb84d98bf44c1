package plan

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A former turns a form into the tokens of the JSON that it stands for.
type former struct {
	pairs  []Pair
	links  []link // one for each pair
	lists  []list
	tokens []token
	query  bool
	trim   bool
	filled int // how many values were not empty
}

// A link chains the pairs that have a segment in common, by position counted
// from 1, so grouping allocates nothing. A pair's key loses a segment at each level.
type link struct{ next, keyLength int }

type list struct{ first, last int }

func (f *former) key(at int) string {
	name := f.pairs[at-1].Name
	return name[len(name)-f.links[at-1].keyLength:]
}

func (f *former) add(l *list, at int, rest string) {
	if f.links[at-1] = (link{0, len(rest)}); l.first == 0 {
		l.first = at
	} else {
		f.links[l.last-1].next = at
	}
	l.last = at
}

func (f *former) readForm(root *Node, in *Input) []token {
	f.pairs, f.query, f.trim = in.Form, in.Query, in.Person
	f.links, f.tokens = slices.Grow(f.links[:0], len(in.Form))[:len(in.Form)], f.tokens[:0]
	for i := range f.links {
		f.links[i] = link{i + 2, len(in.Form[i].Name)}
	}
	first := 0
	if last := len(f.links); last > 0 {
		first, f.links[last-1].next = 1, 0
	}
	f.formObject(root, first, 0)
	return f.tokens
}

// segment cuts the first part from a.b, a[b] or [a][b].
func segment(key string) (head, rest string) {
	if inner, ok := strings.CutPrefix(key, "["); ok {
		head, rest, _ = strings.Cut(inner, "]")
		return head, strings.TrimPrefix(rest, ".")
	}
	for i := range len(key) {
		switch key[i] {
		case '.':
			return key[:i], key[i+1:]
		case '[':
			return key[:i], key[i:]
		}
	}
	return key, ""
}

func (f *former) formObject(n *Node, first, depth int) {
	f.tokens = append(f.tokens, token{kind: '{'})
	base := len(f.lists)
	f.lists = append(f.lists, make([]list, len(n.Fields))...)
	var extras map[string]*list
	expected := 0
	for at := first; at != 0; {
		key, next := f.key(at), f.links[at-1].next
		head, rest := key, ""
		// Controls usually come in the contract's order, and a list repeats the last few.
		i, declared := expected, false
		for tried := 0; !declared && tried < 3 && expected-tried >= 0; tried++ {
			i = expected - tried
			declared = i < len(n.Fields) && n.Fields[i].Wire == head
		}
		if !declared {
			if head, rest = segment(key); rest != "" && hasKey(n.byWire, key) {
				head, rest = key, ""
			}
			i, declared = n.byWire[head]
		}
		switch {
		case declared:
			f.add(&f.lists[base+i], at, rest)
			expected = i + 1
		case slices.ContainsFunc(n.Fields, func(field *Field) bool { return strings.EqualFold(field.Wire, head) }):
			// Echo's binder ignores case, so this key must not pass as a stranger.
			f.tokens = append(f.tokens, token{'"', head}, token{kindProblem, "differs from a known field only in case"})
		case depth > 0 && n.Extra.Types != 0:
			extras = group(f, extras, head, at, rest)
		}
		at = next
	}
	for i, field := range n.Fields {
		f.formMember(field, f.lists[base+i].first, depth)
	}
	if extras != nil {
		for _, name := range slices.Sorted(maps.Keys(extras)) {
			f.formMember(&Field{Name: strings.ToValidUTF8(name, "\uFFFD"), Node: n.Extra}, extras[name].first, depth)
		}
	}
	f.lists = f.lists[:base]
	f.tokens = append(f.tokens, token{kind: '}'})
}

func hasKey(m map[string]int, key string) bool {
	_, ok := m[key]
	return ok
}

func group[K comparable](f *former, groups map[K]*list, key K, at int, rest string) map[K]*list {
	if groups == nil {
		groups = map[K]*list{}
	}
	if groups[key] == nil {
		groups[key] = new(list)
	}
	f.add(groups[key], at, rest)
	return groups
}

func (f *former) formMember(field *Field, first, depth int) {
	f.tokens = append(f.tokens, token{'"', field.Name})
	if !f.formValue(field, first, depth+1) {
		f.tokens = f.tokens[:len(f.tokens)-1]
	}
}

// formValue adds the value that the pairs from first stand for, and reports whether there is one.
func (f *former) formValue(field *Field, first, depth int) bool {
	start, filled := len(f.tokens), f.filled
	nested := first != 0 && f.links[first-1].keyLength > 0
	switch {
	case field.Is(Array):
		f.formArray(field, first, depth)
	case field.Is(Object) || nested && field.Types&Object != 0 && depth < MaxDepth:
		f.formObject(field.Node, first, depth)
	default:
		return f.formScalar(field, first)
	}
	// A group of checkboxes with none ticked is an empty list, not the default.
	keep := f.filled > filled || field.Required && field.In == InBody || field.Is(Array) && field.Default != "" && !f.query
	if !keep {
		f.tokens = f.tokens[:start]
	}
	return keep
}

func (f *former) formArray(field *Field, first, depth int) {
	f.tokens = append(f.tokens, token{kind: '['})
	item := Field{Name: field.Name, Node: field.Items}
	var rows map[int]*list
	for at := first; at != 0; {
		key, next := f.key(at), f.links[at-1].next
		if key == "" || key == "[]" {
			if t := f.convert(&item, f.pairs[at-1].Value); t.kind != 0 {
				f.put(t)
			}
		} else {
			rows = f.addRow(rows, field, at)
		}
		at = next
	}
	if rows != nil {
		for _, row := range slices.Sorted(maps.Keys(rows)) {
			f.formValue(&item, rows[row].first, depth+1)
		}
	}
	f.tokens = append(f.tokens, token{kind: ']'})
}

func (f *former) addRow(rows map[int]*list, field *Field, at int) map[int]*list {
	head, rest := segment(f.key(at))
	row, err := strconv.Atoi(head)
	if err != nil {
		f.put(token{kindProblem, "needs an index in its name, as in " + field.Wire + "[0]"})
		return rows
	}
	return group(f, rows, row, at, rest)
}

func (f *former) put(t token) bool {
	f.tokens = append(f.tokens, t)
	if t.kind != 'f' {
		f.filled++
	}
	return true
}

func (f *former) formScalar(field *Field, first int) bool {
	var value token
	for at := first; at != 0; at = f.links[at-1].next {
		t := f.convert(field, f.pairs[at-1].Value)
		switch {
		case f.links[at-1].keyLength > 0:
			return f.put(token{kindProblem, "takes one value, not a list or an object"})
		case field.Is(Boolean) && t.kind != kindProblem:
			// A hidden field may stand for the unticked box, before it or after.
			if t.kind == 't' || value.kind == 0 {
				value = t
			}
		case at != first && t != value:
			return f.put(token{kindProblem, "is given more than once"})
		default:
			value = t
		}
	}
	switch {
	case value.kind != 0:
		return f.put(value)
	case field.In == InPath:
		return false
	case field.Required && field.Types&Null != 0:
		f.tokens = append(f.tokens, token{kind: 'n'})
		return true
	case field.Is(Boolean) && (field.Required || field.Default != "" && !f.query):
		return f.put(token{kind: 'f'})
	}
	return false
}
