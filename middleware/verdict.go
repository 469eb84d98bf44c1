package webmcp

import (
	"cmp"
	"context"
	stdjson "encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/budget"
	"github.com/echo-webmcp/echo-webmcp/internal/outcome"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

var (
	// plainOptions write what encoding/json would, but with empty lists where the schema promises a list.
	plainOptions = json.JoinOptions(
		jsonv1.DefaultOptionsV1(), json.FormatNilSliceAsNull(false), json.FormatNilMapAsNull(false), jsontext.EscapeForHTML(false),
	)
	// dataOptions also know encoding/json's Number, for which every value is looked at.
	dataOptions = json.JoinOptions(plainOptions, json.WithMarshalers(json.MarshalToFunc(func(e *jsontext.Encoder, n stdjson.Number) error {
		return e.WriteValue(jsontext.Value(cmp.Or(n, "0")))
	})))
)

func (m *MCP) success(t *tool, output any) toolkit.Result {
	data, err := json.Marshal(output, t.encoding)
	if err == nil {
		return toolkit.Result{Status: toolkit.OK, Data: data}
	}
	m.log.Error("webmcp: a result is not JSON", "tool", t.Name, "error", err)
	if t.hints.ReadOnly {
		return outcome.Failure(toolkit.Internal, "")
	}
	return toolkit.Result{Status: toolkit.OK, Message: "Done. The data could not be sent."}
}

// refusal returns the result of an error that is meant to be shown.
func refusal(err error) (toolkit.Result, bool) {
	if e, ok := errors.AsType[*toolkit.Error](err); ok {
		result := outcome.Failure(e.Code, e.Message)
		result.Fields = e.Fields
		return result, true
	}
	if e, ok := errors.AsType[*echo.HTTPError](err); ok && e.Code >= 400 && e.Code < 500 {
		message, _ := e.Message.(string)
		if message == http.StatusText(e.Code) {
			message = ""
		}
		return outcome.ForStatus(e.Code, message).Result, true
	}
	return toolkit.Result{}, false
}

// failure returns the result of any error. What is not meant to be shown is logged instead.
func (m *MCP) failure(t *tool, err error, ran bool) toolkit.Result {
	if result, ok := refusal(err); ok {
		return result
	}
	if ran && isInterruption(err) {
		return t.interrupted()
	}
	if !errors.Is(err, errPanicked) {
		m.log.Error("webmcp: a call failed", "tool", t.Name, "error", err)
	}
	return outcome.Failure(toolkit.Internal, "")
}

func (k *call) response(c echo.Context) *outcome.Response {
	r := c.Request()
	return &outcome.Response{
		Status: max(k.capture.status, http.StatusOK), Header: k.capture.Header(), Body: k.capture.body,
		Path: r.URL.Path, Landing: k.landing, Elsewhere: k.route != k.tool.route, HTMX: len(r.Header["Hx-Request"]) > 0,
	}
}

// judge gives the verdict on an answer that is the app's: that of an exposed
// route, of a page that one led to, or of middleware that stopped the call.
func (m *MCP) judge(c echo.Context, k *call, p *progress, err error) {
	t := k.tool
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		err = m.errTooLarge()
	}
	_, ours := errors.AsType[*toolkit.Error](err)
	if err != nil && !ours && !isInterruption(err) && k.capture.status == 0 && !p.answered {
		// Only the app's error handler knows what its own errors mean. A person would see what it writes.
		_ = m.safely(func() error { c.Error(err); return nil })
	}
	response := k.response(c)
	response.Failed, response.Blocked = err != nil, !p.reached && !k.landing
	v := cmp.Or(t.rules, &outcome.Rules{ReadOnly: t.hints.ReadOnly}).Judge(response)
	own := m.askOutcome(c, t, p, response)
	result, shown := refusal(err)
	switch {
	case own.Status == toolkit.Failed:
		v = outcome.Verdict{Result: outcome.Failure(own.Code, own.Message)}
		v.Fields = own.Fields
	case own.Status != "":
		v = outcome.Verdict{Result: own, Notice: v.Notice}
	case err == nil && k.capture.cut && v.Status != toolkit.Failed:
		v.Result = outcome.Unconfirmed("the app's answer is too large to be read")
	case err == nil || v.Code == toolkit.Unauthenticated && !ours:
	case !t.hints.ReadOnly && (k.landing || p.answered && response.Status < 400):
		v = outcome.Verdict{Result: outcome.Unconfirmed("the app failed while showing the outcome")}
	case shown && !ours:
		// The error's own text counts only if the app shows it to people too.
		if v.Code = result.Code; result.Message != "" && response.Shows(result.Message) {
			v.Message = result.Message
		} else if response.Status < 400 && v.Notice == "" {
			v.Result = outcome.Failure(result.Code, "")
		}
	case ours || isInterruption(err) || v.Code == toolkit.Internal:
		v.Result = m.failure(t, err, p.ran)
	}
	if response.Blocked && v.Code == toolkit.InvalidInput && csrfWord.MatchString(v.Message) {
		v.Code = toolkit.Forbidden // Echo's CSRF middleware answers 400
	}
	budget.Fit(&v.Result, t.Budget, !t.hints.ReadOnly)
	p.reply.Result, p.reply.Follow, p.reply.Notice = v.Result, v.Follow, v.Notice
}

var csrfWord = regexp.MustCompile(`(?i)csrf|xsrf|token`)

func (m *MCP) askOutcome(c echo.Context, t *tool, p *progress, response *outcome.Response) (own toolkit.Result) {
	if t.Outcome != nil && p.ran && !response.Failed {
		_ = m.safely(func() error {
			own = t.Outcome(c, response.Status, response.Body)
			return nil
		})
	}
	return own
}

func isInterruption(err error) bool {
	return errors.Is(err, errPanicked) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// direct tells the runtime where the app's answer would take a person, and whether htmx should swap it in.
func (m *MCP) direct(c echo.Context, k *call, p *progress) {
	if !p.ran && !k.landing || k.claims.Client == "" {
		return
	}
	response, reply := k.response(c), &p.reply
	to := response.Destination()
	if response.Header.Get("Hx-Refresh") == "true" && to == "" {
		to = k.claims.Page
	}
	if to == "" {
		if k.capture.status != 0 && !k.capture.cut {
			reply.Status = response.Status
		}
		return
	}
	r := c.Request()
	u, err := (&url.URL{Path: m.publicPath(r.URL.Path)}).Parse(to)
	if err == nil && (u.Host == "" || u.Host == r.Host || u.Host == r.Header.Get("X-Forwarded-Host")) && isLocalPath(u.EscapedPath()) {
		reply.Goto = (&url.URL{Path: u.Path, RawPath: u.RawPath, RawQuery: u.RawQuery, Fragment: u.Fragment}).String()
	} else if reply.Follow {
		reply.Follow, reply.Result = false, outcome.Unconfirmed("the app leads on to another site, where the person has to go on")
	}
}
