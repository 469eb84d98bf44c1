package webmcp

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/pagefields"
	"github.com/echo-webmcp/echo-webmcp/internal/plan"
	"github.com/echo-webmcp/echo-webmcp/internal/wire"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// translate writes an agent's input as the exposed route's own page would have
// sent it. The function that it returns puts that in place of the request's query and body.
func (g *passage) translate() (func(), error) {
	t, r := g.tool, g.c.Request()
	needsValues := t.isEdit || t.From != ""
	if g.IsForm && r.Header[wire.HeaderCall] != nil && !t.JSON && (!needsValues || t.Review) {
		return nil, nil // a form that was filled in the page is already that
	}
	if needsValues && g.controls == "" && g.current == "" {
		return nil, toolkit.Fail(toolkit.Unavailable, "The present values could not be found, so nothing was changed. Check the id, or open the page with this record's form.")
	}
	values := g.values()
	toJSON := t.JSON || g.beside && g.encoding == asJSON
	toQuery := r.Method == http.MethodGet || !toJSON && (g.encoding == noBody || r.Method == http.MethodDelete && g.encoding == asJSON)
	query, form := pagefields.New(g.ownQuery, g.controls), pagefields.New(g.own, g.controls)
	members := maps.Clone(g.ownJSON)
	if members == nil {
		members = map[string]json.RawMessage{}
	}
	var problems []plan.Problem
	for _, f := range g.contract.Root.Fields {
		value, given := values[f.Name]
		switch {
		case !given || f.In == plan.InPath:
		case f.In == plan.InQuery || toQuery:
			problems = append(problems, query.Set(f, value)...)
		case toJSON:
			members[f.Name] = g.m.success(t, value).Data
		default:
			problems = append(problems, form.Set(f, value)...)
		}
	}
	if g.current != "" {
		problems = append(problems, pagefields.Complete(members, g.current, g.contract, values)...)
	}
	if problems != nil {
		return nil, invalid(problems)
	}
	var body []byte
	var contentType string
	switch {
	case toQuery:
	case toJSON:
		body, contentType = g.m.success(t, members).Data, echo.MIMEApplicationJSON
	case g.encoding == asMultipart:
		body, contentType = multipartBody(form.Pairs)
	default:
		body, contentType = []byte(encodePairs(form.Pairs)), echo.MIMEApplicationForm
	}
	return func() { replaceRequest(g.c, encodePairs(query.Pairs), body, contentType) }, nil
}

func encodePairs(pairs []plan.Pair) string {
	parts := make([]string, len(pairs))
	for i, p := range pairs {
		parts[i] = url.QueryEscape(p.Name) + "=" + url.QueryEscape(p.Value)
	}
	return strings.Join(parts, "&")
}

func multipartBody(pairs []plan.Pair) ([]byte, string) {
	var body bytes.Buffer
	w := multipart.NewWriter(&body)
	for _, p := range pairs {
		_ = w.WriteField(p.Name, p.Value) // a Buffer takes every write
	}
	_ = w.Close()
	return body.Bytes(), w.FormDataContentType()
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

	if r.MultipartForm != nil {
		_ = r.MultipartForm.RemoveAll()
	}
	parsed := r.Form != nil
	r.Form, r.PostForm, r.MultipartForm = nil, nil, nil
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	r.Header.Del(echo.HeaderContentType)
	r.Header.Del(echo.HeaderContentLength)
	if contentType != "" {
		r.Header.Set(echo.HeaderContentType, contentType)
		r.Header.Set(echo.HeaderContentLength, strconv.Itoa(len(body)))
	}
	if parsed { // the handler may count on middleware having done so
		_ = r.ParseMultipartForm(int64(len(body)))
		r.Body = io.NopCloser(bytes.NewReader(body))
	}
}
