package webmcp

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/hex"
	mathrand "math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/echo-webmcp/echo-webmcp/internal/rewrite"
	"github.com/echo-webmcp/echo-webmcp/internal/scan"
	"github.com/echo-webmcp/echo-webmcp/internal/wire"
)

// markup tells the rewriter what to insert into one response.
type markup struct {
	*page
	key      string
	timing   string // the Server-Timing value that holds the key
	nonce    string
	intro    []byte
	fragment bool
	byID     bool
	// always makes browsers without WebMCP load the runtime too.
	always  bool
	pending int
	found   []*tool
	claimed []*tool

	// These outlive the response, so that a page with many forms allocates no more than one with few.
	buffer  []byte // all that is inserted
	paths   strings.Builder
	scratch echo.Context
	random  *mathrand.ChaCha8 // as strong as its seed, and cheaper to ask
	own     page              // stands in while neither the handler nor a component has made one
}

// isFragment tells a piece of a page from a page, by how it was asked for and how it starts.
func isFragment(r *http.Request, start []byte) bool {
	asked := len(r.Header["Hx-Request"]) > 0 && len(r.Header["Hx-Boosted"])+len(r.Header["Hx-History-Restore-Request"]) == 0 ||
		slices.Contains(r.Header["Sec-Fetch-Dest"], "empty") && len(r.Header["Hx-Request"]) == 0 && len(r.Header[wire.HeaderCall]) == 0
	return asked && !startsDocument(start)
}

func startsDocument(start []byte) bool {
	start = bytes.TrimLeft(start[:min(len(start), 512)], "\uFEFF \t\r\n")
	return scan.Is(start[:min(len(start), 9)], "<!doctype") || scan.Is(start[:min(len(start), 5)], "<html")
}

// mayHaveTools is the quick test that spares most other responses all further work.
func (m *MCP) mayHaveTools(c echo.Context) bool {
	return len(m.tools) > 0 && Mode(m.mode.Load()) != NoTools &&
		(m.pages.byForm > 0 || c.Request().Method != http.MethodGet || m.pages.on(c.Path()) != nil || c.Get(pageKey) != nil)
}

// begin chooses the page's tools, and reports whether the response can have any.
func (k *markup) begin(m *MCP, c echo.Context, start []byte, inspected bool) bool {
	r := c.Request()
	nonce, allowed := scriptPolicy(c.Response().Header())
	if !allowed || m.config.Skipper != nil && m.config.Skipper(c) {
		return false
	}
	if k.scratch == nil {
		var seed [32]byte
		_, _ = rand.Read(seed[:]) // it never fails
		k.random, k.scratch = mathrand.NewChaCha8(seed), m.echo.NewContext(nil, nil)
	}
	var random [12]byte
	_, _ = k.random.Read(random[:])
	const metric = wire.KeyMetric + ";desc="
	k.buffer = hex.AppendEncode(append(k.buffer[:0], metric...), random[:])
	k.timing = string(k.buffer)
	k.key, k.nonce = k.timing[len(metric):], nonce
	if k.page = &k.own; m.pages.choices || c.Get(pageKey) != nil {
		k.page = m.pageOf(c)
	} else {
		k.own = page{m: m, c: c, listed: m.pages.on(c.Path())}
	}
	k.fragment, k.always = isFragment(r, start), inspected || m.config.Polyfill != ""
	k.found, k.intro, k.byID = k.found[:0], nil, isNavigation(r) && k.personal()

	k.pending = len(m.tools)
	if r.Method == http.MethodGet {
		k.pending = m.pages.byForm + len(k.listed)
		for _, o := range k.offers {
			if o.tool.Pages != nil && !slices.Contains(k.listed, o.tool) {
				k.pending++
			}
		}
	}
	if !k.fragment {
		var wanted bool
		k.buffer = append(k.buffer[:0], `<script type="application/json" data-webmcp>`...)
		if k.buffer, wanted = k.appendManifest(k.buffer, k.key, inspected, k.byID); wanted {
			k.buffer = append(k.buffer, "</script>"...)
			k.intro = k.buffer
		}
	}
	return k.intro != nil || k.pending > 0
}

// personal reports whether what is or may be inserted can differ between visitors.
func (k *markup) personal() bool {
	return k.m.pages.byFormPersonal || k.m.config.Inspector != nil || k.offers != nil || k.hidden != nil ||
		k.c.Request().Method != http.MethodGet || k.m.csrfToken(k.c) != "" || slices.ContainsFunc(k.listed, (*tool).personal)
}

func (k *markup) Intro() []byte { return k.intro }
func (k *markup) Pending() bool { return k.pending > 0 }

func (k *markup) Loader(blocking bool) []byte {
	if k.fragment && k.nonce != "" {
		return nil // the nonce of the page around it is another
	}
	start := len(k.buffer)
	add := func(when bool, parts ...string) {
		for i := 0; when && i < len(parts); i++ {
			k.buffer = append(k.buffer, parts[i]...)
		}
	}
	add(true, `<script src="`, k.m.scripts.loader, `"`)
	add(k.nonce != "", ` nonce="`, k.nonce, `"`)
	add(k.always, " data-always")
	add(!blocking, " async")
	add(true, " hidden></script>")
	return k.buffer[start:]
}

func (k *markup) Claim(e *rewrite.Element) ([]byte, *rewrite.Annotations) {
	k.claimed = k.claimed[:0]
	matches := 0
	claim := func(t *tool) {
		if k.page == &k.own && k.c.Get(pageKey) != nil {
			k.page = k.m.pageOf(k.c) // a handler that streams may hide a tool after its first write
		}
		if matches++; !slices.Contains(k.found, t) && k.admits(t) {
			k.found, k.pending = append(k.found, t), k.pending-1
			if k.withheld(t) == "" {
				k.claimed = append(k.claimed, t)
			}
		}
	}
	for _, t := range k.m.pages.bySelector {
		if t.form.Match(loneElement(e)) {
			claim(t)
		}
	}
	if path, ok := k.targetPath(e.Target); ok {
		methods := []string{e.Method, http.MethodPut, http.MethodPatch, http.MethodDelete}
		if !e.Overridable {
			methods = methods[:1]
		}
		for _, method := range methods {
			if r := k.m.resolveWith(k.scratch, k.m.hostOf(k.c.Request()), method, path); r != nil {
				for _, t := range r.tools {
					if t.form == nil {
						claim(t)
					}
				}
			}
		}
	}
	if len(k.claimed) == 0 {
		return nil, nil
	}
	first := k.claimed[0]
	// The page's manifest already describes some.
	fresh := slices.DeleteFunc(k.claimed, func(t *tool) bool {
		_, offered := k.offerOf(t)
		return k.intro != nil && (offered || slices.Contains(k.listed, t))
	})
	start := len(k.buffer)
	k.buffer, _ = k.appendTools(k.openManifest(append(k.buffer, " data-webmcp='"...), k.key), "forms", fresh, k.byID)
	k.buffer = append(k.buffer, "}'"...)
	manifest := k.buffer[start:]
	if !e.IsForm || matches > 1 && !e.Overridable || first.exposed() && len(first.route.params()) > 0 {
		return manifest, nil
	}
	return manifest, first.annotations
}

func loneElement(e *rewrite.Element) *html.Node {
	name := bytes.ToLower(e.Tag[1:scan.AfterName(e.Tag)])
	n := &html.Node{Type: html.ElementNode, Data: string(name), DataAtom: atom.Lookup(name)}
	for name, value := range scan.Attributes(e.Tag) {
		n.Attr = append(n.Attr, html.Attribute{Key: strings.ToLower(string(name)), Val: html.UnescapeString(string(value))})
	}
	return n
}

// targetPath returns the path on this site that an element sends to.
func (k *markup) targetPath(target []byte) (string, bool) {
	target = bytes.TrimSpace(target)
	plain := len(target) > 0 && target[0] == '/' && !bytes.HasPrefix(target, []byte("//"))
	for i := 0; plain && i < len(target); i++ {
		switch target[i] {
		case '?', '#':
			target = target[:i]
		case '&', '.', '\\':
			plain = false
		}
	}
	if plain {
		if k.paths.Len()+len(target) > k.paths.Cap() {
			k.paths.Reset()
			k.paths.Grow(16<<10 + len(target))
		}
		start := k.paths.Len()
		k.paths.Write(target)
		return k.paths.String()[start:], true
	}
	r := k.c.Request()
	base := r.URL
	if current, err := url.Parse(r.Header.Get("Hx-Current-Url")); k.fragment && err == nil && current.Path != "" {
		base = &url.URL{Path: current.Path}
	}
	u, err := base.Parse(html.UnescapeString(string(target)))
	if err != nil || u.Host != "" && u.Host != r.Host && u.Host != r.Header.Get("X-Forwarded-Host") || u.Opaque != "" {
		return "", false
	}
	return cmp.Or(u.EscapedPath(), "/"), true
}
