package webmcp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

func handle[In, Out any](a *app, route string, tool webmcp.Tool) {
	webmcp.Handle(a.mcp, a, route, tool, func(echo.Context, In) (out Out, _ error) { return out, nil }, nil)
}

func TestMistakesStopTheStart(t *testing.T) {
	x := func(tool webmcp.Tool) webmcp.Tool {
		tool.Name, tool.Description = "x", "d"
		return tool
	}
	expose := func(route string, tool webmcp.Tool) func(*app) { return func(a *app) { a.mcp.Expose(route, x(tool)) } }
	for want, mistake := range map[string]func(a *app){
		`tool "a b": a name is`:                  func(a *app) { handle[none, none](a, "POST /x", webmcp.Tool{Name: "a b", Description: "d"}) },
		"the name is taken by POST /add":         func(a *app) { handle[none, none](a, "POST /x", webmcp.Tool{Name: "add", Description: "d"}) },
		"no Description":                         func(a *app) { handle[none, none](a, "POST /x", webmcp.Tool{Name: "x"}) },
		"a method and a path":                    func(a *app) { handle[none, none](a, "/x", x(webmcp.Tool{})) },
		`already enforces the contract of "add"`: func(a *app) { handle[none, none](a, "POST /add", x(webmcp.Tool{})) },
		"for Expose only":                        func(a *app) { handle[none, none](a, "POST /x", x(webmcp.Tool{Success: ".ok"})) },
		`tool "x": field "a": "min=1"`: func(a *app) {
			handle[struct {
				A int `json:"a" jsonschema:"min=1"`
			}, none](a, "POST /x", x(webmcp.Tool{}))
		},
		`validate rules ["A: custom"]`: func(a *app) {
			handle[struct {
				A int `validate:"custom"`
			}, none](a, "POST /x", x(webmcp.Tool{}))
		},
		`did you mean one of ["PUT /app/todos/:id"]`: expose("PUT /todos/:todo", webmcp.Tool{}),
		`no route "todos.create"`:                    expose("todos.create", webmcp.Tool{}),
		"set ReadText or ReadJSON":                   expose("GET /list", webmcp.Tool{}),
		"not a CSS selector":                         expose("POST /plain", webmcp.Tool{Success: "..x"}),
		"is not a GET route":                         expose("PUT /app/todos/:id", webmcp.Tool{From: "/missing"}),
		"may overwrite":                              expose("PUT /app/todos/:id", webmcp.Tool{JSON: true}),
		"a secure origin":                            expose("POST /plain", webmcp.Tool{ExposedTo: []string{"http://example.com"}}),
		`its Choices name "nope"`:                    expose("POST /plain", webmcp.Tool{Choices: map[string]func(echo.Context) ([]webmcp.Choice, error){"nope": nil}}),
		`field "servers[].pass" would ask the agent for a password`: expose("POST /plain", webmcp.Tool{Input: toolkit.For[struct {
			Servers []struct {
				Pass string `json:"pass"`
			} `json:"servers"`
		}]()}),
		"a route can have only one": func(a *app) {
			a.mcp.Expose("POST /plain", webmcp.Tool{Name: "y", Description: "d", EnforceForPeople: true})
			expose("POST /plain", webmcp.Tool{EnforceForPeople: true})(a)
		},
		"added before webmcp.New":   func(a *app) { webmcp.New(a.Echo, webmcp.Config{}).Expose("POST /plain", x(webmcp.Tool{})) },
		"not an origin-trial token": func(a *app) { webmcp.New(a.Echo, webmcp.Config{OriginTrials: []string{"abc"}}) },
	} {
		t.Run(want, func(t *testing.T) {
			a := newApp(webmcp.Config{})
			a.add(webmcp.Tool{})
			a.GET("/list", page(""))
			a.POST("/plain", page(""))
			a.Group("/app").PUT("/todos/:id", page(""))
			defer func() { contains(t, fmt.Sprint(recover()), want) }()
			mistake(a)
		})
	}
}

func TestLint(t *testing.T) {
	type login struct {
		Password string   `json:"password"`
		Tags     []string `json:"tags" jsonschema:"maxLength=9" jsonschema_description:"d"`
	}
	type session struct {
		Token string `json:"access_token"`
	}
	type rules struct {
		Age int `form:"age" jsonschema:"minimum=18"`
	}
	type custom struct {
		Age int `form:"age" validate:"adult"`
	}
	a := newApp(webmcp.Config{})
	a.GET("/", page(""))
	a.add(everywhere)
	equal(t, "findings on a sound tool", len(a.mcp.Lint()), 0)

	handle[login, session](a, "POST /login", webmcp.Tool{Name: strings.Repeat("n", 31), Description: strings.Repeat("é", 501), Pages: []string{"/missing"}, Budget: 2000})
	a.POST("/old", page(""))
	a.mcp.Expose("POST /old", webmcp.Tool{Name: "old", Description: "d", Input: toolkit.For[rules]()})
	a.mcp.Expose("POST /old", webmcp.Tool{Name: "older", Description: "d", Input: toolkit.For[custom]()})
	for i := range 41 {
		handle[none, none](a, fmt.Sprint("POST /many/", i), webmcp.Tool{Name: fmt.Sprint("t", i), Description: strings.Repeat("語", 490), Pages: []string{"/"}})
	}
	handle[addInput, none](a, "PUT /items/:sku", webmcp.Tool{Name: "edit", Description: "d"})
	contains(t, fmt.Sprint(bare(webmcp.Config{}).mcp.Lint()), "the middleware is not mounted")
	a.send("GET /", "")
	for _, report := range []string{fmt.Sprint(a.mcp.Lint()), strings.ReplaceAll(a.log.String(), `\"`, `"`)} {
		contains(t, report, "the name has 31", "the description has 501", "more than Chrome's budget", `"password" has no description`, `"password" is a string of any length`,
			`"tags" is a list of any length`, `"password" looks like a secret`, `"access_token" looks like a secret`, "submitted without the person", `"/missing" matches no GET route`,
			"42 tools, more than 40", "KiB of descriptors", "enforce its rules for people", `"age: adult" is left to the app`, "nothing tells its success",
			`whether field "qty" was left out`)
	}
}
