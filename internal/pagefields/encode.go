package pagefields

import (
	"bytes"
	"maps"
	"mime/multipart"
	"net/url"
	"slices"
	"strings"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
)

// URLEncoded writes pairs as a query or a form's body, in their order.
func URLEncoded(pairs []plan.Pair) string {
	parts := make([]string, len(pairs))
	for i, p := range pairs {
		parts[i] = url.QueryEscape(p.Name) + "=" + url.QueryEscape(p.Value)
	}
	return strings.Join(parts, "&")
}

// Multipart writes pairs as a multipart body, and returns its content type too.
func Multipart(pairs []plan.Pair) ([]byte, string) {
	var body bytes.Buffer
	w := multipart.NewWriter(&body)
	for _, p := range pairs {
		_ = w.WriteField(p.Name, p.Value) // a Buffer takes every write
	}
	_ = w.Close()
	return body.Bytes(), w.FormDataContentType()
}

// Sorted returns the values by name.
func Sorted(values url.Values) (pairs []plan.Pair) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, value := range values[name] {
			pairs = append(pairs, plan.Pair{Name: name, Value: value})
		}
	}
	return pairs
}
