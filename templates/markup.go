package templates

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/a-h/templ"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
)

// attributes keep their order, and hold each name once. templ's own rendering of
// them differs between versions, and drops or reformats some values.
type attributes []plan.Pair

func (a attributes) get(name string) string {
	if i := a.index(name); i >= 0 {
		return a[i].Value
	}
	return ""
}

func (a attributes) index(name string) int {
	return slices.IndexFunc(a, func(p plan.Pair) bool { return p.Name == name })
}

func (a *attributes) set(name, value string) {
	if i := a.index(name); i >= 0 {
		(*a)[i].Value = value
	} else {
		*a = append(*a, plan.Pair{Name: name, Value: value})
	}
}

func (a *attributes) setIf(when bool, name, value string) {
	if when {
		a.set(name, value)
	}
}

func (a *attributes) remove(name string) {
	*a = slices.DeleteFunc(*a, func(p plan.Pair) bool { return p.Name == name })
}

// with applies the caller's attributes. False or nil removes one.
func (a attributes) with(overrides []templ.Attributes) attributes {
	for _, attrs := range overrides {
		names := make([]string, 0, 8)
		for name := range attrs {
			if !strings.ContainsAny(name, " \t\r\n\f\"'<>/=") { // which would end the attribute
				names = append(names, name)
			}
		}
		slices.Sort(names)
		for _, name := range names {
			switch value := attrs[name]; value {
			case nil, false:
				a.remove(name)
			case true:
				a.set(name, "")
			default:
				a.set(name, text(value))
			}
		}
	}
	return a
}

func text(value any) string {
	switch v := value.(type) {
	case string:
		return v
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

func (a attributes) spread() templ.Attributes {
	spread := make(templ.Attributes, len(a))
	for _, p := range a {
		if spread[p.Name] = p.Value; p.Value == "" && p.Name != "value" {
			spread[p.Name] = true
		}
	}
	return spread
}

type markup []byte

var markups = sync.Pool{New: func() any { return new(markup) }}

// write sends what build makes to w in one piece.
func write(w io.Writer, build func(out *markup) error) error {
	out := markups.Get().(*markup)
	defer func() {
		if *out = (*out)[:0]; cap(*out) <= 64<<10 {
			markups.Put(out)
		}
	}()
	if err := build(out); err != nil {
		return err
	}
	_, err := w.Write(*out)
	return err
}

func (out *markup) raw(parts ...string) {
	text := *out
	for _, part := range parts {
		text = append(text, part...)
	}
	*out = text
}

func (out *markup) open(tag string, a attributes) {
	out.raw("<", tag)
	for _, p := range a {
		if out.raw(" ", p.Name); p.Value != "" || p.Name == "value" {
			out.raw(`="`, templ.EscapeString(p.Value), `"`)
		}
	}
	out.raw(">")
}

func (out *markup) element(tag string, a attributes, content string) {
	out.open(tag, a)
	out.raw(templ.EscapeString(content), "</", tag, ">")
}

func (out *markup) hidden(fields []plan.Pair) {
	for _, p := range fields {
		out.open("input", attributes{{Name: "type", Value: "hidden"}, {Name: "name", Value: p.Name}, {Name: "value", Value: p.Value}})
	}
}
