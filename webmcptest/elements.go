package webmcptest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/echo-webmcp/echo-webmcp/internal/dom"
	"github.com/echo-webmcp/echo-webmcp/internal/wire"
)

// An element is a form or an htmx button, read as the runtime's targets.js reads it.
type element struct {
	page            *page
	node            *html.Node
	method, routed  string
	url             *url.URL
	byHTMX, boosted bool
	fields          url.Values
	constants       map[string]string // hidden fields and the like, which say what record it is for
	controls        []wire.Control
}

var verbs = []string{"get", "post", "put", "patch", "delete"}

func hx(n *html.Node, name string) (string, bool) {
	for _, key := range []string{"hx-" + name, "data-hx-" + name, "hx-" + name + ":inherited"} {
		if value, ok := dom.Lookup(n, key); ok {
			return value, true
		}
	}
	return "", false
}

// inherited returns an htmx attribute of the node and its ancestors, nearest first.
func inherited(n *html.Node, name string) (values []string) {
	for ; n != nil; n = n.Parent {
		if value, ok := hx(n, name); ok {
			values = append(values, value)
		}
	}
	return values
}

func nearest(n *html.Node, name string) string { return cmp.Or(inherited(n, name)...) }

func objectIn(text string) map[string]string {
	var members map[string]any
	_ = json.Unmarshal([]byte(text), &members) // an expression has no members that can be known
	object := map[string]string{}
	for name, value := range members {
		object[name] = fmt.Sprint(value)
	}
	return object
}

func (v *Visitor) elementOf(p *page, n *html.Node) *element {
	e := &element{page: p, node: n, fields: url.Values{}, constants: map[string]string{}}
	method, target := cmp.Or(dom.Attr(n, "method"), "get"), dom.Attr(n, "action")
	for _, verb := range verbs {
		if written, ok := hx(n, verb); ok {
			method, target, e.byHTMX = verb, written, true
		}
	}
	e.boosted = !e.byHTMX && nearest(n, "boost") != "" && nearest(n, "boost") != "false"
	e.byHTMX = e.byHTMX || e.boosted
	e.method, e.url = strings.ToUpper(method), v.resolve(p.url, target)
	for name := range e.url.Query() {
		e.constants[name] = e.url.Query().Get(name)
	}
	for form := n; form != nil; form = form.Parent {
		if form.Data == "form" {
			v.readControls(e, form)
			break
		}
	}
	for name, value := range objectIn(nearest(n, "vals")) {
		e.fields[name], e.constants[name] = []string{value}, value
	}
	if e.routed = e.method; e.method == http.MethodPost {
		e.routed = cmp.Or(strings.ToUpper(e.fields.Get("_method")), e.method)
	}
	return e
}

var tokenName = regexp.MustCompile(`(?i)csrf|xsrf|token`)

func (v *Visitor) readControls(e *element, form *html.Node) {
	e.controls = []wire.Control{}
	submitted := false
	for _, n := range v.selectAll(form, "input, select, textarea, button") {
		name, value, kind := dom.Attr(n, "name"), dom.Attr(n, "value"), cmp.Or(dom.InputType(n), n.Data)
		add := func(when bool, value string) {
			if when && name != "" && !dom.Has(n, "disabled") {
				e.fields.Add(name, value)
			}
		}
		switch kind {
		case "button", "submit", "reset", "image":
			submits := cmp.Or(dom.Attr(n, "type"), "submit") == "submit"
			add(submits && !submitted, value)
			submitted = submitted || submits
		case "select":
			for _, value := range v.readOptions(e, n) {
				add(true, value)
			}
		case "textarea":
			if n.FirstChild != nil {
				value = strings.ReplaceAll(n.FirstChild.Data, "\n", "\r\n")
			}
			add(true, value)
		case "checkbox", "radio":
			if !dom.Has(n, "value") {
				value = "on"
			}
			add(dom.Has(n, "checked"), value)
			e.controls = append(e.controls, wire.Control{name, kind, value})
			delete(e.constants, name)
		default:
			add(true, value)
			e.controls = append(e.controls, wire.Control{name, kind, value})
			if kind == "hidden" && form == e.node && !tokenName.MatchString(name) {
				e.constants[name] = value
			}
		}
	}
}

func (v *Visitor) readOptions(e *element, list *html.Node) (selected []string) {
	options := v.selectAll(list, "option")
	for i, option := range options {
		value, ok := dom.Lookup(option, "value")
		if !ok {
			value = dom.Text(option)
		}
		if len(options) > 1 && !dom.Has(option, "disabled") {
			e.controls = append(e.controls, wire.Control{dom.Attr(list, "name"), "option", value})
		}
		if dom.Has(option, "selected") && dom.Has(list, "multiple") {
			selected = append(selected, value)
		} else if dom.Has(option, "selected") || i == 0 && !dom.Has(list, "multiple") {
			selected = []string{value}
		}
	}
	return selected
}

// request returns what the element sends if nobody has touched it.
func (e *element) request() *request {
	r := &request{method: e.method, url: e.url, header: pageHeaders(e.node), fields: maps.Clone(e.fields)}
	r.multipart = strings.Contains(dom.Attr(e.node, "enctype")+nearest(e.node, "encoding"), "multipart")
	if e.byHTMX {
		r.header.Set("Hx-Request", "true")
		r.header.Set("Hx-Current-Url", e.page.url.String())
	}
	if e.boosted {
		r.header.Set("Hx-Boosted", "true")
	}
	return r
}

func pageHeaders(n *html.Node) http.Header {
	header := http.Header{}
	for _, text := range slices.Backward(inherited(n, "headers")) {
		for name, value := range objectIn(text) {
			header.Set(name, value)
		}
	}
	return header
}

var pathField = regexp.MustCompile(`\{([^}]*?)(\*?)\}`)

// paramsIn returns the values that a URL gives a path's fields, or nil if it is another route's.
func paramsIn(path string, u *url.URL) map[string]string {
	path = strings.TrimSuffix(path, "/")
	fields, literals := pathField.FindAllStringSubmatch(path, -1), pathField.Split(path, -1)
	pattern := "^" + regexp.QuoteMeta(cmp.Or(literals[:min(1, len(literals))]...))
	for i, field := range fields {
		pattern += map[string]string{"": "([^/]+)", "*": "(.*)"}[field[2]] + regexp.QuoteMeta(literals[i+1])
	}
	match := regexp.MustCompile(pattern + "/?$").FindStringSubmatch(u.EscapedPath())
	if match == nil || u.Host != "localhost" {
		return nil
	}
	params := map[string]string{}
	for i, field := range fields {
		params[field[1]], _ = url.PathUnescape(match[i+1])
	}
	return params
}

func (v *Visitor) elementsOf(p *page, tool *wire.Tool) (found []*element) {
	senders := "form"
	for _, verb := range verbs[1:] {
		senders += ", [hx-" + verb + "], [data-hx-" + verb + "]"
	}
	for _, n := range v.selectAll(p.doc, cmp.Or(tool.Form, senders)) {
		if e := v.elementOf(p, n); tool.Form != "" || e.routed == tool.Method && paramsIn(tool.Path, e.url) != nil {
			found = append(found, e)
		}
	}
	return found
}

// rowsFor returns the elements of the record that the input names, one for each record that fits.
func rowsFor(tool *wire.Tool, input map[string]any, all []*element) []*element {
	rows := map[string]*element{}
	for _, e := range all {
		params, agrees := paramsIn(tool.Path, e.url), true
		for name, value := range input {
			own := cmp.Or(params[name], e.constants[cmp.Or(tool.Wire[name], name)])
			agrees = agrees && (own == "" || own == fmt.Sprint(value))
		}
		key := fmt.Sprint(e.constants)
		if len(params) > 0 {
			key = fmt.Sprint(params)
		}
		if agrees && (rows[key] == nil || e.node.Data == "form") {
			rows[key] = e
		}
	}
	return slices.Collect(maps.Values(rows))
}
