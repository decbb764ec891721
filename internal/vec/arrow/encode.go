package arrow

import (
	"encoding/base64"
	"encoding/binary"
)

// Encode returns the value for a footer to have under [Key].
func (s *Schema) Encode() string {
	const version5, prefixBytes = 4, 8
	// The prefix is a multiple of every alignment, so positions may count it.
	e := &encoder{buffer: append([]byte(continuation), make([]byte, 8)...)}
	e.link(prefixBytes, func() int {
		return e.table(number(version5), number(schemaHeader), slot{child: func() int {
			return e.table(slot{}, e.fields(s.Fields), e.pairs(s.Metadata))
		}})
	})
	e.align(8, 0)
	binary.LittleEndian.PutUint32(e.buffer[len(continuation):], uint32(len(e.buffer)-prefixBytes))
	return base64.StdEncoding.EncodeToString(e.buffer)
}

// An encoder writes a FlatBuffer from front to back: a vtable, its table, and then
// what the table's offsets lead to.
type encoder struct {
	buffer       []byte
	dictionaries uint32 // so far; each needs an id of its own
}

// A slot is a member of a table. The zero value is absent.
type slot struct {
	size  int // 4, or 8 for a table's first slot; a narrower scalar is read from its low bytes
	value uint32
	child func() int // writes what the slot leads to, and returns its position
}

func number(n int32) slot { return slot{size: 4, value: uint32(n)} }

func boolean(b bool) slot {
	if b {
		return number(1)
	}
	return number(0)
}

func (e *encoder) align(multiple, remainder int) {
	for len(e.buffer)%multiple != remainder {
		e.buffer = append(e.buffer, 0)
	}
}

func (e *encoder) uint16(n int) { e.buffer = binary.LittleEndian.AppendUint16(e.buffer, uint16(n)) }

func (e *encoder) uint32(n uint32) { e.buffer = binary.LittleEndian.AppendUint32(e.buffer, n) }

// link writes a child, and points the offset at a position to it.
func (e *encoder) link(at int, child func() int) {
	target := child()
	binary.LittleEndian.PutUint32(e.buffer[at:], uint32(target-at))
}

func (e *encoder) table(slots ...slot) int {
	offsets := make([]int, len(slots))
	size := 4
	for i, s := range slots {
		if s.size > 0 || s.child != nil {
			offsets[i] = size
			size += max(s.size, 4)
		}
	}
	e.align(2, 0)
	vtable := len(e.buffer)
	e.uint16(4 + 2*len(slots))
	e.uint16(size)
	for _, offset := range offsets {
		e.uint16(offset)
	}
	e.align(8, 4) // which aligns the first slot to 8
	table := len(e.buffer)
	e.uint32(uint32(table - vtable))
	e.buffer = append(e.buffer, make([]byte, size-4)...)
	for i, s := range slots {
		if s.child != nil {
			e.link(table+offsets[i], s.child)
		} else if s.size > 0 {
			binary.LittleEndian.PutUint32(e.buffer[table+offsets[i]:], s.value)
		}
	}
	return table
}

// counted starts a string or a vector of n elements, and returns its position.
func (e *encoder) counted(n int) int {
	e.align(4, 0)
	e.uint32(uint32(n))
	return len(e.buffer) - 4
}

func (e *encoder) string(s string) slot {
	return slot{child: func() int {
		at := e.counted(len(s))
		e.buffer = append(append(e.buffer, s...), 0)
		return at
	}}
}

// tables returns a vector of n tables, each of which element writes.
func (e *encoder) tables(n int, element func(i int) int) slot {
	return slot{child: func() int {
		at := e.counted(n)
		e.buffer = append(e.buffer, make([]byte, 4*n)...)
		for i := range n {
			e.link(at+4+4*i, func() int { return element(i) })
		}
		return at
	}}
}

func (e *encoder) pairs(pairs []Pair) slot {
	if len(pairs) == 0 {
		return slot{}
	}
	return e.tables(len(pairs), func(i int) int { return e.table(e.string(pairs[i].Key), e.string(pairs[i].Value)) })
}

func (e *encoder) fields(fields []Field) slot {
	return e.tables(len(fields), func(i int) int {
		f := &fields[i]
		return e.table(e.string(f.Name), boolean(f.Nullable), number(int32(f.Type.Kind)), e.typ(f.Type),
			e.dictionary(f.Dictionary), e.fields(f.Children), e.pairs(f.Metadata))
	})
}

func (e *encoder) dictionary(d *Dictionary) slot {
	if d == nil {
		return slot{}
	}
	id := slot{size: 8, value: e.dictionaries}
	e.dictionaries++
	return slot{child: func() int { return e.table(id, e.typ(d.Index), boolean(d.Ordered)) }}
}

func (e *encoder) typ(t Type) slot {
	var slots []slot
	for _, p := range t.parameters() {
		slots = append(slots, number(*p.value))
	}
	if t.Zone != "" {
		slots = append(slots, e.string(t.Zone))
	}
	return slot{child: func() int { return e.table(slots...) }}
}
