package plan

import "strings"

// An Enum is the closed set of values that a node takes.
type Enum struct {
	// Values are JSON, in the order declared.
	Values []string
	// Labels, if any, are what a person reads for each value.
	Labels []string

	words  map[string]bool // strings, which need no key
	others map[string]bool
}

func newEnum(values []string) *Enum {
	e := &Enum{Values: values, words: map[string]bool{}, others: map[string]bool{}}
	for _, v := range values {
		if tape := tokenize(v); tape[0].kind == '"' {
			e.words[tape[0].text] = true
		} else {
			key, _ := appendKey(nil, tape)
			e.others[string(key)] = true
		}
	}
	return e
}

func (e *Enum) has(tape []token) bool {
	if tape[0].kind == '"' {
		return e.words[tape[0].text]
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
