package vec

import (
	"bytes"
	"cmp"
	"math"

	"github.com/colophon/colophon/columnar/column"
)

// A Number is a Go type of value other than bool.
type Number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// A CompareFunc orders slot i of a and slot j of b, neither of them null.
type CompareFunc func(a *column.Vector, i int, b *column.Vector, j int) int

// Comparer returns the order of a leaf type: numbers and times by value, with
// -0 equal to 0 and NaN last; false before true; other bytes as unsigned.
func Comparer(t *column.Type) CompareFunc {
	switch s := StorageOf(t); {
	case s == None:
		return func(*column.Vector, int, *column.Vector, int) int { return 0 }
	case s != Bytes:
		return kernels[s].compare
	case SignedBytes(t):
		return func(a *column.Vector, i int, b *column.Vector, j int) int {
			return CompareSigned(a.Bytes(i), b.Bytes(j))
		}
	}
	return func(a *column.Vector, i int, b *column.Vector, j int) int {
		return bytes.Compare(a.Bytes(i), b.Bytes(j))
	}
}

// SignedBytes reports whether a type held as bytes is ordered by [CompareSigned].
func SignedBytes(t *column.Type) bool {
	return t.Kind == column.Decimal || t.Kind == column.WideTimestamp
}

func compareNumbers[T Number](a *column.Vector, i int, b *column.Vector, j int) int {
	switch x, y := column.Values[T](*a)[i], column.Values[T](*b)[j]; {
	case x < y:
		return -1
	case x > y:
		return 1
	default: // equal, or a NaN, which cmp puts first
		return cmp.Compare(y, x)
	}
}

func compareBools(a *column.Vector, i int, b *column.Vector, j int) int {
	switch x, y := column.Values[bool](*a)[i], column.Values[bool](*b)[j]; {
	case x == y:
		return 0
	case y:
		return -1
	}
	return 1
}

// IsNaN reports whether slot i of v is a float that is not a number.
func IsNaN(v *column.Vector, i int) bool {
	switch v.Type.Kind {
	case column.Float16, column.Float32:
		return math.IsNaN(float64(column.Values[float32](*v)[i]))
	case column.Float64:
		return math.IsNaN(column.Values[float64](*v)[i])
	}
	return false
}
