package webmcp

import (
	"crypto/rand"
	"encoding/json"
	"strings"
	"time"
	"unicode"

	"github.com/echo-webmcp/echo-webmcp/internal/outcome"
	"github.com/echo-webmcp/echo-webmcp/internal/plan"
	"github.com/echo-webmcp/echo-webmcp/internal/wire"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

const approvalLifetime = 2 * time.Minute

// confirm lets a call through if it brings an unused approval of exactly this
// visitor, tool, input and summary. Otherwise it asks for one.
func (g *passage) confirm(visitor string, claims *wire.Call) error {
	t, store, ctx := g.tool, g.m.config.Store, g.c.Request().Context()
	values := g.values()
	summary, err := g.summary(values, claims.Question)
	if err != nil {
		return err
	}
	// The form's own fields count too: a hidden one may say which record is meant.
	input, err := json.Marshal([]any{values, g.own, g.ownJSON, g.Form, g.current, g.c.Request().URL.Path, g.c.Request().URL.RawQuery})
	if err != nil {
		return err
	}
	key := func(token string) string { return "approval:" + digest(token, visitor, t.Name, string(input), summary) }

	g.notes.confirmation = "asked"
	if claims.Approval != "" {
		valid, err := store.Take(ctx, key(claims.Approval))
		switch {
		case claims.Declined != "":
			g.notes.confirmation = "declined"
			return toolkit.Fail(toolkit.Declined, "")
		case err != nil:
			return g.storeDown(err)
		case valid && t.Challenge != nil:
			if err := t.Challenge.Check(g.c, claims.Answer); err != nil {
				g.notes.confirmation = "challenge failed"
				return forbidden(err, "The person's answer was not accepted, so nothing was done.")
			}
			fallthrough
		case valid:
			g.notes.confirmation = "approved in the page"
			return nil
		}
		g.notes.confirmation = "approval not valid"
	}
	ask := &wire.Confirm{Token: rand.Text(), Summary: summary}
	if t.Challenge != nil {
		ask.Prompt = t.Challenge.Prompt
	}
	if err := store.Set(ctx, key(ask.Token), []byte("1"), approvalLifetime); err != nil {
		return g.storeDown(err)
	}
	g.decide(outcome.Failure(toolkit.Declined, "This needs the person's approval in the page, so nothing was done."))
	g.reply.Confirm = ask
	return nil
}

func (g *passage) summary(values map[string]any, question string) (string, error) {
	t := g.tool
	var lines []string
	if t.Summary != nil {
		text, err := t.Summary(g.c, g.decoded())
		if err != nil {
			return "", err
		}
		lines = append(lines, text)
	} else {
		lines = append(lines, t.title())
		for _, f := range g.contract.Root.Fields {
			if value, given := values[f.Name]; given && plan.IsPassword(f.Name) {
				lines = append(lines, f.Name+": (hidden)")
			} else if given {
				// As JSON, so that a value cannot pass for another line.
				lines = append(lines, f.Name+": "+string(plainJSON(value)))
			}
		}
	}
	if question != "" {
		lines = append(lines, plan.Clip(question, 500))
	}
	// Bidirectional controls could make the text read otherwise than it is.
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Bidi_Control, r) && r > '\u200f' {
			return -1
		}
		return r
	}, strings.Join(lines, "\n")), nil
}
