package webmcp

import (
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/assets"
)

type scripts struct {
	route  string
	loader string // its URL
}

func (m *MCP) serveScripts() {
	prefix := m.config.BasePath + "/_webmcp/"
	m.scripts = scripts{route: prefix + "*", loader: prefix + assets.Load().Hash + "/loader.js"}
	m.echo.GET(m.scripts.route, m.serveScript)
	if m.config.BasePath != "" {
		m.echo.GET("/_webmcp/*", m.serveScript) // for a proxy that strips the base path
	}
}

func (m *MCP) serveScript(c echo.Context) error {
	all, h := assets.Load(), c.Response().Header()
	hash, name, _ := strings.Cut(strings.TrimSuffix(c.Param("*"), "/"), "/")
	if ids, ok := strings.CutSuffix(name, ".json"); ok {
		return m.descriptors.serve(c, ids)
	}
	file, ok := all.Files[name]
	if !ok || name == "inspector.js" && !m.config.Inspector.allows(c) {
		return c.NoContent(http.StatusNotFound)
	}
	// A page from before or after a deploy still gets a runtime, but no cache keeps it under that name.
	h.Set(echo.HeaderCacheControl, "no-store")
	if hash == all.Hash && name != "inspector.js" {
		h.Set(echo.HeaderCacheControl, "public, max-age=31536000, immutable")
		h.Del(echo.HeaderSetCookie) // earlier middleware may have set a visitor's
	}
	h.Set(echo.HeaderXContentTypeOptions, "nosniff")
	// Echo's Gzip announces itself with Vary, and would compress a second time.
	if !slices.Contains(h[echo.HeaderVary], echo.HeaderAcceptEncoding) {
		h.Add(echo.HeaderVary, echo.HeaderAcceptEncoding)
		if strings.Contains(c.Request().Header.Get(echo.HeaderAcceptEncoding), "gzip") {
			h.Set(echo.HeaderContentEncoding, "gzip")
			return c.Blob(http.StatusOK, "text/javascript; charset=utf-8", file.Gzip)
		}
	}
	return c.Blob(http.StatusOK, "text/javascript; charset=utf-8", file.Text)
}
