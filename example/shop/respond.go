package shop

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"
)

func render(c echo.Context, title string, content templ.Component) error {
	v := sessionOf(c)
	if v.Flash != "" {
		flash(c, "")
	}
	c.Response().Header().Set(echo.HeaderContentType, echo.MIMETextHTMLCharsetUTF8)
	return layout(title, v, content).Render(c.Request().Context(), c.Response())
}

func seeOther(c echo.Context, path string) error { return c.Redirect(http.StatusSeeOther, path) }

// back returns the visitor to the page that they acted on, if it can be loaded again.
func back[T any](c echo.Context, _ T) error {
	from, err := url.Parse(c.Request().Referer())
	if err != nil || from.Host != c.Request().Host || from.Path == c.Request().URL.Path || strings.HasPrefix(from.Path, "//") {
		return seeOther(c, "/")
	}
	return seeOther(c, from.RequestURI())
}
