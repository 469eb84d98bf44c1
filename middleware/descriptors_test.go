package webmcp_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
)

var (
	descriptorID = regexp.MustCompile(`"([0-9a-f]{16})"`)
	scriptFolder = regexp.MustCompile(`/_webmcp/\w+/`)
)

func always(echo.Context) bool { return true }

func TestOnlyAPrivateNavigationGetsIDs(t *testing.T) {
	for name, c := range map[string]struct {
		when    func(echo.Context) bool
		line    string
		headers []string
		byID    bool
	}{
		"a navigation":            {always, "GET /", []string{"Sec-Fetch-Dest", "document"}, true},
		"a frame":                 {always, "GET /", []string{"Sec-Fetch-Dest", "iframe"}, true},
		"a page that caches keep": {nil, "GET /", []string{"Sec-Fetch-Dest", "document"}, false},
		"the answer to a post":    {always, "POST /", []string{"Sec-Fetch-Dest", "document"}, false},
		"a boosted link":          {always, "GET /", []string{"Sec-Fetch-Dest", "empty", "HX-Request", "true", "HX-Boosted", "true"}, false},
		"no browser":              {always, "GET /", nil, false},
	} {
		t.Run(name, func(t *testing.T) {
			a := newApp(webmcp.Config{})
			a.add(webmcp.Tool{When: c.when})
			a.Any("/", page(addForm))
			w := a.send(c.line, "", c.headers...)
			equal(t, "an id", descriptorID.MatchString(w.Body.String()), c.byID)
			equal(t, "a schema", strings.Contains(w.Body.String(), "inputSchema"), !c.byID)
			if c.byID {
				equal(t, "caching", w.Header().Get("Cache-Control"), "private, no-cache")
			}
		})
	}
}

func TestAnyInstanceDescribesThePagesIDsAndNoOthers(t *testing.T) {
	instance := func() *app {
		a := newApp(webmcp.Config{})
		a.add(webmcp.Tool{Pages: []string{"/"}, When: always})
		for name, when := range map[string]bool{"open": true, "staff": false} {
			tool := webmcp.Tool{Name: name, Description: "d", Pages: []string{"/"}, When: func(echo.Context) bool { return when }}
			webmcp.Handle(a.mcp, a, "POST /"+name, tool, func(echo.Context, none) (none, error) { return none{}, nil }, nil)
		}
		a.GET("/", page(""))
		return a
	}
	body := instance().send("GET /", "", "Sec-Fetch-Dest", "document").Body.String()
	var ids []string
	for _, m := range descriptorID.FindAllStringSubmatch(body, -1) {
		ids = append(ids, m[1])
	}
	if slices.Sort(ids); len(ids) != 2 {
		t.Fatalf("ids %q in %s", ids, body)
	}
	other, folder := instance(), "GET "+scriptFolder.FindString(body)
	w := other.send(folder+ids[0]+"-"+ids[1]+".json", "")
	contains(t, w.Body.String(), `"name":"add"`, `"name":"open"`, "NOT staff", `{"`+ids[0]+`":{`)
	equal(t, "caching", w.Header().Get("Cache-Control"), "private, max-age=31536000, immutable")
	for list, known := range map[string]int{"": 0, "staff": 0, "0000000000000000-" + ids[0]: 1, ids[1] + "-" + ids[0]: 1, ids[0] + "-" + ids[0]: 1} {
		w := other.send(folder+list+".json", "")
		equal(t, list, strings.Count(w.Body.String(), "inputSchema"), known)
		equal(t, list, w.Header().Get("Cache-Control"), "no-store")
	}
}
