package browser

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/labstack/echo/v4"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/echo-webmcp/echo-webmcp/example/shop"
	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/test/chrome"
)

func withHeader(name, value string, h echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Response().Header().Set(name, strings.ReplaceAll(value, "NONCE", rand.Text()))
		return h(c)
	}
}

// The tab fails the test on any violation.
func TestStrictPolicies(t *testing.T) {
	for _, policy := range []string{
		"default-src 'self'",
		"default-src 'none'; connect-src 'self'; script-src 'nonce-NONCE'",
		"script-src 'nonce-NONCE' 'strict-dynamic'; style-src 'none'; object-src 'none'; base-uri 'none'",
		"default-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'",
	} {
		t.Run(policy, func(t *testing.T) {
			var notes *log[string]
			var e *echo.Echo
			e, _, notes = noteApp(webmcp.Config{Inspector: &webmcp.Inspector{}}, webmcp.Tool{Effect: webmcp.Consequential},
				withHeader("Content-Security-Policy", policy, func(c echo.Context) error {
					return html(`<div id=r data-webmcp-region>` + notes.String() + `<form method=post action=/notes><input name=text></form></div>`)(c)
				}))
			tab := agent.Tab(t)
			tab.Open(serve(t, e).URL, "note")
			waitTakenOver(tab, "note")
			pending := tab.Begin("note", `{"text":"a"}`)
			tab.Click(approve)
			expect(t, pending.Result(), "ok")
			contains(t, "page", tab.Eval("document.body.innerText"), "[a]")
			tab.Wait(inspector + `.querySelector("#toggle")`)
		})
	}
}

func TestPolyfill(t *testing.T) {
	for _, browser := range []*chrome.Browser{plain, agent} {
		e, _, notes := noteApp(webmcp.Config{Polyfill: "/polyfill.js"}, webmcp.Tool{},
			withHeader("Content-Security-Policy", "script-src 'nonce-NONCE'", html(`<p id=r data-webmcp-region></p><form method=post action=/notes><input name=text></form>`)))
		e.File("/polyfill.js", "../node_modules/@w3c/webmcp-polyfill/dist/polyfill.js")
		tab := browser.Tab(t)
		tab.Open(serve(t, e).URL)
		tab.Wait(`await window[Symbol.for("webmcp")]`)
		contains(t, "result", tab.Eval(`document.modelContext.executeTool((await document.modelContext.getTools())[0], {text: "a"})`), `"status":"ok"`)
		equal(t, "notes", notes.String(), "[a]")
		equal(t, "polyfill loaded", tab.Eval(`performance.getEntriesByType("resource").some(e => e.name.endsWith("/polyfill.js"))`), fmt.Sprint(!browser.WebMCP))
	}
}

// Such a host sees no forms, and may call execute without options. It is also the only one here that is shown outputSchema.
func TestHostWithOnlyRegisterTool(t *testing.T) {
	for _, browser := range []*chrome.Browser{plain, agent} {
		s, tab := serveShop(t, webmcp.Config{}), browser.Tab(t)
		chrome.Send(tab, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: `window.listed = {}
			Object.defineProperty(document, "modelContext", {value: Object.freeze({registerTool(tool, {signal}) {
				listed[tool.name] = tool
				signal.onabort = () => delete listed[tool.name]
			}})})`})
		tab.Open(s.URL)
		tab.Wait(`Object.keys(listed).sort().join() === "add_to_cart,search_products,shipping_quote,subscribe,view_cart,view_product"`)
		for _, c := range [][3]string{
			{"shipping_quote", `{country: "US", bags: 2}`, "ok"}, {"search_products", `{query: "none"}`, "ok"}, {"view_product", `{sku: "gayo"}`, "ok"},
			{"add_to_cart", `{sku: "gayo"}`, "ok"}, {"add_to_cart", `{qty: 0}`, "error"}, {"view_cart", ``, "ok"},
		} {
			result := tab.Eval(fmt.Sprintf("listed.%s.execute(%s)", c[0], c[1]))
			contains(t, c[0], result, `"status":"`+c[2])
			schema, _ := jsonschema.UnmarshalJSON(strings.NewReader(tab.Eval("listed." + c[0] + ".outputSchema")))
			value, _ := jsonschema.UnmarshalJSON(strings.NewReader(result))
			compiler := jsonschema.NewCompiler()
			equal(t, "adding the schema", compiler.AddResource("mem:out", schema), nil)
			equal(t, "the result against outputSchema", compiler.MustCompile("mem:out").Validate(value), nil)
			equal(t, "other data passes", compiler.MustCompile("mem:out").Validate(map[string]any{"status": "ok", "data": "x"}) == nil, false)
		}
	}
}

func TestExposedTo(t *testing.T) {
	var inner string
	outer := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `<!doctype html><iframe src=%q allow="tools"></iframe>`, inner)
	}))
	origin := strings.Replace(outer.URL, "127.0.0.1", "localhost", 1)
	e, mcp, notes := noteApp(webmcp.Config{}, webmcp.Tool{ExposedTo: []string{origin}}, html(`<p id=r data-webmcp-region>`))
	webmcp.Handle(mcp, e, "GET /own", webmcp.Tool{Name: "own", Description: "d", Pages: home}, func(echo.Context, none) (none, error) { return none{}, nil }, nil)
	inner = serve(t, e).URL
	tab := agent.Tab(t)
	tab.Open(origin)
	tools := fmt.Sprintf(`(await document.modelContext.getTools({fromOrigins: [%q]}))`, inner)
	tab.Wait(tools + ".length")
	contains(t, "result", tab.Eval(`document.modelContext.executeTool(`+tools+`[0], {text: "framed"})`), `"status":"ok"`)
	equal(t, "tools and notes", tab.Eval(tools+".map(t => t.name)")+notes.String(), `["note"][framed]`)
}

func TestDiagnostics(t *testing.T) {
	for name, value := range map[string]string{"Origin-Agent-Cluster": "?0", "Permissions-Policy": "tools=()", "plain HTTP": ""} {
		t.Run(name, func(t *testing.T) {
			lines := new(logWriter)
			e, _, _ := noteApp(webmcp.Config{Logger: slog.New(slog.NewTextHandler(lines, nil))}, webmcp.Tool{}, withHeader(strings.Fields(name)[0], value, html("Hello")))
			tab, address := agent.Tab(t), serve(t, e).URL
			if value == "" {
				address = strings.Replace(address, "127.0.0.1", "shop.test", 1)
			}
			tab.Open(address)
			contains(t, "the server's log", lines.String(), name)
			if value != "" {
				tab.Wait(`await window[Symbol.for("webmcp")]`)
				contains(t, "the console", fmt.Sprint(tab.Faults()), name)
			}
			equal(t, "tools", len(tab.Tools()), 0)
		})
	}
}

type logWriter struct{ log[string] }

func (w *logWriter) Write(p []byte) (int, error) {
	w.add(string(bytes.TrimSpace(p)))
	return len(p), nil
}

const inspector = `document.querySelector("#webmcp-inspector")?.shadowRoot`

func TestInspector(t *testing.T) {
	for _, browser := range []*chrome.Browser{plain, agent} {
		t.Run(fmt.Sprint("WebMCP=", browser.WebMCP), func(t *testing.T) {
			s, tab := serveShop(t, webmcp.Config{Inspector: &webmcp.Inspector{Scenarios: shop.Scenarios}}), browser.Tab(t)
			press := func(label string) {
				button := fmt.Sprintf(`[...%s?.querySelectorAll("button") ?? []].find(b => b.textContent === %q)`, inspector, label)
				tab.Wait(button)
				tab.Eval(button + ".click()")
			}
			shows := func(text string) {
				tab.Wait(fmt.Sprintf(`%s?.querySelector("aside:not([hidden])").textContent.includes(%q)`, inspector, text))
			}
			tab.Open(s.URL)
			press("Inspector")
			shows("place_order its When is false for this visitor")
			shows("set_price its When is false")
			shows("Lint (0)")
			shows(map[bool]string{true: "shipping_quotereadOnlynative form", false: "taken over: the host has no form tools"}[browser.WebMCP])

			tab.Eval(`(form => { form.sku.value = "gayo"; form.qty.value = "21"; form.requestSubmit() })(` + inspector + `.querySelector("#tool-add_to_cart form"))`)
			shows("must be at most 20")

			press("Buy a light roast")
			tab.Wait(`document.querySelector("dialog")`)
			screenshot(tab, "inspector")
			tab.Click(approve)
			tab.WaitText("Order 1 is placed")
			shows("Calls (4)")
			equal(t, "orders", s.rows(t, `SELECT cents FROM orders`), "3100")
		})
	}
}
