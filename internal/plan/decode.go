package plan

import (
	"bytes"
	"fmt"
	"reflect"
	"strconv"
	"strings"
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

// Verdict returns the result code, the sentence and the fields for a list of problems.
// F is toolkit's FieldError, which this package cannot import.
func Verdict[F ~struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}](problems []Problem) (code, message string, fields []F) {
	for _, p := range problems {
		fields = append(fields, F{p.Path, p.Message})
	}
	switch {
	case problems[len(problems)-1].Limit:
		return "too_large", "The input passes a limit, so nothing was done.", fields
	case len(problems) == MaxProblems:
		return "invalid_input", "The input is not valid, so nothing was done. Only the first problems are listed.", fields
	}
	return "invalid_input", "The input is not valid, so nothing was done.", fields
}

// A Decoder keeps its buffers from one input to the next. The zero value is ready.
type Decoder struct {
	source
	former
	in       *Input
	depth    int
	problems []Problem
	stopped  bool
}

// Decode validates the input and stores it where dst points, which is the plan's
// Go type or an empty interface. A nil dst validates only.
func (d *Decoder) Decode(p *Plan, in *Input, dst any) []Problem {
	return d.decode(p.Root, in, reflect.Indirect(reflect.ValueOf(dst)))
}

func (d *Decoder) decode(n *Node, in *Input, dst reflect.Value) []Problem {
	if d.in, d.depth, d.problems, d.stopped = in, 0, nil, false; in.IsForm {
		d.readTape(d.readForm(n, in))
	} else {
		d.readJSON(bytes.TrimPrefix(in.JSON, []byte("\uFEFF")))
	}
	d.value(n, d.read(), dst)
	if !d.stopped && !d.ended() {
		d.fail("is not valid JSON: more text follows the value")
	}
	for i, p := range d.problems {
		d.problems[i].Path = Clip(strings.TrimPrefix(p.Path, "."), 80)
	}
	return d.problems
}

// value checks the value that starts with t.
func (d *Decoder) value(n *Node, t token, v reflect.Value) {
	for v.Kind() == reflect.Pointer && t.kind != 'n' && t.kind != 0 { // null leaves the zero value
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

func (d *Decoder) expect(n *Node, t Type) bool {
	if n.Types&t == 0 {
		d.wrongType(n, t)
		return false
	}
	return true
}

func (d *Decoder) wrongType(n *Node, t Type) {
	if n.Types == 0 {
		d.fail("is not allowed")
	} else {
		d.fail("must be " + describe(n.Types) + ", not " + describe(t))
	}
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

func (d *Decoder) fail(message string) {
	if !d.stopped {
		d.problems = append(d.problems, Problem{Message: message})
		d.stopped = len(d.problems) == MaxProblems
	}
}

// place puts the problems from an index on under one more step. Paths are
// built on the way back, so that a valid input pays nothing for them.
func (d *Decoder) place(from int, step string) {
	for i := from; i < len(d.problems); i++ {
		d.problems[i].Path = step + d.problems[i].Path
	}
}

// refuse stops at a fixed limit.
func (d *Decoder) refuse(format string, limit int) {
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
