package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/invopop/jsonschema"
	"github.com/labstack/echo/v4"
	"github.com/tdewolff/parse/v2"
	lexer "github.com/tdewolff/parse/v2/html"
	"golang.org/x/net/html"

	"github.com/echo-webmcp/echo-webmcp/example/shop"
	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
)

const toolForm = `<form method="post" action="/signup"><label>Name <input name="name"></label><label>Email <input type="email" name="email"></label><button>Join</button></form>`

// realPage returns about size bytes of the Go specification's HTML, which every Go installation has, or of the file in PAGE.
func realPage(size int, first, last string) []byte {
	path := os.Getenv("PAGE")
	if path == "" {
		path = filepath.Join(goRoot(), "doc", "go_spec.html")
	}
	source := must(os.ReadFile(path))
	text := bytes.Repeat(source, 1+size/len(source))[:size]
	text = text[:bytes.LastIndex(text, []byte("</"))]
	return slices.Concat([]byte("<!doctype html><html><head><title>Page</title></head><body>"+first), text, []byte(last+"</body></html>"))
}

// rowsPage is dense markup: a table with a form in each row.
func rowsPage(size int) []byte {
	page := []byte(`<!doctype html><html><head><title>Rows</title></head><body><table class="table">`)
	for i := 0; len(page) < size; i++ {
		page = fmt.Appendf(page, `<tr id="row-%[1]d" class="border-b hover:bg-gray-50"><td class="px-4 py-2"><a href="/items/%[1]d" class="link">Item %[1]d</a></td>
<td class="px-4 py-2 text-right"><span class="badge">In stock</span></td><td><form method="post" action="/items/%[1]d"><input type="hidden" name="t" value="x"><button class="btn btn-sm">Pin</button></form></td></tr>`, i)
	}
	return append(page, "</table>"+toolForm+"</body></html>"...)
}

// inPieces writes a page as templ does.
func inPieces(page []byte) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Response().Header().Set(contentType, "text/html")
		for piece := range slices.Chunk(page, 4096) {
			if _, err := c.Response().Write(piece); err != nil {
				return err
			}
		}
		return nil
	}
}

func pageApp(page []byte) *echo.Echo {
	e, mcp := newApp()
	e.GET("/", inPieces(page))
	e.POST("/items/:id", echo.NotFoundHandler)
	webmcp.Handle(mcp, e, "POST /signup", webmcp.Tool{Name: "signup", Description: "Join."}, doNothing[signup], nil)
	return e
}

func lexers(page []byte) []contender {
	scratch := make([]byte, len(page), len(page)+1)
	copy(scratch, page) // the lexer lower-cases in place
	return []contender{
		{"echo-webmcp, through Echo", exchange(pageApp(page), "GET", "/", "", `toolname="signup"`)},
		{"tdewolff's lexer, only lexing", func() {
			for l := lexer.NewLexer(parse.NewInputBytes(scratch)); ; {
				if kind, _ := l.Next(); kind == lexer.ErrorToken {
					return
				}
			}
		}},
		{"x/net/html's tokenizer", func() {
			for z := html.NewTokenizer(bytes.NewReader(page)); z.Next() != html.ErrorToken; {
			}
		}},
	}
}

func rewriting() {
	for _, kb := range []int{10, 100, 1000} {
		race(fmt.Sprintf("Rewrite a real page of %d KB, form at the end", kb), func() []contender { return lexers(realPage(kb*1000, "", toolForm)) })
	}
	for _, kb := range []int{100, 1000} {
		race(fmt.Sprintf("Rewrite a table of %d KB with a form in each row", kb), func() []contender { return lexers(rowsPage(kb * 1000)) })
	}
	for _, kb := range []int{100, 1000} {
		race(fmt.Sprintf("Rewrite a page of %d KB with no form left to find", kb), func() []contender {
			page, bare := realPage(kb*1000, toolForm, ""), echo.New()
			bare.GET("/", inPieces(page))
			return []contender{{"echo-webmcp", exchange(pageApp(page), "GET", "/", "", "toolname")}, {"copying it, through Echo", exchange(bare, "GET", "/", "", "form")}}
		})
	}
}

// manyTools declares n tools; the first 50 are on "/", for visitors who are signed in.
func manyTools(n int) *echo.Echo {
	e, mcp := newApp()
	e.GET("/", func(c echo.Context) error { return c.HTML(http.StatusOK, "<!doctype html><title>t</title><p>Hello") })
	for i := range n {
		tool := webmcp.Tool{Name: fmt.Sprint("tool_", i), Description: "Sign a customer up.", Pages: []string{fmt.Sprint("/page/", i/50)}, When: signedIn}
		if i < 50 {
			tool.Pages = []string{"/"}
		}
		webmcp.Handle(mcp, e, fmt.Sprint("POST /tools/", i), tool, doNothing[signup], nil)
	}
	return e
}

func signedIn(c echo.Context) bool { return c.Request().Host != "" }

func marshalledManifest() *echo.Echo {
	type tool struct {
		Name        string             `json:"name"`
		Description string             `json:"description"`
		InputSchema *jsonschema.Schema `json:"inputSchema"`
	}
	tools := slices.Repeat([]tool{{"tool", "Sign a customer up.", (&jsonschema.Reflector{DoNotReference: true}).Reflect(signup{})}}, 50)
	e := echo.New()
	e.GET("/", func(c echo.Context) error {
		return c.HTML(http.StatusOK, "<!doctype html><title>t</title><script>"+string(must(json.Marshal(tools)))+"</script><p>Hello")
	})
	return e
}

func serving() {
	for _, kind := range []string{asJSON, "text/html"} {
		race("A route with no tools: "+kind, func() []contender {
			ours, mcp := newApp()
			bare := echo.New()
			webmcp.Handle(mcp, ours, "POST /signup", webmcp.Tool{Name: "signup", Description: "Join.", Pages: []string{"/join"}}, doNothing[signup], nil)
			content := []byte("<p>" + strings.Repeat("text ", 200))
			for _, e := range []*echo.Echo{ours, bare} {
				e.GET("/items/:id", func(c echo.Context) error { return c.Blob(http.StatusOK, kind, content) })
			}
			run := exchange(ours, "GET", "/items/7", "", "text")
			return []contender{{"echo-webmcp", run}, {"bare Echo", exchange(bare, "GET", "/items/7", "", "text")}, {withTemplates, run}}
		})
	}
	race("A manifest of 50 tools chosen per visitor", func() []contender {
		return []contender{
			{"echo-webmcp, 1,000 declared, whole descriptors", exchange(manyTools(1000), "GET", "/", "", "tool_49", "Sec-Fetch-Dest", "")},
			{"echo-webmcp, 50 declared, whole descriptors", exchange(manyTools(50), "GET", "/", "", "tool_49", "Sec-Fetch-Dest", "")},
			{"echo-webmcp, 1,000 declared, ids", exchange(manyTools(1000), "GET", "/", "", `"tool_49","id"`)},
			{"marshalling cached schemas", exchange(marshalledManifest(), "GET", "/", "", "properties")},
		}
	})
	race("Two cores: 400 pages of 10 KB", func() []contender {
		e := pageApp(realPage(10_000, "", toolForm))
		runs := []func(){exchange(e, "GET", "/", "", "toolname"), exchange(e, "GET", "/", "", "toolname")}
		return []contender{{"two goroutines", func() { together(200, runs...) }}, {"one goroutine", func() { together(400, runs[0]) }}}
	})
	raceWithTemplates("The shop's home page over loopback, 40 requests", homePage)
}

func together(times int, runs ...func()) {
	var wg sync.WaitGroup
	for _, run := range runs {
		wg.Go(func() {
			for range times {
				run()
			}
		})
	}
	wg.Wait()
}

func newShop() *shop.Shop {
	return shop.New(must(shop.OpenDB(filepath.Join(scratchDir(), "shop.db"))), config())
}

// The shop's forms are templ components that need the middleware, so its rival is the same shop with every tool off:
// nothing is chosen, scanned or inserted.
func homePage() []contender {
	load := func(mode webmcp.Mode, encoding string) func() {
		s := newShop()
		s.MCP.SetMode(mode)
		server := httptest.NewServer(s.Echo)
		get := func() {
			r := must(http.NewRequest(http.MethodGet, server.URL, nil))
			r.Header = http.Header{"Accept-Encoding": {encoding}, "Cookie": {"session=s"}, "Sec-Fetch-Dest": {"document"}}
			res, err := server.Client().Do(r)
			check(err)
			must(io.Copy(io.Discard, res.Body))
			check(res.Body.Close())
		}
		return func() { together(20, get, get) }
	}
	return []contender{
		{"with tools, gzip", load(webmcp.AllTools, "gzip")}, {"tools off, gzip", load(webmcp.NoTools, "gzip")},
		{"with tools, uncompressed", load(webmcp.AllTools, "identity")}, {"tools off, uncompressed", load(webmcp.NoTools, "identity")},
	}
}
