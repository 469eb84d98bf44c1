package webmcptest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/echo-webmcp/echo-webmcp/internal/outcome"
	"github.com/echo-webmcp/echo-webmcp/internal/plan"
	"github.com/echo-webmcp/echo-webmcp/internal/wire"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// locate finds the form or record that supplies what the agent leaves out, as the runtime's locate.js does.
func (c *call) locate(input map[string]any) (e *element, record string, refusal toolkit.Result) {
	tool := c.tool
	var all []*element
	if !tool.JSON {
		all = c.elementsOf(c.page, tool)
	}
	rows := rowsFor(tool, input, all)
	switch {
	case tool.From != "" && !tool.Review && (rows == nil || rows[0].controls == nil || !rows[0].byHTMX):
		from, _ := fillPath(tool.From, input)
		address := c.resolve(c.page.url, from)
		res := c.do(&request{method: http.MethodGet, url: address})
		if res.Code == http.StatusNotFound {
			return nil, "", outcome.Failure(toolkit.NotFound, "")
		}
		if rows = rowsFor(tool, input, c.elementsOf(c.read(address, res), tool)); tool.JSON && res.Code == http.StatusOK {
			return nil, res.Body.String(), refusal
		}
	case rows == nil && (tool.NeedsForm || tool.Exposed && all != nil && tool.Method != http.MethodGet):
		return nil, "", outcome.Failure(toolkit.Unavailable, "Nothing was done: the page has no form or button for this record.")
	}
	if len(rows) > 1 && tool.Exposed && tool.Method != http.MethodGet {
		var schema struct{ Required []string }
		_ = json.Unmarshal(tool.InputSchema, &schema) // the server wrote it
		for _, name := range schema.Required {
			if _, given := input[name]; !given {
				return nil, "", badField(name, "is required")
			}
		}
		return nil, "", outcome.Failure(toolkit.Unavailable, "Several forms fit this input, so nothing was done.")
	}
	if rows == nil {
		return nil, "", refusal
	}
	return rows[0], "", wouldBlank(tool, input, rows[0])
}

// wouldBlank refuses a call of a Handle route that leaves out a value which its edit form holds.
func wouldBlank(tool *wire.Tool, input map[string]any, e *element) (refusal toolkit.Result) {
	_, hasID := input["id"]
	edits := hasID || strings.Contains(tool.Path, "{") || tool.Method == http.MethodPut || tool.Method == http.MethodPatch
	contract, err := plan.Parse(tool.InputSchema)
	if !edits || tool.Exposed || tool.Review || tool.Annotations.ReadOnly || err != nil {
		return refusal
	}
	for _, f := range contract.Root.Fields {
		name := cmp.Or(tool.Wire[f.Name], f.Name)
		_, given := input[f.Name]
		if value := e.fields.Get(name); !given && value != "" && e.constants[name] == "" && f.Types&plan.Null == 0 && value != cmp.Or(plan.FormValues(f.Default)...) {
			return badField(f.Name, "is "+plan.Quote(value)+" now; send that to keep it, or a new value")
		}
	}
	return refusal
}
