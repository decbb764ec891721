package variant

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// A Value is a variant, or a part of one.
type Value struct {
	// Kind is Struct for an object and List for an array. A primitive has the kind, the unit
	// and the zone of the column that would hold it.
	Kind  column.Kind
	Unit  column.Unit
	UTC   bool
	Scale uint8

	Bits  int64   // an integer, a count of days or units, 1 for true, or the bits of a float
	Bytes []byte  // a string, binary, a UUID, or a decimal's digits in big-endian two's complement
	Items []Value // an array's elements, or an object's members, which a Reader sorts by key
	Key   []byte  // of a member
}

// IsInteger reports whether x is an integer of any width.
func (x *Value) IsInteger() bool { return vec.IsSigned(&column.Type{Kind: x.Kind}) }

// Float returns the value of a Float32 or a Float64.
func (x *Value) Float() float64 {
	if x.Kind == column.Float32 {
		return float64(math.Float32frombits(uint32(x.Bits)))
	}
	return math.Float64frombits(uint64(x.Bits))
}

// AppendText appends a primitive as [scalar.Format] prints a column of its type.
func (x *Value) AppendText(dst []byte) []byte {
	var v column.Vector
	t := &column.Type{Kind: x.Kind, Unit: x.Unit, UTC: x.UTC}
	if x.Kind == column.Decimal {
		t.Precision, t.Scale = MaxDigits, int(x.Scale)
	}
	v.Reset(t)
	x.appendTo(&v)
	return scalar.Format(&v)(dst, 0)
}

// appendTo adds a primitive to a vector that can hold it.
func (x *Value) appendTo(v *column.Vector) {
	switch vec.StorageOf(v.Type) {
	case vec.Bool:
		column.Append(v, x.Bits != 0)
	case vec.Int8:
		column.Append(v, int8(x.Bits))
	case vec.Int16:
		column.Append(v, int16(x.Bits))
	case vec.Int32:
		column.Append(v, int32(x.Bits))
	case vec.Int64:
		n := x.Bits
		if x.Kind == column.Decimal {
			n = vec.SignedInt64(x.Bytes)
		}
		column.Append(v, n)
	case vec.Float32:
		column.Append(v, math.Float32frombits(uint32(x.Bits)))
	case vec.Float64:
		column.Append(v, x.Float())
	case vec.Bytes:
		v.AppendBytes(x.Bytes)
	default:
		v.AppendNull()
	}
}

// digits returns how many digits a decimal has, not counting zeros in front.
func (x *Value) digits() int {
	n := vec.SetSigned(new(big.Int), x.Bytes)
	return len(n.Abs(n).String())
}

// Exact returns the value of an integer or a decimal, or nil.
func (x *Value) Exact() *big.Rat {
	if x.IsInteger() {
		return big.NewRat(x.Bits, 1)
	}
	if x.Kind != column.Decimal {
		return nil
	}
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(x.Scale)), nil)
	return new(big.Rat).SetFrac(vec.SetSigned(new(big.Int), x.Bytes), power)
}

// Equal reports whether two values from a [Reader] are the same, by the specification's
// equivalence classes: integers and decimals compare as numbers, and timestamps of one zone
// whatever their units. Floats are the same if their widths and bits are, or both are NaN.
func Equal(a, b *Value) bool {
	switch {
	case a.IsInteger() && b.IsInteger():
		return a.Bits == b.Bits
	case a.Kind == column.Decimal || b.Kind == column.Decimal:
		x, y := a.Exact(), b.Exact()
		return x != nil && y != nil && x.Cmp(y) == 0
	case a.Kind != b.Kind || a.UTC != b.UTC || len(a.Items) != len(b.Items):
		return false
	case a.Unit > b.Unit:
		return a.Bits%1000 == 0 && a.Bits/1000 == b.Bits
	case a.Unit < b.Unit:
		return Equal(b, a)
	case a.Kind == column.Float32 || a.Kind == column.Float64:
		return a.Bits == b.Bits || math.IsNaN(a.Float()) && math.IsNaN(b.Float())
	}
	for i := range a.Items {
		if !bytes.Equal(a.Items[i].Key, b.Items[i].Key) || !Equal(&a.Items[i], &b.Items[i]) {
			return false
		}
	}
	return a.Bits == b.Bits && bytes.Equal(a.Bytes, b.Bytes)
}

// Number returns the value of a number in JSON. A whole number is an int64, and another a
// float64 if that prints as the same number. What is left is a decimal, or an error.
func Number(text string) (Value, error) {
	n, ok := scalar.ParseNumber(text)
	if !ok {
		return Value{}, fault.Schema("%s is not a number", scalar.Quote(text))
	}
	if !n.Point && !n.Scientific {
		if whole, fits := n.Int64(0); fits {
			return Value{Kind: column.Int64, Bits: whole}, nil
		}
	} else if f, isExact := exactFloat(text, &n); isExact {
		return Value{Kind: column.Float64, Bits: int64(math.Float64bits(f))}, nil
	}
	scale := max(-n.Exponent, 0)
	if scale > MaxDigits || n.Digits()+max(n.Exponent, 0) > MaxDigits {
		return Value{}, fault.Schema("%s fits neither a float64 nor the %d digits of a variant's decimal", scalar.Quote(text), MaxDigits)
	}
	digits := slices.Concat([]byte("0"+n.Whole+n.Fraction), bytes.Repeat([]byte{'0'}, max(n.Exponent, 0)))
	unscaled, _ := new(big.Int).SetString(string(digits), 10)
	if n.Negative {
		unscaled.Neg(unscaled)
	}
	return Value{Kind: column.Decimal, Scale: uint8(scale), Bytes: vec.AppendSigned(nil, unscaled)}, nil
}

// exactFloat returns the float nearest to n, and whether it prints as n.
func exactFloat(text string, n *scalar.Number) (float64, bool) {
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, false
	}
	if n.Digits() <= 15 && n.Exponent > -300 {
		return f, true
	}
	back, _ := scalar.ParseNumber(strconv.FormatFloat(f, 'e', -1, 64))
	return f, back.Exponent == n.Exponent && back.Whole+back.Fraction == n.Whole+n.Fraction
}

// unsigned returns a little-endian number of up to 8 bytes.
func unsigned(b []byte) uint64 {
	if len(b) == 1 {
		return uint64(b[0])
	}
	var padded [8]byte
	copy(padded[:], b)
	return binary.LittleEndian.Uint64(padded[:])
}
