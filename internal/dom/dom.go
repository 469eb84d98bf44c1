// Package dom has the few questions that are asked of a parsed page.
package dom

import (
	"bytes"
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

var tablePart = regexp.MustCompile(`^(?is)\s*(<!--.*?-->\s*)*<(tr|td|th|tbody|thead|tfoot)[\s>]`)

// Parse reads a page or a fragment. It fails only on nesting that no page has, and then returns an empty one.
func Parse(body []byte) *html.Node {
	if tablePart.Match(body[:min(len(body), 512)]) {
		body = append([]byte("<table>"), body...) // rows alone would lose their tags
	}
	doc, err := html.Parse(bytes.NewReader(body))
	if err != nil {
		return &html.Node{Type: html.DocumentNode}
	}
	return doc
}

// Lookup returns an attribute and whether the element has it.
func Lookup(n *html.Node, name string) (string, bool) {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

// Attr returns an attribute, or "".
func Attr(n *html.Node, name string) string {
	value, _ := Lookup(n, name)
	return value
}

// Has reports whether the element has the attribute.
func Has(n *html.Node, name string) bool {
	_, ok := Lookup(n, name)
	return ok
}

// InputType returns the type of an input element, and "" for any other.
func InputType(n *html.Node) string {
	if n.DataAtom != atom.Input {
		return ""
	}
	if kind := strings.ToLower(Attr(n, "type")); kind != "" {
		return kind
	}
	return "text"
}

var (
	hiddenStyle = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*hidden`)
	hiddenClass = regexp.MustCompile(`(^|\s)(hidden|d-none|is-hidden)($|\s)`)
	shownClass  = regexp.MustCompile(`\w:(block|flex|grid|table|inline)|d-\w\w-`) // shown on wider screens
)

// Hides reports whether the element's markup keeps it and its content from view.
func Hides(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Template, atom.Noscript, atom.Head:
		return true
	case atom.Dialog:
		return !Has(n, "open")
	}
	for _, a := range n.Attr {
		if a.Key == "hidden" || a.Key == "style" && hiddenStyle.MatchString(a.Val) ||
			a.Key == "class" && (strings.Contains(a.Val, "hidden") || strings.Contains(a.Val, "d-none")) && hiddenClass.MatchString(a.Val) && !shownClass.MatchString(a.Val) {
			return true
		}
	}
	return false
}

// Visible reports whether neither the element nor an ancestor hides it.
func Visible(n *html.Node) bool {
	for ; n != nil; n = n.Parent {
		if Hides(n) {
			return false
		}
	}
	return true
}

// Text returns the visible text of an element on one line.
func Text(n *html.Node) string {
	var text strings.Builder
	var walk func(*html.Node)
	walk = func(n *html.Node) {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		}
		for child := range n.ChildNodes() {
			if !Hides(child) && child.DataAtom != atom.Textarea {
				walk(child)
			}
		}
		if IsBlock(n) {
			text.WriteByte(' ')
		}
	}
	walk(n)
	return strings.Join(strings.Fields(text.String()), " ")
}

// IsBlock reports whether the element ends a line of text.
func IsBlock(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Br, atom.Dd, atom.Div, atom.Dl, atom.Dt, atom.Fieldset,
		atom.Figure, atom.Footer, atom.Form, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Li, atom.Main,
		atom.Nav, atom.Ol, atom.P, atom.Pre, atom.Section, atom.Table, atom.Td, atom.Th, atom.Tr, atom.Ul:
		return true
	}
	return false
}
