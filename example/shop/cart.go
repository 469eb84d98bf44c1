package shop

import (
	"cmp"
	"fmt"

	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// A Line is one coffee in a cart.
type Line struct {
	SKU   string `json:"sku"`
	Qty   int    `json:"qty"`
	Name  string `json:"-"`
	Price Money  `json:"-"`
}

// Cart is the result of the cart's tools.
type Cart struct {
	Items []Line `json:"items"`
	Total Money  `json:"total"`
}

func (s *Shop) viewCart(c echo.Context, _ None) (cart Cart, err error) {
	cart.Items, err = query(s, c, func(l *Line) []any { return []any{&l.SKU, &l.Qty, &l.Name, &l.Price} },
		`SELECT sku, qty, name, cents FROM cart_items JOIN products USING (sku) WHERE session = ? ORDER BY name`, sessionOf(c).ID)
	for _, line := range cart.Items {
		cart.Total += line.Price * Money(line.Qty)
	}
	return cart, err
}

func showCart(c echo.Context, cart Cart) error { return render(c, "Cart", cartView(cart)) }

func (s *Shop) cartPage(c echo.Context) error {
	cart, err := s.viewCart(c, None{})
	if err != nil {
		return err
	}
	return showCart(c, cart)
}

// Addition is the input of add_to_cart.
type Addition struct {
	Pick
	Qty int `json:"qty,omitempty" jsonschema:"title=Bags,minimum=1,maximum=20,default=1" jsonschema_description:"Number of bags to add"`
}

func (s *Shop) add(c echo.Context, in Addition) (Cart, error) {
	l, err := s.listing(c, in.SKU)
	if err != nil {
		return Cart{}, err
	}
	if _, err := s.exec(c, `INSERT INTO cart_items VALUES (?, ?, ?3) ON CONFLICT DO UPDATE SET qty = qty + ?3`, sessionOf(c).ID, in.SKU, in.Qty); err != nil {
		return Cart{}, err
	}
	flash(c, fmt.Sprintf("Added %s of %s.", bags(in.Qty), l.Name))
	return s.viewCart(c, None{})
}

func (s *Shop) remove(c echo.Context, in Pick) (Cart, error) {
	if removed, err := s.exec(c, `DELETE FROM cart_items WHERE session = ? AND sku = ?`, sessionOf(c).ID, in.SKU); !removed {
		return Cart{}, cmp.Or(err, toolkit.FailField(toolkit.NotFound, "sku", "is not in the cart"))
	}
	return s.viewCart(c, None{})
}

// Delivery is the input of place_order.
type Delivery struct {
	Name    string `json:"name" jsonschema:"minLength=1,maxLength=80" jsonschema_description:"Recipient's full name"`
	Address string `json:"address" jsonschema:"minLength=1,maxLength=200" jsonschema_description:"Street, city and postal code"`
	Country string `json:"country" jsonschema:"enum=US,enum=JP,enum=DE" jsonschema_description:"Destination country"`
}

// Order is the result of place_order.
type Order struct {
	ID    int64 `json:"order_id"`
	Total Money `json:"total"`
}

// orderSummary is what the customer approves. It lists every line, so that any change to the cart asks again.
func (s *Shop) orderSummary(c echo.Context, input any) (string, error) {
	cart, err := s.viewCart(c, None{})
	to := input.(Delivery)
	summary := fmt.Sprintf("Place the order: %s, %s", bags(sessionOf(c).Bags), cart.Total)
	for _, line := range cart.Items {
		summary += fmt.Sprintf("\n%d × %s", line.Qty, line.Name)
	}
	return summary + fmt.Sprintf("\nDeliver to %q, %q, %s", to.Name, to.Address, to.Country), err
}

func (s *Shop) placeOrder(c echo.Context, in Delivery) (order Order, err error) {
	const lines = ` FROM cart_items JOIN products USING (sku) WHERE session = ?1`
	visitor := sessionOf(c).ID
	tx, err := s.db.BeginTx(c.Request().Context(), nil)
	if err != nil {
		return order, err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after Commit
	// HAVING leaves no row if another request has just emptied the cart.
	err = tx.QueryRow(`INSERT INTO orders (name, address, country, cents) SELECT ?2, ?3, ?4, sum(qty * cents)`+lines+` HAVING count(*) RETURNING id, cents`,
		visitor, in.Name, in.Address, in.Country).Scan(&order.ID, &order.Total)
	if err != nil {
		return order, err
	}
	if _, err = tx.Exec(`INSERT INTO order_items SELECT ?2, sku, qty, cents`+lines+`; DELETE FROM cart_items WHERE session = ?1`, visitor, order.ID); err != nil {
		return order, err
	}
	if err = tx.Commit(); err == nil {
		flash(c, fmt.Sprintf("Order %d is placed: %s, to pay on delivery.", order.ID, order.Total))
	}
	return order, err
}

func bags(n int) string {
	if n == 1 {
		return "1 bag"
	}
	return fmt.Sprintf("%d bags", n)
}
