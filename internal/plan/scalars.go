package plan

import (
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strings"
	"unicode/utf8"
)

func (d *Decoder) boolean(n *Node, b bool, v reflect.Value) {
	switch {
	case !d.expect(n, Boolean):
	case v.Kind() == reflect.Bool:
		v.SetBool(b)
	case v.Kind() == reflect.Interface:
		v.Set(reflect.ValueOf(b))
	}
}

func (d *Decoder) string(n *Node, s string, v reflect.Value) {
	if !d.expect(n, String) {
		return
	}
	before := len(d.problems)
	// A character has one to four bytes, which settles most lengths without counting.
	if len(s) < 4*n.MinLength || n.MaxLength >= 0 && len(s) > n.MaxLength {
		switch length := utf8.RuneCountInString(s); {
		case length == 0 && n.MinLength == 1:
			d.fail("must not be empty")
		case length < n.MinLength:
			d.fail(fmt.Sprintf("must be at least %s, not %d", plural(n.MinLength, "character"), length))
		case n.MaxLength >= 0 && length > n.MaxLength:
			d.fail(fmt.Sprintf("must be at most %s, not %d", plural(n.MaxLength, "character"), length))
			return // spares the pattern a long text
		}
	}
	if n.format != nil && !n.format.valid(s) {
		d.fail(n.format.message)
	}
	if n.Pattern != nil && !n.Pattern.re.MatchString(s) {
		d.fail("must match the pattern " + Clip(n.Pattern.Source, 120))
	}
	if len(d.problems) > before {
		return
	}
	if n.unmarshals {
		d.unmarshal(n, s, v)
	}
	if v.Kind() == reflect.Interface {
		v.Set(reflect.ValueOf(s))
	} else if v.IsValid() && !n.unmarshals {
		v.SetString(s)
	}
}

func (d *Decoder) unmarshal(n *Node, s string, v reflect.Value) {
	if !v.IsValid() || v.Kind() == reflect.Interface {
		v = reflect.New(n.goType).Elem()
	}
	if n.goType == timeType {
		s = strings.ToUpper(s) // RFC 3339 allows t and z; package time does not
	}
	if err := v.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(s)); err != nil {
		d.fail("is not valid: " + Clip(err.Error(), 120))
	}
}

func (d *Decoder) number(n *Node, literal string, v reflect.Value) {
	var x Decimal
	if !x.parse(literal) {
		d.fail(fmt.Sprintf("is too long a number: the limits are %d characters and an exponent of %d", maxNumberLength, maxExponent))
		return
	}
	switch {
	case n.Types&Number == 0:
		d.expect(n, Number)
		return
	case !x.isInteger() && !d.expect(n, Fraction):
		return
	}
	before := len(d.problems)
	if n.Minimum != nil && x.below(n.Minimum) {
		d.fail("must be at least " + n.Minimum.Text)
	}
	if n.Maximum != nil && n.Maximum.below(&x) {
		d.fail("must be at most " + n.Maximum.Text)
	}
	if n.ExclusiveMinimum != nil && !n.ExclusiveMinimum.below(&x) {
		d.fail("must be more than " + n.ExclusiveMinimum.Text)
	}
	if n.ExclusiveMaximum != nil && !x.below(n.ExclusiveMaximum) {
		d.fail("must be less than " + n.ExclusiveMaximum.Text)
	}
	if n.MultipleOf != nil && !x.IsMultipleOf(n.MultipleOf) {
		d.fail("must be a multiple of " + n.MultipleOf.Text)
	}
	if len(d.problems) > before {
		return
	}
	typed := v
	if v.Kind() == reflect.Interface {
		v.Set(reflect.ValueOf(json.Number(literal)))
		typed = reflect.Value{}
	}
	if n.goType != nil {
		d.fit(n, &x, typed)
	}
}

// fit refuses a number that the Go type would change, and stores it in v if v is valid.
func (d *Decoder) fit(n *Node, x *Decimal, v reflect.Value) {
	size, whole := scale(x.digits, x.exp)
	whole = whole && !x.wide
	switch kind := n.goKind; {
	case n.unmarshals:
		d.unmarshal(n, x.Plain(), v)
	case kind >= reflect.Int && kind <= reflect.Int64:
		limit := uint64(1) << (n.goBits - 1)
		if !whole || size > limit || size == limit && !x.neg {
			d.fail(fmt.Sprintf("must be between -%d and %d", limit, limit-1))
		} else if v.IsValid() {
			if x.neg {
				size = -size
			}
			v.SetInt(int64(size))
		}
	case kind >= reflect.Uint && kind <= reflect.Uint64:
		limit := uint64(math.MaxUint64) >> (64 - n.goBits)
		if !whole || x.neg || size > limit {
			d.fail(fmt.Sprintf("must be between 0 and %d", limit))
		} else if v.IsValid() {
			v.SetUint(size)
		}
	case kind == reflect.String: // json.Number
		if v.IsValid() {
			v.SetString(x.Text)
		}
	case !x.survives(n.goBits):
		d.fail("has more digits than can be kept without rounding")
	case v.IsValid():
		v.SetFloat(x.Float)
	}
}
