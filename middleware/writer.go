package webmcp

import (
	"bufio"
	"bytes"
	"net"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/rewrite"
	"github.com/echo-webmcp/echo-webmcp/internal/view"
)

type writerState uint8

const (
	undecided writerState = iota
	passing
	rewriting
)

// sniffLength is how much net/http reads of a body that has no Content-Type.
const sniffLength = 512

// A pageWriter passes HTML through the rewriter, and everything else straight on.
type pageWriter struct {
	http.ResponseWriter
	m         *MCP
	c         echo.Context
	served    *route
	state     writerState
	status    int
	committed bool
	start     []byte // the first bytes, until it is known what they are
	markup    markup
	rewriter  rewrite.Rewriter
}

// servePage runs next with a pageWriter in place, for a request that has been through serve.
func (m *MCP) servePage(c echo.Context, r *route, next echo.HandlerFunc) (err error) {
	res := c.Response()
	if _, nested := res.Writer.(*pageWriter); nested {
		return next(c)
	}
	w, _ := m.writers.Get().(*pageWriter)
	if w == nil {
		w = &pageWriter{m: m}
	}
	w.ResponseWriter, w.c, w.served = res.Writer, c, r
	w.state, w.status, w.committed, w.start = undecided, 0, false, w.start[:0]
	res.Writer = w
	returned := false
	// Echo renders an error, and Recover a panic, after this has returned and into the writer that is then in place.
	defer func() {
		if closeErr := w.close(); err == nil {
			err = closeErr
		}
		// Anything else in place may still hold w, as a handler that outlives Echo's Timeout does.
		reusable := returned && res.Writer == http.ResponseWriter(w) && c.Response() == res
		res.Writer = w.ResponseWriter
		if reusable {
			w.ResponseWriter, w.c, w.markup.page, w.markup.own.c = nil, nil, nil, nil
			m.writers.Put(w)
		}
	}()
	err = next(c)
	returned = true
	return err
}

// useContext has When and Choices see the handler's context, which middleware may have wrapped in a type of the app's own.
func useContext(c echo.Context) {
	if view.Wanted.Load() {
		if s, ok := view.From(c.Request().Context()).(*formSource); ok {
			s.c = c
			s.inPage.Store(true)
		}
	}
	for w := c.Response().Writer; ; {
		switch next := w.(type) {
		case *pageWriter:
			next.c = c
			return
		case interface{ Unwrap() http.ResponseWriter }:
			w = next.Unwrap()
		default:
			return
		}
	}
}

func (w *pageWriter) WriteHeader(status int) {
	switch {
	case w.state == passing || status < 200:
		w.ResponseWriter.WriteHeader(status)
	case w.status == 0:
		w.status = status
		if kind := w.Header()[echo.HeaderContentType]; len(kind) > 0 && !isHTML(kind[0]) || !hasPage(status) {
			w.state = passing
			w.ResponseWriter.WriteHeader(status)
		}
	}
}

func hasPage(status int) bool {
	return status >= 400 || status < 300 && status != http.StatusNoContent && status != http.StatusPartialContent
}

func isHTML(contentType string) bool {
	const html = "text/html"
	return len(contentType) >= len(html) && strings.EqualFold(contentType[:len(html)], html)
}

func (w *pageWriter) Write(p []byte) (int, error) {
	if w.state == passing {
		return w.ResponseWriter.Write(p)
	}
	if w.status == 0 {
		w.WriteHeader(http.StatusOK)
	}
	if w.state == undecided {
		if len(w.start) > 0 || len(p) < sniffLength {
			n := min(len(p), sniffLength-len(w.start))
			if w.start = append(w.start, p[:n]...); len(w.start) < sniffLength {
				return len(p), nil
			}
			if err := w.decide(); err != nil {
				return 0, err
			}
			_, err := w.Write(p[n:])
			return len(p), err
		}
		w.choose(p)
	}
	if w.state != rewriting {
		return w.ResponseWriter.Write(p)
	}
	n, err := w.rewriter.Write(p)
	if w.committed && w.rewriter.Done() {
		w.state = passing
	}
	return n, err
}

// decide chooses by the bytes held so far, and writes them.
func (w *pageWriter) decide() error {
	if w.choose(w.start); len(w.start) == 0 {
		return nil
	}
	_, err := w.Write(w.start)
	return err
}

func (w *pageWriter) choose(start []byte) {
	w.m.start()
	if inspected := w.m.config.Inspector.allows(w.c); inspected || w.m.mayHaveTools(w.c) {
		htmx := len(w.c.Request().Header["Hx-Request"]) > 0
		if sniffed, ok := w.isPage(start, htmx); ok && w.markup.begin(w.m, w.c, start, inspected) {
			if sniffed != "" {
				w.Header().Set(echo.HeaderContentType, sniffed) // an insertion must not change what net/http would have said
			}
			w.state = rewriting
			w.rewriter.Reset(&w.markup, (*output)(w), htmx)
			return
		}
	}
	w.state = passing
	w.ResponseWriter.WriteHeader(max(w.status, http.StatusOK))
}

// isPage also returns the type that net/http would give a response that has none.
func (w *pageWriter) isPage(start []byte, htmx bool) (sniffed string, ok bool) {
	h := w.Header()
	if kind, set := h[echo.HeaderContentType]; set {
		ok = len(kind) > 0 && isHTML(kind[0])
	} else {
		// htmx takes a fragment as HTML even where net/http calls it text.
		sniffed = http.DetectContentType(start)
		ok = isHTML(sniffed) || htmx && bytes.HasPrefix(bytes.TrimSpace(start[:min(len(start), 64)]), []byte("<"))
	}
	if ok && header(h, echo.HeaderContentEncoding) != "" {
		w.m.warnOnce("pages get no tools, because they are already compressed when they reach the middleware; call e.Use(mcp.Middleware()) after e.Use(middleware.Gzip())", "path", w.c.Path())
		return "", false
	}
	return sniffed, ok && !strings.HasPrefix(header(h, echo.HeaderContentDisposition), "attachment")
}

// output is where the rewriter writes. Headers go out with its first byte, when most is known.
type output pageWriter

func (o *output) Write(p []byte) (int, error) {
	(*pageWriter)(o).commit()
	return o.ResponseWriter.Write(p)
}

func (w *pageWriter) commit() {
	if w.committed {
		return
	}
	w.committed = true
	if w.rewriter.MayChange() {
		w.markup.setHeaders(w.Header(), w.rewriter.Changed())
	}
	w.ResponseWriter.WriteHeader(max(w.status, http.StatusOK))
}

func (w *pageWriter) close() error {
	if w.state == undecided && w.status != 0 {
		if err := w.decide(); err != nil {
			return err
		}
	}
	if w.state != rewriting {
		w.state = passing
		return nil
	}
	err := w.rewriter.Close()
	if w.c.Request().Method == http.MethodHead && !w.committed && w.markup.intro != nil {
		w.markup.setHeaders(w.Header(), true)
	}
	w.commit()
	w.state = passing
	return err
}

// Flush does nothing where the writer below cannot flush, as that of Echo's Timeout cannot.
func (w *pageWriter) Flush() { _ = w.FlushError() }

func (w *pageWriter) FlushError() error {
	if w.state == undecided && w.status == 0 {
		w.WriteHeader(http.StatusOK)
	}
	if w.state == undecided {
		if err := w.decide(); err != nil {
			return err
		}
	}
	if w.state == rewriting {
		if err := w.rewriter.Flush(); err != nil {
			return err
		}
		w.commit()
	}
	return http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *pageWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	if err := w.close(); err != nil {
		return nil, nil, err
	}
	return http.NewResponseController(w.ResponseWriter).Hijack()
}

func (w *pageWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
