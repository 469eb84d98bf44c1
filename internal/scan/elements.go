package scan

import (
	"slices"
	"strings"
)

// Kind is what a tag means to the rewriter.
type Kind uint8

// The kinds of tag. Those from Form on are reported even without [Scanner.All].
const (
	Other    Kind = iota
	Metadata      // belongs in the head
	Root          // html
	Head
	Body
	Form
	Control
	Fieldset
)

type trait uint8

const (
	rawText     trait = 1 << iota
	plaintext         // never ends
	template          // its content is inert
	opensWorld        // svg or math
	holdsHTML         // inside svg or math
	leavesWorld       // an HTML tag that closes an open svg or math
)

type element struct {
	name   string
	kind   Kind
	traits trait
}

const (
	longestName = len("foreignobject")
	maxForeign  = 64
)

// elements is indexed by a name's first letter and length, so that most names
// are dismissed without a comparison. The second table has only those that matter in plain HTML.
var elements, plainElements = func() (all, plain [26][longestName + 1][]*element) {
	byName := map[string]*element{}
	add := func(kind Kind, traits trait, names string) {
		for name := range strings.FieldsSeq(names) {
			if byName[name] == nil {
				byName[name] = &element{name: name}
			}
			byName[name].kind, byName[name].traits = max(kind, byName[name].kind), byName[name].traits|traits
		}
	}
	add(Metadata, 0, "base link meta noscript script style template title")
	add(Root, 0, "html")
	add(Head, 0, "head")
	add(Body, 0, "body")
	add(Form, 0, "form")
	add(Control, 0, "input select textarea")
	add(Fieldset, 0, "fieldset")
	add(Other, rawText, "iframe noembed noframes noscript script style textarea title xmp")
	add(Other, plaintext, "plaintext")
	add(Other, template, "template")
	add(Other, opensWorld, "svg math")
	add(Other, holdsHTML, "foreignobject desc title mi mo mn ms mtext")
	add(Other, leavesWorld, `b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img
		li listing menu meta nobr ol p pre ruby s small span strong strike sub sup table tt u ul var`)
	for name, e := range byName {
		first, n := name[0]-'a', len(name)
		all[first][n] = append(all[first][n], e)
		if e.kind >= Form || e.traits&^(holdsHTML|leavesWorld) != 0 {
			plain[first][n] = append(plain[first][n], e)
		}
	}
	return all, plain
}()

// plainPairs has a bit for the first two letters of each name in plainElements.
var plainPairs = func() (pairs [32]uint32) {
	for _, byLength := range plainElements {
		for _, e := range slices.Concat(byLength[:]...) {
			pairs[e.name[0]&31] |= 1 << (e.name[1] & 31)
		}
	}
	return pairs
}()

func mayMatter(first, second byte) bool { return plainPairs[first&31]>>(second&31)&1 != 0 }

func lookup(name []byte, all bool) *element {
	if len(name) > longestName {
		return nil
	}
	table := &plainElements
	if all {
		table = &elements
	}
	for _, e := range table[(name[0]|0x20)-'a'][len(name)] {
		if starts(name, e.name) == yes {
			return e
		}
	}
	return nil
}

// enter applies the finished tag to the scanner's state, and says whether to report it.
func (s *Scanner) enter(selfClosing bool) bool {
	e, closing := s.element, s.tag.Closing
	if len(s.foreign) > 0 && !s.enterForeign(selfClosing) {
		return false
	}
	live := s.templates == 0
	if e == nil {
		return live && (s.All || s.tag.HX)
	}
	s.tag.Kind = e.kind
	switch {
	case e.traits&template != 0 && closing:
		s.templates = max(0, s.templates-1)
	case closing:
	case e.traits&template != 0:
		s.templates++
	case e.traits&rawText != 0:
		s.state, s.raw = inRaw, e
	case e.traits&plaintext != 0:
		s.state = inPlaintext
	case e.traits&opensWorld != 0 && !selfClosing:
		s.push(e)
	}
	return live && (s.All || s.tag.HX || e.kind >= Form)
}

func (s *Scanner) push(e *element) {
	if len(s.foreign) < maxForeign {
		s.foreign = append(s.foreign, e)
	}
}

// enterForeign handles a tag inside svg or math, and reports whether it is HTML all the same.
func (s *Scanner) enterForeign(selfClosing bool) bool {
	e, top := s.element, s.foreign[len(s.foreign)-1]
	if s.tag.Closing {
		for i, open := range slices.Backward(s.foreign) {
			if open == e {
				s.foreign = s.foreign[:i]
				return false
			}
		}
	}
	switch {
	case top.traits&holdsHTML != 0:
		return true
	case e == nil:
	case e.traits&leavesWorld != 0:
		for len(s.foreign) > 0 && s.foreign[len(s.foreign)-1].traits&opensWorld != 0 {
			s.foreign = s.foreign[:len(s.foreign)-1]
		}
		return true
	case s.tag.Closing || selfClosing:
	case e == top, e.traits&holdsHTML != 0 && (e.name[0] == 'm') == (top.name == "math"):
		s.push(e)
	}
	return false
}
