// Package wire holds what the server and the browser runtime say to each other.
// internal/assets/js/types.js mirrors it.
package wire

import (
	"encoding/json"
	"net/url"
	"strings"

	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// Request headers, in net/http's spelling so that they index a Header directly.
const (
	// HeaderTool marks a request as an agent's call of the named tool.
	HeaderTool = "Webmcp-Tool"
	// HeaderCall carries a [Call].
	HeaderCall = "Webmcp-Call"
	// HeaderProbe asks for a page's tools without running its handler. It lists the tools held.
	HeaderProbe = "Webmcp-Probe"
)

// Fields that the runtime sends beside a form's own.
const (
	FieldInput    = "_webmcp"          // the agent's JSON
	FieldControls = "_webmcp_controls" // JSON: the form's [Control] list
	FieldRecord   = "_webmcp_record"   // JSON: the record that an edit starts from
)

// A Control is a form control that decides how a value is written: name, type, value.
type Control [3]string

// Call is what the runtime says about a call. All of it is a claim.
type Call struct {
	Client   string // random for each document
	ID       string // random for each writing request
	Page     string
	Held     string // the names of the page's tools, if the reply should update them
	Show     string // set if the page can display a read's outcome
	Landing  string // set on the request that follows a redirect
	Question string // the app's own hx-confirm text
	Approval string
	Answer   string
	Declined string
}

func (c *Call) field(name string) *string {
	switch name {
	case "client":
		return &c.Client
	case "id":
		return &c.ID
	case "page":
		return &c.Page
	case "held":
		return &c.Held
	case "show":
		return &c.Show
	case "landing":
		return &c.Landing
	case "question":
		return &c.Question
	case "approval":
		return &c.Approval
	case "answer":
		return &c.Answer
	case "declined":
		return &c.Declined
	}
	return nil
}

// ParseCall reads the header, which is written like a URL's query.
func ParseCall(header string) *Call {
	c := new(Call)
	for pair := range strings.SplitSeq(header, "&") {
		name, value, _ := strings.Cut(pair, "=")
		if field := c.field(name); field != nil {
			*field, _ = url.QueryUnescape(value)
		}
	}
	return c
}

// A reply to the runtime is a comment at the very start of an HTML response,
// where no markup of the app or its users can come. HeaderReply says that it is there.
const (
	HeaderReply = "Webmcp-Reply"
	ReplyOpen   = "<!--webmcp "
	ReplyClose  = "-->"
)

// Reply is the result of a call and what the runtime should do about it.
type Reply struct {
	Result toolkit.Result `json:"result"`
	// Ran is set if the handler was started.
	Ran bool `json:"ran,omitempty"`
	// Status is set when the rest of the body is the app's own response, and is its status.
	Status int `json:"status,omitempty"`
	// Goto is where a person would be taken.
	Goto string `json:"goto,omitempty"`
	// Follow is set when only the page at Goto can settle the result.
	Follow bool `json:"follow,omitempty"`
	// Landed is set when this is the reply of that page.
	Landed bool `json:"landed,omitempty"`
	// Notice is the app's message for the person. The agent never gets it.
	Notice  string          `json:"notice,omitempty"`
	Confirm *Confirm        `json:"confirm,omitempty"`
	Tools   json.RawMessage `json:"tools,omitempty"`
}

// Confirm asks the runtime to get the person's approval.
type Confirm struct {
	Token   string `json:"token"`
	Summary string `json:"summary"`
	Prompt  string `json:"prompt,omitempty"`
}

// Tool is a descriptor in a manifest.
type Tool struct {
	Name        string          `json:"name"`
	Title       string          `json:"title,omitempty"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema,omitempty"`
	// Data is the schema of the result's data; the runtime adds the envelope.
	Data        json.RawMessage `json:"data,omitempty"`
	Annotations Hints           `json:"annotations,omitzero"`
	ExposedTo   []string        `json:"exposedTo,omitempty"`
	Method      string          `json:"method"`
	// Path and From write a field as {name}, or as {name*} if it may hold slashes.
	Path string `json:"path"`
	From string `json:"from,omitempty"`
	// Form is the selector of the tool's form, if its target does not identify it.
	Form string `json:"form,omitempty"`
	// Wire maps a field to its control's name, where the two differ.
	Wire      map[string]string          `json:"wire,omitempty"`
	Fixed     map[string]json.RawMessage `json:"fixed,omitempty"`
	Review    bool                       `json:"review,omitempty"`
	Exposed   bool                       `json:"exposed,omitempty"`
	JSON      bool                       `json:"json,omitempty"`
	NeedsForm bool                       `json:"needsForm,omitempty"`
}

// Hints are WebMCP's tool annotations.
type Hints struct {
	ReadOnly      bool `json:"readOnlyHint,omitempty"`
	Untrusted     bool `json:"untrustedContentHint,omitempty"`
	Consequential bool `json:"consequentialHint,omitempty"`
}

// KeyMetric names the Server-Timing metric that holds a response's key. A
// manifest counts only if it repeats the key: script can read that header, and markup cannot forge it.
const KeyMetric = "webmcp"

var embedder = strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`)

// Embed makes JSON safe inside a script element, a comment or a single-quoted attribute.
func Embed(text string) string { return embedder.Replace(text) }
