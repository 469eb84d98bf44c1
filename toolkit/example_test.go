package toolkit_test

import (
	"fmt"

	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

func ExampleFor() {
	type AddInput struct {
		SKU string `json:"sku"`
		Qty int    `json:"qty,omitempty" jsonschema:"minimum=1,maximum=20,default=1"`
	}
	contract := toolkit.For[AddInput]()
	fmt.Println(contract.Validate([]byte(`{"sku": "huila"}`)))
	fmt.Println(contract.Validate([]byte(`{"qty": 21}`)))
	// Output:
	// <nil>
	// The input is not valid, so nothing was done. qty must be at most 20; sku is required
}

func ExampleParse() {
	_, err := toolkit.Parse([]byte(`{"properties": {"id": {"not": {"const": 0}}}}`))
	fmt.Println(err)
	// Output:
	// toolkit: field "id": the keyword "not" cannot be enforced; remove it and check that rule in the handler
}
