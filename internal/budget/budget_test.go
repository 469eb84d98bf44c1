package budget

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

func TestListsAreCutAtWholeItems(t *testing.T) {
	type data struct {
		Name  string   `json:"name"`
		Long  []string `json:"long"`
		Inner struct {
			Short []int `json:"short"`
		} `json:"inner"`
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		in := data{Name: strings.Repeat("語", r.IntN(300)), Long: []string{}}
		in.Inner.Short = []int{1, 2, 3}
		for range r.IntN(200) {
			in.Long = append(in.Long, strings.Repeat("é]", r.IntN(20)))
		}
		result := toolkit.Result{Status: toolkit.OK}
		result.Data, _ = json.Marshal(in)
		Fit(&result, 1500, false)
		var out data
		whole, _ := json.Marshal(result)
		if err := json.Unmarshal(result.Data, &out); err != nil || utf8.RuneCount(whole) > 1500 {
			t.Fatalf("%d characters: %v", utf8.RuneCount(whole), err)
		}
		if out.Name != in.Name || len(out.Inner.Short) != 3 || !slices.Equal(out.Long, in.Long[:len(in.Long)-result.Omitted["long"]]) {
			t.Fatalf("got %s", whole)
		}
	}
}

func TestNothingToCut(t *testing.T) {
	for write, want := range map[bool]toolkit.Status{true: toolkit.OK, false: toolkit.Failed} {
		r := toolkit.Result{Status: toolkit.OK, Data: []byte(`"` + strings.Repeat("x", 2000) + `"`)}
		if Fit(&r, 1500, write); r.Status != want || r.Data != nil || !strings.Contains(r.Message, "2002 characters") {
			t.Errorf("write=%t: got %+v", write, r)
		}
	}
}
