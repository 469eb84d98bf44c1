package webmcptest

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"

	"github.com/echo-webmcp/echo-webmcp/internal/pagefields"
)

type request struct {
	method          string
	url             *url.URL
	header          http.Header
	fields          url.Values
	json, multipart bool
	body            []byte // JSON that is not made of fields
}

func (r *request) encode() (target *url.URL, body []byte, contentType string) {
	u := *r.url
	switch {
	case r.method == http.MethodGet || r.method == http.MethodDelete && !r.json:
		if r.fields != nil {
			query := u.Query()
			maps.Copy(query, r.fields)
			u.RawQuery = query.Encode()
		}
		return &u, nil, ""
	case r.body != nil:
		return &u, r.body, "application/json"
	case r.json:
		members := map[string]string{}
		for name := range r.fields {
			members[name] = r.fields.Get(name)
		}
		body, _ = json.Marshal(members)
		return &u, body, "application/json"
	case r.multipart:
		body, contentType = pagefields.Multipart(pagefields.Sorted(r.fields))
		return &u, body, contentType
	}
	return &u, []byte(r.fields.Encode()), "application/x-www-form-urlencoded"
}
