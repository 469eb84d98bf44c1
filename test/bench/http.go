package main

import (
	"bytes"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"

	"github.com/labstack/echo/v4"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
)

// A sink is a response that copies what it is sent, as a connection's buffer would.
type sink struct {
	header http.Header
	status int
	body   []byte
}

func (s *sink) Header() http.Header    { return s.header }
func (s *sink) WriteHeader(status int) { s.status = status }
func (s *sink) Flush()                 {}

func (s *sink) Write(p []byte) (int, error) {
	s.body = append(s.body, p...)
	return len(p), nil
}

type body struct{ bytes.Reader }

func (*body) Close() error { return nil }

// Every request has these, since an empty header map would make look-ups free.
var browserHeaders = []string{
	"Accept", "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8", "Accept-Encoding", "gzip, deflate, br, zstd",
	"Accept-Language", "en-US,en;q=0.9", "Cookie", "session=0123456789abcdef0123456789abcdef; webmcp_visitor=0123456789abcdef01234567",
	"Referer", "https://example.com/", "Sec-Fetch-Dest", "document", "Sec-Fetch-Mode", "navigate", "Sec-Fetch-Site", "same-origin",
	"User-Agent", "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36",
}

// exchange returns a run that sends one request again and again. It stops the
// benchmark unless the first response holds want, so that no contender wins by failing.
func exchange(h http.Handler, method, target, payload, want string, headers ...string) func() {
	template := httptest.NewRequest(method, target, nil)
	headers = append(slices.Clone(browserHeaders), headers...)
	for i := 0; i < len(headers); i += 2 {
		template.Header.Set(headers[i], headers[i+1])
	}
	template.ContentLength = int64(len(payload))
	data, reader, r, address := []byte(payload), new(body), new(http.Request), *template.URL
	w := &sink{header: http.Header{}}
	run := func() {
		*r, *template.URL = *template, address
		reader.Reset(data)
		r.Body, w.body = reader, w.body[:0]
		clear(w.header)
		h.ServeHTTP(w, r)
	}
	if run(); w.status >= 400 || !bytes.Contains(w.body, []byte(want)) {
		log.Fatalf("%s %s: status %d, and no %q in %.600s", method, target, w.status, want, w.body)
	}
	return run
}

const (
	contentType = "Content-Type"
	asJSON      = "application/json"
	asForm      = "application/x-www-form-urlencoded"
)

func config() webmcp.Config {
	return webmcp.Config{Logger: slog.New(slog.DiscardHandler), PerMinute: 1 << 30}
}

func newApp() (*echo.Echo, *webmcp.MCP) {
	e := echo.New()
	mcp := webmcp.New(e, config())
	e.Use(mcp.Middleware())
	return e, mcp
}

type none struct{}

func doNothing[In any](echo.Context, In) (none, error) { return none{}, nil }
