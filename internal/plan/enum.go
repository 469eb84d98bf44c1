package plan

import (
	"slices"
	"strings"
)

// An Enum is the closed set of values that a node takes.
type Enum struct {
	// Values are JSON, in the order declared.
	Values []string
	// Labels, if any, are what a person reads for each value.
	Labels []string

	words  []string // the strings, which need no key; sorted
	others map[string]bool
}

func newEnum(values []string) *Enum {
	e := &Enum{Values: values, words: make([]string, 0, len(values)), others: map[string]bool{}}
	var key []byte
	for tape := tokenize("[" + strings.Join(values, ",") + "]")[1:]; len(tape) > 1; {
		if tape[0].kind == '"' {
			e.words, tape = append(e.words, tape[0].text), tape[1:]
		} else {
			key, tape = appendKey(key[:0], tape)
			e.others[string(key)] = true
		}
	}
	slices.Sort(e.words)
	return e
}

func (e *Enum) has(tape []token) bool {
	if tape[0].kind == '"' {
		if len(e.words) <= 8 {
			return slices.Contains(e.words, tape[0].text)
		}
		_, found := slices.BinarySearch(e.words, tape[0].text)
		return found
	}
	key, _ := appendKey(nil, tape)
	return e.others[string(key)]
}

func (e *Enum) message() string {
	switch len(e.Values) {
	case 0:
		return "has no value to choose from"
	case 1:
		return "must be " + Clip(e.Values[0], 120)
	}
	return "must be one of " + Clip(strings.Join(e.Values[:min(len(e.Values), 60)], ", "), 120)
}
