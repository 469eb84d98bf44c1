package scan

import "bytes"

type match uint8

const (
	no match = iota
	yes
	unknown // the input ends too early to tell
)

// starts reports whether buf starts with the lower-case prefix, in any case.
func starts(buf []byte, prefix string) match {
	for i := range len(prefix) {
		if i == len(buf) {
			return unknown
		}
		if lower(buf[i]) != prefix[i] {
			return no
		}
	}
	return yes
}

func lower(c byte) byte {
	if c-'A' < 26 {
		return c + 'a' - 'A'
	}
	return c
}

// startsTag is starts for an opener ("<" or "</") and a whole tag name.
func startsTag(buf []byte, opener, name string) match {
	m := starts(buf, opener)
	if m == yes {
		m = starts(buf[len(opener):], name)
	}
	switch end := len(opener) + len(name); {
	case m != yes:
		return m
	case end == len(buf):
		return unknown
	case classes[buf[end]]&endsName == 0:
		return no
	}
	return yes
}

// openComment enters what starts with "<!", "<?", or "</" and no name.
func (s *Scanner) openComment(buf []byte) bool {
	rest := buf[s.pos:]
	for _, empty := range []string{"<!-->", "<!--->"} {
		switch starts(rest, empty) {
		case unknown:
			return false
		case yes:
			s.pos += len(empty)
			return true
		}
	}
	inForeign := len(s.foreign) > 0
	switch {
	case starts(rest, "<!--") == yes:
		s.pos, s.state = s.pos+len("<!--"), inComment
	case inForeign && starts(rest, "<![cdata[") == unknown:
		return false
	case inForeign && bytes.HasPrefix(rest, []byte("<![CDATA[")):
		s.pos, s.state = s.pos+len("<![CDATA["), inCDATA
	default:
		s.pos, s.state = s.pos+2, inBogusComment
	}
	return true
}

// skipText passes over a comment or raw text, and reports whether it has ended.
func (s *Scanner) skipText(buf []byte) bool {
	for s.state != inData {
		switch s.state {
		case inPlaintext:
			s.pos = len(buf)
		case inRaw:
			s.pos = find(buf, s.pos, '<')
		case inComment:
			s.pos = find(buf, s.pos, '-')
		case inBogusComment:
			s.pos = find(buf, s.pos, '>')
		case inCDATA:
			s.pos = find(buf, s.pos, ']')
		default:
			for s.pos < len(buf) && buf[s.pos] != '<' && buf[s.pos] != '-' {
				s.pos++
			}
		}
		if s.pos == len(buf) || !s.step(buf[s.pos:]) {
			return false
		}
	}
	return true
}

// step acts on a byte that may end the present state. It returns false if more input must decide.
func (s *Scanner) step(rest []byte) bool {
	result := no
	on := func(m match, next state, skip int) {
		if result == no {
			if result = m; m == yes {
				s.state, s.pos = next, s.pos+skip
			}
		}
	}
	switch s.state {
	case inBogusComment:
		on(yes, inData, 1)
	case inComment:
		on(starts(rest, "-->"), inData, 3)
		on(starts(rest, "--!>"), inData, 4)
	case inCDATA:
		on(starts(rest, "]]>"), inData, 3)
	case inRaw:
		on(startsTag(rest, "</", s.raw.name), inData, 0)
		if s.raw.name == "script" {
			on(starts(rest, "<!--"), inEscapedScript, 2) // its dashes may also be those of "-->"
		}
	case inEscapedScript:
		on(starts(rest, "-->"), inRaw, 3)
		on(startsTag(rest, "</", "script"), inData, 0)
		on(startsTag(rest, "<", "script"), inDoubleEscapedScript, 1)
	default:
		on(starts(rest, "-->"), inRaw, 3)
		on(startsTag(rest, "</", "script"), inEscapedScript, 1)
	}
	if result == no {
		s.pos++
	}
	return result != unknown
}
