package webmcp_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/labstack/echo/v4"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// callTool makes a call as any HTTP client can, and prints the result.
func callTool(e *echo.Echo, tool, path, input string) {
	r := httptest.NewRequest(http.MethodPost, path, strings.NewReader(input))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("WebMCP-Tool", tool)
	w := httptest.NewRecorder()
	e.ServeHTTP(w, r)
	fmt.Println(w.Body)
}

func ExampleHandle() {
	type AddInput struct {
		SKU string `json:"sku" jsonschema_description:"Product id"`
		Qty int    `json:"qty" jsonschema:"minimum=1,maximum=20,default=1"`
	}
	e := echo.New()
	mcp := webmcp.New(e, webmcp.Config{Logger: slog.New(slog.DiscardHandler)})
	e.Use(mcp.Middleware())

	webmcp.Handle(mcp, e, "POST /cart/items", webmcp.Tool{Name: "add_to_cart", Description: "Add a product to the cart."},
		func(_ echo.Context, in AddInput) (AddInput, error) { return in, nil },
		func(c echo.Context, _ AddInput) error { return c.Redirect(http.StatusSeeOther, "/cart") })

	callTool(e, "add_to_cart", "/cart/items", `{"sku": "huila"}`)
	callTool(e, "add_to_cart", "/cart/items", `{"sku": "huila", "qty": 21}`)
	// Output:
	// {"status":"ok","data":{"sku":"huila","qty":1}}
	// {"status":"error","code":"invalid_input","message":"The input is not valid, so nothing was done.","fields":[{"path":"qty","message":"must be at most 20"}]}
}

func ExampleMCP_Expose() {
	e := echo.New()
	mcp := webmcp.New(e, webmcp.Config{Logger: slog.New(slog.DiscardHandler)})
	e.Use(mcp.Middleware())

	// The app's own handler, which answers 200 either way.
	e.POST("/todos", func(c echo.Context) error {
		if c.FormValue("todo_title") == "Buy tea" {
			return c.HTML(http.StatusOK, `<p class="error">That is already on the list.</p>`)
		}
		return c.HTML(http.StatusOK, `<p class="saved">Saved.</p>`)
	})

	type NewTodo struct {
		Title string `json:"title" form:"todo_title" validate:"required,max=80"`
	}
	mcp.Expose("POST /todos", webmcp.Tool{
		Name: "add_todo", Description: "Add a to-do.", Input: toolkit.For[NewTodo](), Success: ".saved", Failure: ".error",
	})

	callTool(e, "add_todo", "/todos", `{"title": "Buy milk"}`)
	callTool(e, "add_todo", "/todos", `{"title": "Buy tea"}`)
	// Output:
	// {"status":"ok"}
	// {"status":"error","code":"rejected","message":"That is already on the list."}
}
