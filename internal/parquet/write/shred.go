package write

import (
	"encoding/binary"
	"math/bits"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/parquet/encoding"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// A step is one field on the way from a batch's columns down to a leaf.
type step struct {
	index    int
	optional bool
	repeated bool // a list or a map
}

// A span is some consecutive pairs of levels in the making. They stand for a range of
// slots in the vector of the current step, or else for one null or empty list above it.
type span struct {
	from, to int32 // equal for a null or an empty list
	def      uint8 // of a null or an empty list
	rep      uint8 // of the first slot; the others have the current step's
}

// levels are the repetition and definition levels of a leaf. Each is empty if
// its maximum is 0.
type levels struct{ reps, defs []uint8 }

// shred appends the levels of some rows of b, and returns the leaf's vector and
// the slots that hold values, lent until s is next used.
func (l *leaf) shred(dst *levels, b *column.Batch, from, to int, s *scratch) (*column.Vector, selection, error) {
	v, last := &b.Columns[l.steps[0].index], len(l.steps)-1
	flat := l.maxRep == 0 && l.typ.Kind != column.Null
	for i := 0; flat && i < last; i++ {
		flat = len(v.Valid) == 0
		v = &v.Children[l.steps[i+1].index]
	}
	switch {
	case flat && len(v.Valid) == 0:
		if l.maxDef > 0 {
			dst.defs = appendRepeated(dst.defs, l.maxDef, to-from)
		}
		return v, selection{from: from, to: to}, nil
	case flat && l.steps[last].optional:
		return v, l.shredBitmap(dst, v.Valid, from, to, s), nil
	}
	return l.shredNested(dst, b, from, to, s)
}

func appendRepeated(dst []uint8, v uint8, n int) []uint8 {
	dst, added := extend(dst, n)
	added[0] = v
	for i := 1; i < n; i *= 2 {
		copy(added[i:], added[:i])
	}
	return dst
}

// shredBitmap is shred for a leaf that has nulls of its own and none above it.
func (l *leaf) shredBitmap(dst *levels, valid []uint64, from, to int, s *scratch) selection {
	const ones = 0x0101010101010101
	var defs []uint8
	dst.defs, defs = extend(dst.defs, to-from+64)
	dst.defs = dst.defs[:len(dst.defs)-64]
	nulls := uint64(l.maxDef-1) * ones
	slots := vec.Resize(s.slots, to-from)
	n := 0
	for i := from; i < to; i = i&^63 + 64 {
		word := valid[i>>6] >> (i & 63) & (^uint64(0) >> (64 - min(64-i&63, to-i)))
		out := (*[64]byte)(defs[i-from:])
		for k := 0; k < 64; k += 8 {
			binary.LittleEndian.PutUint64(out[k:], nulls+spreadBits[uint8(word>>k)])
		}
		for ; word != 0; word &= word - 1 {
			slots[n] = int32(i + bits.TrailingZeros64(word))
			n++
		}
	}
	s.slots = slots
	return selectSlots(slots[:n])
}

// spreadBits has each bit of its index in a byte of its own.
var spreadBits = func() (words [256]uint64) {
	for b := range words {
		for k := range 8 {
			words[b] |= uint64(b>>k&1) << (8 * k)
		}
	}
	return words
}()

func selectSlots(slots []int32) selection {
	switch n := len(slots); {
	case n == 0:
		return selection{}
	case int(slots[n-1]-slots[0]) == n-1:
		return selection{from: int(slots[0]), to: int(slots[0]) + n}
	}
	return selection{slots: slots}
}

// shredNested starts with one span for all the rows, and takes it down the leaf's steps,
// where nulls and lists divide it. So a long list costs no more than a short one.
func (l *leaf) shredNested(dst *levels, b *column.Batch, from, to int, s *scratch) (*column.Vector, selection, error) {
	s.spans = append(s.spans[:0], span{from: int32(from), to: int32(to)})
	var v *column.Vector
	var def, rep uint8
	vectors := b.Columns
	for _, st := range l.steps {
		v = &vectors[st.index]
		vectors = v.Children
		if nextNull(v, from, to) < to {
			var found bool
			s.nextSpans, found = splitAtNulls(s.nextSpans[:0], s.spans, v, def, rep)
			s.spans, s.nextSpans = s.nextSpans, s.spans
			if found && !st.optional {
				return nil, selection{}, fault.Schema("a null where Parquet needs a value, as in the key of a map")
			}
		}
		if st.optional {
			def++
		}
		if st.repeated {
			s.spans, s.nextSpans = expand(s.nextSpans[:0], s.spans, v.Offsets, def, rep), s.spans
			from, to = int(v.Offsets[from]), int(v.Offsets[to])
			def++
			rep++
		}
	}
	if l.appendLevels(dst, s.spans) == to-from {
		return v, selection{from: from, to: to}, nil
	}
	s.slots = s.slots[:0]
	for _, p := range s.spans {
		for slot := p.from; slot < p.to; slot++ {
			s.slots = append(s.slots, slot)
		}
	}
	return v, selectSlots(s.slots), nil
}

// appendLevels appends the levels of spans that have reached the leaf, and returns how
// many values they have.
func (l *leaf) appendLevels(dst *levels, spans []span) (values int) {
	n := 0
	for _, p := range spans {
		values += int(p.to - p.from)
		n += int(max(1, p.to-p.from))
	}
	if l.maxDef > 0 {
		at := len(dst.defs)
		dst.defs = appendRepeated(dst.defs, l.maxDef, n)
		for _, p := range spans {
			def := l.maxDef
			if p.from == p.to {
				def = p.def
			}
			dst.defs[at] = def
			at += int(max(1, p.to-p.from))
		}
	}
	if l.maxRep > 0 {
		at := len(dst.reps)
		dst.reps = appendRepeated(dst.reps, l.maxRep, n)
		for _, p := range spans {
			dst.reps[at] = p.rep
			at += int(max(1, p.to-p.from))
		}
	}
	return values
}

// nextNull returns the first null in a range of v's slots, or else its end.
func nextNull(v *column.Vector, from, to int) int {
	if v.Type.Kind == column.Null {
		return from
	}
	for i := from; i < to && len(v.Valid) > 0; i = i&^63 + 64 {
		if nulls := ^v.Valid[i>>6] >> (i & 63); nulls != 0 {
			return min(to, i+bits.TrailingZeros64(nulls))
		}
	}
	return to
}

// splitAtNulls gives each of v's nulls a span of its own, and reports whether there were any.
func splitAtNulls(dst, spans []span, v *column.Vector, def, rep uint8) (_ []span, found bool) {
	for _, p := range spans {
		if p.from == p.to {
			dst = append(dst, p)
		}
		for p.from < p.to {
			null := int32(nextNull(v, int(p.from), int(p.to)))
			if null > p.from {
				dst = append(dst, span{from: p.from, to: null, rep: p.rep})
				p.rep = rep
			}
			if null == p.to {
				break
			}
			dst = append(dst, span{def: def, rep: p.rep})
			found = true
			p.from, p.rep = null+1, rep
		}
	}
	return dst, found
}

// expand replaces each slot of a list with a span of its elements.
func expand(dst, spans []span, offsets []int32, def, rep uint8) []span {
	for _, p := range spans {
		if p.from == p.to {
			dst = append(dst, p)
		}
		for slot := p.from; slot < p.to; slot++ {
			dst = append(dst, span{from: offsets[slot], to: offsets[slot+1], def: def, rep: p.rep})
			p.rep = rep
		}
	}
	return dst
}

// extent returns about the bytes that some rows of b take in the leaf, with no
// encoding.
func (l *leaf) extent(b *column.Batch, from, to int) (size int64) {
	v := &b.Columns[l.steps[0].index]
	for i, st := range l.steps[1:] {
		if l.steps[i].repeated && from < to {
			size += 2 * int64(to-from) // the two levels of a list that is empty
			from, to = int(v.Offsets[from]), int(v.Offsets[to])
		}
		v = &v.Children[st.index]
	}
	if l.convert != nil {
		return size + int64(to-from)*int64(l.length)
	}
	return size + rawSize(v, from, to)
}

// rawSize returns about the bytes that a range of a leaf's vector takes.
func rawSize(v *column.Vector, from, to int) int64 {
	n := int64(to - from)
	switch storage := vec.StorageOf(v.Type); {
	case n == 0:
		return 0
	case storage == vec.Bytes && v.Dict != nil:
		offsets, size := v.Dict.Offsets, 4*n
		for _, code := range v.Codes[from:to] {
			if uint64(code)+1 < uint64(len(offsets)) { // a null slot may hold any code
				size += int64(offsets[code+1] - offsets[code])
			}
		}
		return size
	case storage == vec.Bytes && v.Type.Kind == column.Decimal:
		return n * int64(4+encoding.DecimalBytes(v.Type.Precision))
	case storage == vec.Bytes:
		return 4*n + int64(v.Offsets[to]-v.Offsets[from])
	default:
		return n * int64(max(4, storage.Width()))
	}
}
