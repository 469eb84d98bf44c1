package toolkit_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

type base struct {
	ID   uint8  `json:"id"`
	Name string `json:"name" jsonschema:"maxLength=1"` // shadowed
}

type rich struct {
	base
	Name  string         `json:"name" jsonschema:"pattern=^[a-z]{2\\,5}$" jsonschema_description:"Short, and lower case"`
	When  *time.Time     `json:"when,omitempty"`
	Addr  netip.Addr     `json:"addr,omitzero"`
	Tags  []string       `json:"tags,omitempty" jsonschema:"uniqueItems,maxItems=2,enum=a,enum=b"`
	Attrs map[string]int `json:"attrs,omitempty"`
	Qty   int            `json:"qty" jsonschema:"default=1"`
	Skip  string         `json:"-"`
}

func TestSchemaOfStruct(t *testing.T) {
	want := `{"type":"object","properties":{"id":{"type":"integer","minimum":0,"maximum":255},` +
		`"name":{"type":"string","description":"Short, and lower case","pattern":"^[a-z]{2,5}$"},` +
		`"when":{"type":["string","null"],"format":"date-time"},"addr":{"type":"string"},` +
		`"tags":{"type":"array","items":{"type":"string","enum":["a","b"]},"maxItems":2,"uniqueItems":true},` +
		`"attrs":{"type":"object","additionalProperties":{"type":"integer"}},"qty":{"type":"integer","default":1}},` +
		`"required":["id","name"],"additionalProperties":false}`
	if got := string(toolkit.For[rich]().Schema()); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSchemaOfValidateTags(t *testing.T) {
	type todo struct {
		Title string   `form:"todo_title" json:"title" validate:"required,max=80"`
		Prio  string   `form:"prio" validate:"oneof=low 'very high'"`
		Port  int      `json:"port" validate:"omitempty,gt=0,lte=65535"`
		Tags  []string `form:"tag[]" validate:"max=2,dive,len=3"`
		Link  string   `query:"link" validate:"omitempty,url,custom"`
		Terms bool     `form:"terms" validate:"required"`
	}
	want := `{"type":"object","properties":{"title":{"type":"string","minLength":1,"maxLength":80},"prio":{"type":"string","enum":["low","very high"]},` +
		`"port":{"type":"integer","exclusiveMinimum":0,"maximum":65535},"tag":{"type":"array","items":{"type":"string","minLength":3,"maxLength":3},"maxItems":2},` +
		`"link":{"type":"string","format":"uri"},"terms":{"type":"boolean","enum":[true]}},"required":["title","prio","terms"],"additionalProperties":false}`
	if got := string(toolkit.For[todo]().Schema()); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got := string(toolkit.For[todo]("todo_title").Schema()); strings.Contains(got, "prio") || !strings.Contains(got, "title") {
		t.Errorf("a subset gave %s", got)
	}
}

func TestMessages(t *testing.T) {
	contract := toolkit.For[rich]()
	for input, want := range map[string]string{
		"\uFEFF {\"name\":\"\\u0061b\", \"id\":1.0e0}\n":            "",
		`{"id":1,"name":"ab","when":"2027-01-31t14:30:00.5+09:00"}`: "",
		`{"id":256,"name":"A"}`:                                     "id must be at most 255; name must match the pattern ^[a-z]{2,5}$",
		`{"id":1.5}`:                                                "id must be a whole number, not a fraction; name is required",
		`{"id":"1","name":null}`:                                    "id must be a whole number, not a string; name must be a string, not null",
		`{"id":1,"name":"ab","\u0069d":2}`:                          "id is given more than once",
		`{"id":1,"name":"ab","Qty":2}`:                              `Qty is not a known field; write it as "qty"`,
		`{"id":1,"name":"ab","x":{"a":1,"a":2}}`:                    "x is not a known field; the fields are id, name, when, addr, tags, attrs, qty; x.a is given more than once",
		`{"id":1,"name":"ab","tags":["a","c","a"]}`:                 `tags[1] must be one of "a", "b"; tags[2] repeats item 0; items must be unique; tags must have at most 2 items`,
		`{"id":1,"name":"ab","when":"2027-02-30T00:00:00Z"}`:        "when must be a date and time with an offset, such as 2027-01-31T14:30:00Z",
		`{"id":1,"name":"ab","qty":9223372036854775808}`:            "qty must be between -9223372036854775808 and 9223372036854775807",
		`{"id":1,"name":"ab","addr":"x"}`:                           `addr is not valid: ParseAddr("x"): unable to parse IP`,
		`{"id":1e9999999,"name":"ab"}`:                              "id is too long a number: the limits are 100 characters and an exponent of 400",
		"{\"id\":1,\"name\":\"\xff\"}":                              "the input is not valid JSON: invalid UTF-8 at byte 16",
		`{"id":1,"name":"ab"} {}`:                                   "the input is not valid JSON: more text follows the value",
		`{"id":1`:                                                   "the input is not valid JSON: it ends too early",
		`[]`:                                                        "the input must be an object, not an array",
	} {
		got := ""
		if e, ok := errors.AsType[*toolkit.Error](contract.Validate([]byte(input))); ok {
			got = strings.TrimPrefix(e.Error(), e.Message+" ")
		}
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", input, got, want)
		}
	}
}

func TestFormats(t *testing.T) {
	for format, c := range map[string]struct{ valid, invalid string }{
		"email": {"a@b a.b+c@example.com", "a @b a@ a@b. a@-b é@b a@b@c"},
		"uri":   {"https://example.com/a?b#c mailto:a@b urn:x:1", "/a example.com https://é.com http://a/%zz http://a/<b>"},
		"uuid":  {"123e4567-E89B-12d3-a456-426614174000", "123e4567e89b12d3a456426614174000 123e4567-e89b-12d3-a456-42661417400g"},
		"date":  {"2028-02-29", "2027-02-29 2027-1-1 2027-01-01T00:00:00Z"},
		"time":  {"23:59:59Z 00:00:00.5-05:00", "14:30 14:30:00 24:00:00Z 1:00:00Z"},
	} {
		contract, _ := toolkit.Parse(fmt.Appendf(nil, `{"format":%q}`, format))
		for valid, values := range map[bool]string{true: c.valid, false: c.invalid} {
			for value := range strings.FieldsSeq(values) {
				if err := contract.Validate(fmt.Appendf(nil, "%q", value)); (err == nil) != valid {
					t.Errorf("%s %q: %v", format, value, err)
				}
			}
		}
	}
}

type tree struct {
	Children []tree `json:"children"`
}

func declare[T any]() { toolkit.For[T]() }

func TestMistakesStopTheStart(t *testing.T) {
	for want, build := range map[string]func(){
		`field "a": "minimun=1" in its jsonschema tag is misspelt`: declare[struct {
			A int `json:"a" jsonschema:"minimun=1"`
		}],
		`"maxLength=3" in its jsonschema tag is misspelt, has a bad value, or does not apply`: declare[struct {
			A int `jsonschema:"maxLength=3"`
		}],
		`"b" in its jsonschema tag is not keyword=value`: declare[struct {
			A string `jsonschema:"enum=a,b"`
		}],
		`"5}" in its jsonschema tag`: declare[struct {
			A string `jsonschema:"pattern=a{2,5}"`
		}],
		`"enum=x" in its jsonschema tag`: declare[struct {
			A int `jsonschema:"enum=1,enum=x"`
		}],
		"the tag jsonshema is unknown": declare[struct {
			A int `jsonshema:"minimum=1"`
		}],
		"lookarounds": declare[struct {
			A string `jsonschema:"pattern=(?=a)"`
		}],
		"the formats are": declare[struct {
			A string `jsonschema:"format=ipv4"`
		}],
		"the default 0 must be at least 1": declare[struct {
			A int `jsonschema:"minimum=1,default=0"`
		}],
		`field "children": toolkit_test.tree contains itself`: declare[tree],
		"contentEncoding":       declare[struct{ A []byte }],
		"give it UnmarshalText": declare[struct{ A json.RawMessage }],
		"unsupported type":      declare[struct{ A chan int }],
		"must be a struct":      declare[[]int],
		`no field "b"`:          func() { toolkit.For[base]("b") },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got %q, want %q", got, want)
				}
			}()
			build()
		}()
	}
	for _, schema := range []string{`{"$ref":"#"}`, `{"type":"text"}`, `{"minLength":-1}`, `{"multipleOf":0}`, `{"a":1,"a":2}`, `{`, `3`, `{"properties":{"a":{"oneOf":[]}}}`} {
		if _, err := toolkit.Parse([]byte(schema)); err == nil {
			t.Errorf("%s was accepted", schema)
		}
	}
}
