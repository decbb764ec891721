// Package cast changes the type of a leaf's values, exactly or not at all.
package cast

import (
	"math"
	"time"
	"unicode/utf8"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// A Func fills the empty vector dst with the slots of src, whose null slots hold zero.
// It fails with fault.ErrSchema at a value that dst's type does not hold. It is not
// safe for concurrent use, and dst may share the dictionary of src.
type Func func(dst, src *column.Vector) error

// Needed reports whether values of one type are not already those of another. A type
// that names no unit takes durations as they are.
func Needed(from, to *column.Type) bool {
	x, y := vec.DurationOf(from), vec.DurationOf(to)
	return !from.Equal(*to) || x != y && min(x, y) != 0
}

// KeepsOrder reports whether a cast leaves any two values in their order, so that
// bounds can be cast too.
func KeepsOrder(from, to *column.Type) bool {
	return isBytes(from) == isBytes(to) && to.Kind != column.FixedBinary
}

func isBytes(t *column.Type) bool { return isRaw(t) || vec.IsText(t) }

// New returns the cast between two leaf types, or nil if there is none.
func New(from, to *column.Type) Func {
	switch {
	case vec.Nested(from) || vec.Nested(to) || to.Kind == column.Null:
		return nil
	case isBytes(from) && isBytes(to):
		return castBytes
	case vec.IsText(from) || to.Kind == column.String:
		return throughText
	case vec.IsNumber(from) && vec.IsNumber(to):
		return newNumberCast(from, to)
	case from.Kind == column.Time && to.Kind == column.Time:
		return rescale(vec.PerSecond(to.Unit), vec.PerSecond(from.Unit))
	case !isInstant(from) || !isInstant(to):
		return nil
	case from.Kind == column.WideTimestamp || to.Kind == column.WideTimestamp:
		return castInstants
	case from.UTC != to.UTC:
		return nil // that takes a time zone
	}
	return rescale(perDay(to), perDay(from))
}

func isInstant(t *column.Type) bool { return vec.IsTemporal(t) && t.Kind != column.Time }

const secondsPerDay = 86400

func perDay(t *column.Type) int64 {
	if t.Kind == column.Date {
		return 1
	}
	return secondsPerDay * vec.PerSecond(t.Unit)
}

func misfit(dst, src *column.Vector, i int) error {
	var to any = dst.Type
	if d := vec.DurationOf(dst.Type); d != 0 {
		to = d
	}
	return fault.Schema("%v does not hold the %v value %s exactly", to, src.Type, scalar.Quote(string(scalar.Format(src)(nil, i))))
}

func castBytes(dst, src *column.Vector) error {
	length, needsUTF8 := vec.FixedLength(dst.Type), vec.IsText(dst.Type) && !vec.IsText(src.Type)
	for i := 0; i < src.Len && (length >= 0 || needsUTF8); i++ {
		if b := src.Bytes(i); !src.IsNull(i) && (length >= 0 && len(b) != length || needsUTF8 && !utf8.Valid(b)) {
			return misfit(dst, src, i)
		}
	}
	vec.AppendRange(dst, src, 0, src.Len, vec.Share)
	return nil
}

// eachValue appends the nulls of src to dst, and has add append the other slots.
func eachValue(dst, src *column.Vector, add func(i int) bool) error {
	for i := range src.Len {
		if src.IsNull(i) {
			dst.AppendNull()
		} else if !add(i) {
			return misfit(dst, src, i)
		}
	}
	return nil
}

// throughText prints each value and parses that. A float stands for its shortest digits.
func throughText(dst, src *column.Vector) error {
	var text []byte
	format := scalar.Format(src)
	return eachValue(dst, src, func(i int) bool {
		text = format(text[:0], i)
		if scalar.Append(dst, string(text)) != nil {
			return false
		}
		return !vec.IsFloat(dst.Type) || sameNumber(string(text), string(scalar.Format(dst)(nil, i)))
	})
}

func sameNumber(a, b string) bool {
	x, finite := scalar.ParseNumber(a)
	y, _ := scalar.ParseNumber(b)
	return !finite || x.Whole+x.Fraction == y.Whole+y.Fraction && x.Exponent == y.Exponent
}

// castInstants casts to or from a wide timestamp.
func castInstants(dst, src *column.Vector) error {
	var wide [12]byte
	return eachValue(dst, src, func(i int) bool {
		t := src.Time(i)
		switch dst.Type.Kind {
		case column.WideTimestamp:
			dst.AppendBytes(vec.AppendWideTimestamp(wide[:0], t))
			return true
		case column.Date:
			days := t.Unix() / secondsPerDay
			column.Append(dst, int32(days))
			return t.Equal(time.Unix(days*secondsPerDay, 0)) && days >= math.MinInt32 && days <= math.MaxInt32
		}
		ticks, exact, fits := vec.Ticks(t, dst.Type.Unit)
		column.Append(dst, ticks)
		return exact && fits
	})
}
