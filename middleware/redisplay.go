package webmcp

import (
	"errors"
	"html/template"
	"net/http"
	"strings"

	"github.com/echo-webmcp/echo-webmcp/internal/budget"
	"github.com/echo-webmcp/echo-webmcp/internal/outcome"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// refusePerson shows a person why their request was not taken.
func (g *passage) refusePerson(err error) error {
	c, t := g.c, g.tool
	_, ours := errors.AsType[*toolkit.Error](err)
	if !ours && !g.wantsJSON() {
		// The app's own errors are for its own error handler.
		if g.reply.Result, ours = refusal(err); !ours {
			g.reply.Result = outcome.Failure(toolkit.Internal, "")
		}
		return err
	}
	result := &g.reply.Result
	*result = g.m.failure(t, err, g.ran)
	budget.Fit(result, t.Budget, false)
	status, swaps := outcome.HTTPStatus(result), len(c.Request().Header["Hx-Request"]) > 0
	switch {
	case g.wantsJSON():
		return sendResult(c.Response(), result)
	case t.Redisplay == nil:
		var page strings.Builder
		name := "page"
		if swaps {
			// htmx 1 and 2 show no 4xx, and the form's own target is for a success.
			name, status = "problems", http.StatusOK
			retarget(c.Response().Header(), "afterbegin")
		}
		if err := errorPage.ExecuteTemplate(&page, name, *result); err != nil {
			return err
		}
		return c.HTML(status, page.String())
	}
	g.keepValues(result)
	res := c.Response()
	w := &refusalWriter{ResponseWriter: res.Writer, status: status, swaps: swaps}
	res.Writer = w
	defer func() {
		w.begin(nil)
		res.Writer, res.Status = w.ResponseWriter, w.status
	}()
	return t.Redisplay(c)
}

func retarget(h http.Header, swap string) {
	h.Set("Hx-Retarget", "body")
	h.Set("Hx-Reswap", swap)
}

var errorPage = template.Must(template.New("page").Parse(`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>That did not work</title>
<h1>That did not work</h1>{{template "problems" .}}{{if .Fields}}<p>Go back to correct it.</p>{{end}}</html>
{{- define "problems"}}<div class="webmcp-error" role="alert"><p>{{.Message}}</p>
{{- with .Fields}}<ul>{{range .}}<li>{{or .Path "The input"}} {{.Message}}</li>{{end}}</ul>{{end}}</div>{{end}}`))

// A refusalWriter gives the refusal's status to a page whose handler says 200.
// For htmx it keeps the 200, and has a whole page replace the body instead of the form's target.
type refusalWriter struct {
	http.ResponseWriter
	status      int
	swaps       bool
	told, begun bool
}

func (w *refusalWriter) WriteHeader(status int) {
	if !w.told && (status != http.StatusOK || w.swaps) {
		w.status = status
	}
	w.told = true
}

func (w *refusalWriter) begin(start []byte) {
	if w.begun || !w.told {
		return
	}
	if w.begun = true; w.swaps && startsDocument(start) {
		retarget(w.Header(), "innerHTML")
	}
	w.ResponseWriter.WriteHeader(w.status)
}

func (w *refusalWriter) Write(p []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	w.begin(p)
	return w.ResponseWriter.Write(p)
}

func (w *refusalWriter) Flush() {
	w.WriteHeader(http.StatusOK)
	w.begin(nil)
	_ = http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *refusalWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
