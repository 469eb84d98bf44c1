package shop

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/invopop/jsonschema"
)

// Money is a whole number of cents that travels as a decimal number of dollars.
type Money int64

// JSONSchema makes Money a number in contracts and results.
func (Money) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "number", Minimum: "0", Maximum: "100000", MultipleOf: "0.01"}
}

// UnmarshalText gets the digits as they were sent, so no float rounds them.
func (m *Money) UnmarshalText(text []byte) error {
	dollars, ok := new(big.Rat).SetString(string(text))
	if !ok {
		return errors.New("not an amount")
	}
	*m = Money(dollars.Mul(dollars, big.NewRat(100, 1)).Num().Int64())
	return nil
}

// MarshalJSON writes dollars.
func (m Money) MarshalJSON() ([]byte, error) { return fmt.Appendf(nil, "%d.%02d", m/100, m%100), nil }

func (m Money) String() string { return fmt.Sprintf("$%d.%02d", m/100, m%100) }
