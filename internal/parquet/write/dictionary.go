package write

import (
	"math/bits"
	"math/rand/v2"

	"github.com/colophon/colophon/internal/vec"
)

// A table is the open-addressed part of a dictionary. Codes follow the order of
// first appearance, so no hash function shows in the file. Until the first
// collision a slot is a hash's low bits, which keeps a range of integers within
// few cache lines.
type table struct {
	slots      []uint32 // a code plus 1, or 0 if free
	shift      uint
	multiplier uint64
	scattered  bool // if not, the multiplier picks a hash's low bits
	lookups    int  // since the last reset
}

const (
	// golden spreads evenly spaced integers with next to no collisions.
	golden = 0x9e3779b97f4a7c15
	// longProbe is the length of a search that shows the multiplier to be unfit.
	longProbe = 200
)

func (t *table) home(hash uint64) int { return int(hash * t.multiplier >> (t.shift & 63)) }

// wanted returns the least number of slots for n entries. A collision costs a
// mispredicted branch, so a small table that is much used is kept sparse.
func (t *table) wanted(n int) int {
	return max(2*n+2, min(t.lookups, max(4096, min(n, 4096)*8)))
}

// rebuild makes room for n entries, and enters them again.
func (t *table) rebuild(n int, hash func(code int) uint64) {
	size := bits.Len(uint(t.wanted(n)))
	t.slots, t.shift = vec.Resize(t.slots, 1<<size), uint(64-size)
	if clear(t.slots); !t.scattered {
		t.multiplier = 1 << t.shift
	}
	for code := range n {
		i := t.home(hash(code))
		for t.slots[i] != 0 {
			i = (i + 1) & (len(t.slots) - 1)
		}
		t.slots[i] = uint32(code + 1)
	}
}

// enter puts the newest of n entries into slot i, which was found after so many
// probes.
func (t *table) enter(i, probes, n int, hash func(code int) uint64) {
	t.slots[i] = uint32(n)
	switch {
	case probes > 0 && !t.scattered:
		t.scattered, t.multiplier = true, golden
	case probes > longProbe:
		t.multiplier = rand.Uint64() | 1
	case t.wanted(n) <= len(t.slots):
		return
	}
	t.rebuild(n, hash)
}

// forget empties the table, and keeps its memory.
func (t *table) forget() { *t = table{slots: t.slots[:0]} }

// expect prepares a table of n entries for more lookups.
func (t *table) expect(lookups, n int, hash func(code int) uint64) {
	if t.lookups = min(t.lookups+lookups, 1<<20); t.wanted(n) > len(t.slots) {
		t.rebuild(n, hash)
	}
}

type numberDictionary[T integer] struct {
	table
	entries *numbers[T]
}

func (d *numberDictionary[T]) hash(code int) uint64 { return uint64(d.entries.v[code]) }

func (d *numberDictionary[T]) reset() {
	d.forget()
	d.entries.truncate(0)
}

func (d *numberDictionary[T]) code(dst []uint32, src values) {
	v := src.(*numbers[T]).v
	d.expect(len(v), d.entries.len(), d.hash)
	for i := 0; ; i++ {
		if i += d.codeKnown(dst[i:], v[i:]); i == len(v) {
			return
		}
		dst[i] = d.find(v[i])
	}
}

// codeKnown codes values until one is not in its home slot, and returns how many.
// Inlined, its loop runs out of registers.
//
//go:noinline
func (d *numberDictionary[T]) codeKnown(dst []uint32, v []T) (i int) {
	slots, entries, multiplier, shift := d.slots, d.entries.v, d.multiplier, d.shift&63
	for dst = dst[:len(v)]; i < len(v)-1; i += 2 {
		x, y := v[i], v[i+1]
		a, b := uint(slots[uint64(x)*multiplier>>shift])-1, uint(slots[uint64(y)*multiplier>>shift])-1
		if a >= uint(len(entries)) || entries[a] != x {
			return i
		}
		if dst[i] = uint32(a); b >= uint(len(entries)) || entries[b] != y {
			return i + 1
		}
		dst[i+1] = uint32(b)
	}
	return i
}

func (d *numberDictionary[T]) find(x T) uint32 {
	i, probes := d.home(uint64(x)), 0
	for ; d.slots[i] != 0; i, probes = (i+1)&(len(d.slots)-1), probes+1 {
		if code := d.slots[i] - 1; d.entries.v[code] == x {
			return code
		}
	}
	d.entries.v = append(d.entries.v, x)
	d.enter(i, probes, d.entries.len(), d.hash)
	return uint32(d.entries.len() - 1)
}
