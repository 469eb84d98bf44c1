package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/go-playground/validator/v10"
	goccy "github.com/goccy/go-json"
	"github.com/labstack/echo/v4"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
)

// Each type states the same rules three times: for us and the validator (validate), and for huma.

type signup struct {
	Name  string `json:"name" form:"name" validate:"required,max=80" minLength:"1" maxLength:"80"`
	Email string `json:"email" form:"email" validate:"required,email" format:"email"`
	Age   int    `json:"age" form:"age" validate:"min=18,max=130" minimum:"18" maximum:"130"`
	Plan  string `json:"plan" form:"plan" validate:"oneof=free pro team" enum:"free,pro,team"`
	News  bool   `json:"news" form:"news"`
}

type line struct {
	SKU   string  `json:"sku" validate:"required,max=40" minLength:"1" maxLength:"40"`
	Qty   int     `json:"qty" validate:"min=1,max=20" minimum:"1" maximum:"20"`
	Price float64 `json:"price" validate:"min=0,max=10000" minimum:"0" maximum:"10000"`
}

type order struct {
	Email string `json:"email" validate:"required,email" format:"email"`
	Items []line `json:"items" validate:"min=1,max=2000,dive" minItems:"1" maxItems:"2000"`
}

// Echo's binder has no lists of objects, so the large form has parallel lists.
type bulk struct {
	Email string   `json:"email" form:"email" validate:"required,email"`
	SKUs  []string `json:"sku" form:"sku" validate:"max=2000,dive,max=40"`
	Qtys  []int    `json:"qty" form:"qty" validate:"max=2000,dive,min=1,max=20"`
}

type receipt struct {
	ID     int    `json:"id"`
	Status string `json:"state"`
}

const (
	signupJSON = `{"name":"Test Customer","email":"customer@example.com","age":34,"plan":"pro","news":true}`
	signupForm = "name=Test+Customer&email=customer%40example.com&age=34&plan=pro&news=true"
)

func orderJSON(n int) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(`{"sku":"SKU-%05d","qty":%d,"price":%d.%02d}`, i*37, 1+i%20, 5+i%90, i*7%100)
	}
	return `{"email":"customer@example.com","items":[` + strings.Join(items, ",") + `]}`
}

func bulkForm(n int) string {
	form := "email=customer%40example.com"
	for i := range n {
		form += fmt.Sprintf("&sku=SKU-%05d&qty=%d", i*37, 1+i%20)
	}
	return form
}

// decoders answer 204 once the input is decoded and valid.
func decoders[In any](kind, payload string) func() []contender {
	return func() []contender {
		noContent := func(c echo.Context) error { return c.NoContent(http.StatusNoContent) }
		// The peers have no middleware in the way, so neither has the route here.
		ours := echo.New()
		webmcp.Handle(webmcp.New(ours, config()), ours, "POST /", webmcp.Tool{Name: "t", Description: "d"},
			doNothing[In], func(c echo.Context, _ none) error { return noContent(c) })
		rules := validator.New()
		withValidator := func(decode func(echo.Context, *In) error) *echo.Echo {
			e := echo.New()
			e.POST("/", func(c echo.Context) error {
				var in In
				if err := decode(c, &in); err != nil {
					return err
				}
				if err := rules.Struct(&in); err != nil {
					return err
				}
				return noContent(c)
			})
			return e
		}
		send := func(h http.Handler) func() {
			return exchange(h, "POST", "/", payload, "", contentType, kind)
		}
		contenders := []contender{{"echo-webmcp", send(ours)}}
		if kind == asJSON {
			contenders = append(contenders, contender{"goccy/go-json + validator", send(withValidator(func(c echo.Context, in *In) error {
				data := make([]byte, c.Request().ContentLength)
				if _, err := io.ReadFull(c.Request().Body, data); err != nil {
					return err
				}
				return goccy.Unmarshal(data, in)
			}))})
		}
		contenders = append(contenders, contender{"Echo Bind + validator", send(withValidator(func(c echo.Context, in *In) error { return c.Bind(in) }))})
		if kind == asJSON {
			contenders = append(contenders, contender{"huma", send(withHuma[In, none](none{}))})
		}
		return contenders
	}
}

func withHuma[In, Out any](out Out) *echo.Echo {
	e, settings := echo.New(), huma.DefaultConfig("bench", "1")
	settings.CreateHooks = nil // no $schema links in responses
	huma.Post(humaecho.NewV4(e, settings), "/", func(context.Context, *struct{ Body In }) (*Out, error) { return &out, nil })
	return e
}

func decoding() {
	race("Decode JSON: 5 fields with an email", decoders[signup](asJSON, signupJSON))
	race("Decode JSON: 100 line items", decoders[order](asJSON, orderJSON(100)))
	race("Decode JSON: 1,000 line items", decoders[order](asJSON, orderJSON(1000)))
	race("Decode a form: 5 fields", decoders[signup](asForm, signupForm))
	race("Decode a form: 201 fields", decoders[bulk](asForm, bulkForm(100)))
	race("Decode a form: 2,001 fields", decoders[bulk](asForm, bulkForm(1000)))
}

func wholeCall[In any](payload string) func() []contender {
	return func() []contender {
		e, mcp := newApp()
		done := receipt{42, "accepted"}
		webmcp.Handle(mcp, e, "POST /", webmcp.Tool{Name: "t", Description: "d"}, func(echo.Context, In) (receipt, error) { return done, nil }, nil)
		run := exchange(e, "POST", "/", payload, "accepted", contentType, asJSON, "WebMCP-Tool", "t")
		return []contender{
			{"echo-webmcp", run},
			{"huma", exchange(withHuma[In](struct{ Body receipt }{done}), "POST", "/", payload, "accepted", contentType, asJSON, "Accept", asJSON)},
			{"echo-webmcp as the runtime calls, with an id", runtimeCall(e, "POST", "t", payload, "accepted")},
			{withTemplates, run},
		}
	}
}

func calling() {
	race("A whole call: 5 fields", wholeCall[signup](signupJSON))
	race("A whole call: 100 line items", wholeCall[order](orderJSON(100)))
}
