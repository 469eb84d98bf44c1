package conformance

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/echo-webmcp/echo-webmcp/internal/scan"
)

// scanned returns each tag's offsets and attribute names, feeding the scanner in pieces of the given size.
func scanned(page []byte, piece int, all bool) (tags []string) {
	s := scan.Scanner{All: all}
	var held []byte
	dropped := 0
	for part := range slices.Chunk(page, piece) {
		held = append(held, part...)
		for tag := s.Next(held); tag != nil; tag = s.Next(held) {
			text := fmt.Sprint(dropped+tag.Start, dropped+tag.End)
			if !all && tag.Kind < scan.Form && tag.Closing {
				continue
			}
			var names []string
			for name := range scan.Attributes(held[tag.Start:tag.End]) {
				names = append(names, string(name))
			}
			tags = append(tags, text+attributeNames(names, tag.Closing))
		}
		n := s.Settled()
		held, dropped = held[n:], dropped+n
		s.Drop(n)
	}
	return tags
}

var plainName = regexp.MustCompile(`^[a-z-]+$`)

func attributeNames(names []string, closing bool) string {
	names = slices.DeleteFunc(names, func(name string) bool {
		return closing || !plainName.MatchString(strings.Map(asciiLower, name))
	})
	for i, name := range names {
		names[i] = strings.ToLower(name)
	}
	slices.Sort(names)
	return fmt.Sprint(slices.Compact(names))
}

func asciiLower(r rune) rune {
	if r >= 'A' && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

func tokenized(page []byte, only ...string) (tags []string) {
	z := html.NewTokenizer(bytes.NewReader(page))
	for at := 0; ; {
		kind := z.Next()
		start := at
		at += len(z.Raw())
		switch kind {
		case html.ErrorToken:
			return tags
		case html.StartTagToken, html.EndTagToken, html.SelfClosingTagToken:
			token := z.Token()
			var names []string
			for _, a := range token.Attr {
				names = append(names, a.Key)
			}
			htmx := kind != html.EndTagToken && strings.Contains(strings.Join(names, " "), "hx-")
			if only == nil || htmx || slices.Contains(only, token.Data) {
				tags = append(tags, fmt.Sprint(start, at)+attributeNames(names, kind == html.EndTagToken))
			}
		}
	}
}

var pieces = strings.Fields(`<form </form> <form> <FORM/> <input <a <p> </p> > /> / = " ' name=x action="/a>b" title='<form>' =x hx-post=/x data-hx-get="/x" aria-x="hx-" b="/"
	<!-- --> --!> - <!--> <!---> <! <? </ </> < <!doctype <script> </script> </script <script </SCRIPT> <scriptx <style> </style> <textarea> </textarea>
	<title> </title> <xmp> </xmp> <noscript> </noscript> <iframe> </iframe> <![CDATA[ ]]> text <fieldset> <select> <averyveryverylongtagname`)

func soup(r *rand.Rand, pieces []string) []byte {
	var page []byte
	for range r.IntN(30) {
		page = append(page, pieces[r.IntN(len(pieces))]+[]string{"", " ", " ", "\n"}[r.IntN(4)]...)
	}
	return page
}

// The tokenizer alone knows nothing of these, so the tree's test covers them.
var needsTree = regexp.MustCompile(`(?i)<(svg|math|template)`)

// x/net/html leaves a script's escaped state at "<" and a non-letter, where the standard stays in it.
var peerQuirk = regexp.MustCompile(`(?is)<script.*<!--.*<[^/a-z]`)

func checkScanner(t *testing.T, page []byte, piece int) {
	t.Helper()
	whole := scanned(page, len(page)+1, true)
	if split := scanned(page, piece, true); !slices.Equal(split, whole) {
		t.Fatalf("%q in pieces of %d:\n got %v\nwant %v", page, piece, split, whole)
	}
	if needsTree.Match(page) || peerQuirk.Match(page) || len(page) > scan.MaxTag {
		return
	}
	if want := tokenized(page); !slices.Equal(whole, want) {
		t.Fatalf("%q:\n got %v\nwant %v", page, whole, want)
	}
	want := tokenized(page, "form", "input", "select", "textarea", "fieldset")
	for _, size := range []int{piece, len(page) + 1} {
		if got := scanned(page, size, false); !slices.Equal(got, want) {
			t.Fatalf("%q in pieces of %d, forms and htmx only:\n got %v\nwant %v", page, size, got, want)
		}
	}
}

func TestScannerAgreesWithTokenizer(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 5000 {
		checkScanner(t, soup(r, pieces), 1+r.IntN(7))
	}
}

func FuzzScanner(f *testing.F) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 40 {
		f.Add(soup(r, append(pieces, "<svg>", "</svg>", "<template>")), uint8(r.IntN(9)))
	}
	f.Fuzz(func(t *testing.T, page []byte, piece uint8) { checkScanner(t, page, 1+int(piece)) })
}

// nested writes well-formed markup in which every input has a number.
func nested(r *rand.Rand, depth int, foreign bool, n *int) (page string) {
	for range r.IntN(4) {
		*n++
		input := fmt.Sprintf("<input id=%d />", *n)
		wrap := func(tag string, foreign bool) string {
			if depth == 0 {
				return ""
			}
			return "<" + tag + ">" + nested(r, depth-1, foreign, n) + "</" + tag + ">"
		}
		switch choice := r.IntN(7); {
		case choice == 0:
			page += input
		case choice == 1:
			page += wrap("svg", true)
		case choice == 2:
			page += "<style>" + input + "</style>"
		case choice == 3 && foreign:
			page += wrap("foreignObject", false)
		case choice == 4 && foreign:
			page += "<title/><![CDATA[> " + input + "]]><script/>"
		case foreign:
			page += wrap("g", true)
		case choice == 3:
			page += "<template>" + input + "</template><svg/>"
		case choice == 4:
			page += "<math><mi>" + input + "</mi></math>"
		default:
			page += wrap("div", false)
		}
	}
	return page
}

func TestScannerAgreesWithTree(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	inputs := 0
	for range 2000 {
		page := []byte("<body>" + nested(r, 4, false, new(int)))
		if bytes.Contains(page, []byte("<template>")) && bytes.Contains(page, []byte("<foreignObject>")) {
			continue // x/net/html gives up on a template inside foreign content
		}
		doc, _ := html.Parse(bytes.NewReader(page))
		var want, got []string
		for n := range doc.Descendants() {
			if n.Type == html.ElementNode && n.Data == "input" && n.Namespace == "" && n.Parent.Data != "template" {
				want = append(want, n.Attr[0].Val)
			}
		}
		var s scan.Scanner
		for tag := s.Next(page); tag != nil; tag = s.Next(page) {
			if tag.Kind == scan.Control {
				got = append(got, string(scan.Attribute(page[tag.Start:tag.End], "id")))
			}
		}
		if inputs += len(want); !slices.Equal(got, want) {
			t.Fatalf("%s:\n got %v\nwant %v", page, got, want)
		}
	}
	if inputs < 500 {
		t.Errorf("only %d inputs were compared", inputs)
	}
}
