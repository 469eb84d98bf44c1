package webmcptest

import (
	"bytes"
	"encoding/json"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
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
		var buffer bytes.Buffer
		w := multipart.NewWriter(&buffer)
		for _, name := range slices.Sorted(maps.Keys(r.fields)) {
			for _, value := range r.fields[name] {
				_ = w.WriteField(name, value) // a Buffer takes every write
			}
		}
		_ = w.Close()
		return &u, buffer.Bytes(), w.FormDataContentType()
	}
	return &u, []byte(r.fields.Encode()), "application/x-www-form-urlencoded"
}
