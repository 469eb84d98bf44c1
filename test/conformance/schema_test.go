// Package conformance checks the two parsers that we wrote against independent ones.
package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

// The suite is json-schema-org/JSON-Schema-Test-Suite's draft 2020-12 keyword files.
func TestSchemaSuite(t *testing.T) {
	dir := os.Getenv("JSON_SCHEMA_SUITE")
	if dir == "" {
		t.Skip("set JSON_SCHEMA_SUITE to a folder of the suite's keyword files")
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*.json"))
	cases, refused := 0, 0
	for _, file := range files {
		var groups []struct {
			Description string
			Schema      json.RawMessage
			Tests       []struct {
				Description string
				Data        json.RawMessage
				Valid       bool
			}
		}
		text, err := os.ReadFile(file)
		if err != nil || json.Unmarshal(text, &groups) != nil {
			t.Fatalf("cannot read %s: %v", file, err)
		}
		for _, g := range groups {
			contract, err := toolkit.Parse(fmt.Appendf(nil, `{"type":"object","properties":{"v":%s},"required":["v"]}`, g.Schema))
			if err != nil {
				t.Logf("refused: %s: %v", g.Description, err)
				refused += len(g.Tests)
				continue
			}
			for _, c := range g.Tests {
				cases++
				if err := contract.Validate(fmt.Appendf(nil, `{"v":%s}`, c.Data)); (err == nil) != c.Valid {
					t.Errorf("%s: %s: %s: valid is %t, but got %v", filepath.Base(file), g.Description, c.Description, c.Valid, err)
				}
			}
		}
	}
	if t.Logf("%d cases run; %d have a schema that is refused", cases, refused); cases < 250 {
		t.Error("too few cases ran")
	}
}

type generator struct{ *rand.Rand }

func (g generator) pick(options ...string) string { return options[g.IntN(len(options))] }

func (g generator) number() string {
	return g.pick("0", "-0", "1", "1.0", "2", "3", "-1", "10", "1e1", "0.1", "0.3", "1.5", "2.25", "0.075", "100e-2", "12345.67",
		"9007199254740992", "9007199254740993", "18446744073709551616", "1e30", "-2.5E-3", "0.30000000000000004", "123456789012345678901234567890.5")
}

func (g generator) value(depth int) string {
	var parts []string
	switch kind := g.IntN(7); {
	case kind < 2:
		return g.number()
	case kind < 4:
		return g.pick(`""`, `"a"`, `"\u0061"`, `"ab"`, `"abc1"`, `"é"`, `"😀"`, `"\ud83d\ude00x"`, `"1"`, `"a\nb"`)
	case kind == 4 || depth == 0:
		return g.pick("true", "false", "null")
	case kind == 5:
		for range g.IntN(4) {
			parts = append(parts, g.value(depth-1))
		}
		return "[" + strings.Join(parts, " , ") + "]"
	}
	for _, i := range g.Perm(4)[:g.IntN(4)] {
		parts = append(parts, fmt.Sprintf(`"%c" : %s`, "abcA"[i], g.value(depth-1)))
	}
	return "{" + strings.Join(parts, ",") + "}"
}

func (g generator) schema(depth int) string {
	if g.IntN(12) == 0 {
		return g.pick("true", "false")
	}
	count := func() string { return g.pick("0", "1", "2", "3") }
	sub := func() string { return g.schema(depth - 1) }
	keywords := []struct {
		name  string
		value func() string
	}{
		{"type", func() string {
			return g.pick(`"string"`, `"integer"`, `"number"`, `"array"`, `"object"`, `"boolean"`, `["string","null"]`, `["integer","array"]`)
		}},
		{"enum", func() string { return fmt.Sprintf("[%s,%s,%s]", g.value(1), g.value(1), g.value(0)) }},
		{"const", func() string { return g.value(1) }},
		{"minimum", g.number}, {"maximum", g.number}, {"exclusiveMinimum", g.number}, {"exclusiveMaximum", g.number},
		{"multipleOf", func() string { return g.pick("1", "2", "0.1", "0.01", "0.025", "1.5", "1e-8", "1e10") }},
		{"minLength", count}, {"maxLength", count}, {"minItems", count}, {"maxItems", count},
		{"pattern", func() string { return g.pick(`"^a"`, `"b$"`, `"^.$"`, `"[0-9]+"`, `"^[a-c]{2,3}"`) }},
		{"uniqueItems", func() string { return g.pick("true", "true", "false") }},
		{"required", func() string { return g.pick(`["a"]`, `["b","c"]`, `[]`) }},
		{"items", sub}, {"additionalProperties", sub},
		{"properties", func() string { return fmt.Sprintf(`{"a":%s,"b":%s}`, sub(), sub()) }},
	}
	if depth == 0 {
		keywords = keywords[:len(keywords)-3]
	}
	var parts []string
	for _, i := range g.Perm(len(keywords))[:g.IntN(5)] {
		parts = append(parts, fmt.Sprintf("%q:%s", keywords[i].name, keywords[i].value()))
	}
	return "{" + strings.Join(parts, ",") + "}"
}

func compile(t testing.TB, schema []byte) *jsonschema.Schema {
	t.Helper()
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	c := jsonschema.NewCompiler()
	if err != nil || c.AddResource("mem:schema", doc) != nil {
		t.Fatalf("%s: %v", schema, err)
	}
	compiled, err := c.Compile("mem:schema")
	if err != nil {
		t.Fatalf("%s: %v", schema, err)
	}
	return compiled
}

func TestAgreesWithJSONSchema(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	verdicts := map[bool]int{}
	for range 600 {
		schema := g.schema(2)
		contract, err := toolkit.Parse([]byte(schema))
		if err != nil {
			t.Fatalf("%s: %v", schema, err)
		}
		// What we publish must mean what was written.
		written, published := compile(t, []byte(schema)), compile(t, contract.Schema())
		for range 40 {
			input := g.value(3)
			doc, _ := jsonschema.UnmarshalJSON(strings.NewReader(input))
			want := written.Validate(doc) == nil
			verdicts[want]++
			if err := contract.Validate([]byte(input)); (err == nil) != want || (published.Validate(doc) == nil) != want {
				t.Fatalf("schema %s\npublished %s\ninput %s\nvalid is %t, but got %v", schema, contract.Schema(), input, want, err)
			}
		}
	}
	if verdicts[true] < 4000 || verdicts[false] < 4000 {
		t.Errorf("the verdicts are too one-sided to show much: %v", verdicts)
	}
}

// FuzzJSON requires that whatever we accept is valid JSON which the peer accepts too, and the reverse but for our stated limits.
func FuzzJSON(f *testing.F) {
	g := generator{rand.New(rand.NewPCG(3, 4))}
	var contracts []*toolkit.Contract
	var peers []*jsonschema.Schema
	for i := range 64 {
		// Go's "." differs from ECMA-262's on line separators, and the peer uses Go's.
		schema := []byte(strings.ReplaceAll(g.schema(3), `"^.$"`, `"^[^b]$"`))
		contract, _ := toolkit.Parse(schema)
		contracts, peers = append(contracts, contract), append(peers, compile(f, schema))
		f.Add(uint8(i), []byte(g.value(3)))
	}
	f.Fuzz(func(t *testing.T, which uint8, input []byte) {
		err := contracts[which%64].Validate(input)
		for _, limit := range []string{"more than once", "too long a number", "levels deep", "invalid UTF-8", "surrogate"} {
			if err != nil && strings.Contains(err.Error(), limit) {
				return
			}
		}
		input = bytes.TrimPrefix(input, []byte("\uFEFF"))
		want := json.Valid(input)
		if want && (err == nil || !bytes.ContainsAny(input, "eE")) { // the peer is slow on huge exponents
			doc, _ := jsonschema.UnmarshalJSON(bytes.NewReader(input))
			want = peers[which%64].Validate(doc) == nil
		} else if want {
			return
		}
		if (err == nil) != want {
			t.Fatalf("schema %s\ninput %q\nvalid is %t, but got %v", contracts[which%64].Schema(), input, want, err)
		}
	})
}
