package shop

import (
	"crypto/rand"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
)

// A session is what the shop knows of a visitor.
type session struct {
	ID    string
	Role  string // empty, "customer" or "staff"
	Flash string
	Bags  int
	shop  *Shop
}

func sessionOf(c echo.Context) *session { return c.Get("session").(*session) }

func signedIn(c echo.Context) bool     { return sessionOf(c).Role != "" }
func isStaff(c echo.Context) bool      { return sessionOf(c).Role == "staff" }
func cartHasItems(c echo.Context) bool { return sessionOf(c).Bags > 0 }

func (s *Shop) loadSession(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		v := &session{shop: s}
		c.Set("session", v)
		if strings.HasPrefix(c.Path(), "/static/") || c.Path() == "" {
			return next(c)
		}
		cookie, err := c.Cookie("session")
		if err != nil || cookie.Value == "" {
			v.renew(c)
			return next(c)
		}
		v.ID = cookie.Value
		err = s.db.QueryRowContext(c.Request().Context(), `
			SELECT coalesce(role, ''), coalesce(flash, ''), (SELECT coalesce(sum(qty), 0) FROM cart_items WHERE session = ?1)
			FROM (SELECT 1) LEFT JOIN sessions ON id = ?1`, v.ID).Scan(&v.Role, &v.Flash, &v.Bags)
		if err != nil {
			return err
		}
		return next(c)
	}
}

func (v *session) renew(c echo.Context) {
	v.ID = rand.Text()
	c.SetCookie(&http.Cookie{Name: "session", Value: v.ID, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: c.Scheme() == "https"})
}

// flash leaves a message for the next page. Losing one is no reason to fail a call.
func flash(c echo.Context, message string) {
	v := sessionOf(c)
	if _, err := v.shop.exec(c, `INSERT INTO sessions (id, flash) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET flash = ?2`, v.ID, message); err != nil {
		c.Logger().Error(err)
	}
}

// signIn stands in for real authentication: the visitor just picks a role.
func (s *Shop) signIn(c echo.Context) error {
	v, role := sessionOf(c), c.FormValue("role")
	if role != "" && role != "customer" && role != "staff" {
		return echo.ErrBadRequest
	}
	old := v.ID
	v.renew(c)
	if _, err := s.exec(c, `
		DELETE FROM sessions WHERE id = ?1;
		UPDATE cart_items SET session = ?2 WHERE session = ?1;
		INSERT INTO sessions (id, role) VALUES (?2, ?3)`, old, v.ID, role); err != nil {
		return err
	}
	if role == "staff" {
		return seeOther(c, "/staff")
	}
	return seeOther(c, "/")
}

func requireStaff(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if !isStaff(c) {
			return seeOther(c, "/session")
		}
		return next(c)
	}
}
