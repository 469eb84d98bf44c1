package main

import (
	"bytes"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/templates"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// tenfold races a job against itself at ten and a hundred times the usual size.
func tenfold(title string, usual int, job func(n int) func()) {
	raceWithTemplates("Growth: "+title, func() (contenders []contender) {
		for _, n := range []int{usual, 10 * usual, 100 * usual} {
			contenders = append(contenders, contender{strconv.Itoa(n), job(n)})
		}
		return contenders
	})
}

func showForm(tool string) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Response().Header().Set(contentType, "text/html")
		return templates.Form(tool).Render(templ.WithChildren(c.Request().Context(), templates.Fields()), c.Response())
	}
}

func choose(field string, choices []webmcp.Choice) map[string]func(echo.Context) ([]webmcp.Choice, error) {
	return map[string]func(echo.Context) ([]webmcp.Choice, error){field: func(echo.Context) ([]webmcp.Choice, error) { return choices, nil }}
}

func withChoices(n int) *echo.Echo {
	type input struct {
		Project string `json:"project"`
	}
	choices := make([]webmcp.Choice, n)
	for i := range choices {
		choices[i] = webmcp.Choice{Value: fmt.Sprint("p-", i*7919%n), Label: fmt.Sprint("Project ", i)}
	}
	e, mcp := newApp()
	webmcp.Handle(mcp, e, "POST /", webmcp.Tool{Name: "t", Description: "d", Choices: choose("project", choices)}, doNothing[input], nil)
	e.GET("/", showForm("t"))
	return e
}

func ticked(n int) func() {
	type input struct {
		IDs []int `json:"id,omitempty"`
	}
	choices := make([]webmcp.Choice, n)
	for i := range choices {
		choices[i].Value = strconv.Itoa(i)
	}
	e, mcp := newApp()
	webmcp.Handle(mcp, e, "GET /", webmcp.Tool{Name: "t", Description: "d", Choices: choose("id", choices)}, doNothing[input],
		func(c echo.Context, _ none) error { return showForm("t")(c) })
	return exchange(e, "GET", "/?"+repeated("id=%d", "&", n), "", `value="9" checked`)
}

func withFixedValues(n int) func() {
	e, mcp := newApp()
	for i := range n {
		webmcp.Handle(mcp, e, fmt.Sprint("POST /", i), webmcp.Tool{Name: strconv.Itoa(i), Description: "d"}, doNothing[signup], nil)
	}
	e.GET("/", func(c echo.Context) error {
		for i := range n {
			mcp.Offer(c, strconv.Itoa(i), map[string]any{"plan": "pro"})
		}
		return c.HTML(http.StatusOK, "<!doctype html><title>t</title><p>Hello")
	})
	return exchange(e, "GET", "/", "", `"fixed"`)
}

func upload(kb int) func() {
	var payload bytes.Buffer
	w := multipart.NewWriter(&payload)
	for name, values := range must(url.ParseQuery(signupForm)) {
		check(w.WriteField(name, values[0]))
	}
	must(must(w.CreateFormFile("photo", "photo.jpg")).Write(bytes.Repeat([]byte("x"), kb*1000)))
	check(w.Close())
	e, mcp := newApp()
	webmcp.Handle(mcp, e, "POST /", webmcp.Tool{Name: "t", Description: "d"}, doNothing[signup], nil)
	return exchange(e, "POST", "/", payload.String(), `"ok"`, contentType, w.FormDataContentType())
}

// besideOwnFields calls an exposed route from a form with n fields, each a select, besides the tool's.
func besideOwnFields(n int) func() {
	e, mcp := newApp()
	e.POST("/", func(c echo.Context) error { return c.HTML(http.StatusOK, `<p class="ok">Saved`) })
	mcp.Expose("POST /", webmcp.Tool{Name: "t", Description: "d", Input: toolkit.For[signup](), Success: ".ok"})
	own := repeated("own%d=x", "&", n)
	controls := url.QueryEscape("[" + repeated(`["own%d","option","x"]`, ",", n) + `,["name","",""],["email","",""]]`)
	return runtimeCall(e, "POST", "t", signupJSON, `"status":"ok"`, own, "_webmcp_controls="+controls)
}

func growth() {
	tenfold("a form with so many Choices", 20, func(n int) func() { return exchange(withChoices(n), "GET", "/", "", "Project 19") })
	tenfold("a call checked against so many Choices", 20, func(n int) func() {
		return runtimeCall(withChoices(n), "POST", "t", `{"project":"p-7"}`, `"ok"`)
	})
	tenfold("a form with so many ticked boxes", 10, ticked)
	tenfold("a page that offers so many tools with a fixed value", 1, withFixedValues)
	tenfold("a person's multipart form with a file of so many KB", 8, upload)
	tenfold("an exposed call from a form with so many fields of its own", 20, besideOwnFields)
	tenfold("a result of so many items, cut to its budget", 100, func(n int) func() {
		e, mcp := newApp()
		lines := make([]line, n)
		webmcp.Handle(mcp, e, "GET /", webmcp.Tool{Name: "t", Description: "d"}, func(echo.Context, none) ([]line, error) { return lines, nil }, nil)
		return runtimeCall(e, "GET", "t", "{}", `"omitted"`)
	})
	tenfold("asking for approval of so many line items", 10, func(n int) func() {
		e, mcp := newApp()
		webmcp.Handle(mcp, e, "POST /", webmcp.Tool{Name: "t", Description: "d", Effect: webmcp.Consequential}, doNothing[order], nil)
		return runtimeCall(e, "POST", "t", orderJSON(n), `"confirm"`)
	})
	tenfold("a refused form shown again with a text of so many bytes", 1000, func(n int) func() {
		e, mcp := newApp()
		webmcp.Handle(mcp, e, "POST /", webmcp.Tool{Name: "t", Description: "d", Redisplay: showForm("t")}, doNothing[signup], nil)
		return exchange(e, "POST", "/", "name="+strings.Repeat("word+", n/5), "aria-invalid", contentType, asForm, "HX-Request", "true")
	})
}
