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
	at      int // in the tape

	recording int // how many enclosing values need their tokens for a comparison
	recorded  []token
}

// The decoder finds duplicates itself, more cheaply and with a path.
var readOptions = []jsontext.Options{jsontext.AllowDuplicateNames(true)}

func (s *source) readTape(tape []token) {
	s.text, s.offset, s.tape, s.at, s.recording, s.recorded = "", 0, tape, 0, 0, nil
}

func (s *source) readJSON(data []byte) {
	s.readTape(nil)
	s.buffer = *bytes.NewBuffer(data)
	s.json.Reset(&s.buffer, readOptions...)
	s.text, s.escapes = string(data), bytes.IndexByte(data, '\\') >= 0
}

// left is how much of the input is unread, in bytes or tokens.
func (s *source) left() int { return len(s.text) - s.offset + len(s.tape) - s.at }

func (d *Decoder) read() (t token) {
	switch {
	case d.stopped:
		return token{}
	case d.at < len(d.tape):
		t = d.tape[d.at]
		d.at++
	default:
		raw, err := d.json.ReadToken()
		if err != nil {
			d.fail(syntaxMessage(err))
			d.stopped = true
			return token{}
		}
		start, end := d.offset, int(d.json.InputOffset())
		d.offset = end
		// The syntax is checked, so only a separator and spaces can come before the token.
		text := d.text[:end]
		for kinds[text[start]] == 0 {
			start++
		}
		switch t.kind = kinds[text[start]]; t.kind {
		case '"':
			if t.text = text[start+1 : end-1]; d.escapes && strings.IndexByte(t.text, '\\') >= 0 {
				t.text = raw.String()
			}
		case '0':
			t.text = text[start:]
		}
	}
	if d.recording > 0 {
		d.recorded = append(d.recorded, t)
	}
	return t
}

// kinds is the kind of token that starts with each byte.
var kinds = func() (k [256]jsontext.Kind) {
	for _, c := range []byte(`"{}[]tfn`) {
		k[c] = jsontext.Kind(c)
	}
	for _, c := range []byte("-0123456789") {
		k[c] = '0'
	}
	return k
}()

// record keeps the tokens from t, which was just read, until replay.
func (s *source) record(t token) int {
	if s.recording++; s.recording == 1 {
		s.recorded = append(s.recorded[:0], t)
	}
	return len(s.recorded) - 1
}

func (s *source) replay(mark int) []token {
	s.recording--
	return s.recorded[mark:]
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
	var d Decoder
	d.readJSON([]byte(data))
	tape := make([]token, 0, 2+strings.Count(data, ","))
	for !d.ended() && !d.stopped {
		tape = append(tape, d.read())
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
