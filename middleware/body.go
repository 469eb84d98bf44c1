package webmcp

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// maxPairs bounds the fields of a form.
const maxPairs = 2 * plan.MaxItems

// readBody reads up to the limit. With keep, the body can be read again.
func (m *MCP) readBody(r *http.Request, keep bool) ([]byte, error) {
	if r.ContentLength > m.config.MaxBody {
		return nil, m.errTooLarge()
	}
	var body []byte
	var err error
	if r.ContentLength >= 0 && r.ContentLength <= 64<<10 && r.Header["Content-Encoding"] == nil {
		body = make([]byte, r.ContentLength)
		_, err = io.ReadFull(r.Body, body)
	} else {
		if body, err = io.ReadAll(io.LimitReader(r.Body, m.config.MaxBody+1)); int64(len(body)) > m.config.MaxBody {
			err = &http.MaxBytesError{}
		}
	}
	if err != nil { // so that no later reader takes the start for the whole
		r.Body = io.NopCloser(failedBody{err})
	} else if keep {
		r.Body = io.NopCloser(bytes.NewReader(body))
	}
	return body, m.bodyError(err)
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

func (m *MCP) readForm(r *http.Request) ([]plan.Pair, error) {
	// Earlier middleware may have drained the body into PostForm.
	if len(r.PostForm) > 0 {
		return m.flatten(r.PostForm)
	}
	body, err := m.readBody(r, true) // the handler may want a field outside the contract
	if err != nil {
		return nil, err
	}
	return parsePairs(string(body))
}

func (m *MCP) flatten(form url.Values) (pairs []plan.Pair, err error) {
	size := int64(0)
	for _, name := range slices.Sorted(maps.Keys(form)) {
		for _, value := range form[name] {
			pairs, size = append(pairs, plan.Pair{Name: name, Value: value}), size+int64(len(name)+len(value))
		}
	}
	if size > m.config.MaxBody || len(pairs) > maxPairs {
		return nil, m.errTooLarge()
	}
	return pairs, nil
}

// parsePairs is url.ParseQuery without the map, which would lose the order and cost most of the time.
func parsePairs(text string) ([]plan.Pair, error) {
	if text == "" {
		return nil, nil
	}
	count := strings.Count(text, "&") + 1
	if count > maxPairs {
		return nil, toolkit.Fail(toolkit.TooLarge, "The form has more than 20,000 fields, so nothing was done.")
	}
	pairs := make([]plan.Pair, 0, count)
	start, equals, escaped := 0, -1, false
	for i := 0; i <= len(text); i++ {
		switch {
		case i == len(text) || text[i] == '&':
			p := plan.Pair{Name: text[start:i]}
			if equals >= start {
				p = plan.Pair{Name: text[start:equals], Value: text[equals+1 : i]}
			}
			if escaped {
				p = plan.Pair{Name: unescape(p.Name), Value: unescape(p.Value)}
			}
			if p.Name != "" {
				pairs = append(pairs, p)
			}
			start, escaped = i+1, false
		case text[i] == '=' && equals < start:
			equals = i
		case text[i] == '%' || text[i] == '+':
			escaped = true
		}
	}
	return pairs, nil
}

// unescape keeps a stray percent sign as text, as browsers do.
func unescape(s string) string {
	if plain, err := url.QueryUnescape(s); err == nil {
		return plain
	}
	plain, _ := url.QueryUnescape(strayPercent.ReplaceAllStringFunc(s, func(escape string) string {
		if len(escape) == 1 {
			return "%25"
		}
		return escape
	}))
	return plain
}

var strayPercent = regexp.MustCompile(`%([[:xdigit:]]{2})?`)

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
