package plan

import "reflect"

// urlFields decodes the fields that the URL gives, before the body is read.
func (d *Decoder) urlFields(n *Node, v reflect.Value, seen []presence) {
	for i, f := range n.Fields {
		if tape := d.urlValue(f); tape != nil {
			seen[i] = inURL
			d.supply(f, tape, v)
		}
	}
}

func (d *Decoder) urlValue(f *Field) []token {
	if f.In == InBody {
		return nil
	}
	form := former{query: true}
	for _, p := range d.in.URL {
		if p.Name == f.Wire {
			form.pairs, form.links = append(form.pairs, p), append(form.links, link{next: len(form.links) + 2})
		}
	}
	if len(form.links) == 0 {
		return nil
	}
	form.links[len(form.links)-1].next = 0
	if !form.formValue(f, 1, 0) {
		return nil
	}
	return form.tokens
}

// compareWithURL checks a member that the URL has already given.
func (d *Decoder) compareWithURL(f *Field, t token) {
	before := len(d.problems)
	if d.member(f, t, reflect.Value{}); len(d.problems) > before || d.stopped {
		return
	}
	inURL := d.urlValue(f)
	if len(inURL) == 1 && t.kind != '{' && t.kind != '[' {
		want, _ := appendKey(nil, inURL)
		if got, _ := appendKey(nil, []token{t}); string(want) == string(got) || t.text != "" && t.text == inURL[0].text {
			return
		}
	}
	d.reject(f.Name, token{}, "differs from the value in the URL")
}
