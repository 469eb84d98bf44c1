package plan

import (
	"bytes"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// A Pair is one name and value of a form, a query or a path.
type Pair struct{ Name, Value string }

// Input is one request's share of a call: JSON or a form, and what its URL fixes.
type Input struct {
	JSON []byte
	// Form is read instead of JSON when IsForm is set.
	Form   []Pair
	IsForm bool
	// Query is set for a form that came in a URL, where a missing boolean is not an unticked box.
	Query bool
	// Person is set for what a person sent: spaces around values are dropped.
	Person bool
	// Lenient lets JSON have top-level members outside the contract, as a form always may.
	Lenient bool
	// URL holds the fields that the URL gives, by wire name. The body cannot override them.
	URL []Pair
	// Given, if set, collects the names of the top-level fields that were sent.
	Given *[]string
}

// A Problem is one broken rule.
type Problem struct {
	Path    string
	Message string
	// Limit is set when the input passed one of the fixed limits.
	Limit bool
}

// Verdict returns the result code and the sentence for a list of problems.
func Verdict(problems []Problem) (code, message string) {
	switch {
	case problems[len(problems)-1].Limit:
		return "too_large", "The input passes a limit, so nothing was done."
	case len(problems) == MaxProblems:
		return "invalid_input", "The input is not valid, so nothing was done. Only the first problems are listed."
	}
	return "invalid_input", "The input is not valid, so nothing was done."
}

type step struct {
	name  string
	index int // -1 for a member
}

type decoder struct {
	source
	former
	in        Input
	path      []step
	seen      []presence
	problems  []Problem
	stopped   bool
	recording int // how many enclosing values need their tokens for a comparison
	recorded  []token
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// Decode validates the input and stores it in dst, which is addressable and of
// the plan's Go type or an empty interface. The zero dst validates only.
func (p *Plan) Decode(in Input, dst reflect.Value) []Problem {
	return p.Root.decode(in, dst)
}

func (n *Node) decode(in Input, dst reflect.Value) []Problem {
	d := decoders.Get().(*decoder)
	d.in = in
	if in.IsForm {
		d.tape, d.text, d.offset = d.readForm(n, &d.in), "", 0
	} else {
		d.readJSON(bytes.TrimPrefix(in.JSON, []byte("\uFEFF")))
	}
	d.value(n, d.read(), dst)
	if !d.stopped && !d.ended() {
		d.fail("is not valid JSON: more text follows the value")
	}
	problems := d.problems
	d.in, d.problems, d.stopped, d.recording = Input{}, nil, false, 0
	d.path, d.seen, d.recorded = d.path[:0], d.seen[:0], nil
	if len(in.JSON) < 256<<10 && len(in.Form) < 5000 { // a large input is not kept alive by the pool
		decoders.Put(d)
	}
	return problems
}

func (d *decoder) read() token {
	if d.stopped {
		return token{}
	}
	t := d.next()
	if t.kind == 0 {
		d.fail(syntaxMessage(d.err))
		d.stopped = true
	} else if d.recording > 0 {
		d.recorded = append(d.recorded, t)
	}
	return t
}

// value checks the value that starts with t.
func (d *decoder) value(n *Node, t token, v reflect.Value) {
	if t.kind == 'n' || t.kind == 0 {
		v = reflect.Value{} // null leaves the zero value
	}
	for v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	before := len(d.problems)
	switch t.kind {
	case '"':
		d.string(n, t.text, v)
	case '0':
		d.number(n, t.text, v)
	case 't', 'f':
		d.boolean(n, t.kind == 't', v)
	case 'n':
		d.expect(n, Null)
	case '{', '[':
		d.container(n, t, v)
		return
	case kindProblem:
		d.fail(t.text)
	}
	if n.Enum != nil && len(d.problems) == before && !d.stopped && !n.Enum.has([]token{t}) {
		d.fail(n.Enum.message())
	}
}

func (d *decoder) expect(n *Node, t Type) bool {
	if n.Types&t != 0 {
		return true
	}
	if n.Types == 0 {
		d.fail("is not allowed")
	} else {
		d.fail("must be " + describe(n.Types) + ", not " + describe(t))
	}
	return false
}

func describe(t Type) string {
	if t == Fraction {
		return "a fraction"
	}
	names := typeNames(t)
	for i, name := range names {
		switch name {
		case "boolean":
			names[i] = "true or false"
		case "integer":
			names[i] = "a whole number"
		case "array", "object":
			names[i] = "an " + name
		case "string", "number":
			names[i] = "a " + name
		}
	}
	return strings.Join(names, " or ")
}

func (d *decoder) fail(message string) {
	if d.stopped {
		return
	}
	var path []byte
	for _, s := range d.path {
		switch {
		case s.index >= 0:
			path = append(strconv.AppendInt(append(path, '['), int64(s.index), 10), ']')
		case len(path) > 0:
			path = append(append(path, '.'), Clip(s.name, 40)...)
		default:
			path = append(path, Clip(s.name, 40)...)
		}
	}
	d.problems = append(d.problems, Problem{Path: Clip(string(path), 80), Message: message})
	d.stopped = len(d.problems) == MaxProblems
}

// refuse stops at a fixed limit.
func (d *decoder) refuse(format string, limit int) {
	if !d.stopped {
		d.fail(fmt.Sprintf(format, limit))
		d.problems[len(d.problems)-1].Limit = true
		d.stopped = true
	}
}

// Clip shortens s to at most n characters of valid UTF-8.
func Clip(s string, n int) string {
	count := 0
	for i := range s {
		if count++; count == n && utf8.RuneCountInString(s[i:min(len(s), i+8)]) > 1 {
			s = s[:i] + "…"
			break
		}
	}
	return strings.ToValidUTF8(s, "\uFFFD")
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
