package format

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// Bounds describe a leaf's values in each of several groups or pages.
type Bounds struct {
	// Min and Max have the leaf's type and a slot for each part. A null slot is
	// an unknown bound. A bound may be loose, and a string bound may be shorter
	// than its type's length. NaN is never a bound, and may lie outside them.
	Min, Max column.Vector
	Nulls    []Nulls
	// Exact says that each part with a value has both bounds, and that they are values of it.
	Exact bool
}

// Nulls is what is known of the nulls in a part.
type Nulls uint8

// A leaf counts as null where a struct above it is null.
const (
	MaybeNulls Nulls = iota
	NoNulls
	OnlyNulls
)

// A Predicate is a condition on one leaf. It is safe for concurrent use.
type Predicate interface {
	// MayMatch reports whether part i can hold a row that satisfies it.
	MayMatch(b *Bounds, i int) bool

	// Points returns all the values that satisfy it, if it is = or IN, and
	// else nil. A float zero is listed with both signs.
	Points() *column.Vector

	// MayMatchAny reports whether a null or any slot of dict satisfies it.
	MayMatchAny(dict *column.Vector) bool

	// Match sets bit i of out if slot i satisfies it, and clears the others.
	// out has a bit for each slot.
	Match(out []uint64, v *column.Vector)

	// Search returns the slots that satisfy it, by bisection. sorted ascends in
	// the order of vec.Compare, and has no null and no NaN.
	Search(sorted *column.Vector) Ranges

	// MatchesNull reports whether a null satisfies it.
	MatchesNull() bool
}

// NarrowByPages keeps the rows of the pages that may satisfy p. Page i ends
// before row ends[i].
func NarrowByPages(p Predicate, pages *Bounds, ends []int64, rows Ranges) Ranges {
	var keep Ranges
	start := int64(0)
	for i, end := range ends {
		if p.MayMatch(pages, i) {
			keep = keep.Add(start, end)
		}
		start = end
	}
	return keep.Intersect(rows)
}

// Check reports whether part i's bounds deny some slot of the leaf vector v.
func (b *Bounds) Check(i int, v *column.Vector) error {
	nulls, compare := vec.NullCount(v), vec.Comparer(v.Type)
	least, greatest := vec.Extremes(v)
	switch {
	case nulls > 0 && b.Nulls[i] == NoNulls:
		return fault.Corrupt("the statistics say there are no nulls, but there are")
	case nulls < v.Len && b.Nulls[i] == OnlyNulls:
		return fault.Corrupt("the statistics say there are only nulls, but there are values")
	case least < 0:
	case !b.Min.IsNull(i) && compare(v, least, &b.Min, i) < 0:
		return fault.Corrupt("a value is below the stated minimum")
	case !b.Max.IsNull(i) && compare(v, greatest, &b.Max, i) > 0:
		return fault.Corrupt("a value is above the stated maximum")
	}
	return nil
}
