//go:build !purego

package zstd

import (
	"slices"
	"sync"
)

// minSplit is the shortest quarter of the literals that repays splitting.
const minSplit = 1024

var secondHalves = sync.Pool{New: func() any { return new([maxBlock]byte) }}

// decodeSplit is the rest of decode4 with each stream split in two, if that suits
// them. Each symbol must wait for the one before it, so four streams leave the
// processor half idle.
//
// A second reader starts in the middle of each stream, perhaps inside a code.
// Its first symbols are then wrong, but it soon ends a code where the first reader
// does, and from there on they agree.
func (h *huffmanDecoder) decodeSplit(dst []byte, streams *[4]backReader) (suits, ok bool) {
	quarter := (len(dst) + 3) / 4
	var sizes [4]int
	for i, r := range streams {
		sizes[i] = r.pos - r.floor
	}
	// The halves must have about as many symbols each, for what they differ by is
	// decoded singly. Streams of one size promise that.
	if !useAssembly() || quarter < minSplit || slices.Max(sizes[:]) > slices.Min(sizes[:])*33/32 {
		return false, false
	}
	// If all codes have one length, the readers meet only if they start in step.
	shortest := int(h.table.lookup(^uint64(0)) & 63)
	var pos, limit [8]int
	for i, r := range streams {
		middle := r.pos - sizes[i]/2/shortest*shortest
		pos[i], limit[i] = r.pos, middle
		pos[4+i], limit[4+i] = middle, r.floor
	}
	second := secondHalves.Get().(*[maxBlock]byte)
	defer secondHalves.Put(second)
	done := 0
	for {
		rounds := (len(dst) - 3*quarter - done - (8 - perLoad)) / perLoad
		for i := range pos {
			rounds = min(rounds, (pos[i]-limit[i])/(perLoad*maxCodeBits))
		}
		if rounds <= 0 {
			break
		}
		splitRoundsBMI2(&h.table, &dst[done], &second[done], quarter, &streams[0].b[0], &pos, rounds)
		done += rounds * perLoad
	}
	for i, r := range streams {
		r.pos = pos[i]
		rest := dst[i*quarter+done : min((i+1)*quarter, len(dst))]
		if !h.join(rest, r, second[i*quarter:][:done], limit[i], pos[4+i]) {
			return true, false
		}
	}
	return true, true
}

// join is finish, given the symbols that a second reader found between the bits from and to.
func (h *huffmanDecoder) join(dst []byte, r backReader, second []byte, from, to int) bool {
	for r.pos != from && len(dst) > 0 && len(second) > 0 {
		e := h.table.lookup(peekBack(r.b, max(r.pos, from)))
		if r.pos > from {
			dst[0] = byte(e >> 8)
			dst = dst[1:]
			r.pos -= int(e & 63)
		} else {
			second = second[1:]
			from -= int(e & 63)
		}
	}
	if r.pos == from && len(second) <= len(dst) {
		dst = dst[copy(dst, second):]
		r.pos = to
	}
	return h.finish(dst, r)
}

// splitRoundsBMI2 is huffmanRounds for eight readers, of which the last four write to second.
// Each round stores eight bytes for its perLoad symbols.
//
//go:noescape
func splitRoundsBMI2(table *huffmanTable, first, second *byte, stride int, b *byte, pos *[8]int, rounds int)
