package agg

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// A distinctCount numbers a column's values as a key would, and keeps each pair of a slot
// and a value once. Without keys there are no pairs, and the values alone are counted.
type distinctCount struct {
	values key
	pairs  pairSet
	counts []int64 // of each slot's pairs; only merge keeps them

	ids   []uint32
	words []uint64
}

func newDistinctCount(t *column.Type) *distinctCount {
	d := &distinctCount{values: newKey(t)}
	d.resize(0)
	return d
}

func (d *distinctCount) resultType() column.Type { return column.Type{Kind: column.Int64} }

func (d *distinctCount) size() int64 {
	return d.values.size() + d.pairs.size() + 8*int64(len(d.counts))
}

func (d *distinctCount) resize(slots int) {
	d.counts = resized(d.counts, slots)
	if slots == 0 {
		d.values.reset()
		d.pairs.reset()
	}
}

func (d *distinctCount) addAll(v *column.Vector, _ uint32) bool {
	d.ids = vec.Resize(d.ids, v.Len)
	d.values.number(d.ids, v)
	return true
}

func (d *distinctCount) add(v *column.Vector, slots []uint32) {
	d.addAll(v, 0)
	d.pairs.fit(d.values.len())
	words := vec.Resize(d.words, len(slots))[:0]
	for i, slot := range slots {
		if slot < lanedGroups*lanes {
			slot -= slot % lanes // or each lane would have the pair
		}
		if id := d.ids[i]; id != 0 {
			words = append(words, uint64(slot)<<d.pairs.width|uint64(id))
		}
	}
	d.words = words
	d.pairs.number(d.ids, words)
}

func (d *distinctCount) merge(other fold, slots []uint32) {
	from := other.(*distinctCount)
	d.ids = vec.Resize(d.ids, from.values.len())
	d.values.absorb(d.ids, from.values)
	d.pairs.fit(d.values.len())
	d.words = vec.Resize(d.words, len(from.pairs.words)-1)
	for i := range d.words {
		slot, id := from.pairs.split(uint32(i + 1))
		d.words[i] = uint64(slots[slot])<<d.pairs.width | uint64(d.ids[id])
	}
	known := len(d.pairs.words)
	d.ids = vec.Resize(d.ids, len(d.words))
	d.pairs.number(d.ids, d.words)
	for _, word := range d.pairs.words[known:] {
		d.counts[word>>d.pairs.width]++
	}
}

func (d *distinctCount) appendTo(v *column.Vector, slot int32) {
	count := d.counts[slot]
	if len(d.pairs.words) == 1 { // there are no keys, or no values
		count = int64(d.values.len() - 1)
	}
	column.Extend[int64](v, 1)[0] = count
}

// distinctBytes returns the memory of the distinct values, which must stay within a vector.
func (s *state) distinctBytes() (n int64) {
	for i := range s.inputs {
		for _, f := range s.inputs[i].folds {
			if d, ok := f.(*distinctCount); ok {
				n += d.values.size()
			}
		}
	}
	return n
}
