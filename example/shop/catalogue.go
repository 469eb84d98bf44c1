package shop

import (
	"cmp"

	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// None is the input or result of a tool that has none.
type None struct{}

// A Listing is a product as lists show it.
type Listing struct {
	SKU    string `json:"sku"`
	Name   string `json:"name"`
	Price  Money  `json:"price"`
	Roast  string `json:"roast"`
	Origin string `json:"-"`
	Notes  string `json:"-"`
}

const selectListings = `SELECT sku, name, cents, roast, origin, notes FROM products `

func (l *Listing) columns() []any {
	return []any{&l.SKU, &l.Name, &l.Price, &l.Roast, &l.Origin, &l.Notes}
}

// Search is the input of search_products.
type Search struct {
	Query    string `json:"query,omitempty" jsonschema:"title=Search,maxLength=80" jsonschema_description:"Text to find in the name, origin or tasting notes"`
	Roast    string `json:"roast,omitempty" jsonschema:"enum=light,enum=medium,enum=dark" jsonschema_description:"Roast level"`
	MaxPrice *Money `json:"max_price,omitempty" jsonschema_description:"Highest price of a bag, in dollars"`
}

// Products is the result of search_products.
type Products struct {
	Products []Listing `json:"products"`
}

func (s *Shop) search(c echo.Context, in Search) (Products, error) {
	found, err := query(s, c, (*Listing).columns, selectListings+`
		WHERE instr(lower(name || ' ' || origin || ' ' || notes), lower(?1)) AND ?2 IN ('', roast) AND (?3 IS NULL OR cents <= ?3)`,
		in.Query, in.Roast, in.MaxPrice)
	return Products{found}, err
}

func (s *Shop) showSearch(c echo.Context, found Products) error {
	return render(c, "Coffee", home(found.Products))
}

func (s *Shop) homePage(c echo.Context) error {
	all, err := s.search(c, Search{})
	if err != nil {
		return err
	}
	return s.showSearch(c, all)
}

// Pick is the input of a tool that needs only a product.
type Pick struct {
	SKU string `json:"sku" jsonschema:"maxLength=40" jsonschema_description:"Product id from search_products"`
}

// A Review is a customer's own text.
type Review struct {
	Rating int    `json:"rating" jsonschema:"minimum=1,maximum=5" jsonschema_description:"Stars, from 1 to 5"`
	Text   string `json:"text" jsonschema:"title=Your review,minLength=3,maxLength=500" jsonschema_description:"The review, in the customer's words"`
}

// Product is the result of view_product.
type Product struct {
	Listing
	Origin  string   `json:"origin"`
	Notes   string   `json:"notes"`
	Reviews []Review `json:"reviews"`
}

func (s *Shop) listing(c echo.Context, sku string) (Listing, error) {
	found, err := query(s, c, (*Listing).columns, selectListings+`WHERE sku = ?`, sku)
	if len(found) == 0 {
		return Listing{}, cmp.Or(err, toolkit.FailField(toolkit.NotFound, "sku", "is not a product of this shop"))
	}
	return found[0], nil
}

func (s *Shop) viewProduct(c echo.Context, in Pick) (Product, error) {
	l, err := s.listing(c, in.SKU)
	if err != nil {
		return Product{}, err
	}
	reviews, err := query(s, c, func(r *Review) []any { return []any{&r.Rating, &r.Text} },
		`SELECT rating, text FROM reviews WHERE sku = ? ORDER BY id DESC LIMIT 50`, in.SKU)
	return Product{l, l.Origin, l.Notes, reviews}, err
}

func (s *Shop) showProduct(c echo.Context, p Product) error {
	// On this page, "add to cart" and "write a review" mean this product.
	s.MCP.Offer(c, "add_to_cart", map[string]any{"sku": p.SKU})
	s.MCP.Offer(c, "write_review", map[string]any{"sku": p.SKU})
	return render(c, p.Name, product(p, signedIn(c)))
}

func (s *Shop) productPage(c echo.Context) error {
	p, err := s.viewProduct(c, Pick{c.Param("sku")})
	if err != nil {
		return echo.ErrNotFound
	}
	return s.showProduct(c, p)
}

// NewReview is the input of write_review.
type NewReview struct {
	Pick
	Review
}

func (s *Shop) writeReview(c echo.Context, in NewReview) (None, error) {
	if _, err := s.listing(c, in.SKU); err != nil {
		return None{}, err
	}
	if _, err := s.exec(c, `INSERT INTO reviews (sku, rating, text) VALUES (?, ?, ?)`, in.SKU, in.Rating, in.Text); err != nil {
		return None{}, err
	}
	flash(c, "Thank you for your review.")
	return None{}, nil
}

// Parcel is the input of shipping_quote.
type Parcel struct {
	Country string `json:"country" jsonschema:"enum=US,enum=JP,enum=DE" jsonschema_description:"Destination country"`
	Bags    int    `json:"bags" jsonschema:"minimum=1,maximum=20" jsonschema_description:"Number of bags"`
}

// Quote is the result of shipping_quote.
type Quote struct {
	Parcel
	Price Money `json:"price"`
}

func (s *Shop) quote(_ echo.Context, in Parcel) (Quote, error) {
	base := map[string]Money{"US": 400, "DE": 900, "JP": 1200}[in.Country]
	return Quote{in, base + Money(in.Bags)*75}, nil
}

// Subscriber is the input of subscribe.
type Subscriber struct {
	Email string `json:"email" jsonschema:"format=email,maxLength=254" jsonschema_description:"Address to send the newsletter to"`
	Name  string `json:"name,omitempty" jsonschema:"maxLength=40" jsonschema_description:"Name to greet the reader by"`
}

func (s *Shop) subscribe(c echo.Context, in Subscriber) (None, error) {
	if _, err := s.exec(c, `INSERT OR IGNORE INTO subscribers VALUES (?, ?)`, in.Email, in.Name); err != nil {
		return None{}, err
	}
	flash(c, "The next newsletter goes to "+in.Email+".")
	return None{}, nil
}
