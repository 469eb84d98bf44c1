package main

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync/atomic"

	"github.com/echo-webmcp/echo-webmcp/internal/assets"
	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/test/chrome"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
	"github.com/echo-webmcp/echo-webmcp/webmcptest"
)

// withoutLibrary serves the shop's pages with its tools off and one plain declarative form.
func withoutLibrary() http.Handler {
	s := newShop()
	s.MCP.SetMode(webmcp.NoTools)
	form := regexp.MustCompile(`action="/cart/items"`)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Accept-Encoding")
		page := httptest.NewRecorder()
		s.Echo.ServeHTTP(page, r)
		for name, values := range page.Header() {
			w.Header()[name] = values
		}
		w.WriteHeader(page.Code)
		_, _ = w.Write(form.ReplaceAll(page.Body.Bytes(), []byte(`$0 toolname="add_to_cart" tooldescription="Add" toolautosubmit`)))
	})
}

func inBrowser() {
	var calls, requests atomic.Int64
	race("Chromium: add_to_cart until the page and its tools are current", func() []contender {
		browser := &chrome.Browser{WebMCP: true}
		tb.Cleanup(browser.Close)
		s := newShop()
		ours, plain := browser.Tab(tb), browser.Tab(tb)
		ours.Open(httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			s.Echo.ServeHTTP(w, r)
		})).URL+"/products/huila", "add_to_cart")
		plain.Open(httptest.NewServer(withoutLibrary()).URL + "/products/huila")
		listed := func() { plain.Until("the form's tool", func() bool { return plain.Tool("add_to_cart") != nil }) }
		listed()
		requests.Store(0)
		return []contender{
			{"echo-webmcp, the shop with its templates", func() {
				if calls.Add(1); ours.Call("add_to_cart", `{"qty":2}`).Status != toolkit.OK {
					log.Fatal("the call failed")
				}
			}},
			{"a plain declarative form that navigates", func() {
				plain.Load(func() { plain.Call("add_to_cart", `{"qty":2}`) })
				listed()
			}},
		}
	})
	if calls.Load() > 0 {
		fmt.Printf("  %.2f requests a call\n", float64(requests.Load())/float64(calls.Load()))
	}
	if wanted.MatchString("Sizes") {
		sizes()
	}
}

func sizes() {
	fmt.Println("\nSizes in bytes")
	for _, name := range assets.Names {
		fmt.Printf("  %-14s %6d minified %6d gzipped\n", name, len(assets.Load().Files[name].Text), len(assets.Load().Files[name].Gzip))
	}
	// The same purchase twice: by tools, and by loading the pages of a shop without them.
	v, results := webmcptest.Open(tb, newShop().Echo, "/"), 0
	for _, step := range []struct {
		tool  string
		input map[string]any
	}{
		{"search_products", map[string]any{"roast": "light"}}, {"add_to_cart", map[string]any{"sku": "yirgacheffe", "qty": 2}}, {"view_cart", nil},
		{"place_order", map[string]any{"name": "Test Customer", "address": "1 Example Street", "country": "US"}},
	} {
		r := v.Call(step.tool, step.input)
		if r.Summary != "" {
			r = r.Approve()
		}
		r.WantOK(nil)
		results += len(r.String())
	}
	descriptors := len(regexp.MustCompile(`\n\s*`).ReplaceAll(webmcptest.Open(tb, newShop().Echo, "/").Evals(), nil))
	s, pages := newShop(), 0
	s.MCP.SetMode(webmcp.NoTools)
	counted := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Echo.ServeHTTP(w, r)
		pages += w.(*httptest.ResponseRecorder).Body.Len()
	})
	person := webmcptest.Open(tb, counted, "/")
	person.Open("/?roast=light")
	person.Submit("#add-yirgacheffe", nil)
	person.Open("/cart")
	person.Submit("form.panel", map[string][]string{"name": {"Test Customer"}, "address": {"1 Example Street"}, "country": {"US"}})
	fmt.Printf("  search, add, view, order: %d of results, %d of pages (%.1fx); with the home page's %d of tool descriptions, %.1fx\n",
		results, pages, float64(pages)/float64(results), descriptors, float64(pages)/float64(results+descriptors))
}
