package main

import (
	"fmt"
	"log"
	"net/http/httptest"
	"strings"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

func repeated(format, separator string, n int) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, separator)
}

func refusals() {
	race("Refusing hostile input", func() (contenders []contender) {
		type input struct {
			Qty int `json:"qty,omitempty"`
			Any any `json:"any,omitempty"`
		}
		e, mcp := newApp()
		webmcp.Handle(mcp, e, "POST /", webmcp.Tool{Name: "t", Description: "d"}, doNothing[input], nil)
		for _, c := range [][2]string{
			{"1e9999999", `{"qty":1e9999999}`},
			{"a 10 MB body of unknown length", `{"any":"` + strings.Repeat("x", 10<<20) + `"}`},
			{"9,000 levels", `{"any":` + strings.Repeat("[", 9000) + strings.Repeat("]", 9000) + `}`},
			{"80,000 unknown keys", "{" + repeated(`"k%d":1`, ",", 80_000) + "}"},
			{"1 MB of empty items", `{"any":[` + strings.Repeat("{},", 340_000) + `{}]}`},
		} {
			contenders = append(contenders, contender{c[0], func() {
				r, w := httptest.NewRequest("POST", "/", strings.NewReader(c[1])), httptest.NewRecorder()
				r.ContentLength, r.Header = -1, map[string][]string{contentType: {asJSON}, "Webmcp-Tool": {"t"}}
				if e.ServeHTTP(w, r); w.Code < 400 {
					log.Fatalf("%s was accepted", c[0])
				}
			}})
		}
		return contenders
	})
	race("Validating unique objects", func() (contenders []contender) {
		contract := must(toolkit.Parse([]byte(`{"uniqueItems":true}`)))
		for _, n := range []int{1000, 10_000} {
			input := []byte("[" + repeated(`{"a":%d,"b":"x"}`, ",", n) + "]")
			contenders = append(contenders, contender{fmt.Sprint(n), func() { check(contract.Validate(input)) }})
		}
		return contenders
	})
}
