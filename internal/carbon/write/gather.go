package write

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// A refusal is a value that the format cannot hold, and its slot.
type refusal struct {
	slot int
	err  error
}

func (t *target) refuse(slot int, format string, args ...any) *refusal {
	return &refusal{slot, fault.InColumn(fault.Schema(format, args...), t.path)}
}

const lossyHint = "; allow lossy conversion to store "

// gather adds some slots of v to the page, in the stored type.
func (t *target) gather(v *column.Vector, from, to int, lossy bool) *refusal {
	if t.children == nil {
		return t.gatherLeaf(v, from, to, lossy)
	}
	for i := from; i < to; i++ {
		var r *refusal
		switch {
		case v.IsNull(i):
			t.gatherNull()
			continue
		case t.stored == carbondata.DataTypeStruct:
			r = t.gatherStruct(v, i, lossy)
		default:
			r = t.gatherList(v, int(v.Offsets[i]), int(v.Offsets[i+1]), lossy)
		}
		if r == nil && !lossy && t.endsInNull() {
			r = t.refuse(i, "CarbonData cannot tell a %v that holds nothing but null from null"+lossyHint+"null", t.typ.Kind)
		}
		if r != nil {
			r.slot = i
			return r
		}
	}
	return nil
}

// gatherNull adds a null. That of a container is one that holds only null.
func (t *target) gatherNull() {
	switch {
	case t.children == nil:
		t.values.AppendNull()
	case t.stored == carbondata.DataTypeStruct:
		t.count++
	default:
		t.counts = append(t.counts, 1)
	}
	for _, child := range t.children {
		child.gatherNull()
	}
}

// endsInNull reports whether the last value gathered will read back as null.
func (t *target) endsInNull() bool {
	if t.children == nil {
		return t.values.IsNull(t.values.Len - 1)
	}
	if n := len(t.counts); n > 0 && t.counts[n-1] != 1 {
		return false
	}
	return !slices.ContainsFunc(t.children, func(child *target) bool { return !child.endsInNull() })
}

// gatherStruct adds slot i of each of v's children.
func (t *target) gatherStruct(v *column.Vector, i int, lossy bool) *refusal {
	t.count++
	for c, child := range t.children {
		if r := child.gather(&v.Children[c], i, i+1, lossy); r != nil {
			return r
		}
	}
	return nil
}

// gatherList adds one list or map, made of some slots of v's children.
func (t *target) gatherList(v *column.Vector, from, to int, lossy bool) *refusal {
	t.counts = append(t.counts, int32(to-from))
	child := t.children[0]
	if t.stored == carbondata.DataTypeArray {
		return child.gather(&v.Children[0], from, to, lossy)
	}
	for i := from; i < to; i++ {
		if r := child.gatherStruct(v, i, lossy); r != nil {
			return r
		}
		if key := child.children[0]; key.endsInNull() {
			return key.refuse(i, "CarbonData would store this key of a map as null")
		}
	}
	return nil
}

func (t *target) gatherLeaf(v *column.Vector, from, to int, lossy bool) *refusal {
	first := t.values.Len
	switch k := v.Type.Kind; {
	case k == column.Null:
		for range to - from {
			t.values.AppendNull()
		}
	case k == column.Timestamp && v.Type.Unit != column.Millis, k == column.WideTimestamp:
		return t.gatherTimestamps(v, from, to, lossy)
	case k == column.Uint64, t.isText() && !vec.IsText(v.Type):
		t.gatherSpelled(v, from, to)
	case k == column.Int8 && t.sorted:
		widen[int8, int16](&t.values, v, from, to)
	case k == column.Uint8:
		widen[uint8, int16](&t.values, v, from, to)
	case k == column.Uint16:
		widen[uint16, int32](&t.values, v, from, to)
	case k == column.Uint32:
		widen[uint32, int64](&t.values, v, from, to)
	default:
		vec.AppendRange(&t.values, v, from, to, vec.Own)
	}
	var r *refusal
	switch t.typ.Kind {
	case column.String, column.Binary:
		r = t.checkBytes(first, lossy)
	case column.Date:
		for i, day := range column.Values[int32](t.values)[first:] {
			if (day <= encoding.NullDate-encoding.DateOffset || day > math.MaxInt32-encoding.DateOffset) && !t.values.IsNull(first+i) {
				return t.refuse(from+i, "the date is over 2 million years from 1970, which CarbonData cannot hold")
			}
		}
	}
	if r != nil {
		r.slot += from - first
	}
	return r
}

func widen[From int8 | uint8 | uint16 | uint32, To encoding.Integer](dst, src *column.Vector, from, to int) {
	first := dst.Len
	values := column.Extend[To](dst, to-from)
	for i, x := range column.Values[From](*src)[from:to] {
		values[i] = To(x)
		if src.IsNull(from + i) {
			vec.SetNull(dst, first+i)
		}
	}
}

// gatherSpelled adds values that are stored as their text, or as a decimal.
func (t *target) gatherSpelled(v *column.Vector, from, to int) {
	spell := scalar.Format(v)
	if !t.isText() {
		values := column.Values[uint64](*v)
		spell = func(dst []byte, i int) []byte { return binary.BigEndian.AppendUint64(append(dst, 0), values[i]) }
	}
	out := &t.values
	for i := from; i < to; i++ {
		if v.IsNull(i) {
			out.AppendNull()
			continue
		}
		out.Data = spell(out.Data, i)
		out.AppendBytes(nil)
	}
}

func (t *target) gatherTimestamps(v *column.Vector, from, to int, lossy bool) *refusal {
	first := t.values.Len
	out := column.Extend[int64](&t.values, to-from)
	var ticks []int64
	perMilli := int64(1)
	if v.Type.Kind == column.Timestamp {
		ticks, perMilli = column.Values[int64](*v), vec.PerSecond(v.Type.Unit)/1000
	}
	for i := from; i < to; i++ {
		millis := int64(0)
		exact := true
		fits := true
		switch {
		case v.IsNull(i):
			vec.SetNull(&t.values, first+i-from)
		case ticks == nil:
			millis, exact, fits = vec.Ticks(v.Time(i), column.Millis)
		default:
			rest := ticks[i] % perMilli
			millis, exact = ticks[i]/perMilli+rest>>63, rest == 0 // rounded down
		}
		if !fits {
			return t.refuse(i, "the timestamp is too far from 1970 for CarbonData's 64 bits of milliseconds")
		}
		if !exact && !lossy {
			return t.refuse(i, "%s is finer than CarbonData's milliseconds"+lossyHint+"it rounded down", scalar.Format(v)(nil, i))
		}
		out[i-from] = millis
	}
	return nil
}

// checkBytes looks for what a page of bytes cannot hold, from slot first on.
func (t *target) checkBytes(first int, lossy bool) *refusal {
	if t.group != nil {
		return nil // a record has null bits and 32-bit lengths
	}
	v, limit := &t.values, int32(math.MaxInt32)
	if t.stored == carbondata.DataTypeString && !t.inner() && !t.varies {
		limit = maxStringBytes
	}
	emptyIsNull := t.inner() && !t.isText()
	for i := first; i < v.Len; i++ {
		n := v.Offsets[i+1] - v.Offsets[i]
		if n != int32(len(encoding.NullMarker)) && n <= limit && (n > 0 || !emptyIsNull) || v.IsNull(i) {
			continue
		}
		switch {
		case n > limit && t.sorted:
			return t.refuse(i, "a string of %d bytes is over the %d that a sort column holds", n, limit)
		case n > limit:
			return t.refuse(i, "a string of %d bytes is over CarbonData's usual %d; name the column in LongStrings, or --long-strings", n, limit)
		case n > 0 && (emptyIsNull || string(v.Bytes(i)) != encoding.NullMarker):
		case lossy:
			vec.SetNull(v, i)
		case n == 0:
			return t.refuse(i, "CarbonData cannot tell empty bytes in a list, map or struct from null"+lossyHint+"null")
		default:
			return t.refuse(i, "CarbonData cannot tell %s from null"+lossyHint+"null", encoding.NullMarker)
		}
	}
	return nil
}

// A sortOrder checks that rows ascend by the sort columns.
type sortOrder struct {
	columns []*target
	last    []column.Vector // the row before the page
	tied    []int32
}

// check returns the first row of the gathered page that is out of order, or -1.
// It takes one column after another, and only the rows that are tied so far.
func (o *sortOrder) check(rows int, lossy bool) int {
	o.tied = o.tied[:0]
	for i := range int32(rows) {
		if i > 0 || o.last != nil {
			o.tied = append(o.tied, i)
		}
	}
	if o.last == nil {
		o.last = make([]column.Vector, len(o.columns))
	}
	wrong := -1
	for c, t := range o.columns {
		v := &t.values
		last := &o.last[c]
		compare := t.sortComparer()
		tied := o.tied[:0]
		for _, i := range o.tied {
			before, at := v, int(i)-1
			if i == 0 {
				before, at = last, 0
			}
			order := compare(before, at, v, int(i))
			if order > 0 {
				wrong = int(i)
				break
			}
			// Timestamps that tie once they are rounded may have differed before.
			if order == 0 && !(lossy && t.typ.Kind == column.Timestamp) {
				tied = append(tied, i)
			}
		}
		o.tied = tied
		last.Reset(v.Type)
		vec.AppendRange(last, v, rows-1, rows, vec.Own)
	}
	return wrong
}

// sortComparer returns the order of a sort column, nulls included.
func (t *target) sortComparer() vec.CompareFunc {
	if t.isText() {
		return func(a *column.Vector, i int, b *column.Vector, j int) int {
			return bytes.Compare(storedBytes(a, i), storedBytes(b, j))
		}
	}
	compare := vec.Comparer(&t.typ)
	return func(a *column.Vector, i int, b *column.Vector, j int) int {
		switch x, y := a.IsNull(i), b.IsNull(j); {
		case x && y:
			return 0
		case x:
			return -1
		case y:
			return 1
		}
		return compare(a, i, b, j)
	}
}

var nullMarker = []byte(encoding.NullMarker)

// storedBytes returns slot i of a gathered vector as a page of bytes holds it.
func storedBytes(v *column.Vector, i int) []byte {
	if v.IsNull(i) {
		return nullMarker
	}
	return v.Data[v.Offsets[i]:v.Offsets[i+1]]
}
