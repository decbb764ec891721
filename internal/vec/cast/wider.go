package cast

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// Wider returns the narrowest type for the values of two leaf types, or false if they
// mean different things. Two pairs have no type for every value, so that a cast can
// still fail: 64-bit integers beside floats, and far instants beside nanoseconds.
func Wider(a, b column.Type) (column.Type, bool) {
	if x, y := vec.DurationOf(&a), vec.DurationOf(&b); x+y != 0 {
		return column.Type{Kind: column.Int64, Origin: max(x, y)}, min(x, y) != 0
	}
	if a.Equal(b) {
		return a, true
	}
	if t, ok := widerOf(&a, &b); ok {
		return t, true
	}
	return widerOf(&b, &a)
}

// widerOf knows each pair of kinds in one order.
func widerOf(a, b *column.Type) (t column.Type, ok bool) {
	switch {
	case vec.IsInteger(a) && vec.IsInteger(b):
		return widerInteger(a, b), true
	case vec.IsFloat(a) && vec.IsFloat(b):
		return column.Type{Kind: a.Kind}, a.Kind == column.Float64 || b.Kind == column.Float16
	case vec.IsFloat(a) && vec.IsInteger(b):
		return column.Type{Kind: column.Float64}, true
	case a.Kind == column.Decimal && (b.Kind == column.Decimal || vec.IsInteger(b)):
		t = column.Type{Kind: column.Decimal, Scale: max(a.Scale, b.Scale)}
		t.Precision = max(wholeDigits(a), wholeDigits(b)) + t.Scale
		return t, t.Precision <= vec.MaxPrecision
	case a.Kind == b.Kind && (a.Kind == column.Time || a.Kind == column.Timestamp):
		return column.Type{Kind: a.Kind, Unit: max(a.Unit, b.Unit), UTC: a.UTC}, a.UTC == b.UTC
	case a.Kind == column.WideTimestamp && (b.Kind == column.Timestamp || b.Kind == column.Date):
		return column.Type{Kind: column.WideTimestamp}, true
	case a.Kind == column.Timestamp && b.Kind == column.Date:
		return *a, !a.UTC
	case vec.IsText(a) && vec.IsText(b):
		return column.Type{Kind: column.String}, true
	case isRaw(a) && (isRaw(b) || vec.IsText(b)):
		return column.Type{Kind: column.Binary}, true
	}
	return t, false
}

func isRaw(t *column.Type) bool { return t.Kind == column.Binary || t.Kind == column.FixedBinary }

func widerInteger(a, b *column.Type) column.Type {
	if width(a) < width(b) {
		a, b = b, a
	}
	if vec.IsSigned(a) == vec.IsSigned(b) || vec.IsSigned(a) && width(a) > width(b) {
		return column.Type{Kind: a.Kind}
	}
	if width(a) == 8 {
		return column.Type{Kind: column.Decimal, Precision: 20}
	}
	return column.Type{Kind: [...]column.Kind{1: column.Int16, 2: column.Int32, 4: column.Int64}[width(a)]}
}

func width(t *column.Type) int { return vec.StorageOf(t).Width() }

// wholeDigits returns the most digits before the point of an integer or a decimal.
func wholeDigits(t *column.Type) int {
	switch t.Kind {
	case column.Decimal:
		return t.Precision - t.Scale
	case column.Uint64:
		return 20
	}
	return [...]int{1: 3, 2: 5, 4: 10, 8: 19}[width(t)]
}
