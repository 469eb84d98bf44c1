// Package outcome reads what an app's own response says about a call. A result
// is ok only on evidence.
package outcome

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/echo-webmcp/echo-webmcp/internal/dom"
	"github.com/echo-webmcp/echo-webmcp/internal/plan"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// Rules are what the developer said about one tool's responses.
type Rules struct {
	Success, Failure, SignedOut, ReadText cascadia.Selector
	ReadJSON                              []string
	// IsID reports whether a hidden field of this name is one that some tool takes.
	IsID     func(name string) bool
	ReadOnly bool
	// SignsOut is set for a logout tool, whose success is a signed-out page.
	SignsOut bool
}

// A Response is what the app answered.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
	// Path is the path that was requested.
	Path string
	// Landing is set for the page that a call redirected to.
	Landing bool
	HTMX    bool
	// Failed is set if the handler returned an error, whatever its error handler then wrote.
	Failed bool
	// Blocked is set if the app's middleware answered before the gate was reached.
	Blocked bool
}

// A Verdict is a result, and whether the page that the response points to could improve on it.
type Verdict struct {
	toolkit.Result
	Follow bool
	// Notice is the app's message for the person. On success it may hold a secret.
	Notice string
}

var (
	signInPath = regexp.MustCompile(`(?i)(^|[/_.#-])((log|sign)[-_ ]?(in|on)|auth|authorize|sso|sessions?/new)($|[/_.-])`)
	signInText = regexp.MustCompile(`(?i)(log|sign)[-_ ]?(in|on)\b|unauthori[sz]ed|unauthenticated|not (logged|signed|authenticated)|session (has )?expired`)
	// SignOutPath matches the route of a logout.
	SignOutPath = regexp.MustCompile(`(?i)(log|sign)[-_]?(out|off)`)
)

// Destination returns where the response sends a person, if anywhere.
func (r *Response) Destination() string {
	if r.Status >= 300 && r.Status < 400 {
		return r.Header.Get("Location")
	}
	location := r.Header.Get("Hx-Location")
	if object, ok := decode([]byte(location)).(map[string]any); ok {
		location, _ = object["path"].(string)
	}
	return cmp.Or(r.Header.Get("Hx-Redirect"), location)
}

// Judge gives the verdict on a response.
func (rules *Rules) Judge(r *Response) Verdict {
	v := rules.judge(r)
	if v.Status == toolkit.Failed || !r.Blocked && !r.Failed {
		return v
	}
	// The call did not succeed, however the response looks.
	if r.Blocked && !r.Failed || r.Destination() != "" {
		return signedOut()
	}
	return failure(toolkit.Rejected, "")
}

func (rules *Rules) judge(r *Response) Verdict {
	var doc *html.Node
	data := decode(r.Body)
	if data == nil && len(r.Body) > 0 && r.Status < 500 {
		doc = dom.Parse(r.Body)
	}
	message, failed := messages(doc, rules.Failure)
	switch {
	case rules.isSignedOut(r, doc):
		if rules.SignsOut && !r.Blocked && !r.Failed {
			return Verdict{Result: toolkit.Result{Status: toolkit.OK}}
		}
		return signedOut()
	case r.Status >= 400 && r.Landing && !rules.ReadOnly:
		return unconfirmed("the page that it led to failed to load")
	case r.Status >= 400:
		return ForStatus(r.Status, cmp.Or(message, jsonMessage(data), plainMessage(r)))
	case failed:
		v := failure(toolkit.Rejected, message)
		v.Notice = message
		return v
	}
	v, decided := judgeTriggers(r.Header)
	if decided && v.Status == toolkit.Failed {
		return v
	}
	if errorWord.MatchString(r.Header.Get("Hx-Retarget")) && doc != nil {
		return failure(toolkit.Rejected, dom.Text(doc))
	}
	if data != nil && !r.Landing || data != nil && rules.ReadOnly {
		return rules.judgeJSON(data)
	}
	notice, succeeded := messages(doc, rules.Success)
	lines, found := rules.readText(doc)
	switch {
	case decided || succeeded || rules.ReadOnly && found,
		!r.Landing && (r.Status == http.StatusCreated || r.Status == http.StatusNoContent && !r.HTMX):
		v.Result, v.Notice = toolkit.Result{Status: toolkit.OK, Data: lines}, cmp.Or(v.Notice, notice)
		return v
	case rules.ReadOnly:
		v = Verdict{Result: toolkit.Result{Status: toolkit.Unconfirmed, Message: "The page holds nothing of what this tool reads. The list may be empty, or the person may lack access."}}
	default:
		v = unconfirmed("the app's answer shows neither success nor failure")
	}
	v.Follow = r.Destination() != "" || r.Header.Get("Hx-Refresh") == "true"
	return v
}

// messages returns the text of the visible matches. An empty container is no match, but a marked control is.
func messages(doc *html.Node, selector cascadia.Selector) (text string, found bool) {
	if doc == nil || selector == nil {
		return "", false
	}
	var texts []string
	for _, n := range selector.MatchAll(doc) {
		if !dom.Visible(n) {
			continue
		}
		if t := dom.Text(n); t != "" {
			texts, found = append(texts, t), true
		} else if name := dom.Attr(n, "name"); name != "" {
			texts, found = append(texts, "Check "+name+"."), true
		}
		if len(texts) == plan.MaxProblems {
			break
		}
	}
	return plan.Clip(strings.Join(texts, " "), 1000), found
}

func plainMessage(r *Response) string {
	if strings.HasPrefix(r.Header.Get("Content-Type"), "text/plain") {
		return strings.TrimSpace(string(r.Body[:min(len(r.Body), 2000)]))
	}
	return triggerMessage(r.Header)
}

var (
	forms     = cascadia.MustCompile("form")
	passwords = cascadia.MustCompile("input[type=password i]")
)

func (rules *Rules) isSignedOut(r *Response, doc *html.Node) bool {
	if to, err := url.Parse(r.Destination()); r.Status == http.StatusUnauthorized || err == nil && signInPath.MatchString(to.Path) {
		return true
	}
	if doc == nil {
		return false
	}
	if rules.SignedOut != nil {
		return rules.SignedOut.MatchFirst(doc) != nil
	}
	if signInPath.MatchString(r.Path) && !r.Landing {
		return false // a sign-in tool, whose own form says nothing
	}
	// One password field tells a sign-in form from one that sets a password.
	for _, form := range forms.MatchAll(doc) {
		if fields := passwords.MatchAll(form); len(fields) == 1 && dom.Attr(fields[0], "autocomplete") != "new-password" && dom.Visible(form) {
			target := cmp.Or(dom.Attr(form, "hx-post"), dom.Attr(form, "action"), r.Path)
			if signInPath.MatchString(target) || signInText.MatchString(dom.Attr(form, "id")+" "+dom.Text(form)) {
				return true
			}
		}
	}
	return false
}
