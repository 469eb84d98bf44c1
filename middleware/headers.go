package webmcp

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/labstack/echo/v4"
)

// header is Header.Get for a name in its canonical spelling, which Get would check on every call.
func header(h http.Header, name string) string {
	if values := h[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// setHeaders prepares a response that gets tools, or, if not certain, may still get them.
func (k *markup) setHeaders(h http.Header, certain bool) {
	delete(h, echo.HeaderContentLength)
	h["Server-Timing"] = append(h["Server-Timing"], k.timing)
	for _, token := range k.m.config.OriginTrials {
		h.Add("Origin-Trial", token)
	}
	personal := k.personal()
	if certain || personal {
		// These describe the app's bytes; a 304 or a range would bring back old tools.
		delete(h, "Etag")
		delete(h, echo.HeaderLastModified)
		delete(h, "Accept-Ranges")
	}
	if personal {
		keepPrivate(h)
	}
	if certain {
		k.m.diagnose(k.c, h)
	}
}

func keepPrivate(h http.Header) {
	if !strings.Contains(strings.Join(h[echo.HeaderCacheControl], ","), "no-store") {
		h.Set(echo.HeaderCacheControl, "private, no-cache")
	}
	// A CDN obeys these over Cache-Control.
	for name := range h {
		if name == "Surrogate-Control" || name == "X-Accel-Expires" || strings.HasSuffix(name, "Cdn-Cache-Control") {
			delete(h, name)
		}
	}
}

var nonceSource = regexp.MustCompile(`(?i)'nonce-([A-Za-z0-9+/_=-]+)'`)

// scriptPolicy returns the nonce that the response's own CSP wants on a script,
// and whether it allows scripts at all. A sandboxed page is not the app's own.
func scriptPolicy(h http.Header) (nonce string, allowed bool) {
	for _, name := range []string{echo.HeaderContentSecurityPolicyReportOnly, echo.HeaderContentSecurityPolicy} {
		enforced := name == echo.HeaderContentSecurityPolicy
		for _, policies := range h[name] {
			for policy := range strings.SplitSeq(policies, ",") {
				sources, sandboxed := scriptSources(policy)
				if enforced && (sandboxed || sources == "'none'") {
					return "", false
				}
				if strings.Contains(sources, "once-") {
					if m := nonceSource.FindStringSubmatch(sources); m != nil {
						nonce = m[1]
					}
				}
			}
		}
	}
	return nonce, true
}

func scriptSources(policy string) (sources string, sandboxed bool) {
	best := 0
	for directive := range strings.SplitSeq(policy, ";") {
		name, value, _ := strings.Cut(strings.TrimSpace(directive), " ")
		rank := 0
		switch strings.ToLower(name) {
		case "sandbox":
			sandboxed = !strings.Contains(value, "allow-scripts") || !strings.Contains(value, "allow-same-origin")
		case "default-src":
			rank = 1
		case "script-src":
			rank = 2
		case "script-src-elem":
			rank = 3
		}
		if rank > best {
			best, sources = rank, strings.TrimSpace(value)
		}
	}
	return sources, sandboxed
}
