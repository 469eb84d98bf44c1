package webmcp

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/memstore"
	"github.com/echo-webmcp/echo-webmcp/internal/outcome"
	"github.com/echo-webmcp/echo-webmcp/internal/wire"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

const (
	maxIDLength  = 64
	callLifetime = 10 * time.Minute
	// repeatPatience is how long a repeat waits for the first request to end.
	repeatPatience = 3 * time.Second
)

var running = []byte("running")

// settled is what the store keeps of a call that has run.
type settled struct {
	Visitor string
	Reply   wire.Reply
}

// storeDown refuses a call that cannot be checked. It may be a repeat, so it promises nothing of an earlier request.
func (g *passage) storeDown(err error) error {
	g.m.log.Error("webmcp: the store failed", "tool", g.tool.Name, "error", err)
	return toolkit.Fail(toolkit.Unavailable, "The site cannot take this call safely just now, so this request was not run. Check the page, and try again later.")
}

// claimID makes a write run once: a browser sends a request again when its connection drops.
// The key leaves the visitor out, because the first answer may have carried their cookie.
func (g *passage) claimID(k *call) error {
	id := k.claims.ID
	if id == "" || g.tool.hints.ReadOnly {
		return nil
	}
	if len(id) > maxIDLength {
		return toolkit.Fail(toolkit.InvalidInput, "The call id is longer than 64 characters.")
	}
	key, ctx := k.storeKey(), g.c.Request().Context()
	for deadline := time.Now().Add(repeatPatience); ; time.Sleep(20 * time.Millisecond) {
		earlier, err := g.m.config.Store.Add(ctx, key, running, callLifetime)
		switch {
		case err != nil:
			return g.storeDown(err)
		case earlier == nil:
			g.claim = key
			return nil
		case bytes.Equal(earlier, running) && time.Now().Before(deadline) && ctx.Err() == nil:
			continue
		}
		var first settled
		if json.Unmarshal(earlier, &first) != nil || first.Visitor != g.visitor {
			first.Reply = wire.Reply{Result: lostAnswer(), Ran: true}
		}
		g.reply, g.decided, g.notes.decision = first.Reply, true, "repeat"
		return nil
	}
}

func (k *call) storeKey() string { return "call:" + k.tool.Name + ":" + k.claims.ID }

func lostAnswer() toolkit.Result { return outcome.Unconfirmed("its answer was lost on the way") }

// isRepeat is for a request that the app's middleware stopped, perhaps because the first one has had its effect.
func (m *MCP) isRepeat(c echo.Context, k *call) bool {
	if k.claims.ID == "" || len(k.claims.ID) > maxIDLength || k.tool.hints.ReadOnly {
		return false
	}
	ctx := c.Request().Context()
	earlier, err := m.config.Store.Add(ctx, k.storeKey(), running, time.Second)
	if err == nil && earlier == nil {
		_, _ = m.config.Store.Take(ctx, k.storeKey()) // or it expires
	}
	return err == nil && earlier != nil
}

// settle keeps the result for a repeat, or frees the id of a call that did not run.
func (m *MCP) settle(c echo.Context, k *call, p *progress) {
	if p.claim == "" {
		return
	}
	ctx := c.Request().Context()
	if _, local := m.config.Store.(*memstore.Store); !local { // which never waits, and is spared a timer
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
	}
	var err error
	if p.ran {
		reply := wire.Reply{Result: p.reply.Result, Ran: true, Goto: p.reply.Goto, Follow: p.reply.Follow}
		value, _ := json.Marshal(settled{p.visitor, reply})
		err = m.config.Store.Set(ctx, p.claim, value, callLifetime)
	} else {
		_, err = m.config.Store.Take(ctx, p.claim)
	}
	if err != nil {
		m.log.Error("webmcp: the store failed", "tool", k.tool.Name, "error", err)
	}
}
