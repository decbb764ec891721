package stats

import (
	"bytes"
	"hash/maphash"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/order"
	"github.com/colophon/colophon/internal/vec"
)

// blobs is the accumulator of values that are held as bytes. Their positions are their
// lengths, but those of decimals and wide timestamps are their values, as floats.
//
// So that long values take no memory, the tally has 64-bit hashes. Their seed is random,
// so whatever the file, the chance that two of a full tally collide is below 1e-12. The
// sketch has hashes without a seed, so that each run gives the same estimate.
type blobs struct {
	distribution
	kind    column.Kind
	compare func(a, b []byte) int
	plain   bool // compare is bytes.Compare

	least, greatest []byte
	tallied         []blob
	talliedBytes    int64 // of their values
}

// A blob is what is kept of a value in the tally.
type blob struct {
	key, hash, position uint64
	value               []byte // only of a number
}

var seed = maphash.MakeSeed()

func newBlobs(t *column.Type, limit int) *blobs {
	_, numerals := t.Origin.(vec.Numerals)
	signed := vec.SignedBytes(t)
	return &blobs{distribution: distribution{limit: limit, float: signed}, kind: t.Kind, compare: order.Bytes(t), plain: !signed && !numerals}
}

func (b *blobs) size() int64 {
	return b.distribution.size() + 48*int64(cap(b.tallied)) + b.talliedBytes + int64(cap(b.least)+cap(b.greatest))
}

func (b *blobs) add(v *column.Vector, from, to int, s *scratch) int {
	values, weights, n := valuesOf(v, from, to, s)
	if n == 0 {
		return 0
	}
	positions := s.words[:len(values)]
	for i, value := range values {
		positions[i] = uint64(len(value))
	}
	for i := 0; i < len(values) && b.float; i++ {
		if b.kind == column.Decimal {
			values[i] = vec.TrimSigned(values[i])
		}
		positions[i] = order.OfFloat(b.approximate(values[i]))
	}
	low, high := extremes(positions)
	if b.float {
		b.bound(atEnds(values, positions, low, high))
	} else {
		b.bound(values)
	}
	b.cover(low, high)

	done := 0
	if b.sketch == nil {
		done = b.count(values, positions, weights)
	}
	if done < len(values) {
		b.spill()
		b.sketch.bins.add(positions[done:], weights[done:])
		hashes := positions[done:]
		for i, value := range values[done:] {
			hashes[i] = hashOf(value)
		}
		b.sketch.distinct.add(hashes)
	}
	clear(values) // the batch is only lent
	return n
}

// bound takes values into the least and the greatest. It comes before cover.
func (b *blobs) bound(values [][]byte) {
	least, greatest := b.least, b.greatest
	if !b.started {
		least, greatest = values[0], values[0]
	}
	low, high := prefix(least), prefix(greatest)
	for _, value := range values {
		word := prefix(value)
		if (word <= low || !b.plain) && b.compare(value, least) < 0 {
			least, low = value, word
		} else if (word >= high || !b.plain) && b.compare(value, greatest) > 0 {
			greatest, high = value, word
		}
	}
	if !bytes.Equal(least, b.least) {
		b.least = append(b.least[:0], least...)
	}
	if !bytes.Equal(greatest, b.greatest) {
		b.greatest = append(b.greatest[:0], greatest...)
	}
}

// count tallies values until the tally is full, and returns how many it has done.
func (b *blobs) count(values [][]byte, positions []uint64, weights []int64) int {
	for i, value := range values {
		key := maphash.Bytes(seed, value)
		if b.tally.add([]uint64{key}, weights[i:], b.limit) == 0 {
			return i
		}
		if b.tally.len > len(b.tallied) {
			b.keep(blob{key, hashOf(value), positions[i], value})
		}
	}
	return len(values)
}

func (b *blobs) keep(e blob) {
	if b.float {
		e.value = bytes.Clone(e.value)
	} else {
		e.value = nil
	}
	b.tallied = append(b.tallied, e)
	b.talliedBytes += int64(cap(e.value))
}

// entries returns the hashes, positions and counts of the tallied values.
func (b *blobs) entries() (hashes, positions []uint64, counts []int64) {
	for _, e := range b.tallied {
		hashes = append(hashes, e.hash)
		positions = append(positions, e.position)
		counts = append(counts, find(b.tally.table, e.key).count)
	}
	return hashes, positions, counts
}

// spill makes sure that there is a sketch.
func (b *blobs) spill() {
	if b.sketch != nil {
		return
	}
	hashes, positions, counts := b.entries()
	b.tallied, b.talliedBytes = nil, 0
	b.startSketch()
	b.sketch.distinct.add(hashes)
	b.sketch.bins.add(positions, counts)
}

func (b *blobs) merge(other accumulator) {
	from := other.(*blobs)
	if !from.started {
		return
	}
	b.bound([][]byte{from.least, from.greatest})
	b.cover(from.low, from.high)
	hashes, positions, counts := from.entries()
	done := 0
	for b.sketch == nil && done < len(counts) && b.tally.add([]uint64{from.tallied[done].key}, counts[done:], b.limit) == 1 {
		if b.tally.len > len(b.tallied) {
			b.keep(from.tallied[done])
		}
		done++
	}
	if done < len(counts) {
		b.spill()
		b.sketch.distinct.add(hashes[done:])
		b.sketch.bins.add(positions[done:], counts[done:])
	}
	if from.sketch != nil {
		b.spill()
		b.sketch.merge(from.sketch)
	}
}

func (b *blobs) report(s *Summary) {
	if !b.started {
		return
	}
	s.Bounds.AppendBytes(b.least)
	s.Bounds.AppendBytes(b.greatest)
	s.Distinct = b.distinct(s.Values)
	s.Estimated = b.sketch != nil
	_, positions, counts := b.entries()
	switch {
	case s.Estimated && b.float && b.sketch.bins.last-b.sketch.bins.first < binCount/4:
		// Floats cannot tell the values apart, and no histogram is better than a wrong one.
	case s.Estimated:
		s.Histogram = b.bars(b.sketch.bins.entries())
	case b.float:
		s.Histogram = b.exactBars(counts)
	default:
		s.Histogram = b.bars(positions, counts)
	}
	if !b.float {
		s.Shortest, s.Longest = int64(b.low), int64(b.high)
	}
}
