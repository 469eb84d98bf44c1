package browser

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/test/chrome"
	"github.com/echo-webmcp/echo-webmcp/test/fixtures/adopted"
	"github.com/echo-webmcp/echo-webmcp/test/fixtures/classic"
	"github.com/echo-webmcp/echo-webmcp/test/fixtures/htmxapp"
	"github.com/echo-webmcp/echo-webmcp/test/fixtures/jsonapp"
)

// Tokens, boundaries and ports differ between runs.
var random = regexp.MustCompile(`WebKitFormBoundary\w+|[A-Za-z0-9]{32}|[A-Z2-7]{26}|127\.0\.0\.1:\d+`)

// writes plays a person on the app, and returns their writes as they arrive after all global middleware, ours included.
func writes(t *testing.T, e *echo.Echo, person func(*chromeDriver, *chrome.Tab)) []string {
	seen := new(log[string])
	e.Use(func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if r := c.Request(); r.Method != http.MethodGet {
				body, _ := io.ReadAll(r.Body)
				r.Body = io.NopCloser(bytes.NewReader(body))
				seen.add(random.ReplaceAllString(fmt.Sprint(r.Method, r.RequestURI, r.Header, r.PostForm, string(body)), "…"))
			}
			return next(c)
		}
	})
	d := &chromeDriver{t, agent.Tab(t), serve(t, e)}
	person(d, d.tab)
	return seen.all()
}

func TestPeoplesRequestsAreAsBefore(t *testing.T) {
	config := webmcp.Config{Logger: quiet}
	const htmx = "../node_modules/htmx2/dist/htmx.min.js"
	notes, _ := adopted.Classic(config)
	todos, _ := adopted.HTMX(config, htmx)
	devices, _ := adopted.JSON(config)
	for name, c := range map[string]struct {
		before, after *echo.Echo
		person        func(*chromeDriver, *chrome.Tab)
	}{
		"classic": {classic.New(nil).Echo, notes.Echo, func(d *chromeDriver, tab *chrome.Tab) {
			d.signIn("/app/login", "admin")
			for _, form := range [][2]string{{"/app/notes", "#new-note"}, {"/app/users/2/edit", "#edit-user"}, {"/app/files", "#upload"}} {
				d.open(form[0])
				tab.Type(form[1]+" input:not([type])", " é & 😀 ")
				tab.Load(func() { tab.Click(form[1] + " button") })
			}
		}},
		"htmx": {htmxapp.New(nil, htmx).Echo, todos.Echo, func(d *chromeDriver, tab *chrome.Tab) {
			d.signIn("/login", "admin")
			d.open("/todos")
			tab.Type("#new-todo [name=todo_title]", " é & 😀 ")
			tab.Click("#new-todo button")
			tab.WaitText("To-do added.")
		}},
		"json": {jsonapp.New(nil).Echo, devices.Echo, func(d *chromeDriver, tab *chrome.Tab) {
			d.signIn("/", "admin")
			d.open("/")
			tab.Wait(`document.querySelector("#device-3")`)
			tab.Type("#new-device [name=name]", "tablet")
			tab.Click("#new-device button")
			tab.Wait(`document.querySelector("#device-4")`)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			if before, after := writes(t, c.before, c.person), writes(t, c.after, c.person); len(before) < 2 || !slices.Equal(before, after) {
				t.Errorf("before:\n%s\nafter:\n%s", strings.Join(before, "\n"), strings.Join(after, "\n"))
			}
		})
	}
}
