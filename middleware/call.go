package webmcp

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/outcome"
	"github.com/echo-webmcp/echo-webmcp/internal/wire"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// A Call is an agent's valid call, as [Config.Policy] sees it.
type Call struct {
	Tool                               string
	ReadOnly, Consequential, Untrusted bool
	// Input is the handler's input type, or a map[string]any for an exposed route.
	Input any
}

// IsAgent reports whether the request says that it is an agent's call. That is a
// claim: use it to allow less or to label, never to allow more.
func IsAgent(c echo.Context) bool {
	k := callOf(c)
	return k != nil && !k.landing
}

const callKey = "webmcp.call"

// A call is one marked request on its way through the app.
type call struct {
	claims  *wire.Call
	tool    *tool
	route   *route // the one requested
	landing bool   // this is the page that a call redirected to
	audited bool
	capture capture
	// For an exposed route, what the agent sent before forward rewrote the request, and any refusal of it.
	sent    *submission
	refusal error

	// Under Echo's Timeout the gate runs in a goroutine of its own and may outlive the request.
	mu       sync.Mutex
	progress *progress // nil once the request has its answer
}

var (
	noClaims   = new(wire.Call)
	progresses = sync.Pool{New: func() any { return new(progress) }}
)

// progress is how far a call got, as the gate last told.
type progress struct {
	reached bool // the app's middleware let it through
	ran     bool
	ended   bool
	// err is the handler's, which middleware may swallow. answered is set if it had begun its response by then.
	err      error
	answered bool
	decided  bool // reply is final; otherwise the app's response must be judged
	reply    wire.Reply
	claim    string // the store key of the call id, if this request holds it
	visitor  string // as presented, which is empty on a first call
	notes    notes
}

func callOf(c echo.Context) *call {
	k, _ := c.Get(callKey).(*call)
	return k
}

// publish reports false if the request has already been answered.
func (k *call) publish(p *progress) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.progress != nil {
		*k.progress = *p
	}
	return k.progress != nil
}

func (k *call) abandon() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.progress = nil
}

// serveCall runs a marked request through the app, holds back whatever the app
// answers, and replies with a result.
func (m *MCP) serveCall(c echo.Context, r *route, next echo.HandlerFunc) error {
	req, res := c.Request(), c.Response()
	k := &call{route: r, claims: noClaims, tool: m.byName[req.Header[wire.HeaderTool][0]]}
	if claims := req.Header[wire.HeaderCall]; claims != nil {
		k.claims = wire.ParseCall(claims[0])
	}
	t := k.tool
	if t == nil {
		return m.reply(c, res, k, &wire.Reply{Result: outcome.Failure(toolkit.Unavailable, "There is no such tool.")})
	}
	// A browser keeps the marker when it follows a redirect.
	k.landing = req.Method == http.MethodGet && k.claims.Client != "" && (k.claims.Landing != "" || t.route.method != http.MethodGet)

	var started time.Time
	if k.audited = !k.landing && m.auditing(c, t, true); k.audited {
		started = time.Now()
	}
	p := progresses.Get().(*progress)
	defer func() {
		*p = progress{}
		progresses.Put(p)
	}()
	switch {
	case k.landing && m.withheld(t) != "":
		p.reply.Result = outcome.Unconfirmed("the tool was switched off before its outcome was read")
	case !k.landing && t.route != r:
		p.reply.Result = outcome.Failure(toolkit.NotFound, "The input leads to another address than this tool's, so nothing was done.")
	case req.ContentLength > m.config.MaxBody && !t.Review:
		p.reply.Result, _ = refusal(m.errTooLarge())
	default:
		m.runCall(c, k, p, next)
	}
	m.settle(c, k, p)
	// A first request for approval is not yet the call.
	if k.audited && (p.reply.Confirm == nil || k.claims.Client == "" || k.claims.Approval != "") {
		m.audit(c, t, p, k.claims, started)
	}
	return m.reply(c, res, k, &p.reply)
}

func (m *MCP) runCall(c echo.Context, k *call, p *progress, next echo.HandlerFunc) {
	req, res := c.Request(), c.Response()
	k.progress = p
	c.Set(callKey, k)
	// The answer has to be read, so it must come whole and uncompressed.
	for _, name := range []string{"Accept-Encoding", "If-None-Match", "If-Modified-Since", "Range"} {
		delete(req.Header, name)
	}
	if !k.tool.Review || req.ContentLength <= m.config.MaxBody { // only a person attaches files
		req.Body = http.MaxBytesReader(nil, req.Body, m.config.MaxBody)
	}
	// A larger body is a person's upload, which is not stored before the app's auth has seen it.
	if k.tool.exposed() && !k.landing && req.ContentLength <= m.config.MaxBody {
		k.sent = new(submission)
		k.refusal = m.forward(c, k.tool, k.sent)
	}
	k.capture.ResponseWriter = res.Writer
	res.Writer = &k.capture
	defer func() {
		res.Writer = k.capture.ResponseWriter
		c.SetResponse(res)
	}()

	err := m.safely(func() error { return next(c) })
	k.abandon()
	switch {
	case p.decided && p.ran && err != nil && p.err == nil && !k.tool.hints.ReadOnly:
		m.log.Error("webmcp: middleware failed after the handler", "tool", k.tool.Name, "error", err)
		p.reply.Result = outcome.Unconfirmed("the app failed while finishing it") // its transaction, say
	case p.decided:
	case p.ran && !p.ended:
		p.reply.Result = k.tool.interrupted()
	case !p.reached && !k.landing && m.isRepeat(c, k):
		p.reply.Result = lostAnswer()
	default:
		m.judge(c, k, p, cmp.Or(p.err, err))
	}
	p.reply.Ran = p.ran || p.reply.Ran
	m.direct(c, k, p)
}

var errPanicked = errors.New("webmcp: the handler panicked")

// safely turns a panic into an error, because a result always has to arrive.
func (m *MCP) safely(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			m.log.Error("webmcp: panic in a call", "panic", fmt.Sprint(p), "stack", string(debug.Stack()))
			err = errPanicked
		}
	}()
	return f()
}

// interrupted is the result of a handler that was stopped at an unknown point.
func (t *tool) interrupted() toolkit.Result {
	if t.hints.ReadOnly {
		return outcome.Failure(toolkit.Internal, "")
	}
	return outcome.Unconfirmed("the app was interrupted before it could say how it ended")
}
