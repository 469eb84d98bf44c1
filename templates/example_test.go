package templates_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/templates"
)

// In a .templ file this is
//
//	@templates.Form("subscribe") {
//		@templates.Fields()
//	}
func ExampleForm() {
	type Subscriber struct {
		Email string `json:"email" jsonschema:"format=email"`
	}
	e := echo.New()
	mcp := webmcp.New(e, webmcp.Config{Logger: slog.New(slog.DiscardHandler)})
	e.Use(mcp.Middleware())
	webmcp.Handle(mcp, e, "POST /subscribers", webmcp.Tool{Name: "subscribe", Description: "Subscribe."},
		func(echo.Context, Subscriber) (bool, error) { return true, nil }, nil)

	e.GET("/", func(c echo.Context) error {
		var html strings.Builder
		err := templates.Form("subscribe").Render(templ.WithChildren(c.Request().Context(), templates.Fields()), &html)
		fmt.Println(strings.ReplaceAll(html.String(), "><", ">\n<"))
		return err
	})
	e.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil))
	// Output:
	// <form method="POST" action="/subscribers" toolname="subscribe" tooldescription="Subscribe." toolautosubmit>
	// <div class="webmcp-field">
	// <label for="subscribe-email">Email</label>
	// <input name="email" id="subscribe-email" required type="email">
	// </div>
	// </form>
}
