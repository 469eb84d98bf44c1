// Package shop is a small coffee shop. This file declares its routes and tools.
package shop

import (
	"database/sql"
	"embed"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
)

//go:embed static
var static embed.FS

// Shop is the app.
type Shop struct {
	Echo *echo.Echo
	MCP  *webmcp.MCP
	db   *sql.DB
}

// New builds the shop on a database from [OpenDB].
func New(db *sql.DB, config webmcp.Config) *Shop {
	e := echo.New()
	e.HideBanner, e.HidePort = true, true
	s := &Shop{Echo: e, db: db}

	config.Visitor = func(c echo.Context) string { return sessionOf(c).ID }
	config.Audit = s.keepRecord
	config.PerMinute = 600
	s.MCP = webmcp.New(e, config)
	e.StaticFS("/static/", echo.MustSubFS(static, "static"))
	e.Use(
		middleware.Recover(),
		middleware.SecureWithConfig(middleware.SecureConfig{ContentSecurityPolicy: "default-src 'self'", ContentTypeNosniff: "nosniff"}),
		middleware.Gzip(),
		s.MCP.Middleware(),
		s.loadSession,
	)
	s.catalogue()
	s.cart()
	s.account()
	return s
}

var everywhere = []string{"*"}

func (s *Shop) catalogue() {
	webmcp.Handle(s.MCP, s.Echo, "GET /", webmcp.Tool{
		Name: "search_products", Description: "Find coffees by words, roast or price. Without filters, list them all.",
		Pages: everywhere, Redisplay: s.homePage,
	}, s.search, s.showSearch)

	webmcp.Handle(s.MCP, s.Echo, "GET /products/:sku", webmcp.Tool{
		Name: "view_product", Description: "Get one coffee's details and its customers' reviews.",
		Pages: everywhere, Untrusted: true,
	}, s.viewProduct, s.showProduct)

	webmcp.Handle(s.MCP, s.Echo, "GET /shipping", webmcp.Tool{
		Name: "shipping_quote", Description: "Get the price of shipping some bags to a country.",
		Redisplay: s.homePage,
	}, s.quote, func(c echo.Context, q Quote) error { return render(c, "Shipping", shipping(&q)) })

	webmcp.Handle(s.MCP, s.Echo, "POST /subscribers", webmcp.Tool{
		Name: "subscribe", Description: "Subscribe an email address to the monthly newsletter.",
		Redisplay: s.homePage,
	}, s.subscribe, back[None])

	webmcp.Handle(s.MCP, s.Echo, "POST /products/:sku/reviews", webmcp.Tool{
		Name: "write_review", Description: "Draft a review of this coffee for the customer to check and post.",
		When: signedIn, Review: true, Redisplay: s.productPage,
	}, s.writeReview, back[None])
}

func (s *Shop) cart() {
	webmcp.Handle(s.MCP, s.Echo, "GET /cart", webmcp.Tool{
		Name: "view_cart", Description: "List what is in the cart, with the total in dollars.",
		Pages: everywhere,
	}, s.viewCart, showCart)

	webmcp.Handle(s.MCP, s.Echo, "POST /cart/items", webmcp.Tool{
		Name: "add_to_cart", Description: "Add bags of a coffee to the cart.",
		Pages: []string{"/", "/products/:sku"}, LogValues: []string{"sku", "qty"}, Redisplay: s.homePage,
	}, s.add, back[Cart])

	webmcp.Handle(s.MCP, s.Echo, "POST /cart/remove", webmcp.Tool{
		Name: "remove_from_cart", Description: "Take a coffee out of the cart.",
		Pages: everywhere, When: cartHasItems, Redisplay: s.cartPage,
	}, s.remove, back[Cart])

	webmcp.Handle(s.MCP, s.Echo, "POST /orders", webmcp.Tool{
		Name: "place_order", Description: "Order everything in the cart, to be paid on delivery. The customer is asked to approve.",
		Pages: everywhere, When: cartHasItems, Summary: s.orderSummary, Redisplay: s.cartPage,
	}, s.placeOrder, func(c echo.Context, _ Order) error { return seeOther(c, "/cart") })
}

func (s *Shop) account() {
	// Signing in and out are not tools: they are the person's to do.
	forms := s.Echo.Group("/session", middleware.CSRFWithConfig(middleware.CSRFConfig{TokenLookup: "form:_csrf"}))
	forms.GET("", func(c echo.Context) error { return render(c, "Sign in", signInView(c.Get("csrf").(string))) })
	forms.POST("", s.signIn)

	staff := s.Echo.Group("/staff", requireStaff)
	staff.GET("", s.staffPage)
	webmcp.Handle(s.MCP, staff, "POST /price", webmcp.Tool{
		Name: "set_price", Description: "Change the price of a bag of a coffee.",
		When: isStaff, LogValues: []string{"sku", "price"}, Redisplay: s.staffPage,
		Choices: map[string]func(echo.Context) ([]webmcp.Choice, error){"sku": s.productChoices},
	}, s.setPrice, back[Listing])
}

// Scenarios are the inspector's one-click demonstrations.
var Scenarios = []webmcp.Scenario{
	{Name: "Buy a light roast", Steps: []webmcp.Step{
		{Tool: "search_products", Input: map[string]any{"roast": "light"}},
		{Tool: "add_to_cart", Input: map[string]any{"sku": "yirgacheffe", "qty": 2}},
		{Tool: "place_order", Input: map[string]any{"name": "Test Customer", "address": "1 Example Street", "country": "US"}},
	}},
	{Name: "Break a rule", Steps: []webmcp.Step{{Tool: "add_to_cart", Input: map[string]any{"sku": "huila", "qty": 99}}}},
	{Name: "Quote shipping", Steps: []webmcp.Step{{Tool: "shipping_quote", Input: map[string]any{"country": "JP", "bags": 3}}}},
}
