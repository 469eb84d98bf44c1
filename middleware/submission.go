package webmcp

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
	"github.com/echo-webmcp/echo-webmcp/internal/wire"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

type encoding uint8

const (
	noBody encoding = iota
	asJSON
	asForm
	asMultipart
)

// A submission is what a request sends to a tool.
type submission struct {
	plan.Input
	encoding encoding
	complete bool // it was read without an error

	// The rest is set when the runtime sent the agent's JSON beside the page's own fields.
	beside   bool
	own      []plan.Pair // from the body
	ownQuery []plan.Pair
	ownJSON  map[string]json.RawMessage
	controls string // empty if the page had no form
	current  string // the JSON record that an edit starts from
}

func encodingOf(r *http.Request) (encoding, error) {
	kind := header(r.Header, echo.HeaderContentType)
	if kind != echo.MIMEApplicationJSON && kind != echo.MIMEApplicationForm {
		kind, _, _ = strings.Cut(kind, ";")
		kind = strings.ToLower(strings.TrimSpace(kind))
	}
	switch {
	case r.Method == http.MethodGet:
	case kind == echo.MIMEApplicationJSON || strings.HasSuffix(kind, "+json"):
		return asJSON, nil
	case kind == echo.MIMEApplicationForm:
		return asForm, nil
	case kind == echo.MIMEMultipartForm:
		return asMultipart, nil
	case r.ContentLength != 0:
		return 0, toolkit.Fail(toolkit.InvalidInput, "The Content-Type must be application/json, application/x-www-form-urlencoded or multipart/form-data.")
	}
	return noBody, nil
}

func (s *submission) read(m *MCP, c echo.Context, t *tool, reader *bodyReader, person bool) (err error) {
	r := c.Request()
	s.Person, s.Lenient = person, person && t.exposed()
	if s.encoding, err = encodingOf(r); err != nil {
		return err
	}
	query, err := parsePairs(nil, r.URL.RawQuery)
	if err != nil {
		return err
	}
	var body []plan.Pair
	switch s.encoding {
	case asJSON:
		if s.JSON, err = reader.read(m, r); err == nil && t.exposed() {
			keepBody(r, s.JSON)
		}
		if len(bytes.TrimSpace(s.JSON)) == 0 {
			s.JSON = []byte("{}")
		}
	case asMultipart:
		body, err = m.readMultipart(r)
	case asForm:
		body, err = reader.readForm(m, r)
	}
	if err != nil {
		return err
	}
	s.readPath(c)
	if !person && r.Header[wire.HeaderCall] != nil {
		if s.readBeside(body, query); s.beside {
			return nil
		}
	}
	if s.encoding == asJSON {
		s.URL = append(s.URL, query...)
		return nil
	}
	// An app's own handler may read any field from the query, so there all of it is checked.
	s.IsForm, s.Form, s.Query = true, body, s.encoding == noBody
	if s.Query {
		s.Form = query
		return nil
	}
	if len(query) == 0 {
		return nil
	}
	for _, f := range t.input.Root.Fields {
		named := func(p plan.Pair) bool { return strings.EqualFold(p.Name, f.Wire) }
		if f.In == plan.InQuery || t.exposed() && !slices.ContainsFunc(body, named) {
			for _, p := range query {
				if named(p) {
					s.Form = append(s.Form, p)
				}
			}
		}
	}
	return nil
}

func (s *submission) readPath(c echo.Context) {
	values := c.ParamValues()
	for i, name := range c.ParamNames() {
		value := values[i]
		// Echo routes by the escaped path when there is one, and then leaves parameters escaped.
		if c.Request().URL.RawPath != "" {
			if unescaped, err := url.PathUnescape(value); err == nil {
				value = unescaped
			}
		}
		s.URL = append(s.URL, plan.Pair{Name: name, Value: value})
	}
}

func (s *submission) readBeside(body, query []plan.Pair) {
	var input string
	take := func(p plan.Pair) bool {
		switch p.Name {
		case wire.FieldInput:
			input, s.beside = p.Value, true
		case wire.FieldControls:
			s.controls = p.Value
		case wire.FieldRecord:
			s.current = p.Value
		default:
			return false
		}
		return true
	}
	if s.encoding == asJSON && bytes.Contains(s.JSON, []byte(wire.FieldInput)) && jsonv2.Unmarshal(s.JSON, &s.ownJSON) == nil {
		maps.DeleteFunc(s.ownJSON, func(name string, value json.RawMessage) bool {
			var text string
			return json.Unmarshal(value, &text) == nil && take(plan.Pair{Name: name, Value: text})
		})
	}
	others := func(pairs []plan.Pair) (rest []plan.Pair) {
		for _, p := range pairs {
			if !take(p) {
				rest = append(rest, p)
			}
		}
		return rest
	}
	own, ownQuery := others(body), others(query)
	if s.beside {
		s.JSON, s.own, s.ownQuery = []byte(input), own, ownQuery
	}
}
