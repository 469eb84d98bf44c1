// Command example serves a coffee shop that an agent in the visitor's browser can use.
package main

import (
	"flag"
	"log"

	"github.com/echo-webmcp/echo-webmcp/example/shop"
	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
)

func main() {
	addr := flag.String("addr", "127.0.0.1:8080", "address to listen on")
	path := flag.String("db", "shop.db", "SQLite file, created and seeded if it is missing")
	flag.Parse()

	db, err := shop.OpenDB(*path)
	if err != nil {
		log.Fatal(err)
	}
	s := shop.New(db, webmcp.Config{Inspector: &webmcp.Inspector{Scenarios: shop.Scenarios}})
	log.Printf("The shop is at http://%s", *addr)
	log.Fatal(s.Echo.Start(*addr))
}
