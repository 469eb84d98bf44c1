// Package outcome reads what an app's own response says about a call. A result
// is ok only on evidence.
package outcome

import (
	"bytes"
	"cmp"
	"net/http"
	"regexp"
	"slices"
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
	// Elsewhere is set if that is another route than the tool's.
	Elsewhere bool
	HTMX      bool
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

// Shows reports whether a person would read the text in the response.
func (r *Response) Shows(text string) bool {
	return strings.Contains(flatten(decode(r.Body))+triggerMessage(r.Header), text) || strings.Contains(dom.Text(dom.Parse(r.Body)), text)
}

// Judge gives the verdict on a response.
func (rules *Rules) Judge(r *Response) Verdict {
	v := rules.judge(r)
	switch {
	case v.Status == toolkit.Failed || !r.Blocked && !r.Failed:
		return v
	// From here on the call did not succeed, however the response looks.
	case r.Blocked && !r.Failed, isSignIn(r.Destination()):
		return signedOut()
	}
	return failure(toolkit.Internal, "")
}

func (rules *Rules) judge(r *Response) Verdict {
	var doc *html.Node
	data := decode(r.Body)
	if data == nil && len(r.Body) > 0 && r.Status < 500 {
		doc = dom.Parse(r.Body)
	}
	message, failed := messages(doc, rules.Failure)
	notice, succeeded := messages(doc, rules.Success)
	if rules.Success != nil && r.Status/100 == 2 && r.Destination() == "" && len(bytes.TrimSpace(r.Body)) == 0 {
		succeeded = rules.Success.MatchFirst(dom.Parse(nil)) != nil // only "body:empty" and the like
	}
	triggered, decided := judgeTriggers(r.Header)
	lines, found := rules.readText(doc)
	found = found && rules.ReadOnly && !r.Elsewhere
	ran := !r.Blocked && !r.Failed

	evident := ran && (succeeded && !failed || found) // which beats a guess
	signedOutPage := doc != nil && rules.SignedOut != nil && rules.SignedOut.MatchFirst(doc) != nil || !evident && rules.looksSignedOut(r, doc)
	switch {
	case r.Status == http.StatusUnauthorized:
		return signedOut()
	case rules.SignsOut && ran && (signedOutPage || isSignIn(r.Destination())):
		return Verdict{Result: toolkit.Result{Status: toolkit.OK}}
	case signedOutPage && ran && !rules.ReadOnly:
		return failure(toolkit.Unauthenticated, "The app answered with its sign-in page. Ask the person to sign in, and check whether this was done before repeating it.")
	case signedOutPage:
		return signedOut()
	case r.Status >= 400 && r.Landing && !rules.ReadOnly:
		return unconfirmed("the page that it led to failed to load")
	case r.Status >= 400:
		return ForStatus(r.Status, cmp.Or(message, jsonMessage(data), plainMessage(r)))
	case (failed || triggered.Status == toolkit.Failed) && ran && hasMessage(doc, rules.Success):
		return unconfirmed("the app shows both a success and this failure: " + cmp.Or(message, triggered.Message))
	case failed:
		v := failure(toolkit.Rejected, message)
		v.Notice = message
		return v
	case triggered.Status == toolkit.Failed:
		return triggered
	case doc != nil && hasWord(r.Header.Get("Hx-Retarget"), errorWords):
		return failure(toolkit.Rejected, inBandText(doc))
	case data != nil && (!r.Landing || rules.ReadOnly && !r.Elsewhere):
		return rules.judgeJSON(data, r.Status)
	case decided || succeeded || found, !r.Landing && (r.Status == http.StatusCreated || r.Status == http.StatusNoContent && !r.HTMX):
		return Verdict{Result: toolkit.Result{Status: toolkit.OK, Data: lines}, Notice: cmp.Or(triggered.Notice, notice)}
	}
	v := unconfirmed(noEvidence)
	if rules.ReadOnly {
		v.Message = "The page holds nothing of what this tool reads. The list may be empty, or the person may lack access."
	}
	v.Follow = r.Destination() != "" || r.Header.Get("Hx-Refresh") == "true"
	return v
}

const noEvidence = "the app's answer shows neither success nor failure"

var (
	messageClass = regexp.MustCompile(`(?i)flash|alert|toast|notice|message|success|status`)
	outOfBand    = cascadia.MustCompile("[hx-swap-oob], [data-hx-swap-oob]")
)

// hasMessage tells a success that the app has announced from an element that any page has, such as its list.
func hasMessage(doc *html.Node, selector cascadia.Selector) bool {
	return doc != nil && selector != nil && slices.ContainsFunc(selector.MatchAll(doc), func(n *html.Node) bool {
		return dom.Visible(n) && messageClass.MatchString(dom.Attr(n, "class")+dom.Attr(n, "id")+dom.Attr(n, "role")) && dom.Text(n) != ""
	})
}

func inBandText(doc *html.Node) string {
	for _, n := range outOfBand.MatchAll(doc) {
		n.Parent.RemoveChild(n)
	}
	return dom.Text(doc)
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
