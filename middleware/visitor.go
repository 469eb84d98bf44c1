package webmcp

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/echo-webmcp/echo-webmcp/internal/outcome"
	"github.com/echo-webmcp/echo-webmcp/internal/wire"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

const visitorCookie = "webmcp_visitor"

type visitor struct {
	id     string // what approvals are tied to
	bucket string // what the rate limit counts
}

// digest is short, of fixed size, and reveals nothing of a session id to the store.
func digest(parts ...string) string {
	text := make([]byte, 0, 128)
	for _, part := range parts {
		text = append(append(text, byte(len(part)>>24), byte(len(part)>>16), byte(len(part)>>8), byte(len(part))), part...)
	}
	sum := sha256.Sum256(text)
	return base64.RawURLEncoding.EncodeToString(sum[:18])
}

// ownCookie returns our cookie with its name, which no digest can equal. It is no secret of the
// app's, and Request.Cookie would parse and allocate all the others too.
func ownCookie(r *http.Request) string {
	for _, line := range r.Header["Cookie"] {
		for cookie := range strings.SplitSeq(line, ";") {
			cookie = strings.TrimSpace(cookie)
			if value, ours := strings.CutPrefix(cookie, visitorCookie+"="); ours && value != "" && len(value) <= maxIDLength {
				return cookie
			}
		}
	}
	return ""
}

func (g *passage) identify(claims *wire.Call) visitor {
	if name := g.m.config.Visitor; name != nil {
		if id := name(g.c); id != "" {
			g.visitor = digest("app", id)
			return visitor{g.visitor, g.visitor}
		}
	}
	if g.visitor = ownCookie(g.c.Request()); g.visitor != "" {
		return visitor{g.visitor, g.visitor}
	}
	// Derived from the runtime's own random id, the cookie is the same for calls that start together.
	value := digest("client", cmp.Or(claims.Client, rand.Text()))
	g.c.SetCookie(&http.Cookie{
		Name: visitorCookie, Value: value, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: g.c.Scheme() == "https",
	})
	v := visitor{id: visitorCookie + "=" + value}
	if v.bucket = v.id; claims.Client == "" {
		// A script that keeps no cookie is counted by its connection, never by a header that it can set.
		v.bucket, _, _ = net.SplitHostPort(g.c.Request().RemoteAddr)
	}
	return v
}

func (g *passage) limit(v visitor) {
	t := g.tool
	if t.PerMinute < 0 {
		return
	}
	n, left, err := g.m.config.Store.Count(g.c.Request().Context(), "rate:"+t.Name+":"+v.bucket, time.Minute)
	if err != nil {
		// Reading goes on without the store. A write has its call id or approval to stop it.
		g.m.log.Error("webmcp: the store failed", "tool", t.Name, "error", err)
	} else if n > t.PerMinute {
		wait := max(1, int(math.Ceil(left.Seconds())))
		result := outcome.Failure(toolkit.RateLimited, fmt.Sprintf("This tool takes %d calls a minute. Nothing was done; wait %d seconds.", t.PerMinute, wait))
		result.RetryAfter = wait
		g.decide(result)
	}
}
