package plan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A token is one step of an input. JSON and forms both arrive as tokens, so
// every rule is written once.
type token struct {
	kind jsontext.Kind // zero once the input has ended or was refused
	text string        // a string's content or a number's literal
}

// kindProblem stands for a form value that cannot be read; its text says why.
const kindProblem jsontext.Kind = '!'

// A source yields tokens from JSON, or from a tape when there is one.
type source struct {
	json    jsontext.Decoder
	buffer  bytes.Buffer
	text    string // the JSON, so that strings can be cut from it without copying
	offset  int
	escapes bool // the text has a backslash somewhere
	tape    []token
	err     error
}

// The decoder finds duplicates itself, more cheaply and with a path.
var readOptions = []jsontext.Options{jsontext.AllowDuplicateNames(true)}

func (s *source) readJSON(data []byte) {
	s.buffer = *bytes.NewBuffer(data)
	s.json.Reset(&s.buffer, readOptions...)
	s.text, s.offset, s.tape, s.err = string(data), 0, nil, nil
	s.escapes = bytes.IndexByte(data, '\\') >= 0
}

func (s *source) next() token {
	if len(s.tape) > 0 {
		t := s.tape[0]
		s.tape = s.tape[1:]
		return t
	}
	t, err := s.json.ReadToken()
	if err != nil {
		s.err = err
		return token{}
	}
	start := s.offset
	s.offset = int(s.json.InputOffset())
	// The decoder has checked the syntax, so only a separator and spaces can come before the token.
	for c := s.text[start]; c <= ' ' || c == ',' || c == ':'; c = s.text[start] {
		start++
	}
	switch c := s.text[start]; c {
	case '"':
		text := s.text[start+1 : s.offset-1]
		if s.escapes && strings.IndexByte(text, '\\') >= 0 {
			text = t.String()
		}
		return token{'"', text}
	case '{', '}', '[', ']', 't', 'f', 'n':
		return token{kind: jsontext.Kind(c)}
	}
	return token{'0', s.text[start:s.offset]}
}

func (s *source) ended() bool {
	return s.offset == len(s.text) || strings.TrimLeft(s.text[s.offset:], " \t\r\n") == ""
}

func syntaxMessage(err error) string {
	var syntax *jsontext.SyntacticError
	if errors.Is(err, io.ErrUnexpectedEOF) || !errors.As(err, &syntax) {
		return "is not valid JSON: it ends too early"
	}
	return fmt.Sprintf("is not valid JSON: %s at byte %d", Clip(syntax.Err.Error(), 100), syntax.ByteOffset)
}

// tokenize turns JSON that is known to be valid into a tape.
func tokenize(data string) []token {
	var s source
	s.readJSON([]byte(data))
	var tape []token
	for t := s.next(); t.kind != 0; t = s.next() {
		tape = append(tape, t)
	}
	return tape
}

// appendKey appends a key that is the same exactly for equal JSON values, and
// returns the tokens after that value.
func appendKey(key []byte, tape []token) ([]byte, []token) {
	t, tape := tape[0], tape[1:]
	key = append(key, byte(t.kind))
	switch t.kind {
	case '"':
		key = append(strconv.AppendInt(key, int64(len(t.text)), 10), ':')
		key = append(key, t.text...)
	case '0':
		var x Decimal
		if x.parse(t.text) {
			key = x.appendKey(key)
		}
	case '[':
		for tape[0].kind != ']' {
			key, tape = appendKey(key, tape)
		}
		tape = tape[1:]
	case '{':
		var members [][]byte
		for tape[0].kind != '}' {
			var member []byte
			member, tape = appendKey(nil, tape)
			member, tape = appendKey(member, tape)
			members = append(members, member)
		}
		slices.SortFunc(members, bytes.Compare)
		key, tape = append(key, bytes.Join(members, nil)...), tape[1:]
	}
	return append(key, ';'), tape
}
