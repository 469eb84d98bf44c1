package plan

import (
	"fmt"
	"slices"
	"strings"
)

// mapFields returns a plan whose top-level fields are copies that change may edit, or drop by returning false.
func (p *Plan) mapFields(change func(f *Field) bool) *Plan {
	q, root := *p, *p.Root
	q.Root = &root
	var fields []*Field
	for _, f := range p.Root.Fields {
		field, node := *f, *f.Node
		field.Node = &node
		if change(&field) {
			fields = append(fields, &field)
		} else {
			q.Omitted = append(slices.Clip(q.Omitted), f)
		}
	}
	root.setFields(fields)
	return &q
}

// Without leaves out the fields for which drop is true.
func (p *Plan) Without(drop func(f *Field) bool) *Plan {
	return p.mapFields(func(f *Field) bool { return !drop(f) })
}

// OnRoute ties the plan to a route's path parameters, and adds those that it lacks.
func (p *Plan) OnRoute(params []string) (*Plan, error) {
	var err error
	missing := slices.Clone(params)
	q := p.mapFields(func(f *Field) bool {
		i := slices.IndexFunc(missing, func(param string) bool { return param == f.Wire || param == f.Name })
		switch {
		case i >= 0 && !f.Is(String|Number):
			err = fmt.Errorf("field %q is a path parameter, so it must be a string or a number", f.Name)
		case i >= 0:
			f.Wire, f.In, f.Required, f.Default, f.defaults = missing[i], InPath, true, "", nil
			f.Types &^= Null
			missing = slices.Delete(missing, i, i+1)
		case f.In == InPath:
			f.In = InBody // one struct often serves a route with the parameter and one without
		}
		return true
	})
	var added []*Field
	for _, name := range missing {
		n := newNode(String | Integer) // a model writes 7 as readily as "7"
		n.MinLength, n.MaxLength, n.Description = 1, 200, "The "+name+" as it appears in the URL"
		added = append(added, &Field{Name: name, Wire: name, In: InPath, Required: true, Node: n})
	}
	q.Root.Types = Object
	q.Root.setFields(append(added, q.Root.Fields...))
	return q, err
}

// Closed refuses undeclared members wherever fields are declared, since an app's
// own decoder may take "Qty" for "qty".
func (p *Plan) Closed() *Plan {
	q := *p
	q.Root = p.Root.closed()
	q.Root.Extra = nothing
	return &q
}

func (n *Node) closed() *Node {
	if n == anything || n == nothing {
		return n
	}
	c := *n
	c.Items, c.Extra, c.Fields = n.Items.closed(), n.Extra.closed(), nil
	for _, f := range n.Fields {
		field := *f
		field.Node = f.closed()
		c.Fields, c.Extra = append(c.Fields, &field), nothing
	}
	return &c
}

// IsID reports whether the field says which record is meant.
func (f *Field) IsID() bool { return f.In == InPath || strings.EqualFold(f.Name, "id") }

// ForEdit lets the agent leave out everything but the record's id. Null clears
// an optional field whose rules refuse an empty value.
func (p *Plan) ForEdit() *Plan {
	return p.mapFields(func(f *Field) bool {
		if !f.Required && f.Is(String) && f.Check(`""`) != nil {
			f.allowNull()
		}
		f.Required, f.Default, f.defaults = f.IsID(), "", nil
		return true
	})
}

// Literal returns the JSON for a value written as in a form.
func (n *Node) Literal(value string) string {
	if n.Is(Number) {
		if literal, ok := numberLiteral(value + "e0"); ok {
			return strings.TrimSuffix(literal, "e0")
		}
	}
	return Quote(value)
}

// WithChoices limits a field, or its items, to the values given.
func (p *Plan) WithChoices(name string, values, labels []string) *Plan {
	return p.mapFields(func(f *Field) bool {
		if f.Name != name {
			return true
		}
		n := f.Node
		if n.Is(Array) {
			items := *n.Items
			n.Items, n = &items, &items
		}
		literals := make([]string, len(values))
		for i, v := range values {
			literals[i] = n.Literal(v)
		}
		if n.Types&Null != 0 {
			literals = append(literals, "null")
		}
		n.Enum = newEnum(literals)
		n.Enum.Labels = labels
		if f.Default != "" && f.Check(f.Default) != nil {
			f.Required, f.Default, f.defaults = true, "", nil
		}
		return true
	})
}
