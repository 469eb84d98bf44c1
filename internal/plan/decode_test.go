package plan

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"
)

type Extra struct {
	Note string `json:"note,omitempty"`
}

type sample struct {
	*Extra
	Name    string         `json:"name,omitempty"`
	Pass    string         `json:"password,omitempty"`
	Qty     int8           `json:"qty,omitempty" jsonschema:"default=1"`
	Big     uint64         `json:"big,omitempty"`
	Price   *float64       `json:"price,omitempty"`
	Small   float32        `json:"small,omitempty"`
	Exact   json.Number    `json:"exact,omitempty"`
	On      bool           `json:"on,omitempty"`
	At      time.Time      `json:"at,omitzero"`
	Tags    []string       `json:"tags,omitempty"`
	Any     any            `json:"any,omitempty"`
	Labels  map[string]int `json:"labels,omitempty"`
	Address struct {
		City string `json:"city"`
	} `json:"address,omitzero"`
	Items []struct {
		SKU string `json:"sku"`
	} `json:"items,omitempty"`
}

func decodeSample(t *testing.T, in Input) string {
	t.Helper()
	p, err := Reflect(reflect.TypeFor[sample](), nil)
	if err != nil {
		t.Fatal(err)
	}
	var s sample
	if problems := new(Decoder).Decode(p, &in, &s); problems != nil {
		return problems[0].Path + " " + problems[0].Message
	}
	text, _ := json.Marshal(s)
	return string(text)
}

func TestJSONArrivesExactly(t *testing.T) {
	for input, want := range map[string]string{
		`{"note":"n","name":" a\r\n","qty":-128,"big":18446744073709551615,"price":12345.67,"small":0.1,"exact":1.10}`: "",
		`{"qty":2,"any":{"a":[1.10,null,"x",{}]},"labels":{"k":1},"items":[{"sku":"a"},{"sku":"b"}]}`:                  "",
		`{"price":null}`:               `{"qty":1}`,
		`{"qty":2e1,"price":-0.0}`:     `{"qty":20,"price":0}`,
		`{"price":9007199254740993}`:   "price has more digits than can be kept without rounding",
		`{"price":1e-400}`:             "price has more digits than can be kept without rounding",
		`{"small":16777217}`:           "small has more digits than can be kept without rounding",
		`{"big":18446744073709551616}`: "big must be between 0 and 18446744073709551615",
	} {
		if want == "" {
			want = input
		}
		if got := decodeSample(t, Input{JSON: []byte(input)}); got != want {
			t.Errorf("%s:\n got %s\nwant %s", input, got, want)
		}
	}
}

func TestFormsAsPeopleSendThem(t *testing.T) {
	for form, want := range map[string]string{
		"name=\u3000 名前 😀\u00a0&password= x &qty= +007 &price=&at=&csrf=t": `{"name":"名前 😀","password":" x ","qty":7}`,
		"name=  a\r\n b\r\n&price=.5&small=5.":                             `{"name":"  a\n b\n","qty":1,"price":0.5,"small":5}`,
		"on=on":                                                            `{"qty":1,"on":true}`,
		"on=0&on=1":                                                        `{"qty":1,"on":true}`,
		"on=true&on=false":                                                 `{"qty":1,"on":true}`,
		"at=2027-01-31T14:30":                                              `{"qty":1,"at":"2027-01-31T14:30:00Z"}`,
		"tags=a&tags=&tags[]=b":                                            `{"qty":1,"tags":["a","b"]}`,
		"address[city]=x&labels.k=2":                                       `{"qty":1,"labels":{"k":2},"address":{"city":"x"}}`,
		"address.city=":                                                    `{"qty":1}`,
		"items[9].sku=b&items.2.sku=a&items[99999999][sku]=":               `{"qty":1,"items":[{"sku":"a"},{"sku":"b"}]}`,
		"qty=2&qty=2":                                                      `{"qty":2}`,
		"qty=2&qty=3":                                                      "qty is given more than once",
		"QTY=3":                                                            "QTY differs from a known field only in case",
		"price=1,5":                                                        "price must be a number in the digits 0 to 9, with a point for decimals and no other marks",
		"qty=３":                                                            "qty must be a number in the digits 0 to 9, with a point for decimals and no other marks",
		"price=NaN":                                                        "price must be a number in the digits 0 to 9, with a point for decimals and no other marks",
		"on=maybe":                                                         "on must be true or false",
		"name=\xff":                                                        "name is not valid UTF-8",
		"name[x]=1":                                                        "name takes one value, not a list or an object",
	} {
		in := Input{IsForm: true, Person: true}
		for pair := range strings.SplitSeq(form, "&") {
			name, value, _ := strings.Cut(pair, "=")
			in.Form = append(in.Form, Pair{name, value})
		}
		if got := decodeSample(t, in); got != want {
			t.Errorf("%q:\n got %s\nwant %s", form, got, want)
		}
	}
}

func randomValue(r *rand.Rand, depth int) any {
	switch kind := r.IntN(6); {
	case kind == 0:
		return json.Number(fmt.Sprint(r.NormFloat64() * 1e6))
	case kind == 1:
		return string([]rune{rune(r.IntN(0x80)), rune(r.IntN(0xd000)), '\\'}[:r.IntN(4)])
	case kind == 2 || depth == 0:
		return []any{nil, true, false}[r.IntN(3)]
	case kind == 3:
		list := []any{}
		for range r.IntN(12) {
			list = append(list, randomValue(r, depth-1))
		}
		return list
	}
	object := map[string]any{}
	for range r.IntN(5) {
		object[fmt.Sprint("k", r.IntN(9))] = randomValue(r, depth-1)
	}
	return object
}

func TestAnyValueRoundTrips(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		want := randomValue(r, 3)
		text, _ := json.Marshal(want)
		var got any
		if problems := new(Decoder).decode(anything, &Input{JSON: text}, reflect.ValueOf(&got).Elem()); problems != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s: got %v, %v", text, got, problems)
		}
	}
}

// Work is counted in allocations, which unlike time are the same on every run.
func TestUniqueItemsScaleLinearly(t *testing.T) {
	p, _ := Parse([]byte(`{"uniqueItems":true}`))
	cost := func(n int) float64 {
		items := make([]string, n)
		for i := range items {
			items[i] = fmt.Sprintf(`{"a":%d,"b":"x"}`, i)
		}
		input := "[" + strings.Join(items, ",") + "]"
		return testing.AllocsPerRun(1, func() {
			if problems := p.Root.Check(input); problems != nil {
				t.Fatal(problems)
			}
		})
	}
	if small, large := cost(1000), cost(10_000); large > 11*small {
		t.Errorf("1,000 items take %v allocations, and 10,000 take %v", small, large)
	}
}

func TestTagsThatGoCannotRead(t *testing.T) {
	for tag, want := range map[reflect.StructTag]string{`jsonschema:"pattern=\d"`: "double every backslash", `json:"a",jsonschema:min`: "cannot read"} {
		if _, _, err := taggedNode(reflect.StructField{Type: reflect.TypeFor[string](), Tag: tag}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", tag, err)
		}
	}
}

func FuzzPattern(f *testing.F) {
	for _, seed := range []string{`^[a-z-]+$`, `\p{L}{2,3}|(?<n>\u{1F600})`, `[^\s\d]\b.`, `\ud83d\ude00[\]\-]`} {
		f.Add(seed, "abc")
	}
	f.Fuzz(func(t *testing.T, source, text string) {
		p, err := compilePattern(source)
		if err != nil {
			return
		}
		// The attribute's pattern is ECMA-262 too, and must mean the same once anchored.
		again, err := compilePattern("^(?:" + p.HTML + ")$")
		if err != nil || again.re.MatchString(text) != p.re.MatchString(text) {
			t.Fatalf("%q became %q, which differs on %q: %v", source, p.HTML, text, err)
		}
	})
}

func TestListsGetNoMoreRoomThanTheInputSuggests(t *testing.T) {
	type input struct {
		Few  []int   `json:"few" jsonschema:"maxItems=10"`
		Some []int   `json:"some"`
		Rows [][]int `json:"rows"`
	}
	p, err := Reflect(reflect.TypeFor[input](), nil)
	if err != nil {
		t.Fatal(err)
	}
	text := []byte(`{"few":[1,2,3,4,5],"some":[1,2,3,4,5],"rows":[` + strings.Repeat("[1,2,3,4,5,6],", 999) + "[]]}")
	var typed input
	var untyped any
	if problems := append(new(Decoder).Decode(p, &Input{JSON: text}, &typed), new(Decoder).Decode(p, &Input{JSON: text}, &untyped)...); problems != nil {
		t.Fatal(problems)
	}
	if cap(typed.Few) > 16 || cap(typed.Some) > 200 {
		t.Errorf("lists of five have room for %d and %d", cap(typed.Few), cap(typed.Some))
	}
	rows := untyped.(map[string]any)["rows"].([]any)
	if len(typed.Rows) != 1000 || cap(typed.Rows) > 1500 || cap(typed.Rows[0]) > 16 || cap(rows[0].([]any)) > 16 {
		t.Errorf("%d rows have room for %d, and the first for %d and %d", len(typed.Rows), cap(typed.Rows), cap(typed.Rows[0]), cap(rows[0].([]any)))
	}
}
