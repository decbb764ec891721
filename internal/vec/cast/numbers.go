package cast

import (
	"math"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

func newNumberCast(from, to *column.Type) Func {
	x, y := vec.DurationOf(from), vec.DurationOf(to)
	switch {
	case min(x, y) != 0:
		return rescale(int64(y), int64(x))
	case vec.IsPrimitive(from) && vec.IsPrimitive(to):
		return castPrimitives
	case isScaledInt64(from) && isScaledInt64(to):
		return rescale(power(to.Scale), power(from.Scale))
	}
	return throughText
}

// isScaledInt64 reports whether t is an integer or a decimal whose values an int64 holds.
func isScaledInt64(t *column.Type) bool {
	return vec.IsInteger(t) && t.Kind != column.Uint64 || t.Kind == column.Decimal && t.Precision <= vec.MaxInt64Precision
}

func power(digits int) int64 { return int64(math.Pow10(digits)) }

// rescale returns the cast that multiplies by a ratio, one of whose terms divides the other.
func rescale(numerator, denominator int64) Func {
	factor, divisor := max(1, numerator/denominator), max(1, denominator/numerator)
	var wide column.Vector
	return func(dst, src *column.Vector) error {
		wide.Reset(&int64Type)
		if i := convert(&wide, src); i >= 0 {
			return misfit(dst, src, i)
		}
		least, greatest := math.MinInt64/factor, math.MaxInt64/factor
		if dst.Type.Kind == column.Decimal {
			greatest = (power(dst.Type.Precision)*divisor - 1) / factor
			if power(dst.Type.Precision) > math.MaxInt64/divisor {
				greatest = math.MaxInt64
			}
			least = -greatest
		}
		values := column.Values[int64](wide)
		for i, x := range values {
			if x < least || x > greatest || divisor > 1 && x%divisor != 0 {
				return misfit(dst, src, i)
			}
			if divisor > 1 {
				x /= divisor
			}
			values[i] = x * factor
		}
		if i := convert(dst, &wide); i >= 0 {
			return misfit(dst, src, i)
		}
		return nil
	}
}

var int64Type = column.Type{Kind: column.Int64}

func castPrimitives(dst, src *column.Vector) error {
	if i := convert(dst, src); i >= 0 {
		return misfit(dst, src, i)
	}
	if dst.Type.Kind == column.Float16 {
		for i, x := range column.Values[float32](*dst) {
			if _, exact := vec.ToFloat16(x); !exact && x == x {
				return misfit(dst, src, i)
			}
		}
	}
	return nil
}

// convert fills dst with the numbers and nulls of src, whatever they mean. It returns
// the first slot that changes by that, or -1.
func convert(dst, src *column.Vector) int {
	slot := converters[vec.StorageOf(src.Type)](dst, src)
	dst.Valid = append(dst.Valid[:0], src.Valid...)
	return slot
}

var converters = [...]func(dst, src *column.Vector) int{
	vec.Int8: convertFrom[int8], vec.Int16: convertFrom[int16], vec.Int32: convertFrom[int32], vec.Int64: convertFrom[int64],
	vec.Uint8: convertFrom[uint8], vec.Uint16: convertFrom[uint16], vec.Uint32: convertFrom[uint32], vec.Uint64: convertFrom[uint64],
	vec.Float32: convertFrom[float32], vec.Float64: convertFrom[float64],
}

func convertFrom[F vec.Number](dst, src *column.Vector) int {
	return [...]func(*column.Vector, []F) int{
		vec.Int8: store[int8, F], vec.Int16: store[int16, F], vec.Int32: store[int32, F], vec.Int64: store[int64, F],
		vec.Uint8: store[uint8, F], vec.Uint16: store[uint16, F], vec.Uint32: store[uint32, F], vec.Uint64: store[uint64, F],
		vec.Float32: store[float32, F], vec.Float64: store[float64, F],
	}[vec.StorageOf(dst.Type)](dst, column.Values[F](*src))
}

func store[T, F vec.Number](dst *column.Vector, values []F) int {
	out := column.Extend[T](dst, len(values))
	for i, x := range values {
		y := T(x)
		out[i] = y
		same := F(y) == x && (x < 0) == (y < 0) && !isSaturated(x, y) && !isSaturated(y, x)
		if !same && (x == x || y == y) {
			return i
		}
	}
	return -1
}

// isSaturated reports whether n is the greatest of its integer type, and f a float that
// is one more. Some processors convert such a float to n, which would pass for exact.
func isSaturated[N, F vec.Number](n N, f F) bool {
	return F(1)/2 != 0 && n+1 < n && (f+1 == f || float64(f) != float64(n))
}
