package outcome

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/echo-webmcp/echo-webmcp/internal/dom"
	"github.com/echo-webmcp/echo-webmcp/internal/plan"
)

// A reader writes elements as lines: a table's row or a list's item is one line,
// followed by the ids and links in it.
type reader struct {
	isID   func(string) bool
	lines  []string
	line   strings.Builder
	refs   []string
	target string // where the line's first form sends, which stands in for missing ids and links
	inItem int
}

func (rules *Rules) readText(doc *html.Node) (data json.RawMessage, found bool) {
	if doc == nil || rules.ReadText == nil {
		return nil, false
	}
	r := reader{isID: rules.IsID, lines: []string{}}
	var search func(*html.Node)
	search = func(n *html.Node) {
		switch {
		case dom.Hides(n):
		case n.Type == html.ElementNode && rules.ReadText.Match(n):
			found = true
			r.element(n, !hasItems(n))
			r.endLine()
		default:
			for child := range n.ChildNodes() {
				search(child)
			}
		}
	}
	if search(doc); !found {
		return nil, false
	}
	return encode(map[string]any{"lines": r.lines}), true
}

// hasItems reports whether the element is a container of things rather than one thing.
func hasItems(n *html.Node) bool {
	blocks := 0
	for d := range n.Descendants() {
		if d.DataAtom == atom.Tr || d.DataAtom == atom.Li {
			return true
		}
		if dom.IsBlock(d) {
			blocks++
		}
	}
	return blocks > 12
}

func (r *reader) element(n *html.Node, item bool) {
	if dom.Hides(n) {
		return
	}
	item = r.inItem == 0 && (item || n.DataAtom == atom.Tr || n.DataAtom == atom.Li)
	breaks := item || r.inItem == 0 && dom.IsBlock(n)
	if breaks {
		r.endLine()
	}
	if item {
		r.inItem++
	}
	r.references(n, item || breaks)
	switch kind := dom.InputType(n); {
	case kind == "checkbox" && dom.Has(n, "checked"):
		r.line.WriteString(" [x] ")
	case kind == "checkbox":
		r.line.WriteString(" [ ] ")
	case n.DataAtom == atom.Textarea, n.DataAtom == atom.Select, n.DataAtom == atom.Svg:
		// A control's value may be a secret, and its options are noise.
	default:
		r.children(n)
	}
	if item {
		r.inItem--
	}
	if breaks {
		r.endLine()
	} else if dom.IsBlock(n) || n.DataAtom == atom.Button {
		r.line.WriteByte(' ')
	}
}

func (r *reader) children(n *html.Node) {
	cells := 0
	for child := range n.ChildNodes() {
		switch child.Type {
		case html.TextNode:
			r.line.WriteString(child.Data)
		case html.ElementNode:
			if child.DataAtom == atom.Td || child.DataAtom == atom.Th {
				if cells++; cells > 1 {
					r.line.WriteString(" | ")
				}
			}
			r.element(child, false)
		}
	}
}

func (r *reader) references(n *html.Node, startsLine bool) {
	add := func(ref string) {
		if len(r.refs) < 8 && !slices.Contains(r.refs, ref) {
			r.refs = append(r.refs, ref)
		}
	}
	for _, a := range n.Attr {
		switch strings.TrimPrefix(a.Key, "data-") {
		case "id":
			if startsLine || a.Key != "id" {
				add("#" + a.Val)
			}
		case "href", "hx-get":
			if link := withoutSecrets(a.Val); link != "" {
				add(link)
			}
		case "action", "hx-post", "hx-put", "hx-patch", "hx-delete":
			r.target = cmp.Or(r.target, withoutSecrets(a.Val))
		}
	}
	if name := dom.Attr(n, "name"); dom.InputType(n) == "hidden" && r.isID(name) {
		add(name + "=" + dom.Attr(n, "value"))
	}
}

func withoutSecrets(link string) string {
	u, err := url.Parse(link)
	if err != nil || u.Opaque != "" || u.Path == "" && u.RawQuery == "" && u.Host == "" {
		return ""
	}
	query := u.Query()
	for name := range query {
		if plan.IsSecret(name) || name == "key" || name == "sig" || name == "signature" {
			query.Del(name)
		}
	}
	u.User, u.RawQuery, u.Fragment = nil, query.Encode(), ""
	return u.String()
}

func (r *reader) endLine() {
	if line := strings.Join(strings.Fields(r.line.String()), " "); line != "" {
		if refs := cmp.Or(strings.Join(r.refs, " "), r.target); refs != "" {
			line += " (" + refs + ")"
		}
		r.lines = append(r.lines, line)
	}
	r.line.Reset()
	r.refs, r.target = r.refs[:0], ""
}
