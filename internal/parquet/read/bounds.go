package read

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/crypt"
	"github.com/colophon/colophon/internal/parquet/encoding"
	"github.com/colophon/colophon/internal/vec"
)

// A boundsBuilder turns statistics into bounds, leaving out what may be wrong.
type boundsBuilder struct {
	*format.Bounds
	conversion
	compare vec.CompareFunc

	// Whether to trust min_value and max_value, and the older min and max.
	ordered, signed bool
	countsNulls     bool // rightly
	rebased         bool
	pair, scratch   column.Vector
}

// newBoundsBuilder returns a builder of chunkBounds or of pageBounds, which leaves out what
// the writer is known to get wrong. One of otherRules has what is to be verified.
func (f *File) newBoundsBuilder(kind flaw, index, parts int) *boundsBuilder {
	l := &f.leaves[index]
	b := &boundsBuilder{Bounds: &format.Bounds{Nulls: make([]format.Nulls, 0, parts)}, conversion: f.conversion(l), compare: vec.Comparer(l.typ)}
	b.Min.Reset(l.typ)
	b.Max.Reset(l.typ)
	if !f.has(kind, l) {
		b.ordered, b.signed = f.trust(l)
	}
	b.countsNulls = !f.has(nullCounts, l) || kind == otherRules && !f.has(otherRules, l)
	b.rebased = f.calendar.rebases(l.typ)
	return b
}

// trust says which of a leaf's statistics claim to be in the order of its type.
func (f *File) trust(l *leaf) (ordered, signed bool) {
	var annotated column.Type
	encoding.Annotate(&annotated, l.element)
	if annotated.Kind != l.typ.Kind && (l.element.LogicalType != nil || l.element.ConvertedType.Valid) {
		return false, false // the order is that of a type we do not know
	}
	switch l.typ.Kind {
	case column.Null, column.Interval, column.Geometry, column.Geography:
		return false, false
	}
	signed = !isUnsigned(f, l)
	if len(f.meta.ColumnOrders) != f.columns {
		return signed, signed
	}
	switch order := &f.meta.ColumnOrders[l.column]; {
	case l.typ.Kind == column.WideTimestamp:
		return order.Int96TimestampOrder != nil && !f.calendar.int96, false
	case order.IEEE754TotalOrder != nil:
		return vec.IsFloat(l.typ), false
	case order.TypeOrder == nil:
		return false, false
	}
	return true, signed
}

// appendStored appends a bound to b.pair, if it is a value of the type.
func (b *boundsBuilder) appendStored(stored []byte) bool {
	v := &b.pair
	if b.convert != nil {
		v = &b.scratch
		v.Reset(b.physical)
	}
	s := b.shape.Storage
	if s != vec.Bytes && len(stored) != s.Width() || b.convert != nil && b.shape.Length > 0 && len(stored) != b.shape.Length {
		return false
	}
	var word [8]byte
	copy(word[:], stored)
	switch x := binary.LittleEndian.Uint64(word[:]); s {
	case vec.Bool:
		column.Append(v, x&1 != 0)
	case vec.Int32:
		column.Append(v, int32(x))
	case vec.Uint32:
		column.Append(v, uint32(x))
	case vec.Int64:
		column.Append(v, int64(x))
	case vec.Uint64:
		column.Append(v, x)
	case vec.Float32:
		column.Append(v, math.Float32frombits(uint32(x)))
	case vec.Float64:
		column.Append(v, math.Float64frombits(x))
	default:
		if b.pair.Type.Kind == column.Decimal && (len(stored) == 0 || len(stored) < b.shape.Length) {
			return false // a number cannot be cut short
		}
		v.AppendBytes(stored)
	}
	return b.convert == nil || b.convert(&b.pair, v) == nil
}

// add appends a part. A nil bound is unknown, and makes the other so too.
func (b *boundsBuilder) add(low, high []byte, nulls format.Nulls) {
	b.Nulls = append(b.Nulls, nulls)
	p := &b.pair
	p.Reset(b.Min.Type)
	if low == nil || high == nil || nulls == format.OnlyNulls || !b.appendStored(low) || !b.appendStored(high) ||
		vec.IsNaN(p, 0) || vec.IsNaN(p, 1) || b.compare(p, 0, p, 1) > 0 {
		b.Min.AppendNull()
		b.Max.AppendNull()
		return
	}
	if b.rebased {
		loosen(p)
	}
	vec.AppendRange(&b.Min, p, 0, 1, vec.Own)
	vec.AppendRange(&b.Max, p, 1, 2, vec.Own)
}

// addStatistics appends a part that has that many levels.
func (b *boundsBuilder) addStatistics(s *parquet.Statistics, levels int64) {
	if s == nil {
		b.add(nil, nil, format.MaybeNulls)
		return
	}
	var low, high []byte
	if b.ordered && s.MinValue != nil && s.MaxValue != nil {
		low, high = s.MinValue, s.MaxValue
	} else if b.signed {
		low, high = s.Min, s.Max
	}
	switch {
	case !b.countsNulls:
		b.add(low, high, format.MaybeNulls)
	case s.NullCount == some[int64](0):
		b.add(low, high, format.NoNulls)
	case s.NullCount == some(levels) && low == nil:
		b.add(nil, nil, format.OnlyNulls)
	default:
		b.add(low, high, format.MaybeNulls)
	}
}

// Bounds implements [format.File].
func (f *File) Bounds(leaf int) (*format.Bounds, error) {
	if f.leaves[leaf].element == nil {
		return nil, nil
	}
	b := f.newBoundsBuilder(chunkBounds, leaf, f.Groups())
	b.Exact = !b.rebased && !vec.IsFloat(b.Min.Type) // whose bounds leave out NaN, and may have the other zero
	for group := range f.Groups() {
		err := f.withMeta(group, leaf, func(c *parquet.ColumnChunk, _ *crypt.Key) error {
			b.addStatistics(c.MetaData.Statistics, c.MetaData.NumValues)
			if f.Rows(group) > 0 && b.Nulls[group] != format.OnlyNulls {
				b.Exact = b.Exact && !b.Min.IsNull(group) && f.isExact(c.MetaData.Statistics, leaf)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return b.Bounds, nil
}

// exactWriters never widen the bounds of a number, though they may not say so.
var exactWriters = []string{"colophon", "parquet-mr", oldCpp, arrowCpp, "parquet-rs", "DuckDB", "Polars"}

// isExact reports whether statistics that have both bounds have values of the chunk.
func (f *File) isExact(s *parquet.Statistics, leaf int) bool {
	if s.IsMinValueExact.Valid || s.IsMaxValueExact.Valid {
		return s.IsMinValueExact == some(true) && s.IsMaxValueExact == some(true) && s.MinValue != nil && s.MaxValue != nil
	}
	return !isBytes(f, &f.leaves[leaf]) && slices.Contains(exactWriters, f.writer.name)
}

// boundsOfPages returns the bounds of pages whose rows the offset index gives.
func (f *File) boundsOfPages(leaf int, x *parquet.ColumnIndex, pages *offsetIndex) *format.Bounds {
	b := f.newBoundsBuilder(pageBounds, leaf, len(x.NullPages))
	for i, allNull := range x.NullPages {
		// Writers that have no bounds for a page call it null or leave them empty, so
		// only the count shows that it has no values.
		nulls := format.MaybeNulls
		low := x.MinValues[i]
		high := x.MaxValues[i]
		switch {
		case len(x.NullCounts) != len(x.NullPages) || !b.countsNulls:
		case x.NullCounts[i] == 0 && !allNull:
			nulls = format.NoNulls
		case x.NullCounts[i] == pages.ends[i]-pages.firstRow(i) && allNull && f.leaves[leaf].maxRep == 0:
			nulls = format.OnlyNulls
		}
		if allNull || !b.ordered || len(high) == 0 {
			low = nil
		}
		b.add(low, high, nulls)
	}
	return b.Bounds
}
