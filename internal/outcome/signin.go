package outcome

import (
	"cmp"
	"net/url"
	"regexp"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/echo-webmcp/echo-webmcp/internal/dom"
)

var (
	signInPath  = regexp.MustCompile(`(?i)(^|/)((log|sign)[-_]?(in|on)|auth|authorize|sso|sessions?/new)(\.\w+)?/?$`)
	signOutPath = regexp.MustCompile(`(?i)/(log[-_]?(out|off)|sign[-_]?out)/?$`)
	signInText  = regexp.MustCompile(`(?i)\b(log|sign)[-_ ]?(in|on)\b|unauthori[sz]ed|unauthenticated|not (logged|signed|authenticated)|session (has )?expired`)

	forms     = cascadia.MustCompile("form")
	inMargin  = cascadia.MustCompile("nav form, header form, aside form, footer form")
	passwords = cascadia.MustCompile("input[type=password i]")
)

// IsSignOut reports whether a route's path is that of a logout.
func IsSignOut(path string) bool { return signOutPath.MatchString(path) }

func isSignIn(address string) bool {
	u, err := url.Parse(address)
	return err == nil && signInPath.MatchString(u.Path)
}

// looksSignedOut guesses from the page's address and its forms.
func (rules *Rules) looksSignedOut(r *Response, doc *html.Node) bool {
	if isSignIn(r.Path) {
		return r.Landing // otherwise this is a sign-in tool, whose own form says nothing
	}
	if doc == nil || rules.SignedOut != nil {
		return false
	}
	// One password field tells a sign-in form from one that sets a password.
	for _, form := range forms.MatchAll(doc) {
		fields := passwords.MatchAll(form)
		if len(fields) == 1 && dom.Attr(fields[0], "autocomplete") != "new-password" && dom.Visible(form) && (r.Blocked || !inMargin.Match(form)) &&
			(isSignIn(cmp.Or(dom.Attr(form, "hx-post"), dom.Attr(form, "action"))) || signInText.MatchString(dom.Attr(form, "id")+" "+dom.Text(form))) {
			return true
		}
	}
	return false
}
