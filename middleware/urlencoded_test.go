package webmcp

import (
	"math/rand/v2"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
)

func checkPairs(t *testing.T, text string) {
	t.Helper()
	pairs, _ := parsePairs(nil, text)
	got := url.Values{}
	for _, p := range pairs {
		if got.Add(p.Name, p.Value); len(got[p.Name]) == 1 && len(got) < 50 {
			if found := firstValue(text, p.Name); found != p.Value {
				t.Fatalf("%q: looking for %q found %q", text, p.Name, found)
			}
		}
	}
	want, err := url.ParseQuery(text)
	if delete(want, ""); err == nil && !reflect.DeepEqual(got, want) {
		t.Fatalf("%q:\n got %q\nwant %q", text, got, want)
	}
}

func TestPairsAgreeWithNetURL(t *testing.T) {
	pieces := []string{"a", "b", "&", "&", "=", "=", "+", "%41", "%c3%A9", "%26", "%3D", "%25", "é", strings.Repeat("x%20", 40)}
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var text strings.Builder
		for range r.IntN(14) {
			text.WriteString(pieces[r.IntN(len(pieces))])
		}
		checkPairs(t, text.String())
	}
}

func TestAStrayPercentSignIsText(t *testing.T) {
	got, _ := parsePairs(nil, "a=100%&b=%4&c=%zz%41;&%=%%41")
	want := []plan.Pair{{Name: "a", Value: "100%"}, {Name: "b", Value: "%4"}, {Name: "c", Value: "%zzA;"}, {Name: "%", Value: "%A"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzPairs(f *testing.F) {
	f.Add("a=1&b+c=%C3%A9&=x&a&d==%")
	f.Fuzz(checkPairs)
}
