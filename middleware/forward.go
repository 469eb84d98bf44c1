package webmcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/pagefields"
	"github.com/echo-webmcp/echo-webmcp/internal/plan"
	"github.com/echo-webmcp/echo-webmcp/internal/wire"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// forward puts an agent's input into the request as the exposed route's own page
// would have sent it. It runs ahead of the app's middleware, which may authorize or
// bind by those values. Its error is for the gate to report, after the app's auth.
func (m *MCP) forward(c echo.Context, t *tool, s *submission) error {
	r := c.Request()
	if err := s.read(m, c, t, new(bodyReader), false); err != nil {
		return err
	}
	s.complete = true
	var input any
	var given []string
	in := s.Input
	in.Given = &given
	if problems := new(plan.Decoder).Decode(t.input, &in, &input); problems != nil {
		return invalid(problems)
	}
	needsValues := t.isEdit || t.From != ""
	if s.IsForm && r.Header[wire.HeaderCall] != nil && !t.JSON && (!needsValues || t.Review) {
		return nil // a form that was filled in the page is already that
	}
	if needsValues && s.controls == "" && s.current == "" {
		return toolkit.Fail(toolkit.Unavailable, "The present values could not be found, so nothing was changed. Check the id, or open the page with this record's form.")
	}
	values := input.(map[string]any)
	toJSON := t.JSON || s.beside && s.encoding == asJSON
	toQuery := r.Method == http.MethodGet || !toJSON && (s.encoding == noBody || r.Method == http.MethodDelete && s.encoding == asJSON)
	query, form := pagefields.New(s.ownQuery, s.own, s.controls)
	members := map[string]json.RawMessage{}
	maps.Copy(members, s.ownJSON)
	var problems []plan.Problem
	for _, f := range t.wholeInput.Root.Fields {
		place := form
		if f.In == plan.InQuery || toQuery {
			place = query
		}
		value, hasValue := values[f.Name]
		switch {
		case f.In == plan.InPath:
		case !hasValue && t.hints.ReadOnly:
			place.Remove(f) // a filter from an earlier search
		case !slices.Contains(given, f.Name) && !t.hints.ReadOnly && place.Holds(f): // the form's own value beats a default
		case !hasValue && f.Required && !toJSON && !f.Is(plan.Boolean|plan.Array):
			problems = append(problems, plan.Problem{Path: f.Name, Message: "is required, because it has no value yet"})
		case !hasValue:
		case toJSON && place == form:
			members[f.Name] = plainJSON(value)
		default:
			if s.controls != "" && place == form && !place.Has(f) {
				m.warnOnce(fmt.Sprintf("tool %q: its form has no control named %q; if the handler reads another name, give the field a form tag", t.Name, f.Wire))
			}
			problems = append(problems, place.Set(f, value)...)
		}
	}
	if s.current != "" {
		problems = append(problems, pagefields.Complete(members, s.current, t.input, values)...)
	}
	if problems != nil {
		return invalid(problems)
	}
	var body []byte
	var contentType string
	switch {
	case toQuery:
	case toJSON:
		body, contentType = plainJSON(members), echo.MIMEApplicationJSON
	case s.encoding == asMultipart:
		body, contentType = pagefields.Multipart(form.Pairs)
	default:
		body, contentType = []byte(pagefields.URLEncoded(form.Pairs)), echo.MIMEApplicationForm
	}
	replaceRequest(c, pagefields.URLEncoded(query.Pairs), body, contentType)
	return nil
}

// plainJSON writes values that came from JSON, and so cannot fail to go back.
func plainJSON(value any) []byte {
	text, _ := jsonv2.Marshal(value, dataOptions)
	return text
}

// replaceRequest changes the request in place, with all that net/http and Echo have cached of it.
func replaceRequest(c echo.Context, query string, body []byte, contentType string) {
	r := c.Request()
	r.URL.RawQuery = query
	r.RequestURI, _, _ = strings.Cut(r.RequestURI, "?")
	if query != "" {
		r.RequestURI += "?" + query
	}
	cached := c.QueryParams()
	clear(cached)
	maps.Copy(cached, r.URL.Query())

	parsed := r.Form != nil
	r.Form, r.PostForm, r.MultipartForm = nil, nil, nil
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	r.Header.Del(echo.HeaderContentType)
	r.Header.Del(echo.HeaderContentLength)
	if contentType != "" {
		r.Header.Set(echo.HeaderContentType, contentType)
		r.Header.Set(echo.HeaderContentLength, strconv.Itoa(len(body)))
	}
	if parsed { // the handler may count on middleware having done so, before _method made this a DELETE
		method := r.Method
		r.Method = http.MethodPost
		_ = r.ParseMultipartForm(int64(len(body)))
		r.Method = method
		r.Body = io.NopCloser(bytes.NewReader(body))
	}
}
