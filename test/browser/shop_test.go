package browser

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/test/chrome"
)

const delivery = `{"name":"Test Customer","address":"1 Example Street","country":"US"}`

func TestPurchase(t *testing.T) {
	s, tab := serveShop(t, webmcp.Config{}), agent.Tab(t)
	tab.Open(s.URL, "search_products", "subscribe")
	waitTakenOver(tab, "subscribe")
	equal(t, "tools", strings.Join(tab.Tools(), " "), "add_to_cart search_products shipping_quote subscribe view_cart view_product")
	screenshot(tab, "home")

	found := call(t, tab, "search_products", `{"roast":"light","max_price":16.5}`, "ok")
	equal(t, "found", string(found.Data), `{"products":[{"sku":"yirgacheffe","name":"Yirgacheffe","price":15.5,"roast":"light"}]}`)
	equal(t, "cards and filters", tab.Eval(`[document.querySelectorAll(".card").length, document.querySelector("[name=roast]").value, location.search]`),
		`[1,"light","?max_price=16.5&roast=light"]`)

	s.take()
	added := call(t, tab, "add_to_cart", `{"sku":"yirgacheffe","qty":2}`, "ok")
	equal(t, "place_order is listed by then", tab.Tool("place_order") != nil, true)
	equal(t, "result", added.Raw, `{"status":"ok","data":{"items":[{"sku":"yirgacheffe","qty":2}],"total":31},"page":"/?max_price=16.5&roast=light"}`)
	equal(t, "requests", fmt.Sprint(s.take()), "[POST /cart/items agent GET /]")
	contains(t, "page", tab.Eval("document.body.innerText"), "Cart · 2 bags\n\nAdded 2 bags of Yirgacheffe.")
	waitStatus(t, tab, "add to cart, done")

	contains(t, "reviews", string(call(t, tab, "view_product", `{"sku":"huila"}`, "ok").Data), `"reviews":[{"rating":4`)
	equal(t, "untrusted", tab.Tool("view_product").Annotations.UntrustedContent, true)
	equal(t, "cart", string(call(t, tab, "view_cart", `{}`, "ok").Data), `{"items":[{"sku":"yirgacheffe","qty":2}],"total":31}`)
	loads, _ := tab.Counts()
	equal(t, "page loads", loads, 1)

	equal(t, "consequential", tab.Tool("place_order").Annotations.Consequential, true)
	order := tab.Begin("place_order", delivery)
	tab.Wait(`document.querySelector("dialog")?.innerText.includes("Place the order: 2 bags, $31.00")`)
	screenshot(tab, "approval")
	equal(t, "orders before approval", s.rows(t, `SELECT count(*) FROM orders`), "0")
	tab.Load(func() { tab.Click(approve) })
	equal(t, "page", expect(t, order.Result(), "ok").Page, "/cart")
	tab.WaitText("Order 1 is placed")
	tab.WaitTools("view_cart")
	equal(t, "tools", strings.Join(tab.Tools(), " "), "search_products view_cart view_product")
	equal(t, "order", s.rows(t, `SELECT name || cents FROM orders UNION ALL SELECT sku || qty FROM order_items`), "Test Customer3100 yirgacheffe2")
	equal(t, "cart rows", s.rows(t, `SELECT count(*) FROM cart_items`), "0")

	s.signIn(tab, "staff")
	tab.WaitText("approved in the page")
	screenshot(tab, "staff")
	equal(t, "audit", s.rows(t, `SELECT tool FROM calls`), "search_products add_to_cart view_product view_cart place_order")
}

func TestFixedParameter(t *testing.T) {
	s, tab := serveShop(t, webmcp.Config{}), agent.Tab(t)
	tab.Open(s.URL+"/products/huila", "add_to_cart")
	waitTakenOver(tab, "add_to_cart")
	equal(t, "sku is asked for", strings.Contains(string(tab.Tool("add_to_cart").InputSchema), "sku"), false)
	equal(t, "write_review when signed out", tab.Tool("write_review") == nil, true)
	call(t, tab, "add_to_cart", `{"sku":"gayo"}`, "invalid_input")
	call(t, tab, "add_to_cart", `{}`, "ok")
	equal(t, "cart", s.rows(t, `SELECT sku || qty FROM cart_items`), "huila1")
	tab.Open(s.URL+"/cart", "remove_from_cart")
	screenshot(tab, "cart")
	waitTakenOver(tab, "remove_from_cart")
	call(t, tab, "remove_from_cart", `{"sku":"huila"}`, "ok")
	equal(t, "tools", strings.Join(tab.Tools(), " "), "search_products view_cart view_product")
}

func TestBrokenRulesAreRefused(t *testing.T) {
	s, tab := serveShop(t, webmcp.Config{}), agent.Tab(t)
	s.signIn(tab, "customer")
	tab.WaitTools("add_to_cart", "shipping_quote")
	waitTakenOver(tab, "subscribe")
	long := strings.Repeat("x", 41)
	for _, c := range []struct{ tool, path, input, form, field string }{
		{"add_to_cart", "/cart/items", `{"sku":"huila","qty":21}`, "sku=huila&qty=21", "qty"},
		{"add_to_cart", "/cart/items", `{"sku":"huila","qty":0}`, "sku=huila&qty=0", "qty"},
		{"add_to_cart", "/cart/items", `{"sku":"huila","qty":1.5}`, "sku=huila&qty=1.5", "qty"},
		{"add_to_cart", "/cart/items", `{"sku":"huila","qty":"2"}`, "sku=huila&qty=two", "qty"},
		{"add_to_cart", "/cart/items", `{"qty":1}`, "qty=1", "sku"},
		{"add_to_cart", "/cart/items", `{"sku":"huila","QTY":99}`, "sku=huila&QTY=99", "QTY"},
		{"subscribe", "/subscribers", `{"email":"nobody"}`, "email=nobody", "email"},
		{"subscribe", "/subscribers", `{"email":"a@example.com","name":"` + long + `"}`, "email=a@example.com&name=" + long, "name"},
	} {
		equal(t, c.input, call(t, tab, c.tool, c.input, "invalid_input").Fields[0].Path, c.field)
		for kind, body := range map[string]string{"application/json": c.input, "application/x-www-form-urlencoded": c.form} {
			res, err := http.Post(s.URL+c.path, kind, strings.NewReader(body))
			if err != nil {
				t.Fatal(err)
			}
			_, _ = io.Copy(io.Discard, res.Body)
			_ = res.Body.Close()
			equal(t, "unmarked "+body, res.StatusCode, http.StatusUnprocessableEntity)
		}
	}
	equal(t, "native", isNative(tab, "shipping_quote"), true)
	for _, input := range []string{`{"country":"FR","bags":1}`, `{"country":"US","bags":21}`, `{"country":"US"}`, `{"bags":1}`, `{"country":"US","bags":1,"x":1}`} {
		call(t, tab, "shipping_quote", input, "refused by the browser")
	}
	// The browser does not check lengths, so this one is the server's to refuse.
	tab.Open(s.URL+"/products/huila", "write_review")
	equal(t, "native", isNative(tab, "write_review"), true)
	review := tab.Begin("write_review", `{"rating":5,"text":"`+strings.Repeat("x", 501)+`"}`)
	tab.Wait(`document.querySelector(":tool-form-active")`)
	tab.Click("form.panel button")
	equal(t, "field", expect(t, review.Result(), "invalid_input").Fields[0].Path, "text")

	equal(t, "rows", s.rows(t, `SELECT count(*) FROM cart_items UNION ALL SELECT count(*) FROM subscribers UNION ALL SELECT count(*) FROM reviews`), "0 0 2")
	equal(t, "calls that ran", s.rows(t, `SELECT count(*) FROM calls WHERE decision != 'refused'`), "0")
}

func TestNativeRead(t *testing.T) {
	s, tab := serveShop(t, webmcp.Config{}), agent.Tab(t)
	tab.Open(s.URL, "shipping_quote")
	s.take()
	for range 3 {
		equal(t, "quote", string(call(t, tab, "shipping_quote", `{"country":"JP","bags":4}`, "ok").Data), `{"country":"JP","bags":4,"price":15}`)
		contains(t, "page", tab.Eval("document.body.innerText"), "4 bags to JP: $15.00")
		// An omitted field must not keep the value of the call before, whether that one passed or not.
		call(t, tab, "shipping_quote", `{"bags":2}`, "refused by the browser")
		call(t, tab, "shipping_quote", `{"country":"US"}`, "refused by the browser")
	}
	equal(t, "requests", fmt.Sprint(s.take()), "[GET /shipping agent GET /shipping agent GET /shipping agent]")
	equal(t, "still native", isNative(tab, "shipping_quote"), true)
	equal(t, "autosubmit", tab.Tool("shipping_quote").Annotations.Autosubmit, true)

	tab.Type("#shipping_quote-bags", "7")
	waitTakenOver(tab, "shipping_quote")
	call(t, tab, "shipping_quote", `{"country":"US"}`, "invalid_input")
	call(t, tab, "shipping_quote", `{"country":"US","bags":1}`, "ok")
	equal(t, "draft", tab.Eval(`document.querySelector("#shipping_quote-bags").value`), "7")
}

func TestReviewedForm(t *testing.T) {
	for _, native := range []bool{true, false} {
		t.Run(fmt.Sprint("native=", native), func(t *testing.T) {
			s, tab := serveShop(t, webmcp.Config{}), agent.Tab(t)
			s.signIn(tab, "customer")
			tab.Open(s.URL+"/products/gayo", "write_review")
			draft := ""
			if !native {
				draft = "my own draft"
				tab.Type("#write_review-text", draft)
				waitTakenOver(tab, "write_review")
			}
			equal(t, "native", isNative(tab, "write_review"), native)
			const text = `document.querySelector("#write_review-text").value`

			cancelled := tab.Begin("write_review", `{"rating":1,"text":"Withdrawn"}`)
			tab.Wait(text + ` === "Withdrawn"`)
			cancelled.Cancel()
			expect(t, cancelled.Result(), "refused by the browser: Canceled")
			tab.Wait(fmt.Sprintf("%s === %q", text, draft))

			review := tab.Begin("write_review", `{"rating":4,"text":"Earthy\n<b>and</b> sweet"}`)
			tab.Wait(text + `.startsWith("Earthy")`)
			screenshot(tab, "product")
			equal(t, "reviews before the click", s.rows(t, `SELECT count(*) FROM reviews`), "2")
			tab.Type("#write_review-rating", "3")
			tab.Click("form.panel button")
			equal(t, "stale", expect(t, review.Result(), "ok").Stale, false)
			equal(t, "review", s.rows(t, `SELECT rating || text FROM reviews WHERE sku = 'gayo'`), "3Earthy\n<b>and</b> sweet")
			contains(t, "page", tab.Eval("document.body.innerText"), "<b>and</b> sweet")
			equal(t, "form afterwards", tab.Eval(text), draft)
		})
	}
}

func TestDecimalArrivesIntact(t *testing.T) {
	s, tab := serveShop(t, webmcp.Config{}), agent.Tab(t)
	s.signIn(tab, "staff")
	tab.WaitTools("set_price")
	waitTakenOver(tab, "set_price")
	call(t, tab, "set_price", `{"sku":"huila","price":12345.67}`, "ok")
	call(t, tab, "set_price", `{"sku":"huila","price":1.005}`, "invalid_input")
	contains(t, "choices", call(t, tab, "set_price", `{"sku":"tea","price":1}`, "invalid_input").Fields[0].Message, `"huila"`)
	equal(t, "price", s.rows(t, `SELECT cents FROM products WHERE sku = 'huila'`), "1234567")

	// Back must not bring the tool back after signing out.
	s.signIn(tab, "")
	tab.WaitTools("view_cart")
	tab.Load(func() { tab.Eval("history.go(-2)") })
	tab.Wait(`location.pathname === "/staff" || location.pathname === "/session"`)
	tab.WaitGone("set_price")
}

func TestDraftIsNeitherSentNorLost(t *testing.T) {
	s, tab := serveShop(t, webmcp.Config{}), agent.Tab(t)
	tab.Open(s.URL, "subscribe")
	tab.Type("#subscribe-name", "Half-typed")
	waitTakenOver(tab, "subscribe")
	call(t, tab, "subscribe", `{"email":"a@example.com"}`, "ok")
	call(t, tab, "subscribe", `{"email":"b@example.com","name":"two\nlines"}`, "ok")
	call(t, tab, "subscribe", `{"email":"c@example.com"}`, "ok")
	equal(t, "subscribers", s.rows(t, `SELECT email || ':' || name FROM subscribers`), "a@example.com: b@example.com:two\nlines c@example.com:")

	// The order leads to /cart, but the page holds typing.
	call(t, tab, "add_to_cart", `{"sku":"huila"}`, "ok")
	order := tab.Begin("place_order", delivery)
	tab.Click(approve)
	result := expect(t, order.Result(), "ok")
	equal(t, "stale", fmt.Sprint(result.Stale, result.Page), "true/")
	equal(t, "place_order is gone", tab.Tool("place_order") == nil, true)
	waitStatus(t, tab, "out of date")
	equal(t, "draft", tab.Eval(`document.querySelector("#subscribe-name").value`), "Half-typed")
	tab.Open(s.URL + "/cart")
	tab.WaitText("Order 1 is placed") // the flash message has waited
}

func TestPageFromPostIsNotReloaded(t *testing.T) {
	s, tab := serveShop(t, webmcp.Config{}), agent.Tab(t)
	tab.Open(s.URL, "subscribe")
	tab.Eval(`document.querySelector("[action='/subscribers']").noValidate = true`)
	tab.Type("#subscribe-email", "nobody")
	tab.Load(func() { tab.Click("[action='/subscribers'] button") })
	tab.WaitText("Email must be an email address")
	tab.WaitTools("add_to_cart")
	waitTakenOver(tab, "add_to_cart")
	s.take()
	equal(t, "stale", call(t, tab, "add_to_cart", `{"sku":"huila"}`, "ok").Stale, true)
	equal(t, "place_order is listed", tab.Tool("place_order") != nil, true)
	equal(t, "requests", fmt.Sprint(s.take()), "[POST /cart/items agent GET / probe]")
	equal(t, "kept value", tab.Eval(`document.querySelector("#subscribe-email").value`), "nobody")
}

func TestShopWithoutScript(t *testing.T) {
	s, tab := serveShop(t, webmcp.Config{}), plain.Tab(t)
	chrome.Send(tab, cdp.Command[map[string]bool, cdp.Empty]{Method: "Emulation.setScriptExecutionDisabled"}, map[string]bool{"value": true})
	tab.Open(s.URL + "/?" + url.Values{"query": {" cocoa "}, "roast": {""}, "max_price": {""}}.Encode())
	tab.Type("#add-huila-qty", "3")
	tab.Load(func() { tab.Click("#add-huila button") })
	tab.WaitText("Added 3 bags of Huila.")
	tab.Open(s.URL + "/cart")
	tab.Type("#place_order-name", "   ")
	tab.Type("#place_order-address", "1 Example Street")
	tab.Eval(`document.querySelector("#place_order-country").value = "DE"`)
	tab.Load(func() { tab.Click("form.panel button") })
	tab.WaitText("Name is required.")
	equal(t, "kept", tab.Eval(`[...document.querySelectorAll("form.panel [id^=place_order]:not(p)")].map(c => c.value)`), `["   ","1 Example Street","DE"]`)
	tab.Type("#place_order-name", " Test Customer ")
	tab.Load(func() { tab.Click("form.panel button") })
	tab.WaitText("Order 1 is placed: $42.00")
	equal(t, "order", s.rows(t, `SELECT name FROM orders`), "Test Customer")
}

func TestOnlyTheLoaderWithoutWebMCP(t *testing.T) {
	s, tab := serveShop(t, webmcp.Config{}), plain.Tab(t)
	tab.Open(s.URL)
	equal(t, "scripts", tab.Eval(`[...new Set(performance.getEntriesByType("resource").map(e => e.name.split("/").pop()).filter(n => n.endsWith(".js")))]`), `["loader.js"]`)
}

func TestBackToBackInPlace(t *testing.T) {
	s, tab := serveShop(t, webmcp.Config{}), agent.Tab(t)
	tab.Open(s.URL, "add_to_cart")
	waitTakenOver(tab, "add_to_cart")
	expect(t, tab.Call("add_to_cart", `{"sku":"huila"}`), "ok")
	_, before := tab.Counts()
	for i := 2; i <= 300; i++ {
		contains(t, "cart", string(expect(t, tab.Call("add_to_cart", `{"sku":"huila"}`), "ok").Data), fmt.Sprintf(`"qty":%d}`, i))
	}
	loads, after := tab.Counts()
	equal(t, "page loads and tool changes", fmt.Sprint(loads, after-before), "1 0")
	equal(t, "bags", s.rows(t, `SELECT qty FROM cart_items`), "300")
}
