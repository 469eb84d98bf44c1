//go:build !race

package webmcp_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
)

// The race detector empties pools at random, so these counts hold only without it.

func allocations(h http.Handler) float64 {
	r, w := httptest.NewRequest("GET", "/", nil), discard{httptest.NewRecorder()}
	return testing.AllocsPerRun(50, func() {
		clear(w.Header())
		h.ServeHTTP(w, r)
	})
}

func TestARouteWithoutToolsCostsOneAllocation(t *testing.T) {
	for _, kind := range []string{asJSON, "text/html"} {
		a, plain := newApp(webmcp.Config{}), echo.New()
		a.add(webmcp.Tool{Pages: []string{"/other"}})
		for _, e := range []*echo.Echo{a.Echo, plain} {
			e.GET("/", func(c echo.Context) error { return c.Blob(http.StatusOK, kind, []byte("<p>")) })
		}
		equal(t, kind, allocations(a)-allocations(plain), 1)
	}
}

func TestAllocationsDoNotGrowWithThePage(t *testing.T) {
	cost := func(rows int) float64 {
		a := newApp(webmcp.Config{})
		a.add(webmcp.Tool{})
		body := fmt.Appendf(nil, document, strings.Repeat(`<p class="row"><form action="/other"><input name=a></form>`, rows)+addForm)
		a.GET("/", func(c echo.Context) error { return c.HTMLBlob(http.StatusOK, body) })
		return allocations(a)
	}
	if small, large := cost(10), cost(2000); large > small+1 {
		t.Errorf("%v allocations for a small page, and %v for a large one", small, large)
	}
}
