package plan

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
)

// These keep exact arithmetic cheap while covering every float64.
const (
	maxNumberLength = 100
	maxExponent     = 400
)

// A Decimal is a JSON number, held exactly.
type Decimal struct {
	Text  string
	Float float64

	// Unless wide, the value is ±digits × 10^exp, and digits ends in no zero.
	digits uint64
	exp    int
	neg    bool
	wide   bool
}

// One is the step of whole numbers.
var One = &Decimal{Text: "1", Float: 1, digits: 1}

// parse reads a literal that has JSON's syntax. It fails past the limits.
func (x *Decimal) parse(s string) bool {
	if len(s) > maxNumberLength {
		return false
	}
	var digits uint64
	exp, zeros, fraction, wide := 0, 0, false, false
scan:
	for i := range len(s) {
		switch c := s[i] - '0'; {
		case c <= 9:
			if fraction {
				exp--
			}
			switch zeros++; {
			case c == 0:
			case zeros == 1 && digits < 1e18:
				digits, zeros = digits*10+uint64(c), 0
			default:
				scaled, ok := scale(digits, zeros)
				digits, zeros = scaled+uint64(c), 0
				wide = wide || !ok || digits < scaled
			}
		case s[i] == '.':
			fraction = true
		case s[i] != '-':
			e, err := strconv.Atoi(s[i+1:])
			if err != nil || e > maxExponent || e < -maxExponent {
				return false
			}
			exp += e
			break scan
		}
	}
	exp += zeros
	x.Text, x.digits, x.exp, x.neg, x.wide = s, digits, exp, s[0] == '-', wide
	switch {
	case digits == 0 && !wide:
		x.Float, x.exp, x.neg = 0, 0, false
	case wide || digits >= 1<<53 || exp > 22 || exp < -22:
		x.Float, _ = strconv.ParseFloat(s, 64) // ±Inf past the range still orders correctly
		return true
	case exp == 0:
		x.Float = float64(int64(digits))
	case exp < 0:
		x.Float = float64(int64(digits)) / math.Pow10(-exp)
	default:
		x.Float = float64(int64(digits)) * math.Pow10(exp)
	}
	if x.neg {
		x.Float = -x.Float
	}
	return true
}

// scale returns n × 10^exp, and whether that fits.
func scale(n uint64, exp int) (uint64, bool) {
	for ; exp > 0; exp-- {
		var carry uint64
		if carry, n = bits.Mul64(n, 10); carry != 0 {
			return 0, false
		}
	}
	return n, true
}

func (x *Decimal) isInteger() bool { return x.exp >= 0 }

// Rat returns the exact value.
func (x *Decimal) Rat() *big.Rat {
	r, _ := new(big.Rat).SetString(x.Text)
	return r
}

// below reports whether x is less than y. Rounding keeps the order, so only a tie needs a closer look.
func (x *Decimal) below(y *Decimal) bool {
	return x.Float < y.Float || x.Float == y.Float && x.compare(y) < 0
}

func (x *Decimal) compare(y *Decimal) int {
	if !x.wide && !y.wide && x.digits == y.digits && x.exp == y.exp && x.neg == y.neg {
		return 0
	}
	return x.Rat().Cmp(y.Rat())
}

// IsMultipleOf reports whether x over y is a whole number.
func (x *Decimal) IsMultipleOf(y *Decimal) bool {
	if x.wide || y.wide {
		return new(big.Rat).Quo(x.Rat(), y.Rat()).IsInt()
	}
	if x.exp < y.exp {
		return x.digits == 0
	}
	// A uint64 has fewer than 64 factors of 2 or 5, so further tens change nothing.
	rest := x.digits % y.digits
	for range min(x.exp-y.exp, 64) {
		if rest == 0 {
			break
		}
		hi, lo := bits.Mul64(rest, 10)
		rest = bits.Rem64(hi, lo, y.digits)
	}
	return rest == 0
}

// survives reports whether a float of the given size prints as this same number.
func (x *Decimal) survives(size int) bool {
	if size == 64 && x.isShort() {
		return true
	}
	f, err := strconv.ParseFloat(x.Text, size)
	var back Decimal
	return err == nil && back.parse(strconv.FormatFloat(f, 'e', -1, size)) && x.compare(&back) == 0
}

// Plain prints the number without an exponent or needless zeros, as a form would hold it.
func (x *Decimal) Plain() string {
	if x.isShort() {
		return strconv.FormatFloat(x.Float, 'f', -1, 64)
	}
	return x.Rat().FloatString(max(0, -x.exp))
}

// isShort reports whether x is the shortest decimal of its float64.
func (x *Decimal) isShort() bool { return !x.wide && x.digits < 1e15 && x.exp > -290 && x.exp < 290 }

func (x *Decimal) appendKey(key []byte) []byte {
	if x.wide {
		return append(key, x.Plain()...)
	}
	if x.neg {
		key = append(key, '-')
	}
	key = append(strconv.AppendUint(key, x.digits, 10), 'e')
	return strconv.AppendInt(key, int64(x.exp), 10)
}
