package templates_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
	"github.com/echo-webmcp/echo-webmcp/templates"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

type profile struct {
	ID       int       `json:"id"`
	Name     string    `json:"name" jsonschema:"title=Full name,minLength=2,maxLength=9,pattern=^[a-z-]+$" jsonschema_description:"A <name>"`
	Password string    `json:"password,omitempty"`
	Bio      string    `json:"bio,omitempty" jsonschema:"maxLength=500"`
	Price    float64   `json:"price,omitempty" jsonschema:"exclusiveMinimum=0,maximum=1e6,multipleOf=0.05"`
	Size     string    `json:"size,omitempty" jsonschema:"enum=small,enum=extra_large"`
	Tags     []string  `json:"tags,omitempty" jsonschema:"enum=a,enum=b"`
	News     bool      `json:"news" jsonschema:"default=true"`
	At       time.Time `json:"at,omitzero"`
	Address  struct {
		City string `json:"city"`
	} `json:"address,omitzero"`
}

func nest(parent templ.Component, children ...templ.Component) templ.Component {
	all := templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		for _, child := range children {
			if err := child.Render(ctx, w); err != nil {
				return err
			}
		}
		return nil
	})
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error { return parent.Render(templ.WithChildren(ctx, all), w) })
}

var inserted = regexp.MustCompile(`<script.*?</script>| data-webmcp='[^']*'`)

// respond renders the component as the page of profile 7, or as that page shown again after the form was posted.
func respond(component templ.Component, form string, headers ...string) *httptest.ResponseRecorder {
	e := echo.New()
	e.Debug = true
	mcp := webmcp.New(e, webmcp.Config{Logger: slog.New(slog.DiscardHandler)})
	e.Use(mcp.Middleware())
	page := func(c echo.Context) error {
		var html strings.Builder
		if err := component.Render(c.Request().Context(), &html); err != nil {
			return c.String(http.StatusInternalServerError, err.Error())
		}
		return c.HTML(http.StatusOK, html.String())
	}
	e.GET("/profiles/:id", page)
	webmcp.Handle(mcp, e, "POST /profiles/:id", webmcp.Tool{Name: "save", Description: "Save.", Redisplay: page},
		func(echo.Context, profile) (any, error) { return nil, toolkit.Fail(toolkit.Rejected, "Not <today>.") }, nil)
	r, w := httptest.NewRequest(http.MethodGet, "/profiles/7", strings.NewReader(form)), httptest.NewRecorder()
	if form != "" {
		r.Method = http.MethodPost
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	for _, name := range headers {
		r.Header.Set(name, "true")
	}
	e.ServeHTTP(w, r)
	return w
}

func render(component templ.Component, form string) string {
	return inserted.ReplaceAllString(respond(component, form).Body.String(), "")
}

func contains(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("want %s\nin   %s", want, got)
		}
	}
}

func TestControls(t *testing.T) {
	got := render(nest(templates.Form("save", templ.Attributes{"class": `a"b`}), templates.Fields()), "")
	contains(t, regexp.MustCompile(` toolparamdescription="[A-Za-z]*"`).ReplaceAllString(got, ""),
		`<form method="POST" action="/profiles/7" toolname="save" tooldescription="Save." toolautosubmit class="a&#34;b">`,
		`<div class="webmcp-field"><label for="save-name">Full name</label><input name="name" id="save-name" toolparamdescription="A &lt;name&gt;" required type="text" minlength="2" maxlength="9" pattern="^[a-z\u{2d}]+$"></div>`,
		`<input name="password" id="save-password" type="password">`,
		`<textarea name="bio" id="save-bio" maxlength="500"></textarea>`,
		`type="number" step="0.05" min="0.05" max="1000000">`,
		`<option value=""></option><option value="small">Small</option><option value="extra_large">Extra large</option>`,
		`<legend>Tags</legend><label><input type="checkbox" name="tags" value="a"><span>A</span></label>`,
		`<input type="hidden" name="news" value="false"><input name="news" id="save-news" type="checkbox" value="true" checked>`,
		`type="datetime-local"`,
		`<legend>Address</legend><div class="webmcp-field"><label for="save-address.city">City</label><input name="address.city" id="save-address.city" type="text">`,
	)
	contains(t, render(nest(templates.Form("save"), templates.Field("size", templ.Attributes{"type": "radio", "label": "Cup", "value": "small"})), ""),
		`<legend>Cup</legend>`, `name="size" type="radio" value="small" checked>`)
}

func TestKeptValuesAndErrors(t *testing.T) {
	record := map[string]any{"name": "old", "news": true, "tags": []string{"a"}, "at": "2027-01-31T14:30:00+01:00"}
	form := nest(templates.Form("save", templ.Attributes{"values": record}), templates.Fields("news"), templates.Field("news", templ.Attributes{"checked": true}))
	contains(t, render(form, ""), `value="old"`, `value="a" checked`, `value="2027-01-31T13:30:00"`, `value="true" checked`)

	got := render(form, `name="><b>&password=secret&bio=%0Aa</textarea>&tags=b&size=small&news=false`)
	contains(t, got, `aria-invalid="true" aria-describedby="save-name-error" required type="text" value="&#34;&gt;&lt;b&gt;"`,
		`<p id="save-name-error" class="webmcp-error" role="alert">Full name must match the pattern`,
		">\n\na&lt;/textarea&gt;</textarea>", `value="a">`, `value="b" checked`, `value="small" selected`, `value="true" id="save-news">`)
	if strings.Contains(got, "secret") {
		t.Error("a password was sent back")
	}
	contains(t, render(form, "name=ab"), `<p class="webmcp-error" role="alert">Not &lt;today&gt;.</p>`)
}

func TestErrorsStayWithTheirRow(t *testing.T) {
	row := nest(templates.Form("save"), templates.Field("name"))
	got := render(nest(templates.Region("rows"), row, row), "name=x&_form=save-2")
	contains(t, got, `<div id="rows" data-webmcp-region>`, `id="save-2-name-error"`)
	if strings.Count(got, "toolname") != 1 || strings.Count(got, "webmcp-error") != 1 {
		t.Errorf("want one name and one error in %s", got)
	}
}

func TestRefusalStatus(t *testing.T) {
	form := nest(templates.Form("save"), templates.Field("name"))
	page := nest(templates.Region("r"), form)
	document := templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		_, _ = io.WriteString(w, "<!doctype html>")
		return page.Render(ctx, w)
	})
	for want, w := range map[string]*httptest.ResponseRecorder{
		"422 Unprocessable Entity": respond(document, "name=x"),
		"200 OK":                   respond(form, "name=x", "HX-Request"),
		"200 OKbody":               respond(document, "name=x", "HX-Request"),
	} {
		if res := w.Result(); res.Status+res.Header.Get("HX-Retarget") != want {
			t.Errorf("got %s %v, want %s", res.Status, res.Header, want)
		}
	}
}

func TestSpreads(t *testing.T) {
	var form, field templ.Attributes
	got := render(templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		form, field = templates.FormAttrs(ctx, "save"), templates.FieldAttrs(ctx, "save", "price")
		if err := templates.Hidden("save").Render(ctx, w); err != nil {
			return err
		}
		return templates.FieldError("save", "price").Render(ctx, w)
	}), "name=ab&price=0")
	contains(t, got, "Price must be more than 0.")
	if form["toolname"] != "save" || form["toolautosubmit"] != true || field["max"] != "1000000" || field["value"] != "0" || field["aria-describedby"] != "save-price-error" {
		t.Errorf("got %v and %v", form, field)
	}
}

func TestMistakes(t *testing.T) {
	contains(t, render(templates.Form("other"), ""), `tool "other": there is no such tool`)
	contains(t, render(nest(templates.Form("save"), templates.Field("Name")), ""), `has no field "Name"`, "are name, password")
	contains(t, render(templates.Field("name"), ""), "must be inside templates.Form")
	contains(t, templates.Form("save").Render(t.Context(), io.Discard).Error(), "c.Request().Context()")
}

func TestOutsideTheHandler(t *testing.T) {
	e := echo.New()
	mcp := webmcp.New(e, webmcp.Config{Logger: slog.New(slog.DiscardHandler)})
	e.Use(mcp.Middleware())
	webmcp.Handle(mcp, e, "POST /save", webmcp.Tool{Name: "save", Description: "Save."}, func(echo.Context, struct{}) (any, error) { return nil, nil }, nil)
	var kept context.Context
	var scratch echo.Context
	e.HTTPErrorHandler = func(_ error, c echo.Context) {
		kept, scratch = c.Request().Context(), c
		_ = templates.Form("save").Render(kept, c.Response())
	}
	w := httptest.NewRecorder()
	e.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/missing", nil))
	contains(t, w.Body.String(), `<form method="POST" action="/save"></form>`)

	scratch.Reset(httptest.NewRequest(http.MethodGet, "/another-visitor", nil), w)
	contains(t, templates.Form("save").Render(kept, io.Discard).Error(), "its request has ended")
}
