package webmcp

import (
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/outcome"
	"github.com/echo-webmcp/echo-webmcp/internal/wire"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

var replyOptions = json.JoinOptions(plainOptions, jsontext.EscapeForHTML(true))

// reply answers a marked request: the runtime with a [wire.Reply] ahead of the
// app's HTML, and any other caller with the bare result.
func (m *MCP) reply(c echo.Context, res *echo.Response, k *call, reply *wire.Reply) error {
	h := res.Header()
	if k.capture.status != 0 {
		// These belong to the answer that was held back. htmx must not leave the page before the result has arrived.
		for _, name := range []string{
			"Location", "Hx-Redirect", "Hx-Location", "Hx-Refresh", "Content-Length", "Content-Encoding", "Content-Disposition", "Etag", "Last-Modified",
		} {
			delete(h, name)
		}
	}
	h[echo.HeaderCacheControl] = noStore
	if k.claims.Client == "" {
		return sendResult(res, &reply.Result)
	}
	// A boosted form's redirect is left to the browser, so that htmx swaps in the page that it leads to.
	if reply.Follow && k.capture.status/100 == 3 && len(c.Request().Header["Hx-Request"]) > 0 && k.tool.route.method != http.MethodGet && k.claims.Landing == "" {
		h.Set(echo.HeaderLocation, reply.Goto)
		return send(res, http.StatusSeeOther) // never 307: that would send the body again
	}
	reply.Landed = k.landing
	text, err := json.Marshal(reply, replyOptions)
	if err != nil {
		return err
	}
	var page []byte
	status := outcome.HTTPStatus(&reply.Result)
	if reply.Status != 0 || reply.Confirm != nil {
		status = http.StatusOK // the runtime gives htmx the app's own
	}
	// Only HTML goes along: it is for the person, while JSON would be secrets in transit for nobody.
	if kind := h.Get(echo.HeaderContentType); reply.Status != 0 && (kind == "" || isHTML(kind) || len(c.Request().Header["Hx-Request"]) > 0) {
		page = k.capture.body
	}
	h[echo.HeaderContentType], h[wire.HeaderReply] = htmlType, yes
	return send(res, status, replyOpen, text, replyClose, page)
}

// sendResult writes a result as JSON.
func sendResult(res *echo.Response, r *toolkit.Result) error {
	h := res.Header()
	h[echo.HeaderContentType] = jsonType
	h[echo.HeaderXContentTypeOptions] = noSniff
	if r.RetryAfter > 0 {
		h.Set(echo.HeaderRetryAfter, strconv.Itoa(r.RetryAfter))
	}
	if r.Status == toolkit.OK && r.Message == "" && r.Data != nil {
		// The data is already JSON, and most results are nothing else.
		return send(res, http.StatusOK, okOpen, r.Data, okClose)
	}
	body, err := json.Marshal(r, plainOptions)
	if err != nil {
		return err
	}
	return send(res, outcome.HTTPStatus(r), body)
}

// Responses share these. They have no spare capacity, so appending to a header copies them.
var (
	jsonType, htmlType    = []string{echo.MIMEApplicationJSON}, []string{echo.MIMETextHTMLCharsetUTF8}
	noSniff, noStore, yes = []string{"nosniff"}, []string{"no-store"}, []string{"1"}
)

var (
	okOpen, okClose       = []byte(`{"status":"ok","data":`), []byte("}")
	replyOpen, replyClose = []byte(wire.ReplyOpen), []byte(wire.ReplyClose)
)

// send writes the parts as one body. Echo runs its After hooks at each write, so it sees only the last.
func send(res *echo.Response, status int, parts ...[]byte) error {
	captured := res.Committed
	if captured {
		res.Status, res.Size = status, 0
		res.Writer.WriteHeader(status)
	} else {
		res.WriteHeader(status)
	}
	for i, part := range parts {
		if i == len(parts)-1 && !captured {
			_, err := res.Write(part)
			return err
		}
		res.Size += int64(len(part))
		if _, err := res.Writer.Write(part); err != nil {
			return err
		}
	}
	return nil
}
