package plan

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A former turns a form into the tokens of the JSON that it stands for.
type former struct {
	entries []entry
	lists   []list
	tokens  []token
	query   bool
	trim    bool
	filled  int // how many values were not empty
}

// An entry is a pair whose key loses a segment at each level. Entries with the
// same segment are chained by position, counted from 1, so grouping allocates nothing.
type entry struct {
	key, value string
	next       int
}

type list struct{ first, last int }

func (f *former) add(l *list, at int, rest string) {
	f.entries[at-1].key, f.entries[at-1].next = rest, 0
	if l.first == 0 {
		l.first = at
	} else {
		f.entries[l.last-1].next = at
	}
	l.last = at
}

func (f *former) readForm(root *Node, in *Input) []token {
	*f = former{entries: f.entries[:0], lists: f.lists[:0], tokens: f.tokens[:0], query: in.Query, trim: in.Person}
	var all list
	for i, p := range in.Form {
		f.entries = append(f.entries, entry{value: p.Value})
		f.add(&all, i+1, p.Name)
	}
	f.formObject(root, all.first, 0)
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
		e := f.entries[at-1]
		head, rest := e.key, ""
		// Controls usually come in the contract's order, and a list repeats the last few.
		i, declared := expected, false
		for tried := 0; !declared && tried < 3 && expected-tried >= 0; tried++ {
			i = expected - tried
			declared = i < len(n.Fields) && n.Fields[i].Wire == head
		}
		if !declared {
			if head, rest = segment(e.key); rest != "" && hasKey(n.byWire, e.key) {
				head, rest = e.key, ""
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
		at = e.next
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

// formValue adds the value that the entries from first stand for, and reports whether there is one.
func (f *former) formValue(field *Field, first, depth int) bool {
	start, filled := len(f.tokens), f.filled
	nested := first != 0 && f.entries[first-1].key != ""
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
		e := f.entries[at-1]
		if e.key == "" || e.key == "[]" {
			if t := f.convert(&item, e.value); t.kind != 0 {
				f.put(t)
			}
		} else {
			rows = f.addRow(rows, field, at)
		}
		at = e.next
	}
	if rows != nil {
		for _, row := range slices.Sorted(maps.Keys(rows)) {
			f.formValue(&item, rows[row].first, depth+1)
		}
	}
	f.tokens = append(f.tokens, token{kind: ']'})
}

func (f *former) addRow(rows map[int]*list, field *Field, at int) map[int]*list {
	head, rest := segment(f.entries[at-1].key)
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
	for at := first; at != 0; at = f.entries[at-1].next {
		e := &f.entries[at-1]
		t := f.convert(field, e.value)
		switch {
		case e.key != "":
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
