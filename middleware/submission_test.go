package webmcp_test

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"math"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	webmcp "github.com/echo-webmcp/echo-webmcp/middleware"
)

func multipartOf(fields ...string) (body, contentType string) {
	var buffer bytes.Buffer
	w := multipart.NewWriter(&buffer)
	for i := 0; i < len(fields); i += 2 {
		if fields[i] == "file" {
			part, _ := w.CreateFormFile("file", "upload.bin")
			_, _ = io.WriteString(part, fields[i+1])
		} else {
			_ = w.WriteField(fields[i], fields[i+1])
		}
	}
	_ = w.Close()
	return buffer.String(), w.FormDataContentType()
}

func TestEncodings(t *testing.T) {
	a := newApp(webmcp.Config{})
	a.add(webmcp.Tool{})
	parts, partsType := multipartOf("sku", "5% é", "qty", "2", "file", "x")
	for kind, body := range map[string]string{
		asJSON:                             `{"sku":"5% é","qty":2}`,
		"Application/JSON ; charset=UTF-8": "\uFEFF{\r\n\t\"qty\": 2.0,\r\n\t\"sku\": \"5% \\u00e9\"\r\n}\r\n",
		"application/vnd.api+json":         `{"sku":"5% é","qty":2}`,
		asForm:                             "sku=5%25+%C3%A9&qty=2&website=",
		"APPLICATION/X-WWW-FORM-URLENCODED;charset=utf-8": "&sku=+5%+%C3%A9+&&qty=%202&flag",
		partsType: parts,
		strings.Replace(partsType, "multipart/form-data", "Multipart/Form-Data", 1): parts,
	} {
		equal(t, kind, a.send("POST /add", body, "Content-Type", kind).Body.String(), `{"status":"ok","data":{"sku":"5% é","qty":2}}`)
	}
	for _, kind := range []string{"", "text/plain", "application/xml"} {
		contains(t, a.send("POST /add", `{"sku":"a"}`, "Content-Type", kind).Body.String(), "The Content-Type must be")
	}
	contains(t, a.send("POST /add", "sku="+strings.Repeat("😀", 40), "Content-Type", asForm).Body.String(), `"ok"`)
	contains(t, a.send("POST /add", "sku="+strings.Repeat("😀", 41)+"&<b>=1&QTY=<b>", "Content-Type", asForm).Body.String(), "sku must be at most 40 characters, not 41", "NOT <b>")
}

func TestUploadsAreNotCounted(t *testing.T) {
	a := newApp(webmcp.Config{MaxBody: 1000})
	webmcp.Handle(a.mcp, a, "POST /x", webmcp.Tool{Name: "x", Description: "d"}, func(c echo.Context, _ addInput) (int64, error) {
		file, err := c.FormFile("file")
		if err != nil {
			return 0, err
		}
		return file.Size, nil
	}, nil)
	body, kind := multipartOf("sku", "a", "file", strings.Repeat("x", 3<<20))
	equal(t, "upload", a.send("POST /x", body, "Content-Type", kind, "Cookie", "a=b").Body.String(), `{"status":"ok","data":3145728}`)
	body, kind = multipartOf("sku", "a", "note", strings.Repeat("x", 1001))
	equal(t, "text", a.send("POST /x", body, "Content-Type", kind).Code, http.StatusRequestEntityTooLarge)
}

func TestCSRF(t *testing.T) {
	for _, lookup := range []string{"", "form:_csrf"} {
		a := newApp(webmcp.Config{})
		a.Use(middleware.CSRFWithConfig(middleware.CSRFConfig{TokenLookup: lookup}))
		a.add(everywhere)
		a.GET("/", page(""))
		w := a.send("GET /", "")
		token := regexp.MustCompile(`"csrf":"(\w+)"`).FindStringSubmatch(w.Body.String())[1]
		equal(t, "cache", w.Header().Get("Cache-Control"), "private, no-cache")
		for sent, want := range map[string]string{token: "ok", "forged": "forbidden"} {
			verdict(t, a.call("add", "POST /add", "_csrf="+sent+"&_webmcp="+url.QueryEscape(`{"sku":"a"}`),
				"Content-Type", asForm, "Cookie", "_csrf="+token, "X-CSRF-Token", sent, "WebMCP-Call", "client=c"), want)
			parts, partsType := multipartOf("_csrf", sent, "sku", "a")
			for kind, body := range map[string]string{asForm: "sku=a&_csrf=" + sent, partsType: parts} {
				equal(t, "a person's form passes", a.send("POST /add", body, "Content-Type", kind, "Cookie", "_csrf="+token).Code == http.StatusOK, want == "ok")
			}
		}
	}
}

func TestHostileInputIsRefusedCheaply(t *testing.T) {
	type input struct {
		Qty   int        `json:"qty,omitempty"`
		Any   any        `json:"any,omitempty"`
		Items []struct{} `json:"items,omitempty"`
	}
	a := newApp(webmcp.Config{})
	webmcp.Handle(a.mcp, a, "POST /x", webmcp.Tool{Name: "x", Description: "d"}, func(echo.Context, input) (none, error) { panic("it ran") }, nil)
	keys := func(format string, n int) (text string) {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, format, i)
		}
		return b.String()
	}
	huge := strings.Repeat("x", 10<<20)
	parts, partsType := multipartOf("any", huge)
	for name, c := range map[string]struct{ kind, body, want string }{
		"10 MB":           {asJSON, `{"any":"` + huge + `"}`, "too_large"},
		"10 MB form":      {asForm, "any=" + huge, "too_large"},
		"10 MB multipart": {partsType, parts, "too_large"},
		"nesting":         {asJSON, `{"any":` + strings.Repeat("[", 9000) + strings.Repeat("]", 9000) + `}`, "too_large"},
		"exponent":        {asJSON, `{"qty":1e9999999}`, "invalid_input"},
		"digits":          {asJSON, `{"qty":` + strings.Repeat("9", 900_000) + `}`, "invalid_input"},
		"unknown keys":    {asJSON, "{" + keys(`"k%d":1,`, 80_000) + `"z":1}`, "invalid_input"},
		"long keys":       {asJSON, "{" + keys(`"`+strings.Repeat(`\u0001<`, 500)+`%d":1,`, 30) + `"z":1}`, "invalid_input"},
		"form keys":       {asForm, keys("k%d=1&", 80_000), "too_large"},
		"empty items":     {asJSON, `{"items":[` + strings.Repeat("{},", 340_000) + `{}]}`, "too_large"},
		"empty any":       {asJSON, `{"any":[` + strings.Repeat("{},", 340_000) + `{}]}`, "too_large"},
	} {
		for _, tool := range []string{"x", ""} {
			for _, length := range []int64{int64(len(c.body)), -1} {
				r, w := httptest.NewRequest("POST", "/x", strings.NewReader(c.body)), httptest.NewRecorder()
				r.ContentLength, r.Header = length, http.Header{"Content-Type": {c.kind}, "Accept": {asJSON}, "Cookie": {"a=b"}}
				if tool != "" {
					r.Header.Set("WebMCP-Tool", tool)
				}
				if used := allocated(func() { a.ServeHTTP(w, r) }); used > 16<<20 || w.Body.Len() > 4000 {
					t.Errorf("%s: %d bytes allocated, and a reply of %d", name, used, w.Body.Len())
				}
				equal(t, name, string(replyOf(w).Result.Code), c.want)
			}
		}
	}
}

// FuzzForm requires that a form is either refused, or read as a value that its own contract accepts as JSON.
func FuzzForm(f *testing.F) {
	type line struct {
		SKU string `json:"sku" jsonschema:"minLength=1"`
		Qty uint8  `json:"qty" jsonschema:"default=1"`
	}
	type input struct {
		Name  string          `json:"name,omitempty" jsonschema:"maxLength=9"`
		Price *float64        `json:"price,omitempty" jsonschema:"multipleOf=0.01"`
		On    bool            `json:"on"`
		At    string          `json:"at,omitempty" jsonschema:"format=date-time"`
		Tags  []int           `json:"tags,omitempty" jsonschema:"uniqueItems"`
		Lines []line          `json:"lines,omitempty" jsonschema:"maxItems=3,uniqueItems"`
		Map   map[string]bool `json:"map,omitempty"`
		Any   any             `json:"any,omitempty"`
	}
	a := &app{Echo: echo.New()}
	webmcp.Handle(webmcp.New(a.Echo, webmcp.Config{Logger: slog.New(slog.DiscardHandler)}), a, "POST /x", webmcp.Tool{Name: "x", Description: "d"},
		func(_ echo.Context, in input) (input, error) { return in, nil }, nil)
	for _, seed := range []string{"name=a+%C3%A9&price=.5e1&on=on", "tags=1&tags[]=02&at=2027-01-31T10:00", "lines[0].sku=a&lines.1[sku]=b&map[k]=1&any.a.b=c"} {
		f.Add(seed, false)
	}
	parts, _ := multipartOf("name", "a", "file", "x")
	f.Add(regexp.MustCompile(`[0-9a-f]{60}`).ReplaceAllString(parts, "b"), true)
	f.Fuzz(func(t *testing.T, body string, isMultipart bool) {
		kind := map[bool]string{false: asForm, true: "multipart/form-data; boundary=b"}[isMultipart]
		first := replyOf(a.send("POST /x", body, "Content-Type", kind, "Accept", asJSON)).Result
		if first.Code == "invalid_input" || first.Code == "too_large" {
			return
		}
		second := replyOf(a.send("POST /x", string(first.Data), "Content-Type", asJSON)).Result
		// A default can make two lines equal.
		if first.Status != "ok" || second.Status != "ok" && !strings.Contains(fmt.Sprint(second.Fields), "repeats") {
			t.Fatalf("%q gave %+v, and that as JSON %+v", body, first, second)
		}
	})
}

func TestABodyThatMiddlewareUsedUpIsNoEmptyInput(t *testing.T) {
	type optional struct {
		Keep int `json:"keep" jsonschema:"default=5"`
	}
	a := newApp(webmcp.Config{})
	a.Use(func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			_, _ = io.Copy(io.Discard, c.Request().Body)
			return next(c)
		}
	})
	handle[optional, none](a, "POST /x", webmcp.Tool{Name: "x", Description: "d"})
	contains(t, verdict(t, a.call("x", "POST /x", `{"keep":99}`), "invalid_input").Message, "cut short")
	contains(t, a.send("POST /x", "keep=99", "Content-Type", asForm).Body.String(), "cut short")
}

func TestMaxBody(t *testing.T) {
	a := newApp(webmcp.Config{MaxBody: math.MaxInt64})
	a.add(webmcp.Tool{})
	equal(t, "without a limit", string(a.call("add", "POST /add", `{"sku":"a"}`).Result.Data), `{"sku":"a","qty":1}`)

	parts, kind := multipartOf("sku", "a", "file", strings.Repeat("x", 2000))
	a = bare(webmcp.Config{MaxBody: 1000})
	a.Use(func(next echo.HandlerFunc) echo.HandlerFunc { // as one that decompresses would
		return func(c echo.Context) error {
			c.Request().Body = io.NopCloser(strings.NewReader(parts))
			return next(c)
		}
	}, a.mcp.Middleware())
	a.add(webmcp.Tool{})
	verdict(t, a.call("add", "POST /add", "short", "Content-Type", kind), "too_large")
}
