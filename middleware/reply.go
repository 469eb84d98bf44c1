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

var replyOptions = json.JoinOptions(dataOptions, jsontext.EscapeForHTML(true))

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
	h[echo.HeaderCacheControl] = []string{"no-store"}
	if k.claims.Client == "" {
		return sendResult(res, &reply.Result)
	}
	// A boosted form's redirect is left to the browser, so that htmx swaps in the page that it leads to.
	if reply.Follow && k.capture.status/100 == 3 && len(c.Request().Header["Hx-Request"]) > 0 && k.tool.route.method != http.MethodGet && k.claims.Landing == "" {
		h.Set(echo.HeaderLocation, reply.Goto)
		return send(res, http.StatusSeeOther, nil) // never 307: that would send the body again
	}
	reply.Landed = k.landing
	text, err := json.Marshal(reply, replyOptions)
	if err != nil {
		return err
	}
	body := append(append(append(make([]byte, 0, len(text)+len(k.capture.body)+20), wire.ReplyOpen...), text...), wire.ReplyClose...)
	status := outcome.HTTPStatus(&reply.Result)
	if reply.Status != 0 || reply.Confirm != nil {
		status = http.StatusOK // the runtime gives htmx the app's own
	}
	// Only HTML goes along: it is for the person, while JSON would be secrets in transit for nobody.
	if kind := h.Get(echo.HeaderContentType); reply.Status != 0 && (kind == "" || isHTML(kind) || len(c.Request().Header["Hx-Request"]) > 0) {
		body = append(body, k.capture.body...)
	}
	h[echo.HeaderContentType], h[wire.HeaderReply] = []string{echo.MIMETextHTMLCharsetUTF8}, []string{"1"}
	return send(res, status, body)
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
		return send(res, http.StatusOK, append(append(append(make([]byte, 0, len(r.Data)+24), `{"status":"ok","data":`...), r.Data...), '}'))
	}
	body, err := json.Marshal(*r, dataOptions)
	if err != nil {
		return err
	}
	return send(res, outcome.HTTPStatus(r), body)
}

// Without spare capacity, so that appending to the header copies them.
var jsonType, noSniff = []string{echo.MIMEApplicationJSON}[:1:1], []string{"nosniff"}[:1:1]

func send(res *echo.Response, status int, body []byte) (err error) {
	if res.Committed { // to the capture
		res.Status, res.Size = status, int64(len(body))
		res.Writer.WriteHeader(status)
		_, err = res.Writer.Write(body)
		return err
	}
	res.WriteHeader(status)
	_, err = res.Write(body)
	return err
}
