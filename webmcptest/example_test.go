package webmcptest_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"testing"

	"github.com/labstack/echo/v4"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/webmcptest"
)

type order struct {
	Bags int `json:"bags" jsonschema:"minimum=1,maximum=20"`
}

func newApp() *echo.Echo {
	e := echo.New()
	mcp := webmcp.New(e, webmcp.Config{Logger: slog.New(slog.DiscardHandler)})
	e.Use(mcp.Middleware())
	e.GET("/", func(c echo.Context) error { return c.HTML(http.StatusOK, "<!doctype html><h1>Shop</h1>") })
	webmcp.Handle(mcp, e, "POST /orders", webmcp.Tool{Name: "order", Description: "Order bags.", Pages: []string{"/"}, Effect: webmcp.Consequential},
		func(_ echo.Context, in order) (order, error) { return in, nil }, nil)
	return e
}

func Example() {
	t := new(testing.T) // in a test, its own
	v := webmcptest.Open(t, newApp(), "/")
	fmt.Println(v.Tools())

	asked := v.Call("order", order{Bags: 2})
	fmt.Println(asked.Summary)
	fmt.Println(asked.Approve())

	v.CheckContract("order", order{Bags: 2})
	// Output:
	// [order]
	// Order
	// bags: 2
	// {"status":"ok","data":{"bags":2},"page":"/"}
}
