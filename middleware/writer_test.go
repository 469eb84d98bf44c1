package webmcp_test

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
)

var (
	everywhere = webmcp.Tool{Pages: []string{"*"}}
	inserted   = regexp.MustCompile(`<script type="application/json" data-webmcp>.*?</script>|<script src="/_webmcp[^>]*></script>| data-webmcp='[^']*'| tool\w+="[^"]*"`)
	variable   = regexp.MustCompile(`data-webmcp>.*?</script>|data-webmcp='[^']*'|src="[^"]*"`)
)

func TestInsertions(t *testing.T) {
	a := newApp(webmcp.Config{})
	a.add(everywhere)
	a.GET("/", page(addForm+addForm))
	want := `<!doctype html><html><head><meta charset=utf-8><script type="application/json" …<script … async hidden></script></head><body><p>Hello</p>` +
		`<script … hidden></script><form … toolname="add" tooldescription="Add a &lt;product&gt;." toolautosubmit="" method=post action=/add>` +
		`<input toolparamdescription="Product &#34;id&#34;" name=sku><input toolparamdescription="Bags" name=qty></form>` + addForm + `</body></html>`
	equal(t, "page", variable.ReplaceAllString(a.send("GET /", "").Body.String(), "…"), want)
}

func TestWhichFormsMatch(t *testing.T) {
	for markup, want := range map[string]bool{
		`<FORM METHOD='Post' ACTION=" /add?x=1&amp;y#z">`:                        true,
		`<form method=post action="http://example.com/add/">`:                    true,
		`<form method=post action="../add">`:                                     true,
		`<form data-hx-post="/add">`:                                             true,
		`<svg><foreignObject><form method=post action=/add>`:                     true,
		`<form method=post action="https://elsewhere.test/add">`:                 false,
		`<form method=post action="//elsewhere.test/add">`:                       false,
		`<form action=/add>`:                                                     false,
		`<form method=dialog action=/add>`:                                       false,
		`<form method=post action=/add><input name=_method value=DELETE></form>`: false,
		`<form>` + addForm:                                                       false,
		`<!-- ` + addForm + ` -->`:                                               false,
		`<script>"` + addForm + `"</script>`:                                     false,
		`<textarea>` + addForm + `</textarea>`:                                   false,
		`<a title='` + addForm + `'>`:                                            false,
		`<svg>` + addForm + `</svg>`:                                             false,
		`<template>` + addForm + `</template>`:                                   false,
	} {
		a := newApp(webmcp.Config{})
		a.add(webmcp.Tool{})
		a.GET("/in/here", page(markup))
		w := a.send("GET /in/here", "")
		equal(t, markup, strings.Contains(w.Body.String(), `toolname="add"`), want)
		if !want {
			equal(t, "body and headers", fmt.Sprint(w.Body, len(w.Header())), fmt.Sprintf(document, markup)+" 1")
		}
	}
}

func TestAnySplitGivesTheSamePage(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	parts := []string{addForm, "<title>t</title>", "<p>text", "<!-- <form> -->", "<script><!--<script></script>--></script>", "<svg><title/></svg>", "<textarea><form></textarea>",
		"<form action=/other>", "</form>", "<head>", "<body>", "<", strings.Repeat("<i>filler</i>", 60), "<img src='" + strings.Repeat("x", 70_000) + "'>"}
	for range 150 {
		source := "<!doctype html>"
		for range r.IntN(8) {
			source += parts[r.IntN(len(parts))]
		}
		a := newApp(webmcp.Config{})
		a.add([]webmcp.Tool{{}, everywhere}[r.IntN(2)])
		size, flush := 0, false
		a.GET("/", func(c echo.Context) error {
			c.Response().Header().Set("Content-Type", "text/html")
			for piece := range slices.Chunk([]byte(source), size) {
				if _, err := c.Response().Write(piece); err != nil {
					return err
				}
				if flush {
					c.Response().Flush()
				}
			}
			return nil
		})
		var whole string
		for _, size = range []int{len(source), 1, 7, 4096, 13} {
			flush = size == 13
			got := a.send("GET /", "").Body.String()
			if inserted.ReplaceAllString(got, "") != source {
				t.Fatalf("pieces of %d changed the page %.500q to %.500q", size, source, got)
			}
			if got = variable.ReplaceAllString(got, ""); whole == "" {
				whole = got
			} else if got != whole {
				t.Fatalf("pieces of %d gave %.500q, not %.500q", size, got, whole)
			}
		}
	}
}

func TestWritesWithoutHeaders(t *testing.T) {
	a := newApp(webmcp.Config{})
	a.add(everywhere)
	for path, body := range map[string]string{"/page": "<!doctype html><title>minified</title>" + addForm, "/text": "plain " + addForm, "/json": `{"a":"` + addForm + `"}`} {
		a.GET(path, func(c echo.Context) error {
			_, err := io.WriteString(c.Response().Writer, body)
			return err
		})
		equal(t, path, strings.Contains(a.send("GET "+path, "").Body.String(), "toolname"), path == "/page")
	}
}

func TestErrorsAndPanicsStillRender(t *testing.T) {
	a := bare(webmcp.Config{})
	a.Use(middleware.Recover(), a.mcp.Middleware())
	a.add(everywhere)
	a.GET("/error", func(echo.Context) error { return echo.NewHTTPError(http.StatusTeapot, "short and stout") })
	a.GET("/panic", func(echo.Context) error { panic("boom") })
	a.GET("/form", func(c echo.Context) error {
		defer c.Response().Flush()
		return c.HTML(http.StatusUnprocessableEntity, "<!doctype html>"+addForm)
	})
	for path, want := range map[string]string{"/error": "418 short and stout", "/panic": "500 Internal Server Error", "/missing": "404 Not Found", "/form": "422 toolname"} {
		w := a.send("GET "+path, "")
		equal(t, path, fmt.Sprint(w.Code, " ", strings.Count(w.Body.String(), want[4:])), want[:4]+"1")
	}
}

func TestStaticFiles(t *testing.T) {
	a := newApp(webmcp.Config{})
	a.add(webmcp.Tool{})
	withForm, without := fmt.Sprintf(document, addForm), fmt.Sprintf(document, "")
	files := echo.WrapHandler(http.FileServerFS(fstest.MapFS{"a.html": {Data: []byte(withForm), ModTime: time.Now()}, "b.html": {Data: []byte(without), ModTime: time.Now()}}))
	a.Match([]string{"GET", "HEAD"}, "/*", files)
	w := a.send("GET /a.html", "")
	equal(t, "changed", fmt.Sprint(w.Header()["Content-Length"], w.Header()["Last-Modified"], strings.Contains(w.Body.String(), "toolname")), "[] [] true")
	w = a.send("GET /b.html", "")
	equal(t, "untouched", w.Header().Get("Content-Length"), fmt.Sprint(len(without)))
	equal(t, "not modified", a.send("GET /b.html", "", "If-Modified-Since", w.Header().Get("Last-Modified")).Code, http.StatusNotModified)
	equal(t, "range", a.send("GET /a.html", "", "Range", "bytes=5-").Body.String(), withForm[5:])
	w = a.send("HEAD /b.html", "")
	equal(t, "head", fmt.Sprint(w.Code, w.Body.Len(), w.Header()["Content-Length"]), fmt.Sprintf("200 0 [%d]", len(without)))
}

func TestStreamsAndHijacks(t *testing.T) {
	a := newApp(webmcp.Config{})
	a.add(everywhere)
	release := make(chan bool)
	for path, kind := range map[string]string{"/events": "text/event-stream", "/page": "text/html"} {
		a.GET(path, func(c echo.Context) error {
			c.Response().Header().Set("Content-Type", kind)
			_, err := io.WriteString(c.Response(), "<form method=post action=/add><p>first\n")
			c.Response().Flush()
			<-release
			return err
		})
	}
	a.GET("/socket", func(c echo.Context) error {
		conn, _, err := c.Response().Writer.(http.Hijacker).Hijack()
		if err == nil {
			_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n<p>first\n")
			<-release
			err = conn.Close()
		}
		return err
	})
	server := httptest.NewServer(a)
	defer server.Close()
	defer close(release)
	client := http.Client{Timeout: 10 * time.Second}
	for _, path := range []string{"/events", "/page", "/socket"} {
		res, err := client.Get(server.URL + path)
		if err != nil {
			t.Fatal(err)
		}
		line, _ := bufio.NewReader(res.Body).ReadString('\n')
		_ = res.Body.Close()
		equal(t, path, fmt.Sprint(strings.HasSuffix(line, "first\n"), strings.Contains(line, "toolname")), fmt.Sprint(true, path == "/page"))
	}
}

func TestGzip(t *testing.T) {
	zip := middleware.GzipWithConfig(middleware.GzipConfig{MinLength: 50})
	timeout := middleware.TimeoutWithConfig(middleware.TimeoutConfig{Timeout: time.Minute}) //nolint:staticcheck // apps still use it
	for name, mount := range map[string]func(a *app) *echo.Group{
		"after":            func(a *app) *echo.Group { a.Use(zip, a.mcp.Middleware()); return a.Group("") },
		"before":           func(a *app) *echo.Group { a.Use(a.mcp.Middleware(), zip); return a.Group("") },
		"before a group's": func(a *app) *echo.Group { a.Use(a.mcp.Middleware()); return a.Group("", zip, timeout) },
		"on a group":       func(a *app) *echo.Group { return a.Group("", a.mcp.Middleware(), zip) },
		"on both":          func(a *app) *echo.Group { a.Use(a.mcp.Middleware()); return a.Group("", zip, a.mcp.Middleware()) },
	} {
		t.Run(name, func(t *testing.T) {
			a := bare(webmcp.Config{})
			mount(a).GET("/", page(addForm))
			a.add(webmcp.Tool{})
			unzip := func(path string) string {
				r, err := gzip.NewReader(a.send("GET "+path, "", "Accept-Encoding", "gzip").Body)
				if err != nil {
					t.Fatal(err)
				}
				text, _ := io.ReadAll(r)
				return string(text)
			}
			unzip("/")
			got := unzip("/")
			equal(t, "page", inserted.ReplaceAllString(got, ""), fmt.Sprintf(document, addForm))
			warnings := strings.Count(a.log.String(), "after e.Use(middleware.Gzip())")
			if name == "before" {
				equal(t, "warnings", warnings, 1)
				return
			}
			equal(t, "warnings and tools", fmt.Sprint(warnings, strings.Count(got, "toolname")), "0 1")
			contains(t, unzip(regexp.MustCompile(`/_webmcp/[^"]*`).FindString(got)), "document.currentScript")
			verdict(t, a.call("add", "POST /add", `{"sku":"a"}`, "Accept-Encoding", "identity"), "ok")
		})
	}
}

func TestGroupMountLeavesOtherPages(t *testing.T) {
	a := bare(webmcp.Config{})
	a.add(everywhere)
	a.Group("/in", a.mcp.Middleware()).GET("", page(""))
	a.GET("/out", page(addForm))
	contains(t, a.send("GET /in", "").Body.String(), `"name":"add"`)
	contains(t, a.send("GET /out", "").Body.String(), "NOT webmcp")
}

type discard struct{ http.ResponseWriter }

func (discard) Write(p []byte) (int, error) { return len(p), nil }

func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestHugePagesTakeConstantMemory(t *testing.T) {
	for start, filler := range map[string]string{"<p>": strings.Repeat("text ", 200) + "<b>x</b>", `<a title="`: "x", "<form>": strings.Repeat(" ", 2000) + "<input>", "<!--": "x", "<script>": "x"} {
		a := newApp(webmcp.Config{})
		a.add(webmcp.Tool{})
		piece := []byte(strings.Repeat(filler, 1+(64<<10)/len(filler)))
		a.GET("/", func(c echo.Context) error {
			err := c.HTML(http.StatusOK, start)
			for written := 0; written < 100e6 && err == nil; written += len(piece) {
				_, err = c.Response().Write(piece)
			}
			return err
		})
		if used := allocated(func() { a.ServeHTTP(discard{httptest.NewRecorder()}, httptest.NewRequest("GET", "/", nil)) }); used > 2<<20 {
			t.Errorf("100 MB after %s allocated %d bytes", start, used)
		}
	}
}
