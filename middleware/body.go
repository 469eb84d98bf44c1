package webmcp

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/echo-webmcp/echo-webmcp/internal/pagefields"
	"github.com/echo-webmcp/echo-webmcp/internal/plan"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// maxPairs bounds the fields of a form.
const maxPairs = 2 * plan.MaxItems

// A bodyReader keeps its buffers between requests, so what it returns lasts until its next use.
type bodyReader struct {
	buffer  bytes.Buffer
	limited io.LimitedReader
	pairs   []plan.Pair
}

// read reads up to the limit.
func (b *bodyReader) read(m *MCP, r *http.Request) ([]byte, error) {
	if r.ContentLength > m.config.MaxBody {
		return nil, m.errTooLarge()
	}
	b.buffer.Reset()
	b.limited = io.LimitedReader{R: r.Body, N: m.config.MaxBody + 1}
	_, err := b.buffer.ReadFrom(&b.limited)
	b.limited.R = nil
	switch size := int64(b.buffer.Len()); {
	case size > m.config.MaxBody:
		err = &http.MaxBytesError{}
	case err == nil && size < r.ContentLength && (size == 0 || r.Header["Content-Encoding"] == nil):
		err = io.ErrUnexpectedEOF // middleware has used it up, which must not pass for an empty input
	}
	if err != nil {
		r.Body = io.NopCloser(failedBody{err}) // so that no later reader takes the start for the whole
		return nil, m.bodyError(err)
	}
	return b.buffer.Bytes(), nil
}

// A keptBody is a body that was read, put back for the app.
type keptBody struct {
	strings.Reader
	text string
}

func (*keptBody) Close() error { return nil }

func keepBody(r *http.Request, body []byte) *keptBody {
	kept := &keptBody{text: string(body)}
	kept.Reset(kept.text)
	r.Body = kept
	return kept
}

type failedBody struct{ err error }

func (b failedBody) Read([]byte) (int, error) { return 0, b.err }

func (m *MCP) bodyError(err error) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return m.errTooLarge()
	}
	if err != nil {
		return toolkit.Fail(toolkit.InvalidInput, "The request's body is cut short or malformed, so nothing was done.")
	}
	return nil
}

// readKept returns the body as text, and leaves it to be read again.
func (b *bodyReader) readKept(m *MCP, r *http.Request) (string, error) {
	if kept, ok := r.Body.(*keptBody); ok {
		return kept.text, nil
	}
	body, err := b.read(m, r)
	if err != nil {
		return "", err
	}
	return keepBody(r, body).text, nil
}

func (b *bodyReader) readForm(m *MCP, r *http.Request) ([]plan.Pair, error) {
	// Earlier middleware may have drained the body into PostForm.
	if len(r.PostForm) > 0 {
		return m.flatten(r.PostForm)
	}
	text, err := b.readKept(m, r) // the handler may want a field outside the contract
	if err == nil {
		b.pairs, err = parsePairs(b.pairs[:0], text)
	}
	return b.pairs, err
}

func (m *MCP) flatten(form url.Values) ([]plan.Pair, error) {
	pairs, size := pagefields.Sorted(form), int64(0)
	for _, p := range pairs {
		size += int64(len(p.Name) + len(p.Value))
	}
	if size > m.config.MaxBody || len(pairs) > maxPairs {
		return nil, m.errTooLarge()
	}
	return pairs, nil
}

// readMultipart leaves the files in r.MultipartForm, where c.FormFile finds them.
func (m *MCP) readMultipart(r *http.Request) ([]plan.Pair, error) {
	if r.MultipartForm == nil {
		// net/http would hold 10 MB of text before refusing, so the text is counted as it passes.
		_, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
		watched, feed := io.Pipe()
		go func() { watched.CloseWithError(limitText(watched, params["boundary"], m.config.MaxBody)) }()
		r.Body = io.NopCloser(io.TeeReader(r.Body, feed))
		err := r.ParseMultipartForm(m.config.MaxBody)
		_ = feed.Close()
		if errors.Is(err, multipart.ErrMessageTooLarge) {
			return nil, m.errTooLarge()
		} else if err != nil {
			return nil, m.bodyError(err)
		}
	}
	return m.flatten(r.MultipartForm.Value)
}

func limitText(body io.Reader, boundary string, limit int64) error {
	parts := multipart.NewReader(body, boundary)
	for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
		if part.FileName() == "" {
			n, _ := io.CopyN(io.Discard, part, limit+1)
			if limit -= n; limit < 0 {
				return multipart.ErrMessageTooLarge
			}
		}
	}
	_, err := io.Copy(io.Discard, body)
	return err
}

// peekMultipart returns the fields in the body's first 16 KiB, and leaves the body
// to be read: no upload is stored before the app's auth has seen the request.
func (m *MCP) peekMultipart(r *http.Request) (pairs []plan.Pair, err error) {
	if r.MultipartForm != nil {
		return m.flatten(r.MultipartForm.Value)
	}
	start, err := io.ReadAll(io.LimitReader(r.Body, 16<<10))
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(start), r.Body))
	_, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	parts := multipart.NewReader(bytes.NewReader(start), params["boundary"])
	for part, end := parts.NextPart(); end == nil; part, end = parts.NextPart() {
		value, _ := io.ReadAll(part)
		pairs = append(pairs, plan.Pair{Name: part.FormName(), Value: string(value)})
	}
	return pairs, err
}

func (m *MCP) errTooLarge() error {
	return toolkit.Fail(toolkit.TooLarge, "The request is larger than "+strconv.FormatInt(m.config.MaxBody, 10)+" bytes, so nothing was done.")
}
