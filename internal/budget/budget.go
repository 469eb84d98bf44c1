// Package budget keeps a result small enough for an agent to read.
package budget

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
	"github.com/echo-webmcp/echo-webmcp/internal/wire"
	"github.com/echo-webmcp/echo-webmcp/toolkit"
)

const (
	envelope = len(`{"status":"ok","data":}`)
	// pageRoom is kept free in a write's result for the page that the runtime adds.
	pageRoom = 100
	// maxRefusal bounds the bytes of a failure, however many fields were wrong.
	maxRefusal = 3400
	cutMessage = "Lists were cut to fit; omitted says by how many items. Ask for less to see others."
)

// Fit cuts a result to limit characters. A write that succeeded stays a success.
func Fit(r *toolkit.Result, limit int, write bool) {
	if r.Status != toolkit.OK {
		fitRefusal(r)
		return
	}
	room := limit - envelope
	if write {
		room -= pageRoom
	}
	if len(r.Data) <= room || utf8.RuneCount(r.Data) <= room {
		return
	}
	if data, omitted := cutLists(r.Data, room-len(`,"message":"","omitted":{}`)-len(cutMessage)); data != nil {
		r.Data, r.Omitted, r.Message = data, omitted, cutMessage
		return
	}
	size := fmt.Sprintf("%d characters, over the budget of %d", utf8.RuneCount(r.Data), limit)
	if write {
		*r = toolkit.Result{Status: toolkit.OK, Message: "Done. The data is left out: it has " + size + "."}
	} else {
		*r = toolkit.Result{Status: toolkit.Failed, Code: toolkit.TooLarge, Message: "The answer has " + size + ", and no list to cut. Ask for less."}
	}
}

func fitRefusal(r *toolkit.Result) {
	cost := func(s string) int { return len(wire.Embed(plan.Quote(s))) }
	r.Message = plan.Clip(r.Message, 400)
	used := cost(r.Message)
	for i, f := range r.Fields {
		if used += cost(f.Path) + cost(f.Message) + len(`{"path":,"message":},`); used > maxRefusal {
			r.Fields, r.Omitted = r.Fields[:i], map[string]int{"fields": len(r.Fields) - i}
			return
		}
	}
}

// A list is an array that is not inside another.
type list struct {
	path  string
	start int   // just after its "["
	ends  []int // just after each item
	kept  int
}

func (l *list) end(items int) int {
	if items == 0 {
		return l.start
	}
	return l.ends[items-1]
}

func findLists(data []byte) []*list {
	var lists []*list
	dec := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true))
	for t, err := dec.ReadToken(); err == nil; t, err = dec.ReadToken() {
		if t.Kind() != '[' {
			continue
		}
		l := &list{path: "data" + strings.ReplaceAll(string(dec.StackPointer()), "/", "."), start: int(dec.InputOffset())}
		l.path = strings.TrimPrefix(l.path, "data.")
		for dec.PeekKind() != ']' && dec.SkipValue() == nil {
			l.ends = append(l.ends, int(dec.InputOffset()))
		}
		if l.ends != nil {
			lists = append(lists, l)
		}
	}
	return lists
}

// cutLists keeps the first items of every list, in turns, so that a long list does not starve a short one.
func cutLists(data []byte, room int) ([]byte, map[string]int) {
	lists := findLists(data)
	room -= utf8.RuneCount(data)
	for _, l := range lists {
		room += utf8.RuneCount(data[l.start:l.end(len(l.ends))]) - len(l.path) - len(`"":1000000,`)
	}
	if room < 0 {
		return nil, nil
	}
	for growing := true; growing; {
		growing = false
		for _, l := range lists {
			if l.kept == len(l.ends) {
				continue
			}
			if item := data[l.end(l.kept):l.ends[l.kept]]; len(item) <= 4*room && utf8.RuneCount(item) <= room {
				room -= utf8.RuneCount(item)
				l.kept, growing = l.kept+1, true
			}
		}
	}
	var cut []byte
	omitted, from := map[string]int{}, 0
	for _, l := range lists {
		cut, from = append(cut, data[from:l.end(l.kept)]...), l.end(len(l.ends))
		if l.kept < len(l.ends) {
			omitted[l.path] = len(l.ends) - l.kept
		}
	}
	return append(cut, data[from:]...), omitted
}
