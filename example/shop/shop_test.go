package shop_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/echo-webmcp/echo-webmcp/example/shop"
	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
	"github.com/echo-webmcp/echo-webmcp/webmcptest"
)

type input = map[string]any

var delivery = input{"name": "Test Customer", "address": "1 Example Street", "country": "US"}

func open(t *testing.T) (*shop.Shop, *webmcptest.Visitor) {
	db, err := shop.OpenDB(filepath.Join(t.TempDir(), "shop.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	s := shop.New(db, webmcp.Config{Logger: slog.New(slog.DiscardHandler)})
	return s, webmcptest.Open(t, s.Echo, "/")
}

func TestLint(t *testing.T) {
	s, _ := open(t)
	for _, finding := range s.MCP.Lint() {
		t.Error(finding)
	}
}

func TestAChangedCartAsksAgain(t *testing.T) {
	_, v := open(t)
	v.Call("add_to_cart", input{"sku": "tea"}).WantError(toolkit.NotFound)
	v.Call("add_to_cart", input{"sku": "yirgacheffe"}).WantOK(nil)
	first := v.Call("place_order", delivery)
	v.Call("add_to_cart", input{"sku": "yirgacheffe"}).WantOK(nil)

	var order struct{ Total float64 }
	if first.Approve().Approve().WantOK(&order); order.Total != 31 {
		t.Errorf("the total is %v", order.Total)
	}
}

func TestContracts(t *testing.T) {
	_, v := open(t)
	v.Open("/session")
	v.Submit("form", url.Values{"role": {"staff"}})
	v.CheckContract("set_price", input{"sku": "huila", "price": 12.5})
	v.Open("/products/huila")
	v.CheckContract("write_review", input{"rating": 5, "text": "Good"})
	v.Call("add_to_cart", nil).WantOK(nil)
	v.Open("/")
	for tool, valid := range map[string]input{
		"search_products": nil, "view_product": {"sku": "huila"}, "view_cart": nil, "add_to_cart": {"sku": "huila"}, "remove_from_cart": {"sku": "huila"},
		"place_order": delivery, "shipping_quote": {"country": "DE", "bags": 1}, "subscribe": {"email": "reader@example.com"},
	} {
		v.CheckContract(tool, valid)
	}
}

var update = flag.Bool("update", false, "rewrite ../evals/tools.json")

func TestEvalsFitTheTools(t *testing.T) {
	_, v := open(t)
	v.Call("add_to_cart", input{"sku": "huila"}).WantOK(nil)
	if *update {
		if err := os.WriteFile("../evals/tools.json", v.Evals(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if saved, _ := os.ReadFile("../evals/tools.json"); !bytes.Equal(saved, v.Evals()) {
		t.Error("evals/tools.json is out of date; run this test with -update")
	}
	var cases []struct {
		ExpectedCall []struct {
			FunctionName string
			Arguments    input
		}
	}
	if text, _ := os.ReadFile("../evals/evals.json"); json.Unmarshal(text, &cases) != nil || len(cases) == 0 {
		t.Fatal("evals/evals.json has no cases")
	}
	for _, c := range cases {
		for _, call := range c.ExpectedCall {
			if r := v.Call(call.FunctionName, call.Arguments); r.Summary == "" {
				r.WantOK(nil)
			}
		}
	}
}
