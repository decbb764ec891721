// Package codes numbers distinct values from 0, in the order that they first appear.
// It serves the dictionaries of both formats, and the keys of aggregates.
package codes

import (
	"math/bits"
	"math/rand/v2"

	"github.com/colophon/colophon/internal/vec"
)

// A table is the open-addressed part of [Bytes] and [Integers]. No hash function shows
// in a code, so the multiplier can change when the values defeat it. Until the first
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
	clear(t.slots)
	if !t.scattered {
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
	t.lookups = min(t.lookups+lookups, 1<<20)
	if t.wanted(n) > len(t.slots) {
		t.rebuild(n, hash)
	}
}
