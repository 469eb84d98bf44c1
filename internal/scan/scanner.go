// Package scan finds tags in HTML that arrives in pieces. It follows the
// standard's tokenizer, but only far enough to know where tags start and end.
package scan

import "bytes"

// MaxTag is the length above which a tag is passed over, which keeps memory constant.
const MaxTag = 64 << 10

// A Tag is a start or end tag at buf[Start:End].
type Tag struct {
	Start, End int
	Kind       Kind
	Closing    bool
	// HX is set if an attribute's name holds "hx-".
	HX bool
}

type state uint8

const (
	inData state = iota
	inRaw
	inEscapedScript
	inDoubleEscapedScript
	inComment
	inBogusComment
	inCDATA
	inPlaintext
	// The states from here on are inside a tag.
	inLongName
	beforeName
	inName
	afterName
	beforeValue
	inQuotes
	inBareValue
)

// A Scanner keeps its place between calls of Next. The zero value is ready.
type Scanner struct {
	// All reports every tag, not only those of forms, their controls and htmx.
	All bool

	pos       int
	state     state
	tag       Tag
	quote     byte
	raw       *element // whose end tag ends the raw text
	element   *element
	foreign   []*element // open svg and math elements, and the places in them that hold HTML
	templates int
}

// Reset makes the scanner ready for a new document.
func (s *Scanner) Reset() { *s = Scanner{foreign: s.foreign[:0]} }

// Settled returns the offset before which buf is no longer needed.
func (s *Scanner) Settled() int {
	if s.state >= inLongName && s.pos-s.tag.Start <= MaxTag {
		return s.tag.Start
	}
	return s.pos
}

// Drop tells the scanner that the first n bytes, all settled, were removed from buf.
func (s *Scanner) Drop(n int) {
	s.pos -= n
	s.tag.Start = max(s.tag.Start-n, -2*MaxTag)
}

// InText reports whether an element written at this point would be parsed as one.
func (s *Scanner) InText() bool { return s.state == inData && len(s.foreign) == 0 }

// Next returns the next tag in buf, or nil when it needs more input. The tag
// lasts until the next call. Tags in templates, SVG and MathML are not reported.
func (s *Scanner) Next(buf []byte) *Tag {
	for {
		if s.state != inData && s.state < inLongName && !s.skipText(buf) {
			return nil
		}
		if s.state == inData && !s.openTag(buf) {
			return nil
		}
		if s.state < inLongName {
			continue
		}
		selfClosing, ok := s.closeTag(buf)
		if !ok {
			return nil
		}
		s.state, s.tag.End = inData, s.pos
		if s.enter(selfClosing) && s.tag.End-s.tag.Start <= MaxTag {
			return &s.tag
		}
	}
}

const (
	space    = 1 << iota
	endsName // of a tag
	endsAttribute
	endsValue
)

var classes = func() (c [256]uint8) {
	for _, b := range []byte(" \t\n\f\r") {
		c[b] = space | endsName | endsAttribute | endsValue
	}
	c['>'] = endsName | endsAttribute | endsValue
	c['/'] = endsName | endsAttribute
	c['='], c['-'] = endsAttribute, endsAttribute // a dash only so that hx- is noticed
	return c
}()

func skipUntil(buf []byte, i int, class uint8) int {
	for i < len(buf) && classes[buf[i]]&class == 0 {
		i++
	}
	return i
}

func skipSpace(buf []byte, i int) int {
	for i < len(buf) && classes[buf[i]]&space != 0 {
		i++
	}
	return i
}

// find is bytes.IndexByte from i, with len(buf) for no match.
func find(buf []byte, i int, c byte) int {
	if i < len(buf) && buf[i] == c {
		return i
	}
	if n := bytes.IndexByte(buf[i:], c); n >= 0 {
		return i + n
	}
	return len(buf)
}

// openTag leaves the text at the next tag or comment.
func (s *Scanner) openTag(buf []byte) bool {
	every := s.All || len(s.foreign) > 0
	for i := s.pos; ; i++ {
		i = find(buf, i, '<')
		name := i + 1
		closing := name < len(buf) && buf[name] == '/'
		if closing {
			name++
		}
		if name >= len(buf) {
			s.pos = i
			return false
		}
		if c := buf[name]; (c|0x20)-'a' >= 26 {
			if s.pos = i; closing || c == '!' || c == '?' {
				return s.openComment(buf)
			}
			continue
		}
		end := skipUntil(buf, name+1, endsName)
		if end == len(buf) && end-name <= longestName {
			s.pos = i
			return false
		}
		var e *element
		if every || mayMatter(buf[name], buf[name+1]) {
			e = lookup(buf[name:end], every)
		}
		state := inLongName
		if end < len(buf) && buf[end] != '>' {
			end, state = skipPlainAttributes(buf, end), beforeName
		}
		if e == nil && !s.All && end < len(buf) && buf[end] == '>' {
			i = end
			continue
		}
		s.tag.Start, s.tag.Kind, s.tag.Closing, s.tag.HX = i, Other, closing, false
		s.pos, s.state, s.element = end, state, e
		return true
	}
}

// skipPlainAttributes passes over what nearly every attribute is: a space, a name, and a value in double quotes.
func skipPlainAttributes(buf []byte, i int) int {
	for i+1 < len(buf) && buf[i] == ' ' && classes[buf[i+1]] == 0 {
		end := skipUntil(buf, i+2, endsAttribute)
		for end < len(buf) && buf[end] == '-' && lower(buf[end-1]) != 'x' { // closeTag looks at what may be hx-
			end = skipUntil(buf, end+1, endsAttribute)
		}
		if end+1 >= len(buf) || buf[end] != '=' || buf[end+1] != '"' {
			break
		}
		n := bytes.IndexByte(buf[end+2:], '"')
		if n < 0 {
			break
		}
		i = end + n + 3
	}
	return i
}

// closeTag passes over the attributes, up to and including the ">".
func (s *Scanner) closeTag(buf []byte) (selfClosing, ok bool) {
	i, st := s.pos, s.state
	for i < len(buf) {
		switch st {
		case inLongName:
			if i = skipUntil(buf, i, endsName); i == len(buf) {
				break
			}
			st = beforeName
			fallthrough
		case beforeName, afterName:
			if i = skipSpace(buf, i); i == len(buf) {
				break
			}
			c := buf[i]
			i++
			if c == '>' {
				s.pos = i
				return st == beforeName && i > 1 && buf[i-2] == '/', true
			} else if c == '/' {
				st = beforeName
				break
			} else if c == '=' && st == afterName {
				st = beforeValue
				break
			}
			st = inName
			fallthrough
		case inName:
			if i = skipUntil(buf, i, endsAttribute); i == len(buf) {
				break
			}
			if buf[i] == '-' {
				s.tag.HX = s.tag.HX || i > 1 && buf[i-2]|0x20 == 'h' && buf[i-1]|0x20 == 'x'
				i++
				break
			} else if buf[i] != '=' {
				st = afterName
				break
			}
			i, st = i+1, beforeValue
			fallthrough
		case beforeValue:
			if i = skipSpace(buf, i); i == len(buf) {
				break
			}
			if s.quote = buf[i]; s.quote != '"' && s.quote != '\'' {
				st = inBareValue
				break
			}
			i, st = i+1, inQuotes
			fallthrough
		case inQuotes:
			if i = find(buf, i, s.quote); i < len(buf) {
				i, st = i+1, beforeName
			}
		default:
			if i = skipUntil(buf, i, endsValue); i < len(buf) && buf[i] == '>' {
				s.pos = i + 1
				return false, true
			} else if i < len(buf) {
				st = beforeName
			}
		}
	}
	s.pos, s.state = i, st
	return false, false
}
