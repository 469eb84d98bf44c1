// Package view lets templ components read a tool's form from the request's
// context, without the middleware and the components importing each other.
package view

import (
	"context"
	"net/url"
	"sync/atomic"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
)

// Wanted is set by the templates package. An app without it is spared a context on every request.
var Wanted atomic.Bool

// Key is the context key of a [Source].
type Key struct{}

// A Source gives the forms of the page that is being rendered.
type Source interface {
	Form(tool string) (*Form, error)
}

// From returns the context's source, or nil.
func From(ctx context.Context) Source {
	s, _ := ctx.Value(Key{}).(Source)
	return s
}

// FieldForm is the hidden field that tells one row's form from another's.
const FieldForm = "_form"

// Form is a tool as one page shows it to one visitor.
type Form struct {
	Method string // GET or POST
	// Action is empty if a path parameter has no value on this page.
	Action string
	// Annotations are the declarative attributes. There are none while the tool is withheld.
	Annotations []plan.Pair
	Hidden      []plan.Pair
	// Root holds the fields, with this visitor's choices and without those that are fixed or in the path.
	Root *plan.Node
	// Sent is the submission that this response answers, if it was of this tool.
	Sent *Submission
	// Rendered counts the forms written so far, to keep their ids apart.
	Rendered int
}

// A Submission is what was sent and what was wrong with it.
type Submission struct {
	Values url.Values
	// Problems are by field path. The empty path is about the form as a whole.
	Problems []plan.Pair
}
