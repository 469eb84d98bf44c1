package webmcp

import (
	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// A Tool describes what an agent may do through one route. Name and Description
// are required.
type Tool struct {
	// Name is 1 to 128 of A-Z, a-z, 0-9, "_", "." and "-".
	Name string
	// Title is what people see. The default is the name in words.
	Title string
	// Description tells a model what the tool does and when to use it.
	Description string

	// Pages are the route patterns of the pages that offer the tool, such as
	// "/products/:sku". "/admin/*" covers every route below it, and "*" all. Without
	// Pages, the tool appears where its form is sent or a handler offers it.
	Pages []string
	// When says whether this visitor has the tool now. It is asked for pages and
	// again on every call, so it must read the session and never route parameters.
	When func(echo.Context) bool
	// Choices gives the values that a top-level field may take for this visitor, by
	// field name. They are published and enforced. The rule of When applies.
	Choices map[string]func(echo.Context) ([]Choice, error)

	// Effect is what a call does. The default follows the method.
	Effect Effect
	// Untrusted tells the agent that results hold text written by other people.
	Untrusted bool
	// Review has the agent fill the tool's form and the person submit it. By default
	// a call is sent at once. The page enforces this; the server enforces Consequential.
	Review bool
	// Summary writes what the person is asked to approve, and makes the tool
	// Consequential. The input is the handler's input type, or a map[string]any for
	// an exposed route. The default lists the input.
	Summary func(c echo.Context, input any) (string, error)
	// Challenge asks for more than a click, and makes the tool Consequential.
	Challenge *Challenge

	// Budget is the size of a result in characters. The default is 1,500.
	Budget int
	// PerMinute replaces [Config.PerMinute] for this tool.
	PerMinute int
	// LogValues names the fields whose values go into audit records. The default is none.
	LogValues []string
	// ExposedTo lists the secure origins of other frames that may use the tool.
	ExposedTo []string

	// Redisplay, for [Handle] only, shows a person their form again after a refusal.
	// It is usually the handler of the form's page. The default is a plain error page.
	Redisplay echo.HandlerFunc

	// The remaining fields are for [MCP.Expose] only.

	// Input is the contract. Path parameters that it lacks are added as strings.
	Input *toolkit.Contract
	// EnforceForPeople applies the contract and When to people's requests too.
	EnforceForPeople bool
	// Form is the CSS selector of the tool's form. By default a form is known by where it sends.
	Form string
	// From is the GET route, such as "/users/:id/edit", whose form or JSON record
	// supplies what the agent leaves out.
	From string
	// Standalone says that the input is all the handler needs: no form, no earlier
	// values. A JSON write needs either this or From.
	Standalone bool
	// JSON sends the handler JSON instead of a form.
	JSON bool
	// Success and Failure are CSS selectors for the response or the page it leads to.
	// The text of Failure goes to the agent; that of Success only to the person.
	Success, Failure string
	// Outcome judges the handler's response before the built-in rules do. It returns
	// the zero Result to leave the verdict to them.
	Outcome func(c echo.Context, status int, body []byte) toolkit.Result
	// ReadText is a CSS selector for the elements whose text is the result's data.
	ReadText string
	// ReadJSON lists the members of a JSON response that are the result's data, as
	// dotted paths that pass through lists: "items.title".
	ReadJSON []string
}

// Effect is what calling a tool does.
type Effect int

// The effects of a [Tool].
const (
	// ByMethod is read-only for GET, Consequential for an exposed DELETE, and otherwise Writes.
	ByMethod Effect = iota
	// Writes changes something, without asking the person.
	Writes
	// Consequential does not run for an agent until the person approves a summary.
	Consequential
	// ReadOnlyDespiteMethod states that a POST, say, changes nothing. The tool stays
	// on in [ReadOnlyTools] mode, and a resent call runs again.
	ReadOnlyDespiteMethod
)

// A Choice is one value of a field, written as in a form.
type Choice struct {
	Value string
	// Label is what people and the agent read. The default is the value.
	Label string
}

// A Challenge is a secret that the person types into the approval dialog.
type Challenge struct {
	// Prompt labels the field: "Your password".
	Prompt string
	// Check returns an error to refuse the call.
	Check func(c echo.Context, answer string) error
}
