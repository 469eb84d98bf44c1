package webmcp

import (
	"cmp"
	"encoding/json"
	"html"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
	"github.com/echo-webmcp/echo-webmcp/internal/rewrite"
	"github.com/echo-webmcp/echo-webmcp/internal/wire"
)

// A manifest is JSON with these members; see Manifest in the runtime's types.js.
//
//	page     descriptors of the tools that Pages puts here
//	offered  those that the handler offers
//	forms    those that last as long as their form does
//	hidden   names that the handler hides
//	gone     names, of those that a probe asked about, that the visitor no longer has
//
// A name and an id may stand for a descriptor; see descriptors.go.

func embedJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic("webmcp: a value for the page is not JSON: " + err.Error())
	}
	return wire.Embed(string(text))
}

// prepareMarkup writes, once, what pages will copy.
func (m *MCP) prepareMarkup(t *tool) {
	path, _ := m.template(t.route.path, t.input) // the input has every parameter of its route
	descriptor := wire.Tool{
		Name: t.Name, Title: t.Title, Description: t.Description, Annotations: t.hints, ExposedTo: t.ExposedTo,
		Method: t.route.method, Path: path, From: t.from, Form: t.Form, Wire: map[string]string{},
		Review: t.Review, Exposed: t.exposed(), JSON: t.JSON, NeedsForm: t.needsForm(),
	}
	if t.output != nil {
		descriptor.Data = json.RawMessage(t.output.Schema())
	}
	t.annotations = &rewrite.Annotations{Form: attributes(t.formAttributes()), Params: map[string][]byte{}, Exact: t.exposed()}
	for _, f := range t.input.Root.Fields {
		if f.Wire != f.Name {
			descriptor.Wire[f.Name] = f.Wire
		}
		// Chrome raises an issue for a control without a description or a label.
		description := cmp.Or(f.Description, f.Title, plan.Words(f.Name))
		t.annotations.Params[f.Wire] = attributes([]plan.Pair{{Name: "toolparamdescription", Value: description}})
	}
	t.descriptorHead = strings.TrimSuffix(embedJSON(descriptor), "}") + `,"inputSchema":`
	t.descriptor = string(t.appendDescriptor(nil, t.input, nil))
	t.reference = m.descriptors.add(t.Name, t.descriptor)
}

func (t *tool) appendDescriptor(out []byte, input *plan.Plan, fixed map[string]any) []byte {
	out = append(out, t.descriptorHead...)
	if len(fixed) == 0 {
		out = append(out, embedSchema(input)...)
	} else {
		out = append(out, t.schemaWithout(input, fixed)...)
		out = append(append(out, `,"fixed":`...), embedJSON(fixed)...)
	}
	return append(out, '}')
}

func embedSchema(input *plan.Plan) string { return wire.Embed(input.Root.Schema()) }

// schemaWithout prints a schema once for each set of fixed names, unless it holds a visitor's choices.
func (t *tool) schemaWithout(input *plan.Plan, fixed map[string]any) string {
	isFixed := func(f *plan.Field) bool {
		_, is := fixed[f.Name]
		return is
	}
	if input != t.input {
		return embedSchema(input.Without(isFixed))
	}
	var key []byte
	for _, f := range input.Root.Fields {
		key = strconv.AppendBool(key, isFixed(f))
	}
	schema, ok := t.schemas.Load(string(key))
	if !ok {
		schema = embedSchema(input.Without(isFixed))
		t.schemas.Store(string(key), schema)
	}
	return schema.(string)
}

func (t *tool) formAttributes() []plan.Pair {
	pairs := []plan.Pair{{Name: "toolname", Value: t.Name}, {Name: "tooldescription", Value: t.Description}}
	if !t.Review && !t.hints.Consequential {
		pairs = append(pairs, plan.Pair{Name: "toolautosubmit"})
	}
	return pairs
}

func attributes(pairs []plan.Pair) (text []byte) {
	for _, p := range pairs {
		text = append(text, " "+p.Name+`="`+html.EscapeString(p.Value)+`"`...)
	}
	return text
}

func manifestSettings(config *Config) (members string) {
	if config.CSRF.Header != echo.HeaderXCSRFToken {
		members += `,"csrfHeader":` + embedJSON(config.CSRF.Header)
	}
	if config.CSRF.Field != "_csrf" {
		members += `,"csrfField":` + embedJSON(config.CSRF.Field)
	}
	if config.Polyfill != "" {
		members += `,"polyfill":` + embedJSON(config.Polyfill)
	}
	return members
}

// csrfToken returns the request's token. Where Echo trusted Sec-Fetch-Site instead, there is none.
func (m *MCP) csrfToken(c echo.Context) string {
	token, _ := c.Get(m.config.CSRF.ContextKey).(string)
	if token == "_echo_csrf_using_sec_fetch_site_" {
		return ""
	}
	return token
}

// appendTools adds the member for those of the tools that this visitor gets, and counts them.
func (p *page) appendTools(out []byte, member string, tools []*tool, byID bool) ([]byte, int) {
	out, count := append(append(append(out, `,"`...), member...), `":[`...), 0
	for _, t := range tools {
		o, offered := p.offerOf(t)
		if offered && member == "page" || p.withheld(t) != "" {
			continue
		}
		if count++; count > 1 {
			out = append(out, ',')
		}
		switch {
		case t.Choices != nil || len(o.fixed) > 0:
			input, _ := p.inputOf(t) // withheld has seen it succeed
			out = t.appendDescriptor(out, input, o.fixed)
		case byID:
			out = append(out, t.reference...)
		default:
			out = append(out, t.descriptor...)
		}
	}
	return append(out, ']'), count
}

func (p *page) openManifest(out []byte, key string) []byte {
	out = append(append(append(append(out, `{"key":"`...), key...), '"'), p.m.settings...)
	if token := p.m.csrfToken(p.c); token != "" {
		out = append(append(out, `,"csrf":`...), wire.Embed(plan.Quote(token))...)
	}
	if p.c.Request().Method != http.MethodGet {
		out = append(out, `,"posted":true`...)
	}
	return out
}

// appendManifest adds the page's manifest, and reports whether a browser has any use for it.
func (p *page) appendManifest(out []byte, key string, inspected, byID bool) ([]byte, bool) {
	out, count := p.appendTools(p.openManifest(out, key), "page", p.listed, byID)
	if p.offers != nil {
		var offered []*tool
		for _, o := range p.offers {
			offered = append(offered, o.tool)
		}
		var more int
		out, more = p.appendTools(out, "offered", offered, byID)
		count += more
	}
	if p.hidden != nil {
		out = append(out, `,"hidden":`+embedJSON(names(p.hidden))...)
	}
	if inspected {
		out = append(out, `,"inspector":`+embedJSON(p.inspection())...)
	}
	return append(out, '}'), count > 0 || inspected
}

func names(tools []*tool) []string {
	list := make([]string, len(tools))
	for i, t := range tools {
		list[i] = t.Name
	}
	return list
}

// update returns the manifest that brings an open page up to date. It describes only
// tools that Pages puts on a page whose middleware has run; of the others it says just which are gone.
func (m *MCP) update(c echo.Context, path, held string) []byte {
	p := &page{m: m, c: c, listed: m.pages.on(path)}
	out, _ := p.appendTools([]byte(`{"update":true`), "page", p.listed, false)
	gone := []string{}
	for name := range strings.SplitSeq(plan.Clip(held, 8000), ",") {
		if t := m.byName[name]; t != nil && !slices.Contains(gone, name) && (m.withheld(t) != "" || !t.holdsAnywhere(c)) {
			gone = append(gone, name)
		}
	}
	return append(out, `,"gone":`+embedJSON(gone)+"}"...)
}

// holdsAnywhere asks When on a route of the caller's choice, where it may count on middleware that has not run.
func (t *tool) holdsAnywhere(c echo.Context) (holds bool) {
	defer func() { _ = recover() }()
	return t.When == nil || t.When(c)
}

// answerProbe stands in for a page's handler, so that asking for the tools uses up no flash message.
func (m *MCP) answerProbe(c echo.Context, held string) error {
	c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	if m.config.Skipper != nil && m.config.Skipper(c) {
		return c.NoContent(http.StatusNoContent)
	}
	c.Response().Header().Set(wire.HeaderReply, "1")
	return c.HTML(http.StatusOK, wire.ReplyOpen+`{"tools":`+string(m.update(c, c.Path(), held))+"}"+wire.ReplyClose)
}
