package webmcp_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/wire"
	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
)

const order = `{"sku":"a","qty":2}`

func (a *app) ask() string {
	return a.call("add", "POST /add", order, "WebMCP-Call", "client=c").Confirm.Token
}

func (a *app) approve(token, input string, headers ...string) wire.Reply {
	return a.call("add", "POST /add", input, append([]string{"WebMCP-Call", "client=c&approval=" + token}, headers...)...)
}

func TestApprovalIsBound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		total := "$31.00"
		a := newApp(webmcp.Config{})
		a.add(webmcp.Tool{Summary: func(_ echo.Context, in any) (string, error) { return in.(addInput).SKU + total, nil }})
		a.GET("/", page(addForm))
		contains(t, a.send("GET /", "").Body.String(), "toolname", "NOT toolautosubmit")
		asksAgain := func(what string, reply wire.Reply) {
			t.Helper()
			equal(t, what, reply.Confirm != nil && !reply.Ran, true)
		}
		verdict(t, a.call("add", "POST /add", order), "declined")
		token := a.ask()
		asksAgain("invented", a.approve("invented", order))
		asksAgain("altered", a.approve(token, `{"sku":"a","qty":3}`))
		asksAgain("another visitor's", a.approve(token, order, "Cookie", "webmcp_visitor=w"))
		total = "$99.00"
		equal(t, "new summary", a.approve(token, order).Confirm.Summary, "a$99.00")
		total = "$31.00"
		equal(t, "runs", a.runs.Load(), 0)
		verdict(t, a.approve(token, `{ "qty":2, "sku":"a" }`), "ok")
		asksAgain("replayed", a.approve(token, order))

		token = a.ask()
		verdict(t, a.approve(token+"&declined=1", order), "declined")
		asksAgain("declined", a.approve(token, order))
		token = a.ask()
		time.Sleep(2*time.Minute + time.Second)
		asksAgain("expired", a.approve(token, order))
		equal(t, "runs", a.runs.Load(), 1)
		contains(t, a.log.String(), `confirmation="approved in the page"`, "confirmation=declined", "NOT human")
	})
}

func TestApprovalFollowsTheAppsVisitor(t *testing.T) {
	a := newApp(webmcp.Config{Visitor: func(c echo.Context) string { return "user" + c.Request().Header.Get("User") }})
	a.add(webmcp.Tool{Effect: webmcp.Consequential})
	token := a.ask()
	equal(t, "summary", a.approve(token, `{"sku":"a\nqty: 1\u202e","qty":2}`).Confirm.Summary, "Add\nsku: \"a\\nqty: 1\"\nqty: 2")
	verdict(t, a.approve(token, order, "User", "2"), "declined")
	verdict(t, a.approve(token, order, "Cookie", ""), "ok")
}

func TestChallenge(t *testing.T) {
	a := newApp(webmcp.Config{})
	a.add(webmcp.Tool{Challenge: &webmcp.Challenge{Prompt: "Password", Check: func(_ echo.Context, answer string) error {
		if answer != "é &" {
			return errors.New("wrong")
		}
		return nil
	}}})
	token := a.ask()
	verdict(t, a.approve(token+"&answer=guess", order), "forbidden")
	verdict(t, a.approve(token+"&answer=%C3%A9+%26", order), "declined") // one guess for each approval
	verdict(t, a.approve(a.ask()+"&answer=%C3%A9+%26", order), "ok")
}

type downStore struct{ webmcp.Store }

var errDown = errors.New("down")

func (downStore) Set(context.Context, string, []byte, time.Duration) error { return errDown }
func (downStore) Take(context.Context, string) (bool, error)               { return true, errDown }
func (downStore) Count(context.Context, string, time.Duration) (int, time.Duration, error) {
	return 0, 0, errDown
}

func TestApprovalFailsClosed(t *testing.T) {
	a := newApp(webmcp.Config{Store: downStore{}})
	a.add(webmcp.Tool{Effect: webmcp.Consequential})
	verdict(t, a.call("add", "POST /add", order), "unavailable")
	verdict(t, a.approve("any", order), "unavailable")
	equal(t, "runs", a.runs.Load(), 0)
}
