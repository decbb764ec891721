package vec

import (
	"math"
	"strings"

	"github.com/colophon/colophon/columnar/column"
)

// Kinds are never compared by their order, so that one can be added at the end.

// Kinds lists all the kinds: those that have a name.
var Kinds = func() (all []column.Kind) {
	for k := range column.Kind(math.MaxUint8) {
		if !strings.HasPrefix(k.String(), "Kind(") {
			all = append(all, k)
		}
	}
	return all
}()

// IsSigned reports whether t is a signed integer.
func IsSigned(t *column.Type) bool {
	return t.Kind == column.Int8 || t.Kind == column.Int16 || t.Kind == column.Int32 || t.Kind == column.Int64
}

// IsInteger reports whether t is an integer, signed or not.
func IsInteger(t *column.Type) bool {
	return IsSigned(t) || t.Kind == column.Uint8 || t.Kind == column.Uint16 || t.Kind == column.Uint32 || t.Kind == column.Uint64
}

// IsFloat reports whether t is a float of any width.
func IsFloat(t *column.Type) bool {
	return t.Kind == column.Float16 || t.Kind == column.Float32 || t.Kind == column.Float64
}

// IsNumber reports whether t is an integer, a float or a decimal.
func IsNumber(t *column.Type) bool { return IsInteger(t) || IsFloat(t) || t.Kind == column.Decimal }

// IsPrimitive reports whether t is a bool, an integer or a float, whose values need
// no scale or unit.
func IsPrimitive(t *column.Type) bool { return t.Kind == column.Bool || IsInteger(t) || IsFloat(t) }

// IsTemporal reports whether t is a date, a time or a timestamp.
func IsTemporal(t *column.Type) bool {
	return t.Kind == column.Date || t.Kind == column.Time || t.Kind == column.Timestamp || t.Kind == column.WideTimestamp
}

// Nested reports whether t is a list, map or struct.
func Nested(t *column.Type) bool {
	return t.Kind == column.List || t.Kind == column.Map || t.Kind == column.Struct
}

// FixedLength returns the length that each value of t has as bytes, or -1 if
// the lengths vary.
func FixedLength(t *column.Type) int {
	switch t.Kind {
	case column.FixedBinary:
		return t.Length
	case column.UUID:
		return 16
	case column.Interval, column.WideTimestamp:
		return 12
	}
	return -1
}

// IsText reports whether t's values are meant to be UTF-8.
func IsText(t *column.Type) bool {
	return t.Kind == column.String || t.Kind == column.Enum || t.Kind == column.JSON
}
