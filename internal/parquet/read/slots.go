package read

import (
	"math/bits"
	"sync"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// masks is scratch space for turning levels into one node's slots. Each has a bit for each level.
type masks struct {
	starts    []uint64 // it starts a slot
	continues []uint64 // it belongs to the slot before
	valid     []uint64 // the slot is not null
	elements  []uint64 // it starts an element of the slot's list
}

var spareMasks = sync.Pool{New: func() any { return new(masks) }}

// findSlots sets m.starts and m.continues for n, and returns the number of slots.
func (m *masks) findSlots(n *node) (slots int) {
	m.starts = n.stage.defs.AtLeast(m.starts, int(n.slotDef))
	m.continues = n.stage.reps.AtLeast(m.continues, int(n.rep)+1)
	for i, word := range m.continues {
		m.starts[i] &^= word
	}
	return vec.Count(m.starts, n.stage.defs.Len())
}

// validity returns, in buf's memory, a bit for each of the slots that findSlots found.
func (m *masks) validity(buf []uint64, n *node, slots int) []uint64 {
	if slots == n.stage.defs.Len() {
		return n.stage.defs.AtLeast(buf, int(n.validDef))
	}
	buf = vec.Resize(buf, vec.Words(slots))
	vec.Fill(buf, slots)
	m.valid = n.stage.defs.AtLeast(m.valid, int(n.validDef))
	before := 0
	for i, starts := range m.starts {
		for nulls := starts &^ m.valid[i]; nulls != 0; nulls &= nulls - 1 {
			slot := before + bits.OnesCount64(starts&below(nulls))
			buf[slot>>6] &^= 1 << (slot & 63)
		}
		before += bits.OnesCount64(starts)
	}
	return buf
}

// below returns the bits below the lowest that is set in x.
func below(x uint64) uint64 { return (x - 1) &^ x }

// setOffsets gives a list or map the offsets of the slots that findSlots found.
func (m *masks) setOffsets(v *column.Vector, n *node, slots int) error {
	m.elements = n.stage.defs.AtLeast(m.elements, int(n.validDef)+1)
	var last uint64 // bit of the word before
	for i, filled := range m.elements {
		if m.continues[i]&^(filled&(filled<<1|last)) != 0 {
			return fault.Corrupt("the levels add to a list that is null or empty")
		}
		last = filled >> 63
	}
	m.continues = n.stage.reps.AtLeast(m.continues, int(n.rep)+2) // an element, not the list
	offsets := vec.Resize(v.Offsets, slots+1)
	slot := 0
	before := 0
	for i, starts := range m.starts {
		elements := m.elements[i] &^ m.continues[i]
		for ; starts != 0; starts &= starts - 1 {
			offsets[slot] = int32(before + bits.OnesCount64(elements&below(starts)))
			slot++
		}
		before += bits.OnesCount64(elements)
	}
	offsets[slots] = int32(before)
	v.Offsets = offsets
	return nil
}
