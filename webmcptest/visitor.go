// Package webmcptest tests an app's tools without a browser. A [Visitor] opens
// pages, keeps cookies, and calls tools over the same protocol as the browser runtime.
//
// It runs no script. After a write it loads the page again instead of swapping
// parts of it, and it submits a reviewed form at once, as if the person had.
package webmcptest

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/echo-webmcp/echo-webmcp/internal/dom"
	"github.com/echo-webmcp/echo-webmcp/internal/wire"
)

// A Visitor is one person with an agent. It fails its test if it is misused.
type Visitor struct {
	t       testing.TB
	handler http.Handler
	jar     *cookiejar.Jar
	page    *page
}

type page struct {
	url      *url.URL
	doc      *html.Node
	tools    map[string]*wire.Tool
	settings manifest
}

type manifest struct {
	Key, CSRF, CSRFHeader, CSRFField string
	Page, Offered, Forms             []*wire.Tool
}

// Open returns a new visitor of the app, on the page at path.
func Open(t testing.TB, app http.Handler, path string) *Visitor {
	t.Helper()
	jar, _ := cookiejar.New(nil) // it fails only on options
	v := &Visitor{t: t, handler: app, jar: jar, page: &page{url: &url.URL{Scheme: "https", Host: "localhost", Path: "/"}}}
	v.Open(path)
	return v
}

// Open goes to another page, following redirects.
func (v *Visitor) Open(path string) {
	v.t.Helper()
	v.page = v.load(&request{method: http.MethodGet, url: v.resolve(v.page.url, path), header: http.Header{}})
}

// Submit sends the form that the CSS selector finds, as the person would with
// these fields changed. Use it to sign in.
func (v *Visitor) Submit(selector string, fields url.Values) {
	v.t.Helper()
	found := v.selectAll(v.page.doc, selector)
	if found == nil {
		v.t.Fatalf("webmcptest: %s has nothing that matches %q", v.page.url.Path, selector)
	}
	e := v.elementOf(v.page, found[0])
	r := e.request()
	maps.Copy(r.fields, fields)
	if v.page = v.load(r); e.byHTMX && !e.boosted && v.page.url == r.url {
		v.Open(e.page.url.RequestURI()) // htmx would have swapped a fragment into it
	}
}

// PostJSON sends JSON as the page's own script would, and loads the page again.
// Use it to sign in where there is no form. header may be nil.
func (v *Visitor) PostJSON(path string, body any, header http.Header) {
	v.t.Helper()
	r := &request{method: http.MethodPost, url: v.resolve(v.page.url, path), header: http.Header{}, json: true}
	r.body, _ = json.Marshal(v.object(body))
	maps.Copy(r.header, header)
	v.addCSRF(r, false)
	if res := v.do(r); res.Code >= 400 {
		v.t.Fatalf("webmcptest: POST %s: status %d: %.200s", path, res.Code, res.Body)
	}
	v.Open(v.Path())
}

// Path returns the path and query of the open page.
func (v *Visitor) Path() string { return v.page.url.RequestURI() }

// Text returns the visible text of the open page, on one line.
func (v *Visitor) Text() string { return dom.Text(v.page.doc) }

// Attr returns an attribute of the first element that the CSS selector finds, or "".
func (v *Visitor) Attr(selector, name string) string {
	v.t.Helper()
	if found := v.selectAll(v.page.doc, selector); found != nil {
		return dom.Attr(found[0], name)
	}
	return ""
}

// Tools returns the sorted names of the tools on the open page.
func (v *Visitor) Tools() []string { return slices.Sorted(maps.Keys(v.page.tools)) }

// Evals returns the open page's tools in the file format of webmcp-evals' local mode.
func (v *Visitor) Evals() []byte {
	type tool struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		InputSchema json.RawMessage `json:"inputSchema"`
	}
	tools := []tool{}
	for _, name := range v.Tools() {
		tools = append(tools, tool{name, v.page.tools[name].Description, v.page.tools[name].InputSchema})
	}
	text, _ := json.MarshalIndent(map[string]any{"tools": tools}, "", "  ") // it all came from JSON
	return append(text, '\n')
}

func (v *Visitor) resolve(base *url.URL, ref string) *url.URL {
	v.t.Helper()
	u, err := base.Parse(strings.TrimSpace(ref))
	if err != nil {
		v.t.Fatalf("webmcptest: %v", err)
	}
	return u
}

func (v *Visitor) selectAll(root *html.Node, selector string) []*html.Node {
	v.t.Helper()
	s, err := cascadia.Compile(selector)
	if err != nil {
		v.t.Fatalf("webmcptest: %q is not a CSS selector: %v", selector, err)
	}
	return s.MatchAll(root)
}

// do hands one request to the app, in this process.
func (v *Visitor) do(r *request) *httptest.ResponseRecorder {
	target, body, contentType := r.encode()
	req := httptest.NewRequest(r.method, target.String(), bytes.NewReader(body))
	req.URL.Scheme, req.URL.Host, req.RequestURI = "", "", target.RequestURI()
	req.Header = http.Header{"Accept": {"text/html"}, "Sec-Fetch-Site": {"same-origin"}, "Referer": {v.page.url.String()}}
	if maps.Copy(req.Header, r.header); contentType != "" {
		req.Header.Set("Content-Type", contentType)
	}
	for _, cookie := range v.jar.Cookies(target) {
		req.AddCookie(cookie)
	}
	res := httptest.NewRecorder()
	v.handler.ServeHTTP(res, req)
	v.jar.SetCookies(target, res.Result().Cookies())
	return res
}

func (v *Visitor) load(r *request) *page {
	v.t.Helper()
	for range 10 {
		res := v.do(r)
		next := res.Header().Get("Hx-Redirect")
		if res.Code/100 == 3 {
			next = res.Header().Get("Location")
		}
		if next == "" {
			return v.read(r.url, res)
		}
		r = &request{method: http.MethodGet, url: v.resolve(r.url, next), header: http.Header{}}
	}
	v.t.Fatalf("webmcptest: %s redirects without end", r.url.Path)
	return nil
}

func (v *Visitor) read(address *url.URL, res *httptest.ResponseRecorder) *page {
	p := &page{url: address, doc: dom.Parse(res.Body.Bytes()), tools: map[string]*wire.Tool{}}
	for _, n := range v.selectAll(p.doc, "[data-webmcp]") {
		text := dom.Attr(n, "data-webmcp")
		if text == "" && n.FirstChild != nil {
			text = n.FirstChild.Data
		}
		var m manifest
		if json.Unmarshal([]byte(text), &m) != nil || !slices.Contains(res.Header()["Server-Timing"], wire.KeyMetric+";desc="+m.Key) {
			continue
		}
		p.settings = m
		for _, tool := range slices.Concat(m.Page, m.Offered, m.Forms) {
			if !tool.NeedsForm && !slices.Contains(m.Forms, tool) || v.elementsOf(p, tool) != nil {
				p.tools[tool.Name] = tool
			}
		}
	}
	return p
}
