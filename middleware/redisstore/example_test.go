package redisstore_test

import (
	"github.com/labstack/echo/v4"
	"github.com/redis/go-redis/v9"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/middleware/redisstore"
)

func ExampleNew() {
	client := redis.NewClient(&redis.Options{Addr: "localhost:6379"})
	e := echo.New()
	mcp := webmcp.New(e, webmcp.Config{Store: redisstore.New(client)})
	e.Use(mcp.Middleware())
}
