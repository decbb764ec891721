package write

import (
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

// An entry is one pair of levels in the making.
type entry struct {
	slot     int32 // in the vector of the current step; -1 below a null or an empty list
	def, rep uint8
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
	start := len(dst.defs)
	dst.defs = appendRepeated(dst.defs, l.maxDef, to-from)
	defs := dst.defs[start:]
	slots := vec.Resize(s.slots, to-from)
	n := 0
	for i := from; i < to; i = i&^63 + 64 {
		mask := ^uint64(0) >> (64 - min(64-i&63, to-i))
		word := valid[i>>6] >> (i & 63)
		for w := word & mask; w != 0; w &= w - 1 {
			slots[n] = int32(i + bits.TrailingZeros64(w))
			n++
		}
		for w := ^word & mask; w != 0; w &= w - 1 {
			defs[i-from+bits.TrailingZeros64(w)]--
		}
	}
	s.slots = slots
	return selectSlots(slots[:n])
}

func selectSlots(slots []int32) selection {
	switch n := len(slots); {
	case n == 0:
		return selection{}
	case int(slots[n-1]-slots[0]) == n-1:
		return selection{from: int(slots[0]), to: int(slots[0]) + n}
	}
	return selection{slots: slots}
}

// shredNested starts with an entry for each row, and takes them all down the
// leaf's steps together.
func (l *leaf) shredNested(dst *levels, b *column.Batch, from, to int, s *scratch) (*column.Vector, selection, error) {
	s.entries = vec.Resize(s.entries, to-from)
	for i := range s.entries {
		s.entries[i] = entry{slot: int32(from + i)}
	}
	var v *column.Vector
	var def, rep uint8
	vectors := b.Columns
	for _, st := range l.steps {
		v = &vectors[st.index]
		vectors = v.Children
		if endNulls(s.entries, v, def) && !st.optional {
			return nil, selection{}, fault.Schema("a null where Parquet needs a value, as in the key of a map")
		}
		if st.optional {
			def++
		}
		if st.repeated {
			rep++
			s.entries, s.expanded = expand(s.expanded[:0], s.entries, v.Offsets, def, rep), s.entries
			def++
		}
	}
	s.slots = s.slots[:0]
	for _, e := range s.entries {
		if e.slot >= 0 {
			s.slots, e.def = append(s.slots, e.slot), def
		}
		if def > 0 {
			dst.defs = append(dst.defs, e.def)
		}
		if rep > 0 {
			dst.reps = append(dst.reps, e.rep)
		}
	}
	return v, selectSlots(s.slots), nil
}

// endNulls gives the entries at v's nulls their definition level, and reports
// whether there were any.
func endNulls(entries []entry, v *column.Vector, def uint8) (found bool) {
	all := v.Type.Kind == column.Null
	if !all && len(v.Valid) == 0 {
		return false
	}
	for i := range entries {
		if e := &entries[i]; e.slot >= 0 && (all || v.IsNull(int(e.slot))) {
			e.slot = -1
			e.def = def
			found = true
		}
	}
	return found
}

// expand replaces each entry at a list with entries at its elements.
func expand(dst, entries []entry, offsets []int32, def, rep uint8) []entry {
	for _, e := range entries {
		if e.slot < 0 {
			dst = append(dst, e)
			continue
		}
		start, end := offsets[e.slot], offsets[e.slot+1]
		if start == end {
			dst = append(dst, entry{slot: -1, def: def, rep: e.rep})
		}
		for level := e.rep; start < end; start, level = start+1, rep {
			dst = append(dst, entry{slot: start, rep: level})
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
			size += int64(to - from)
			from, to = int(v.Offsets[from]), int(v.Offsets[to])
		}
		v = &v.Children[st.index]
	}
	if l.convert != nil && l.length > 0 {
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
