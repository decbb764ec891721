// Package order gives values the order that aggregates and summaries use.
//
// A word is a value of any Go type as a uint64 that has the same order. NaN is
// the greatest, and there is only one.
package order

import (
	"bytes"
	"cmp"
	"math"
	"strconv"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// A Kernel turns the values of one storage into words, and back.
type Kernel struct {
	Widen  func(dst []uint64, v *column.Vector, from int) // fills dst with the words of the slots from there on
	Append func(v *column.Vector, word uint64)
}

const signBit = 1 << 63

// NegativeZero is the word of -0, which is just below that of 0.
const NegativeZero = signBit - 1

// Kernels has one for each storage that is a Go type.
var Kernels = [vec.Bytes]Kernel{
	vec.None:    {func(dst []uint64, _ *column.Vector, _ int) { clear(dst) }, func(v *column.Vector, _ uint64) { v.AppendNull() }},
	vec.Bool:    {widenBools, func(v *column.Vector, word uint64) { column.Append(v, word > 0) }},
	vec.Int8:    {widenIntegers[int8], appendInteger[int8]},
	vec.Int16:   {widenIntegers[int16], appendInteger[int16]},
	vec.Int32:   {widenIntegers[int32], appendInteger[int32]},
	vec.Int64:   {widenIntegers[int64], appendInteger[int64]},
	vec.Uint8:   {widenIntegers[uint8], appendInteger[uint8]},
	vec.Uint16:  {widenIntegers[uint16], appendInteger[uint16]},
	vec.Uint32:  {widenIntegers[uint32], appendInteger[uint32]},
	vec.Uint64:  {widenIntegers[uint64], appendInteger[uint64]},
	vec.Float32: {widenFloats[float32], appendFloat[float32]},
	vec.Float64: {widenFloats[float64], appendFloat[float64]},
}

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

func widenBools(dst []uint64, v *column.Vector, from int) {
	for i, x := range column.Values[bool](*v)[from:][:len(dst)] {
		var word uint64
		if x {
			word = 1
		}
		dst[i] = word
	}
}

// bias is what makes the order of T's bits, once they are widened, that of T.
func bias[T integer]() uint64 { return uint64(min(^T(0), 0)) & signBit }

func widenIntegers[T integer](dst []uint64, v *column.Vector, from int) {
	bias := bias[T]()
	for i, x := range column.Values[T](*v)[from:][:len(dst)] {
		dst[i] = uint64(x) ^ bias
	}
}

func appendInteger[T integer](v *column.Vector, word uint64) {
	column.Extend[T](v, 1)[0] = T(word ^ bias[T]())
}

func widenFloats[T float32 | float64](dst []uint64, v *column.Vector, from int) {
	for i, x := range column.Values[T](*v)[from:][:len(dst)] {
		dst[i] = OfFloat(float64(x))
		if math.IsNaN(float64(x)) {
			dst[i] = math.MaxUint64
		}
	}
}

func appendFloat[T float32 | float64](v *column.Vector, word uint64) {
	column.Extend[T](v, 1)[0] = T(Float(word))
}

// OfFloat returns the word of a float that is not NaN.
func OfFloat(x float64) uint64 {
	b := math.Float64bits(x)
	return b ^ (uint64(int64(b)>>63) | signBit)
}

// Float returns the float that has a word.
func Float(word uint64) float64 {
	return math.Float64frombits(word ^ (uint64(int64(^word)>>63) | signBit))
}

// Bytes returns the order of a type that is held as bytes.
func Bytes(t *column.Type) func(a, b []byte) int {
	if vec.SignedBytes(t) {
		return vec.CompareSigned
	}
	if _, ok := t.Origin.(vec.Numerals); ok {
		return compareNumerals
	}
	return bytes.Compare
}

func compareNumerals(a, b []byte) int {
	x, _ := strconv.ParseFloat(string(a), 64)
	y, _ := strconv.ParseFloat(string(b), 64)
	return cmp.Or(cmp.Compare(x, y), bytes.Compare(a, b))
}
