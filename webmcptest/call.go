package webmcptest

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/echo-webmcp/echo-webmcp/internal/outcome"
	"github.com/echo-webmcp/echo-webmcp/internal/wire"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

type call struct {
	*Visitor
	tool    *wire.Tool
	request *request
	claims  url.Values
}

// Call calls a tool of the open page. The input is anything that marshals to a JSON object, or nil.
func (v *Visitor) Call(tool string, input any) Result {
	v.t.Helper()
	c := &call{Visitor: v, tool: v.tool(tool), claims: url.Values{"client": {"webmcptest-" + fmt.Sprintf("%p", v)}, "page": {v.Path()}}}
	if refusal := c.prepare(v.object(input)); refusal.Status != "" {
		return Result{Result: refusal, call: c}
	}
	return c.send()
}

func (v *Visitor) tool(name string) *wire.Tool {
	v.t.Helper()
	if v.page.tools[name] == nil {
		v.t.Fatalf("webmcptest: %s has no tool %q; it has %q", v.Path(), name, v.Tools())
	}
	return v.page.tools[name]
}

func (v *Visitor) object(input any) (object map[string]any) {
	v.t.Helper()
	text, err := json.Marshal(input)
	dec := json.NewDecoder(bytes.NewReader(text))
	if dec.UseNumber(); err != nil || dec.Decode(&object) != nil {
		v.t.Fatalf("webmcptest: the input %v is not a JSON object", input)
	}
	if object == nil {
		object = map[string]any{}
	}
	return object
}

func badField(name, message string) toolkit.Result {
	r := outcome.Failure(toolkit.InvalidInput, "")
	r.Fields = []toolkit.FieldError{{Path: name, Message: message}}
	return r
}

func fillPath(path string, input map[string]any) (filled, missing string) {
	filled = pathField.ReplaceAllStringFunc(path, func(field string) string {
		m := pathField.FindStringSubmatch(field)
		value, given := input[m[1]]
		if text := fmt.Sprint(value); !given || value == nil || strings.Trim(text, ".") == "" {
			missing = m[1]
		} else if m[2] != "" {
			return strings.ReplaceAll(url.PathEscape(text), "%2F", "/")
		}
		return url.PathEscape(fmt.Sprint(value))
	})
	return filled, missing
}

// prepare builds the request that the runtime would, or refuses as it would.
func (c *call) prepare(input map[string]any) (refusal toolkit.Result) {
	tool := c.tool
	for name, value := range c.object(tool.Fixed) {
		if given, ok := input[name]; ok && fmt.Sprint(given) != fmt.Sprint(value) {
			return badField(name, "is "+string(tool.Fixed[name])+" on this page")
		}
		input[name] = value
	}
	path, missing := fillPath(tool.Path, input)
	if missing != "" {
		return badField(missing, "is required")
	}
	e, record, refusal := c.locate(input)
	if refusal.Status != "" {
		return refusal
	}
	r := &request{method: tool.Method, url: c.resolve(c.page.url, path), header: pageHeaders(c.selectAll(c.page.doc, "body")[0]), fields: url.Values{}, json: tool.JSON}
	if e != nil {
		own := e.request()
		maps.Copy(r.header, own.header)
		r.fields, r.multipart = own.fields, own.multipart
		if tool.Exposed && e.routed == tool.Method && paramsIn(tool.Path, e.url) != nil {
			r.method, r.url = e.method, e.url
		}
		if controls, _ := json.Marshal(e.controls); e.controls != nil {
			r.fields.Set(wire.FieldControls, string(controls))
		}
		if question := nearest(e.node, "confirm"); question != "unset" && tool.Method != http.MethodGet {
			c.claims.Set("question", question)
		}
	}
	text, _ := json.Marshal(input)
	if r.fields.Set(wire.FieldInput, string(text)); record != "" {
		r.fields.Set(wire.FieldRecord, record)
	}
	c.addCSRF(r, e == nil)
	c.request = r
	return refusal
}

func (v *Visitor) addCSRF(r *request, inField bool) {
	const input = `[type=hidden][name*=srf i], [name=authenticity_token], [name=_token]`
	settings := v.page.settings
	token := cmp.Or(settings.CSRF, v.Attr(input, "value"), v.Attr(`meta[name$=csrf i], meta[name*=srf i][name$=token i]`, "content"), v.Attr(`meta[name$=token i]`, "content"))
	if token == "" || r.method == http.MethodGet {
		return
	}
	if header := cmp.Or(settings.CSRFHeader, "X-CSRF-Token"); r.header.Get(header) == "" {
		r.header.Set(header, token)
	}
	if inField && !r.json && r.method != http.MethodDelete {
		r.fields.Set(cmp.Or(settings.CSRFField, v.Attr(input, "name"), "_csrf"), token)
	}
}

func (c *call) exchange(r *request, claims url.Values) wire.Reply {
	c.t.Helper()
	r.header.Set(wire.HeaderTool, c.tool.Name)
	r.header.Set(wire.HeaderCall, claims.Encode())
	res := c.do(r)
	for hops := 0; res.Code/100 == 3 && hops < 10; hops++ {
		r = &request{method: http.MethodGet, url: c.resolve(r.url, res.Header().Get("Location")), header: r.header}
		res = c.do(r)
	}
	var reply wire.Reply
	text, _, _ := strings.Cut(strings.TrimPrefix(res.Body.String(), wire.ReplyOpen), wire.ReplyClose)
	if res.Header().Get(wire.HeaderReply) == "" || json.Unmarshal([]byte(text), &reply) != nil {
		c.t.Fatalf("webmcptest: something in front of mcp.Middleware answered %s with status %d: %.200s", c.tool.Name, res.Code, res.Body)
	}
	if reply.Landed && reply.Goto == "" {
		reply.Goto = r.url.RequestURI()
	}
	return reply
}

var secretParam = regexp.MustCompile(`(?i)([?&][^=&]*(?:token|key|secret|pass|code|sig)[^=&]*=)[^&]*`)

func (c *call) send() Result {
	c.t.Helper()
	c.claims.Set("id", rand.Text())
	reply := c.exchange(c.request, c.claims)
	if reply.Confirm != nil {
		return Result{Result: reply.Result, Summary: reply.Confirm.Summary, call: c, token: reply.Confirm.Token}
	}
	for hops := 0; reply.Follow && reply.Goto != "" && hops < 5; hops++ {
		landing := &request{method: http.MethodGet, url: c.resolve(c.page.url, reply.Goto), header: http.Header{}}
		reply = c.exchange(landing, url.Values{"client": c.claims["client"], "landing": {"1"}})
	}
	switch r := &reply.Result; {
	case r.Status != toolkit.Failed && !c.tool.Annotations.ReadOnly:
		c.Open(cmp.Or(reply.Goto, c.Path()))
		r.Page = secretParam.ReplaceAllString(c.Path(), "$1…")
	case r.Code == toolkit.Unauthenticated || r.Code == toolkit.Unavailable:
		c.Open(c.Path())
	}
	return Result{Result: reply.Result, Ran: reply.Ran || reply.Landed, call: c}
}
