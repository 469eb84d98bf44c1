package shop

import (
	"fmt"
	"strings"

	"github.com/labstack/echo/v4"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
)

// NewPrice is the input of set_price.
type NewPrice struct {
	SKU   string `json:"sku" jsonschema:"title=Coffee" jsonschema_description:"Product id"`
	Price Money  `json:"price" jsonschema:"minimum=0.01" jsonschema_description:"New price of a bag, in dollars"`
}

func (s *Shop) productChoices(c echo.Context) ([]webmcp.Choice, error) {
	return query(s, c, func(choice *webmcp.Choice) []any { return []any{&choice.Value, &choice.Label} }, `SELECT sku, name FROM products`)
}

func (s *Shop) setPrice(c echo.Context, in NewPrice) (Listing, error) {
	if _, err := s.exec(c, `UPDATE products SET cents = ? WHERE sku = ?`, in.Price, in.SKU); err != nil {
		return Listing{}, err
	}
	flash(c, fmt.Sprintf("The price of %s is now %s.", in.SKU, in.Price))
	return s.listing(c, in.SKU)
}

// keepRecord stores the audit trail. A person's reads are just page views.
func (s *Shop) keepRecord(c echo.Context, r webmcp.Record) {
	if r.ReadOnly && !r.Agent {
		return
	}
	// Without the request's context, so that a cancelled call is recorded too.
	_, err := s.db.Exec(`INSERT INTO calls (tool, agent, page, fields, decision, confirmation, outcome, nanoseconds) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		r.Tool, r.Agent, r.Page, strings.Join(r.Fields, ", "), r.Decision, r.Confirmation, r.Outcome, r.Duration)
	if err != nil {
		c.Logger().Error(err)
	}
}

type auditRow struct {
	webmcp.Record
	At, FieldNames string
}

func (s *Shop) staffPage(c echo.Context) error {
	rows, err := query(s, c, func(r *auditRow) []any {
		return []any{&r.At, &r.Tool, &r.Agent, &r.Page, &r.FieldNames, &r.Decision, &r.Confirmation, &r.Outcome, &r.Duration}
	}, `SELECT at, tool, agent, page, fields, decision, confirmation, outcome, nanoseconds FROM calls ORDER BY id DESC LIMIT 50`)
	if err != nil {
		return err
	}
	return render(c, "Staff", staffView(rows))
}
