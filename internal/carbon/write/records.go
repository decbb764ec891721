package write

import (
	"encoding/binary"
	"math"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/vec"
)

// encodeRecords encodes the page of a column group, whose first member is first.
func (e *encoder) encodeRecords(first *target) {
	members, rows := first.group.members, first.values.Len
	h := e.begin(rows)
	h.RowMajor, h.Encoders = true, append(h.Encoders, encoding.RowGroup)
	fixed := (len(members) + 7) / 8
	slot := fixed
	for _, t := range members {
		width, _ := encoding.SlotWidth(&t.typ)
		fixed += width
	}
	// Lay out the strings, which fixes where each record starts; then fill the slots.
	e.order = vec.Resize(e.order, rows)
	for row := range rows {
		e.order[row], e.plain = int32(len(e.plain)), append(e.plain, make([]byte, fixed)...)
		for _, t := range members {
			if k := t.typ.Kind; (k == column.String || k == column.Binary) && !t.values.IsNull(row) {
				e.plain = append(e.plain, t.values.Bytes(row)...)
			}
		}
	}
	for m, t := range members {
		width, isLength := encoding.SlotWidth(&t.typ)
		v, s := &t.values, e.memberValues(t)
		for row, start := range e.order {
			switch record := e.plain[start:]; {
			case v.IsNull(row):
				record[m>>3] |= 1 << (m & 7)
			case isLength:
				binary.LittleEndian.PutUint32(record[slot:], uint32(len(v.Bytes(row))))
			case width == encoding.WideDecimalBytes:
				vec.AppendExtended(record[slot:slot], v.Bytes(row), width)
			default:
				for i := range width {
					record[slot+i] = byte(e.numbers[row] >> (8 * i))
				}
			}
		}
		slot += width
		t.span.merge(s, &t.typ)
		t.addBounds(h.MinMax, s)
		v.Reset(&t.typ)
	}
	e.store(first, &h)
}

// memberValues returns the span of a group's member and, unless it is held as
// bytes, leaves the bits of its values in e.numbers.
func (e *encoder) memberValues(t *target) span {
	v := &t.values
	e.numbers = vec.Resize(e.numbers, v.Len)
	switch vec.StorageOf(&t.typ) {
	case vec.Bytes:
		return bytesSpan(v)
	case vec.Float32:
		for i, x := range column.Values[float32](*v) {
			e.numbers[i] = int64(math.Float32bits(x))
		}
		return floatSpan[float32](v)
	case vec.Float64:
		for i, x := range column.Values[float64](*v) {
			e.numbers[i] = int64(math.Float64bits(x))
		}
		return floatSpan[float64](v)
	}
	if _, bounds := e.integers(t, v); t.typ.Kind != column.Date {
		return bounds
	}
	return e.dateKeys(v)
}
