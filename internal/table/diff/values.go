package diff

import (
	"bytes"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/text"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// A matcher is [pair.match] for slots that are null in both vectors or in neither.
type matcher func(a *column.Vector, i int, b *column.Vector, j, n int) int

// An equality returns the test of two slots that are not null.
type equality func(a, b *column.Vector) func(i, j int) bool

func (e equality) match(a *column.Vector, i int, b *column.Vector, j, n int) int {
	equal := e(a, b)
	for k := range n {
		if !isNull(a, i+k) && !equal(i+k, j+k) {
			return k
		}
	}
	return n
}

// isRaw reports whether t's values are bytes that mean nothing else to us.
func isRaw(t *column.Type) bool {
	return vec.StorageOf(t) == vec.Bytes && !vec.SignedBytes(t) && !vec.IsText(t)
}

// newMatcher returns the comparison of two types, by exact value. No two values of
// one type may be equal to the same value of the other, or a change could go unseen.
func newMatcher(a, b *column.Type, printed bool) matcher {
	storage := vec.StorageOf(a)
	if a.Equal(*b) && vec.DurationOf(a) == vec.DurationOf(b) && storage > vec.None && storage < vec.Bytes {
		return sameType[storage]
	}
	var e equality
	switch {
	case vec.IsText(a) && vec.IsText(b), isRaw(a) && isRaw(b):
		return matchBytes
	case !printed && (a.Kind == column.Binary || b.Kind == column.Binary) && (vec.IsText(a) || vec.IsText(b)):
		return matchBytes // some writers do not mark their strings
	case a.IsVariant() && b.IsVariant():
		e = variantEquality(a, b)
	case vec.IsText(a), vec.IsText(b), printed && (vec.Nested(a) || vec.Nested(b)):
		e = equalInPrint
	case vec.IsNumber(a) && vec.IsNumber(b):
		e = numberEquality(a, b, printed)
	case vec.IsTemporal(a) && vec.IsTemporal(b) && (a.Kind == column.Time) == (b.Kind == column.Time):
		e = func(a, b *column.Vector) func(i, j int) bool {
			return func(i, j int) bool { return a.Time(i).Equal(b.Time(j)) }
		}
	default:
		e = func(_, _ *column.Vector) func(i, j int) bool { return func(_, _ int) bool { return false } }
	}
	return e.match
}

var sameType = [vec.Bytes]matcher{
	vec.Bool: matchValues[bool],
	vec.Int8: matchValues[int8], vec.Int16: matchValues[int16], vec.Int32: matchValues[int32], vec.Int64: matchValues[int64],
	vec.Uint8: matchValues[uint8], vec.Uint16: matchValues[uint16], vec.Uint32: matchValues[uint32], vec.Uint64: matchValues[uint64],
	vec.Float32: matchFloats[float32], vec.Float64: matchFloats[float64],
}

func matchValues[T column.Value](a *column.Vector, i int, b *column.Vector, j, n int) int {
	y := column.Values[T](*b)[j:][:n]
	for k, x := range column.Values[T](*a)[i:][:n] {
		if x != y[k] && !a.IsNull(i+k) {
			return k
		}
	}
	return n
}

// sameFloat takes all NaNs as equal, and -0 as other than 0.
func sameFloat(x, y float64) bool {
	return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
}

func matchFloats[T float32 | float64](a *column.Vector, i int, b *column.Vector, j, n int) int {
	y := column.Values[T](*b)[j:][:n]
	for k, x := range column.Values[T](*a)[i:][:n] {
		if !sameFloat(float64(x), float64(y[k])) && !a.IsNull(i+k) {
			return k
		}
	}
	return n
}

func matchBytes(a *column.Vector, i int, b *column.Vector, j, n int) int {
	for k := range n {
		if !a.IsNull(i+k) && !bytes.Equal(a.Bytes(i+k), b.Bytes(j+k)) {
			return k
		}
	}
	return n
}

// equalInPrint compares what two values print as. JSON prints all bad bytes alike, so a
// nested value that has one is equal to nothing.
func equalInPrint(a, b *column.Vector) func(i, j int) bool {
	var x, y []byte
	formatA, formatB := text.Plain(a), text.Plain(b)
	return func(i, j int) bool {
		x = formatA(x[:0], i)
		y = formatB(y[:0], j)
		return bytes.Equal(x, y) && (!bytes.ContainsRune(x, utf8.RuneError) || isValidText(a, i, i+1) && isValidText(b, j, j+1))
	}
}

// isValidText reports whether all the text in some slots is UTF-8. It does not know that of a variant.
func isValidText(v *column.Vector, from, to int) bool {
	for i := from; i < to && vec.IsText(v.Type); i++ {
		if !v.IsNull(i) && !utf8.Valid(v.Bytes(i)) {
			return false
		}
	}
	if vec.StorageOf(v.Type) == vec.List && from < to {
		from, to = int(v.Offsets[from]), int(v.Offsets[to])
	}
	for c := range v.Children {
		if !isValidText(&v.Children[c], from, to) {
			return false
		}
	}
	return !v.Type.IsVariant()
}

func floats(v *column.Vector) func(i int) float64 {
	if v.Type.Kind == column.Float64 {
		return widened[float64, float64](v)
	}
	return widened[float32, float64](v)
}

func widened[F, T vec.Number](v *column.Vector) func(i int) T {
	values := column.Values[F](*v)
	return func(i int) T { return T(values[i]) }
}

// integers has a reader for each storage whose values an int64 holds.
var integers = [vec.Bytes + 1]func(*column.Vector) func(i int) int64{
	vec.Int8: widened[int8, int64], vec.Int16: widened[int16, int64], vec.Int32: widened[int32, int64], vec.Int64: widened[int64, int64],
	vec.Uint8: widened[uint8, int64], vec.Uint16: widened[uint16, int64], vec.Uint32: widened[uint32, int64],
}

func numberEquality(a, b *column.Type, printed bool) equality {
	shift := 0 // the digits that a duration of b has beyond one of a
	if x, y := vec.DurationOf(a), vec.DurationOf(b); min(x, y) != 0 {
		shift = len(strconv.Itoa(int(y))) - len(strconv.Itoa(int(x)))
	}
	readA, readB := integers[vec.StorageOf(a)], integers[vec.StorageOf(b)]
	bothFloats := vec.IsFloat(a) && vec.IsFloat(b)
	return func(a, b *column.Vector) func(i, j int) bool {
		sameScale := a.Type.Scale == b.Type.Scale && shift == 0
		switch {
		case sameScale && readA != nil && readB != nil:
			x, y := readA(a), readB(b)
			return func(i, j int) bool { return x(i) == y(j) }
		case sameScale && vec.StorageOf(a.Type) == vec.Bytes && vec.StorageOf(b.Type) == vec.Bytes:
			return func(i, j int) bool { return vec.CompareSigned(a.Bytes(i), b.Bytes(j)) == 0 }
		case bothFloats && !printed:
			x, y := floats(a), floats(b)
			return func(i, j int) bool { return sameFloat(x(i), y(j)) }
		}
		x, y := digitsOf(a, bothFloats), digitsOf(b, bothFloats)
		return func(i, j int) bool { return sameDigits(x(i), y(j), shift) }
	}
}

// digitsOf returns numbers as text. A float stands for its fewest digits, as it does in a cast
// to a decimal. But unless fewest is set, a whole one has them all: 2^63 is not 9223372036854776000.
func digitsOf(v *column.Vector, fewest bool) func(i int) string {
	var digits []byte
	format := scalar.Format(v)
	var float func(int) float64
	if vec.IsFloat(v.Type) && !fewest {
		float = floats(v)
	}
	return func(i int) string {
		if float != nil && float(i) == math.Trunc(float(i)) {
			return strconv.FormatFloat(float(i), 'f', 0, 64)
		}
		digits = format(digits[:0], i)
		return string(digits)
	}
}

// sameDigits reports whether b is a times 10 to the shift.
func sameDigits(a, b string, shift int) bool {
	if a == b && shift == 0 {
		return true
	}
	x, finiteA := scalar.ParseNumber(a)
	y, finiteB := scalar.ParseNumber(b)
	if !finiteA || !finiteB || (a[0] == '-') != (b[0] == '-') || x.Whole+x.Fraction != y.Whole+y.Fraction {
		return false
	}
	return x.Digits() == 0 || x.Exponent+shift == y.Exponent
}
