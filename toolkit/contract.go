// Package toolkit describes what a tool takes and what it answers. It knows
// nothing of Echo or templ.
//
// A [Contract] comes from a struct ([For]) or from a written JSON Schema
// ([Parse]). It is the schema that the agent reads and the validator that the
// server runs, so the two cannot drift. A handler refuses a call with an
// [Error], and the agent receives a [Result].
package toolkit

import (
	"fmt"
	"reflect"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
)

// A Contract is the compiled set of rules for a tool's input. It is safe for
// concurrent use.
type Contract plan.Plan

// For returns the contract of the struct T. With names (JSON or form names), the
// contract holds only those fields.
//
// It reads the tags json, jsonschema and jsonschema_description, and those that
// an existing app has: form, query, param and validate. It panics, naming the
// field and the fix, if a tag is misspelt or a rule cannot be enforced.
func For[T any](only ...string) *Contract {
	t := reflect.TypeFor[T]()
	p, err := plan.Reflect(t, only)
	if err != nil {
		panic(fmt.Sprintf("toolkit: %s: %v", t, err))
	}
	return (*Contract)(p)
}

// Parse returns the contract of a JSON Schema (draft 2020-12). It fails if the
// schema has a keyword, format or pattern that cannot be enforced.
func Parse(schemaJSON []byte) (*Contract, error) {
	p, err := plan.Parse(schemaJSON)
	if err != nil {
		return nil, fmt.Errorf("toolkit: %w", err)
	}
	return (*Contract)(p), nil
}

// Validate checks one JSON input. A failure is an [*Error] that lists the broken
// rules, up to 20.
func (c *Contract) Validate(inputJSON []byte) error {
	problems := new(plan.Decoder).Decode((*plan.Plan)(c), &plan.Input{JSON: inputJSON}, nil)
	if problems == nil {
		return nil
	}
	code, message, fields := plan.Verdict[FieldError](problems)
	return &Error{Code(code), message, fields}
}

// Schema returns the contract as JSON Schema.
func (c *Contract) Schema() []byte { return []byte(c.Root.Schema()) }
