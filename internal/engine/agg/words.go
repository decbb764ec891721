package agg

import (
	"math"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// A word is a value of any Go type as a uint64 that has the same order. NaN is
// the greatest, and there is only one.
type wordKernel struct {
	widen  func(dst []uint64, v *column.Vector) // dst has a word for each slot
	append func(v *column.Vector, word uint64)
}

const signBit = 1 << 63

// negativeZero is the word of -0, which is just below that of 0.
const negativeZero = signBit - 1

var wordKernels = [vec.Bytes]wordKernel{
	vec.None:    {func(dst []uint64, _ *column.Vector) { clear(dst) }, func(v *column.Vector, _ uint64) { v.AppendNull() }},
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

func widenBools(dst []uint64, v *column.Vector) {
	for i, x := range column.Values[bool](*v) {
		var word uint64
		if x {
			word = 1
		}
		dst[i] = word
	}
}

// bias is what makes the order of T's bits, once they are widened, that of T.
func bias[T integer]() uint64 { return uint64(min(^T(0), 0)) & signBit }

func widenIntegers[T integer](dst []uint64, v *column.Vector) {
	bias := bias[T]()
	for i, x := range column.Values[T](*v)[:len(dst)] {
		dst[i] = uint64(x) ^ bias
	}
}

func appendInteger[T integer](v *column.Vector, word uint64) {
	column.Extend[T](v, 1)[0] = T(word ^ bias[T]())
}

func widenFloats[T float32 | float64](dst []uint64, v *column.Vector) {
	for i, x := range column.Values[T](*v)[:len(dst)] {
		b := math.Float64bits(float64(x))
		dst[i] = b ^ (uint64(int64(b)>>63) | signBit)
		if math.IsNaN(float64(x)) {
			dst[i] = math.MaxUint64
		}
	}
}

func appendFloat[T float32 | float64](v *column.Vector, word uint64) {
	column.Extend[T](v, 1)[0] = T(math.Float64frombits(word ^ (uint64(int64(^word)>>63) | signBit)))
}
