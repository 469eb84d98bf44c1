package webmcp_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/echo-webmcp/echo-webmcp/internal/wire"
	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

type todo struct {
	Title    string   `form:"todo_title" json:"title" validate:"required,max=9"`
	Done     bool     `form:"done" json:"done"`
	Tags     []string `form:"tag" json:"tags"`
	Due      string   `form:"due" json:"due" validate:"omitempty,datetime=2006-01-02T15:04:05Z07:00"`
	List     int      `query:"list" json:"list"`
	Password string   `form:"password" json:"password"`
}

// exposed returns an app whose handler on POST /todos keeps what it was sent.
func exposed(tool webmcp.Tool, middleware ...echo.MiddlewareFunc) (*app, *string) {
	a, got := newApp(webmcp.Config{}), new(string)
	a.POST("/todos", func(c echo.Context) error {
		body, _ := io.ReadAll(c.Request().Body)
		if len(body) == 0 { // middleware has drained it
			body = []byte(c.Request().PostForm.Encode())
		}
		*got = fmt.Sprint(c.Request().Header["Content-Type"], c.QueryParams(), " ", string(body))
		return c.NoContent(http.StatusCreated)
	}, middleware...).Name = "create"
	tool.Name, tool.Description, tool.Input = "add", "d", toolkit.For[todo]()
	a.mcp.Expose("create", tool)
	return a, got
}

func TestHandlerGetsWhatItsPageWouldSend(t *testing.T) {
	drain := func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			c.FormValue("token")
			c.QueryParam("list")
			return next(c)
		}
	}
	own := "done=0&due=&tag%5B%5D=old&todo_title=&token=t"
	controls := `[["done","hidden","0"],["done","checkbox","yes"],["tag[]","checkbox","old"],["due","datetime-local",""]]`
	input := `{"title":"a&b","done":true,"tags":["x","y"],"due":"2027-01-31T14:30:00+09:00","list":4}`
	for _, middleware := range [][]echo.MiddlewareFunc{nil, {drain}} {
		a, got := exposed(webmcp.Tool{}, middleware...)
		verdict(t, a.call("add", "POST /todos?list=1&keep=1", own+"&_webmcp="+url.QueryEscape(input)+"&_webmcp_controls="+url.QueryEscape(controls),
			"Content-Type", asForm, "WebMCP-Call", "client=c"), "ok")
		equal(t, "request", *got, "["+asForm+"] map[keep:[1] list:[4]] done=0&done=yes&due=2027-01-31T14%3A30&tag%5B%5D=x&tag%5B%5D=y&todo_title=a%26b&token=t")
	}
}

func TestOnlyDeclaredFieldsComeFromAnAgent(t *testing.T) {
	a, got := exposed(webmcp.Tool{})
	for _, input := range []string{`{"title":"a","admin":true}`, `{"title":"a","password":"x"}`, `{"title":"a","TITLE":"far too long"}`} {
		verdict(t, a.call("add", "POST /todos", input), "invalid_input")
	}
	verdict(t, a.call("add", "POST /todos?admin=1", "todo_title=a&admin=on", "Content-Type", asForm), "ok")
	equal(t, "request", *got, "["+asForm+"] map[] todo_title=a")
}

func TestPeoplesRequestsPassUnchanged(t *testing.T) {
	parts, partsType := multipartOf("todo_title", "a", "file", "x")
	for _, enforce := range []bool{false, true} {
		a, got := exposed(webmcp.Tool{EnforceForPeople: enforce})
		for _, c := range []struct {
			kind, body string
			valid      bool
		}{
			{asForm, "z=1&todo_title=+a%20&done=on&password=p", true}, {asJSON, `{ "title": "a", "other": 1 }`, true}, {partsType, parts, true},
			{asForm, "todo_title=far+too+long", false}, {asJSON, `{"title":"a","Title":"far too long"}`, false}, {"text/xml", "<todo/>", false},
		} {
			*got = "nothing"
			a.send("POST /todos?q=1", c.body, "Content-Type", c.kind, "Cookie", "a=b")
			want := "[" + c.kind + "] map[q:[1]] " + c.body
			if enforce && !c.valid {
				want = "nothing"
			} else if enforce && c.kind == partsType {
				want = strings.TrimSuffix(want, c.body) + "todo_title=a" // parsed, as the manual says
			}
			equal(t, fmt.Sprint("enforce=", enforce), *got, want)
		}
	}
}

func TestEditWithoutPresentValuesIsRefused(t *testing.T) {
	a := newApp(webmcp.Config{})
	a.PUT("/todos/:id", func(echo.Context) error { panic("it ran") })
	a.GET("/todos/:id", page(""))
	a.mcp.Expose("PUT /todos/:id", webmcp.Tool{Name: "form", Description: "d", Input: toolkit.For[todo]()})
	a.mcp.Expose("PUT /todos/:id", webmcp.Tool{Name: "json", Description: "d", Input: toolkit.For[todo]("done"), JSON: true, From: "/todos/:id"})
	verdict(t, a.call("form", "PUT /todos/1", `{"done":true}`), "unavailable")
	verdict(t, a.call("form", "PUT /todos/1", "done=on", "Content-Type", asForm), "unavailable")
	verdict(t, a.call("json", "PUT /todos/1", `{"done":true}`), "unavailable")
	r := a.call("json", "PUT /todos/1", `{"_webmcp":"{\"done\":true}","_webmcp_record":"{\"data\":{\"title\":\"a\"}}"}`, "WebMCP-Call", "client=c")
	contains(t, fmt.Sprint(verdict(t, r, "invalid_input").Fields), "tags is unknown", "NOT title")
}

func TestTheAppsOwnErrors(t *testing.T) {
	errSignedOut, errTaken := errors.New("signed out"), errors.New("taken")
	for want, err := range map[string]error{"unauthenticated": errSignedOut, "rejected": errTaken, "not_found": echo.ErrNotFound, "internal": errors.New("secret dsn")} {
		a := newApp(webmcp.Config{})
		a.HTTPErrorHandler = func(err error, c echo.Context) {
			switch {
			case errors.Is(err, errSignedOut):
				_ = c.Redirect(http.StatusFound, "/login?next=/x")
			case errors.Is(err, errTaken):
				_ = c.String(http.StatusConflict, "Taken.")
			default:
				_, _ = io.WriteString(c.Response(), "<p class=ok>Error: "+err.Error()) // with no status
			}
		}
		a.POST("/x", func(echo.Context) error { return err })
		a.mcp.Expose("POST /x", webmcp.Tool{Name: "x", Description: "d", Success: ".ok"})
		contains(t, verdict(t, a.call("x", "POST /x", ""), want).Message, "NOT secret")
	}
}

func TestRedirectsStayOnThisSite(t *testing.T) {
	for to, want := range map[string]string{"/done?a=1#b": "/done?a=1#b", "done": "/done", "http://example.com/done": "/done", "https://elsewhere.test/": "", "//elsewhere.test/": "", "/.//elsewhere.test": "", "javascript:x": ""} {
		a := newApp(webmcp.Config{})
		a.POST("/x", func(c echo.Context) error { return c.Redirect(http.StatusTemporaryRedirect, to) })
		a.mcp.Expose("POST /x", webmcp.Tool{Name: "x", Description: "d"})
		w := a.send("POST /x", "", "WebMCP-Tool", "x", "WebMCP-Call", "client=c")
		verdict(t, replyOf(w), "unconfirmed")
		equal(t, to, replyOf(w).Goto+w.Header().Get("Location"), want)
	}
}

func TestHostRouters(t *testing.T) {
	a := newApp(webmcp.Config{})
	host := a.Host("admin.test", auth)
	host.POST("/x", func(c echo.Context) error { return c.JSON(http.StatusOK, echo.Map{"user": c.Get("user")}) })
	host.GET("/", page(`<form method=post action=/x>`))
	a.mcp.Expose("POST /x", webmcp.Tool{Name: "x", Description: "d", When: signedIn, ReadJSON: []string{"user"}})
	contains(t, a.send("GET http://admin.test/", "", "User", "u").Body.String(), `"name":"x"`)
	equal(t, "data", string(a.call("x", "POST http://admin.test/x", "", "User", "u").Result.Data), `{"user":"u"}`)
}

// beside sends the agent's input beside a form's own fields, as the runtime does.
func (a *app) beside(tool, line, own, input, claims string) wire.Reply {
	return a.call(tool, line, own+"&_webmcp_controls=[]&_webmcp="+url.QueryEscape(input), "Content-Type", asForm, "WebMCP-Call", "client=c&"+claims)
}

func TestMiddlewareSeesTheAgentsValues(t *testing.T) {
	a, got := exposed(webmcp.Tool{}, func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if c.FormValue("todo_title") != "mine" || c.QueryParam("list") != "1" {
				return echo.ErrForbidden
			}
			return next(c)
		}
	})
	verdict(t, a.beside("add", "POST /todos?list=1", "todo_title=mine", `{"title":"theirs"}`, ""), "forbidden")
	verdict(t, a.beside("add", "POST /todos?list=1", "todo_title=mine", `{"title":"mine","list":2}`, ""), "forbidden")
	equal(t, "request", *got, "")
	verdict(t, a.beside("add", "POST /todos", "todo_title=", `{"title":"mine","list":1}`, ""), "ok")
}

func TestMarkerGetsNoMoreThanAPerson(t *testing.T) {
	a, got := exposed(webmcp.Tool{EnforceForPeople: true})
	verdict(t, a.beside("add", "POST /todos", "due=never", `{"title":"a"}`, ""), "invalid_input")
	equal(t, "request", *got, "")
	verdict(t, a.beside("add", "POST /todos", "due=", `{"title":"a"}`, ""), "ok")
}

func TestWhatTheAgentLeavesOut(t *testing.T) {
	type settings struct {
		Name string `form:"name" validate:"required"`
		Size int    `form:"size" jsonschema:"default=20"`
	}
	a := bare(webmcp.Config{})
	a.Pre(middleware.MethodOverrideWithConfig(middleware.MethodOverrideConfig{Getter: middleware.MethodFromForm("_method")}))
	echoForm := func(c echo.Context) error {
		return c.JSON(http.StatusOK, echo.Map{"got": c.FormValue("name") + " " + c.FormValue("size")})
	}
	for name, route := range map[string]string{"set": "POST /settings", "edit": "POST /items/:id", "note": "POST /items/:id/notes", "drop": "DELETE /items/:id"} {
		method, path, _ := strings.Cut(route, " ")
		a.Add(method, path, echoForm)
		a.mcp.Expose(route, webmcp.Tool{Name: name, Description: "d", Input: toolkit.For[settings](), Effect: webmcp.Writes, ReadJSON: []string{"got"}})
	}
	for _, c := range []struct{ tool, path, own, input, want string }{
		{"set", "/settings", "name=&size=50", `{"name":"a"}`, "a 50"},
		{"set", "/settings", "name=&size=", `{"name":"a"}`, "a 20"},
		{"edit", "/items/1", "name=old&size=5", `{"size":6}`, "old 6"},
		{"edit", "/items/1", "name=&size=5", `{"size":6}`, "name is required"},
		{"note", "/items/1/notes", "name=old", `{}`, "name is required"},
		{"drop", "/items/1", "_method=DELETE&size=2", `{"name":"a"}`, "a 2"},
	} {
		r := a.beside(c.tool, "POST "+c.path, c.own, c.input, "").Result
		contains(t, fmt.Sprint(string(r.Data), r.Fields), c.want)
	}
}

func TestApprovalCoversTheQuery(t *testing.T) {
	a, _ := exposed(webmcp.Tool{Effect: webmcp.Consequential})
	token := a.beside("add", "POST /todos?row=1", "", `{"title":"a"}`, "").Confirm.Token
	verdict(t, a.beside("add", "POST /todos?row=2", "", `{"title":"a"}`, "approval="+token), "declined")
	verdict(t, a.beside("add", "POST /todos?row=1", "", `{"title":"a"}`, "approval="+token), "ok")
}

func TestErrorsThatMiddlewareOrTheAppHide(t *testing.T) {
	swallow := func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if err := next(c); err != nil {
				c.Error(err)
			}
			return nil
		}
	}
	for want, handler := range map[string]echo.HandlerFunc{
		"internal":      func(echo.Context) error { return errors.New("secret") },
		"invalid_input": func(echo.Context) error { return echo.NewHTTPError(http.StatusBadRequest, "secret") },
		"unconfirmed": func(c echo.Context) error {
			_ = c.HTML(http.StatusOK, "<p class=ok>Saved")
			return errors.New("secret")
		},
	} {
		a := newApp(webmcp.Config{})
		a.HTTPErrorHandler = func(_ error, c echo.Context) { _ = c.JSON(http.StatusOK, echo.Map{"page": "oops"}) }
		a.POST("/x", handler, swallow)
		a.mcp.Expose("POST /x", webmcp.Tool{Name: "x", Description: "d", Success: ".ok"})
		contains(t, verdict(t, a.call("x", "POST /x", ""), want).Message, "NOT secret")
	}
}

func TestAFieldWithoutAControlIsLoggedOnce(t *testing.T) {
	a, _ := exposed(webmcp.Tool{})
	for range 2 {
		body := "title=&_webmcp=" + url.QueryEscape(`{"title":"a"}`) + "&_webmcp_controls=[]"
		a.call("add", "POST /todos", body, "Content-Type", asForm, "WebMCP-Call", "client=c")
	}
	equal(t, "warnings", strings.Count(a.log.String(), `no control named \"todo_title\"`), 1)
}
