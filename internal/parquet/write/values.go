package write

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
)

// values is a sequence of one leaf's values in their physical type, without
// nulls. Arguments of this type have the receiver's own concrete type.
type values interface {
	len() int
	truncate(n int)
	// release empties the sequence, and gives up its memory.
	release()
	// another returns an empty sequence with room for as much.
	another() values
	// add appends the selected slots of v.
	add(v *column.Vector, sel selection) error
	// gather replaces the contents with the listed values of src.
	gather(src values, codes []uint32)

	// size returns the bytes that a range takes in the plain encoding.
	size(from, to int) int
	encode(dst []byte, e parquet.Encoding, from, to int, s *scratch) []byte
	// bounds lends its result until the next call of any method.
	bounds(from, to int) bounds
	// hashes appends each value's key for a Bloom filter.
	hashes(dst []uint64) []uint64
	// fingerprints replaces each of some positions with a quick hash of its value in the top
	// 32 bits, which is the same on every machine, and keeps the position in the rest.
	fingerprints(positions []uint64)

	// asDictionary returns an index that keeps its entries in the receiver,
	// which is empty.
	asDictionary() dictionary
}

// A selection is some slots of a vector, in ascending order: those listed, or
// else a range.
type selection struct {
	slots    []int32
	from, to int
}

func (s selection) len() int {
	if s.slots != nil {
		return len(s.slots)
	}
	return s.to - s.from
}

func (s selection) at(i int) int {
	if s.slots != nil {
		return int(s.slots[i])
	}
	return s.from + i
}

// A scratch is the working memory of one goroutine.
type scratch struct {
	spans, nextSpans []span
	sample           []uint64
	slots            []int32
	lengths          []int32
	remap, distinct  []uint32
	seen             []byte

	page, compressed, sealed, header, sealedHeader []byte
	headers                                        headers
}

// fit returns how many of n items fit in limit bytes, but at least one, and
// their size. It need not find the most that do.
func fit(n int, limit int64, size func(n int) int64) (int, int64) {
	for {
		s := size(n)
		if s <= limit || n == 1 {
			return n, s
		}
		n = max(1, min(int(int64(n)*limit/s), n-1-n/64))
	}
}
