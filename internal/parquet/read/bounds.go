package read

import (
	"encoding/binary"
	"math"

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
	ignored         bool // even the counts of nulls
	pair, scratch   column.Vector
}

func (f *File) newBoundsBuilder(index, parts int) *boundsBuilder {
	l := &f.leaves[index]
	b := &boundsBuilder{Bounds: &format.Bounds{Nulls: make([]format.Nulls, 0, parts)}, conversion: l.conversion(), compare: vec.Comparer(l.typ)}
	b.Min.Reset(l.typ)
	b.Max.Reset(l.typ)
	b.ordered, b.signed = f.trust(l)
	b.ignored = f.quirks.isUnreliable()
	return b
}

// trust says which of a leaf's statistics are in the order of its type.
func (f *File) trust(l *leaf) (ordered, signed bool) {
	var annotated column.Type
	encoding.Annotate(&annotated, l.element)
	if annotated.Kind != l.typ.Kind && (l.element.LogicalType != nil || l.element.ConvertedType.Valid) {
		return false, false // the order is that of a type we do not know
	}
	isBytes := physicalTypes[l.element.Type.Value].Kind == column.Binary
	switch l.typ.Kind {
	case column.Null, column.Interval, column.Geometry, column.Geography:
		return false, false
	case column.Uint8, column.Uint16, column.Uint32, column.Uint64:
	default:
		signed = !isBytes
	}
	if len(f.meta.ColumnOrders) != f.columns {
		return signed, signed
	}
	switch order := &f.meta.ColumnOrders[l.column]; {
	case l.typ.Kind == column.WideTimestamp:
		return order.Int96TimestampOrder != nil, false
	case l.typ.Kind == column.Float16 && f.quirks.misordersFloat16():
		return false, false
	case order.IEEE754TotalOrder != nil:
		return vec.IsFloat(l.typ), false
	case order.TypeOrder == nil:
		return false, false
	case l.typ.Kind == column.Decimal && isBytes && f.quirks.misordersDecimalBytes():
		return false, false
	}
	return signed || !f.quirks.ordersAllAsSigned(), signed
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
	vec.AppendRange(&b.Min, p, 0, 1, vec.Own)
	vec.AppendRange(&b.Max, p, 1, 2, vec.Own)
}

// addStatistics appends a part that has that many levels.
func (b *boundsBuilder) addStatistics(s *parquet.Statistics, levels int64) {
	if s == nil || b.ignored {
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
	b := f.newBoundsBuilder(leaf, f.Groups())
	for group := range f.Groups() {
		err := f.withMeta(group, leaf, func(c *parquet.ColumnChunk, _ *crypt.Key) error {
			b.addStatistics(c.MetaData.Statistics, c.MetaData.NumValues)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return b.Bounds, nil
}

// pageBounds returns the bounds of pages whose rows the offset index gives.
func (f *File) pageBounds(leaf int, x *parquet.ColumnIndex, pages *offsetIndex) *format.Bounds {
	b := f.newBoundsBuilder(leaf, len(x.NullPages))
	for i, allNull := range x.NullPages {
		// Writers that have no bounds for a page call it null or leave them empty, so
		// only the count shows that it has no values.
		nulls := format.MaybeNulls
		low := x.MinValues[i]
		high := x.MaxValues[i]
		switch {
		case len(x.NullCounts) != len(x.NullPages):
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
