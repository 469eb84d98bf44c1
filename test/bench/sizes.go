package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"

	"github.com/echo-webmcp/echo-webmcp/internal/assets"
	"github.com/echo-webmcp/echo-webmcp/internal/view"
	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/webmcptest"
)

func sizes() {
	if !wanted.MatchString("Sizes") {
		return
	}
	view.Wanted.Store(true)
	fmt.Println("\nSizes in bytes")
	for _, name := range assets.Names {
		fmt.Printf("  %-14s %6d minified %6d gzipped\n", name, len(assets.Load().Files[name].Text), len(assets.Load().Files[name].Gzip))
	}
	off := newShop()
	off.MCP.SetMode(webmcp.NoTools)
	pageSize("the shop's home page, tools off", off.Echo, "document")
	for _, dest := range []string{"document", ""} {
		pageSize("the shop's home page", newShop().Echo, dest)
	}
	purchase()
}

func pageSize(name string, app http.Handler, dest string) {
	r, w := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
	if r.Header.Set("Sec-Fetch-Dest", dest); dest == "" {
		name += ", whole descriptors"
	}
	app.ServeHTTP(w, r)
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	must(z.Write(w.Body.Bytes()))
	check(z.Close())
	fmt.Printf("  %-48s %6d plain %6d gzipped\n", name, w.Body.Len(), zipped.Len())
}

func purchase() {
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
