package main

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync/atomic"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/test/chrome"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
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
	raceWithTemplates("Chromium: add_to_cart until the page and its tools are current", func() []contender {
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
			{"echo-webmcp", func() {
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
	raceWithTemplates("Chromium: the shop's home page, with scripts cached, until its tools are listed", func() []contender {
		browser := &chrome.Browser{WebMCP: true}
		tb.Cleanup(browser.Close)
		open := func(dest string) func() {
			s, tab := newShop(), browser.Tab(tb)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				r.Header.Set("Sec-Fetch-Dest", dest)
				s.Echo.ServeHTTP(w, r)
			}))
			return func() { tab.Open(server.URL, "view_cart") }
		}
		return []contender{{"with ids", open("document")}, {"with whole descriptors", open("")}}
	})
}
