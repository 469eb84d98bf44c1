package rewrite

import (
	"bytes"
	"net/http"

	"github.com/echo-webmcp/echo-webmcp/internal/scan"
)

// An Element is a form, or an element that htmx makes send a request.
type Element struct {
	Tag    []byte
	IsForm bool
	Method string
	// Target is the URL as written. Empty means the page's own.
	Target []byte
	// Overridable is set when a _method field may still follow.
	Overridable bool
}

// Annotations are a tool's declarative attributes, ready to insert.
type Annotations struct {
	Form []byte
	// Params holds each field's toolparamdescription, by control name.
	Params map[string][]byte
	// Exact withholds the attributes from a form with controls outside the
	// contract, which the browser would offer to the agent (passwords, honeypots),
	// or with a group that has no fieldset to describe it.
	Exact bool
}

type control struct{ start, end, fieldset int }

// An openForm waits for its end tag, because its controls decide what it gets.
type openForm struct {
	open, waiting bool
	start, end    int // of its start tag
	controls      []control
	fieldset      int // where the open fieldset takes attributes; 0 if it does not
	annotations   *Annotations
}

func (f *openForm) drop(n int) {
	f.start, f.end, f.fieldset = f.start-n, f.end-n, max(0, f.fieldset-n)
	for i, c := range f.controls {
		f.controls[i] = control{c.start - n, c.end - n, max(0, c.fieldset-n)}
	}
}

func (r *Rewriter) visit(buf []byte, tag *scan.Tag) {
	f, text := &r.form, buf[tag.Start:tag.End]
	if f.waiting && tag.End-f.start > maxHeld {
		r.decide(buf, false)
	}
	switch {
	case tag.Kind == scan.Form && tag.Closing:
		if f.waiting {
			r.decide(buf, true)
		}
		f.open, f.annotations = false, nil
	case tag.Kind == scan.Form && !f.open: // a browser ignores a form inside a form
		f.open, f.waiting, f.start, f.end, f.controls, f.fieldset = true, true, tag.Start, tag.End, f.controls[:0], 0
	case tag.Kind == scan.Fieldset:
		f.fieldset = 0
		if !tag.Closing && scan.Attribute(text, "toolparamdescription") == nil {
			f.fieldset = tag.Start + scan.AfterName(text)
		}
	case tag.Closing:
	case tag.Kind == scan.Control && f.waiting:
		f.controls = append(f.controls, control{tag.Start, tag.End, f.fieldset})
	case tag.Kind == scan.Control && f.annotations != nil:
		r.describe(buf, control{tag.Start, tag.End, 0})
	}
	if tag.HX && !tag.Closing && tag.Kind != scan.Form {
		if e := r.element(text, false); e.Method != "" && e.Method != http.MethodGet {
			if manifest, _ := r.page.Claim(e); manifest != nil {
				r.load(tag.Start, 1)
				r.insert(tag.Start+scan.AfterName(text), manifest)
			}
		}
	}
}

var methods = []struct{ word, method string }{
	{"get", http.MethodGet}, {"post", http.MethodPost}, {"put", http.MethodPut}, {"patch", http.MethodPatch}, {"delete", http.MethodDelete},
}

func method(word []byte) string {
	for _, m := range methods {
		if scan.Is(word, m.word) {
			return m.method
		}
	}
	return ""
}

// element reads where a tag sends. Its Method is empty if it sends nowhere.
func (r *Rewriter) element(tag []byte, isForm bool) *Element {
	e := &r.sender
	e.Tag, e.IsForm, e.Method, e.Target, e.Overridable = tag, isForm, "", nil, false
	var written []byte
	for name, value := range scan.Attributes(tag) {
		if len(name) < len("action") { // which is as short as those that matter get
			continue
		}
		name = bytes.TrimPrefix(name, []byte("data-"))
		switch {
		case len(name) > 3 && scan.Is(name[:3], "hx-") && method(name[3:]) != "":
			e.Method, e.Target = method(name[3:]), value
			return e
		case scan.Is(name, "hx-method"):
			e.Method = method(value)
		case scan.Is(name, "hx-action"):
			e.Target = value
		case isForm && e.Target == nil && scan.Is(name, "action"):
			e.Target = value
		case isForm && written == nil && scan.Is(name, "method"):
			written = value
		}
	}
	if isForm && e.Method == "" && !scan.Is(written, "dialog") {
		if e.Method = method(written); e.Method == "" {
			e.Method = http.MethodGet
		}
	}
	return e
}

// decide annotates the waiting form. It is whole unless a flush or its size cut the wait short.
func (r *Rewriter) decide(buf []byte, whole bool) {
	f := &r.form
	controls, tag := f.controls, buf[f.start:f.end]
	f.waiting, f.controls = false, f.controls[:0]
	e := r.element(tag, true)
	if e.Method == http.MethodPost {
		e.Overridable = !whole
		for _, c := range controls {
			if text := buf[c.start:c.end]; bytes.Contains(text, []byte("_method")) && string(scan.Attribute(text, "name")) == "_method" {
				e.Method, e.Overridable = method(scan.Attribute(text, "value")), false
			}
		}
	}
	if e.Method == "" {
		return
	}
	manifest, a := r.page.Claim(e)
	if manifest == nil {
		return
	}
	at, named := f.start+scan.AfterName(tag), scan.Attribute(tag, "toolname") != nil
	if a != nil && a.Exact && (!whole || !exact(buf, controls, a)) {
		a = nil
	}
	if a == nil && !named {
		r.load(f.start, 1)
		r.insert(at, manifest)
		return
	}
	r.load(f.start, 2)
	r.insert(at, manifest)
	if !named {
		r.insert(at, a.Form)
	}
	if f.annotations = a; a != nil {
		last := 0
		for _, c := range controls {
			if c.fieldset == last {
				c.fieldset = 0
			} else {
				last = c.fieldset
			}
			r.describe(buf, c)
		}
	}
}

// A field is what a control's tag says of it.
type field struct {
	name                        []byte
	offered, grouped, described bool
}

func readField(tag []byte) (f field) {
	var kind []byte
	for name, value := range scan.Attributes(tag) {
		switch {
		case f.name == nil && scan.Is(name, "name"):
			f.name = value
		case kind == nil && scan.Is(name, "type"):
			kind = value
		case scan.Is(name, "toolparamdescription"):
			f.described = true
		}
	}
	f.offered = !scan.Is(kind, "hidden") && !scan.Is(kind, "submit") && !scan.Is(kind, "button")
	f.grouped = scan.Is(kind, "radio") || scan.Is(kind, "checkbox")
	return f
}

func exact(buf []byte, controls []control, a *Annotations) bool {
	for _, c := range controls {
		f := readField(buf[c.start:c.end])
		if _, declared := a.Params[string(f.name)]; !declared && f.offered || f.grouped && c.fieldset == 0 {
			return false
		}
	}
	return true
}

// describe adds a control's description. A hidden input gets none, since the
// browser would then offer it.
func (r *Rewriter) describe(buf []byte, c control) {
	tag := buf[c.start:c.end]
	f := readField(tag)
	description := r.form.annotations.Params[string(f.name)]
	if len(description) == 0 || !f.offered || f.described {
		return
	}
	r.insert(c.start+scan.AfterName(tag), description)
	if c.fieldset != 0 && f.grouped {
		r.insert(c.fieldset, description) // a browser reads a group's description there
	}
}
