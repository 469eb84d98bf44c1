package webmcp_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/labstack/echo/v4"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
)

func signedIn(c echo.Context) bool { return c.Get("user") != nil }

func auth(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if user := c.Request().Header.Get("User"); user != "" {
			c.Set("user", user)
		}
		return next(c)
	}
}

func TestPagesWhenOfferHide(t *testing.T) {
	a := newApp(webmcp.Config{})
	a.add(webmcp.Tool{Pages: []string{"/shop/*", "/shop/:id", "/hide"}, When: signedIn}, auth)
	g := a.Group("", auth)
	for _, path := range []string{"/shop", "/shop/:id", "/shopping"} {
		g.GET(path, page(addForm))
	}
	g.GET("/offer", func(c echo.Context) error {
		a.mcp.Offer(c, "add", map[string]any{"sku": "</script>'"})
		return page("")(c)
	})
	g.GET("/hide", func(c echo.Context) error {
		a.mcp.Hide(c, "add")
		return page(addForm)(c)
	})
	for path, want := range map[string]int{"/shop": 1, "/shop/7": 1, "/shopping": 0, "/offer": 1, "/hide": 0} {
		equal(t, path, strings.Count(a.send("GET "+path, "", "User", "u").Body.String(), `"name":"add"`), want)
		contains(t, a.send("GET "+path, "").Body.String(), "NOT webmcp")
	}
	contains(t, a.send("GET /offer", "", "User", "u").Body.String(), `"fixed":{"sku":"\u003c/script\u003e\u0027"}`, `"inputSchema":{"type":"object","properties":{"qty"`)
	verdict(t, a.call("add", "POST /add", `{"sku":"a"}`), "unavailable")
	verdict(t, a.call("add", "POST /add", `{"sku":"a"}`, "User", "u"), "ok")
}

func TestEachPageHasItsOwnFixedValues(t *testing.T) {
	a := newApp(webmcp.Config{})
	a.add(webmcp.Tool{})
	a.GET("/:field/:value", func(c echo.Context) error {
		a.mcp.Offer(c, "add", map[string]any{c.Param("field"): c.Param("value")})
		return page("")(c)
	})
	const (
		onlyQty = `{"qty":{"type":"integer","description":"Bags","default":1,"minimum":1,"maximum":20}},"additionalProperties":false}`
		onlySKU = `{"sku":{"type":"string","description":"Product \"id\"","maxLength":40}},"required":["sku"],"additionalProperties":false}`
	)
	contains(t, a.send("GET /sku/1", "").Body.String(), onlyQty+`,"fixed":{"sku":"1"}`)
	contains(t, a.send("GET /qty/2", "").Body.String(), onlySKU+`,"fixed":{"qty":"2"}`)
	contains(t, a.send("GET /sku/3", "").Body.String(), onlyQty+`,"fixed":{"sku":"3"}`)
}

func TestChoicesBesideFixedValuesAreNotShared(t *testing.T) {
	a := newApp(webmcp.Config{})
	a.add(webmcp.Tool{Choices: map[string]func(echo.Context) ([]webmcp.Choice, error){
		"sku": func(c echo.Context) ([]webmcp.Choice, error) {
			return []webmcp.Choice{{Value: c.Request().Header.Get("User")}}, nil
		},
	}})
	a.GET("/", func(c echo.Context) error {
		a.mcp.Offer(c, "add", map[string]any{"qty": 2})
		return page("")(c)
	})
	for _, user := range []string{"u", "w"} {
		contains(t, a.send("GET /", "", "User", user).Body.String(), `"enum":["`+user+`"]`, `"fixed":{"qty":2}`, `NOT "maximum":20`)
	}
}

func TestChoicesOfNumbers(t *testing.T) {
	a := newApp(webmcp.Config{})
	a.add(webmcp.Tool{Pages: []string{"/"}, Choices: map[string]func(echo.Context) ([]webmcp.Choice, error){
		"qty": func(echo.Context) ([]webmcp.Choice, error) {
			return []webmcp.Choice{{Value: "12", Label: "A dozen"}, {Value: "02"}, {Value: "6"}}, nil
		},
	}})
	a.GET("/", page(""))
	contains(t, a.send("GET /", "").Body.String(), `"enum":[12,2,6],"$comment":"12 is \"A dozen\""`)
	for qty, want := range map[string]string{"12": "ok", "2": "ok", "6.0": "ok", "1": "invalid_input"} {
		verdict(t, a.call("add", "POST /add", `{"sku":"a","qty":`+qty+`}`), want)
	}
}

func TestChoices(t *testing.T) {
	a := newApp(webmcp.Config{})
	a.Use(auth)
	a.add(webmcp.Tool{Pages: []string{"/"}, Choices: map[string]func(echo.Context) ([]webmcp.Choice, error){
		"sku": func(c echo.Context) (own []webmcp.Choice, _ error) {
			if user, ok := c.Get("user").(string); ok {
				own = []webmcp.Choice{{Value: user + "-1", Label: "<b>"}}
			}
			return own, nil
		},
	}})
	a.GET("/", page(""))
	contains(t, a.send("GET /", "", "User", "u").Body.String(), `"enum":["u-1"],"$comment":"\"u-1\" is \"\u003cb\u003e\""`, "NOT <b>")
	contains(t, a.send("GET /", "", "User", "w").Body.String(), `"enum":["w-1"]`, "NOT u-1")
	contains(t, a.send("GET /", "").Body.String(), "NOT webmcp")
	verdict(t, a.call("add", "POST /add", `{"sku":"u-1"}`, "User", "u"), "ok")
	verdict(t, a.call("add", "POST /add", `{"sku":"u-1"}`, "User", "w"), "invalid_input")
	equal(t, "a person", a.send("POST /add", "sku=u-1", "User", "w", "Content-Type", asForm).Code, http.StatusUnprocessableEntity)
}

func TestProbeStopsBeforeTheHandlerAndRevealsNoOtherPage(t *testing.T) {
	a := newApp(webmcp.Config{})
	a.add(webmcp.Tool{Pages: []string{"/admin"}})
	for _, path := range []string{"/", "/admin"} {
		a.GET(path, func(echo.Context) error { panic("the handler ran") })
	}
	contains(t, a.send("GET /", "", "WebMCP-Probe", "add").Body.String(), `"page":[],"gone":[]`)
	contains(t, a.send("GET /admin", "", "WebMCP-Probe", "add").Body.String(), `"name":"add"`)
	a.mcp.SetMode(webmcp.ReadOnlyTools)
	contains(t, a.send("GET /admin", "", "WebMCP-Probe", "add").Body.String(), `"page":[],"gone":["add"]`)
}

func withHeaders(h echo.HandlerFunc, headers ...string) echo.HandlerFunc {
	return func(c echo.Context) error {
		for i := 0; i < len(headers); i += 2 {
			c.Response().Header().Set(headers[i], headers[i+1])
		}
		return h(c)
	}
}

func TestCaches(t *testing.T) {
	always := func(echo.Context) bool { return true }
	for want, tool := range map[string]webmcp.Tool{"[public, max-age=60] [] [max-age=60]": {}, "[private, no-cache] [] []": {When: always}} {
		for _, flushFirst := range []bool{false, true} {
			a := newApp(webmcp.Config{})
			a.add(tool)
			a.GET("/", withHeaders(func(c echo.Context) error {
				if flushFirst {
					c.Response().Flush()
				}
				_, err := c.Response().Write([]byte(addForm))
				return err
			}, "Content-Type", "text/html", "Cache-Control", "public, max-age=60", "CDN-Cache-Control", "max-age=60"))
			res := a.send("GET /", "").Result()
			equal(t, "cache, cookies", fmt.Sprint(res.Header["Cache-Control"], res.Cookies(), res.Header["Cdn-Cache-Control"]), want)
		}
	}
}

func TestContentSecurityPolicy(t *testing.T) {
	for policy, want := range map[string]string{
		"default-src 'self'": `loader.js" async`,
		"default-src 'nonce-a'; script-src 'strict-dynamic' 'nonce-b/+='; style-src 'nonce-c'": `loader.js" nonce="b/+=" async`,
		`script-src 'nonce-"><b>'`: "NOT <b>",
		"sandbox allow-forms":      "NOT webmcp",
		"default-src 'none'":       "NOT webmcp",
	} {
		a := newApp(webmcp.Config{})
		a.add(everywhere)
		a.GET("/", withHeaders(page(""), "Content-Security-Policy", policy))
		w := a.send("GET /", "")
		contains(t, w.Body.String(), want)
		equal(t, "policy", w.Header().Get("Content-Security-Policy"), policy)
	}
}

func TestScripts(t *testing.T) {
	for _, base := range []string{"", "/app"} {
		a := bare(webmcp.Config{BasePath: base})
		a.Use(func(next echo.HandlerFunc) echo.HandlerFunc { return withHeaders(next, "Set-Cookie", "csrf=secret") }, a.mcp.Middleware())
		a.add(everywhere)
		a.GET("/*", page(`<form method=post action="`+base+`/add">`))
		body := a.send("GET /", "").Body.String()
		contains(t, body, `"path":"`+base+`/add"`, "toolname") // as behind a proxy that strips the base path
		loader := regexp.MustCompile(base + `/_webmcp/\w+/loader.js`).FindString(body)
		for _, path := range []string{loader, strings.TrimPrefix(loader, base)} {
			h := a.send("GET "+path, "").Header()
			equal(t, path, fmt.Sprint(h["Content-Type"], h["Cache-Control"], h["Set-Cookie"]), "[text/javascript; charset=utf-8] [public, max-age=31536000, immutable] []")
		}
		equal(t, "another hash", a.send("GET /_webmcp/old/runtime.js", "").Header().Get("Cache-Control"), "no-store")
		equal(t, "inspector", a.send("GET "+strings.Replace(loader, "loader", "inspector", 1), "").Code, http.StatusNotFound)
	}
}

func TestInspectorIsForThisMachine(t *testing.T) {
	a := bare(webmcp.Config{Inspector: &webmcp.Inspector{}})
	a.Use(func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			c.Request().RemoteAddr = c.QueryParam("from") + ":1234"
			return next(c)
		}
	}, a.mcp.Middleware())
	a.GET("/", page(""))
	contains(t, a.send("GET http://localhost/?from=127.0.0.1", "").Body.String(), `"inspector"`)
	contains(t, a.send("GET http://localhost/?from=192.0.2.1", "").Body.String(), "NOT webmcp")
	contains(t, a.send("GET http://example.com/?from=127.0.0.1", "").Body.String(), "NOT webmcp")
	contains(t, a.send("GET http://localhost/?from=127.0.0.1", "", "X-Forwarded-For", "192.0.2.1").Body.String(), "NOT webmcp")
}

func TestOriginTrialsAndDiagnostics(t *testing.T) {
	token := func(days int) string {
		payload := fmt.Sprintf(`{"origin":"https://example.com:443","feature":"WebMCP","expiry":%d}`, time.Now().AddDate(0, 0, days).Unix())
		return base64.StdEncoding.EncodeToString(append(make([]byte, 69), payload...))
	}
	tokens := []string{token(-1), token(10), token(90)}
	a := newApp(webmcp.Config{OriginTrials: tokens})
	equal(t, "warnings", fmt.Sprint(strings.Count(a.log.String(), "has expired"), strings.Count(a.log.String(), "within 30 days")), "1 1")
	a.add(everywhere)
	a.GET("/", withHeaders(page(""), "Origin-Agent-Cluster", "?0", "Permissions-Policy", "camera=(), tools=()"))
	for range 2 {
		equal(t, "tokens", fmt.Sprint(a.send("GET /", "", "Upgrade-Insecure-Requests", "1").Header()["Origin-Trial"]), fmt.Sprint(tokens))
	}
	for _, cause := range []string{"Origin-Agent-Cluster", "Permissions-Policy", "plain HTTP"} {
		equal(t, cause, strings.Count(a.log.String(), cause), 1)
	}
}

type appContext struct{ echo.Context }

func TestWhenSeesTheAppsOwnContext(t *testing.T) {
	a := newApp(webmcp.Config{})
	a.Use(echo.WrapMiddleware(func(next http.Handler) http.Handler { return next }), func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error { return next(appContext{c}) }
	})
	a.add(webmcp.Tool{Pages: []string{"/"}, When: func(c echo.Context) bool { return c.(appContext).Context != nil }})
	a.GET("/", page(""))
	contains(t, a.send("GET /", "").Body.String(), `"name":"add"`)
	verdict(t, a.call("add", "POST /add", `{"sku":"a"}`), "ok")
}

func TestHideAfterThePageHasBegun(t *testing.T) {
	a := newApp(webmcp.Config{})
	a.add(webmcp.Tool{})
	a.GET("/", func(c echo.Context) error {
		_ = c.HTML(http.StatusOK, "<!doctype html><p>"+strings.Repeat("text ", 200))
		a.mcp.Hide(c, "add")
		_, err := c.Response().Write([]byte(addForm))
		return err
	})
	contains(t, a.send("GET /", "").Body.String(), addForm, "NOT webmcp")
}
