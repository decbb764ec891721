package stats

import (
	"math"
	"math/bits"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/order"
	"github.com/colophon/colophon/internal/vec"
)

// presence is the accumulator of a field that has no values of its own.
type presence struct{}

func (presence) merge(accumulator) {}
func (presence) size() int64       { return 0 }
func (presence) report(*Summary)   {}

func (presence) add(v *column.Vector, from, to int, s *scratch) int {
	if v.Type.Kind == column.Null {
		return 0
	}
	return len(dropNulls(s.words[:to-from], v, from))
}

// dropNulls keeps the items that stand for slots of v that are not null. The first is for slot from.
func dropNulls[T any](items []T, v *column.Vector, from int) []T {
	if len(v.Valid) == 0 {
		return items
	}
	n := 0
	for i := 0; i < len(items); {
		at := from + i
		count := min(64-at&63, len(items)-i)
		all := uint64(math.MaxUint64) >> (64 - count)
		valid := v.Valid[at>>6] >> (at & 63) & all
		if valid == all && n == i {
			n += count
			valid = 0
		}
		for ; valid != 0; valid &= valid - 1 {
			items[n] = items[i+bits.TrailingZeros64(valid)]
			n++
		}
		i += count
	}
	return items[:n]
}

// lengths is the accumulator of a list or a map.
type lengths struct{ numbers }

func (l *lengths) add(v *column.Vector, from, to int, s *scratch) int {
	words := s.words[:to-from]
	for i := range words {
		words[i] = uint64(v.Offsets[from+i+1] - v.Offsets[from+i])
	}
	words = dropNulls(words, v, from)
	l.addWords(words, s)
	return len(words)
}

func (l *lengths) merge(other accumulator) { l.numbers.merge(&other.(*lengths).numbers) }

func (l *lengths) report(s *Summary) {
	if l.started {
		s.Histogram = l.histogram()
		s.Shortest, s.Longest = int64(l.low), int64(l.high)
		s.Estimated = l.sketch != nil
	}
}

// numbers is the accumulator of values that have a Go type. It works on their words.
type numbers struct {
	distribution // of the finite ones
	kernel       order.Kernel

	nans, below, above int64 // NaN, and the two infinities
}

var (
	wordBelow = order.OfFloat(math.Inf(-1))
	wordAbove = order.OfFloat(math.Inf(1))
)

func newNumbers(t *column.Type, limit int) *numbers {
	return &numbers{distribution: distribution{limit: limit, float: vec.IsFloat(t)}, kernel: order.Kernels[vec.StorageOf(t)]}
}

func (n *numbers) add(v *column.Vector, from, to int, s *scratch) int {
	words := s.words[:to-from]
	n.kernel.Widen(words, v, from)
	words = dropNulls(words, v, from)
	n.addWords(words, s)
	return len(words)
}

func extremes(words []uint64) (low, high uint64) {
	low = math.MaxUint64
	for _, word := range words {
		low = min(low, word)
		high = max(high, word)
	}
	return low, high
}

func (n *numbers) addWords(words []uint64, s *scratch) {
	low, high := extremes(words)
	if n.float && (low <= wordBelow || high >= wordAbove) {
		words = n.dropNonFinite(words)
		low, high = extremes(words)
	}
	if len(words) == 0 {
		return
	}
	n.cover(low, high)
	weights := ones[:len(words)]
	if n.float && low <= order.NegativeZero && order.NegativeZero <= high {
		for i, word := range words {
			if word == order.NegativeZero {
				words[i]++
			}
		}
	} else if high-low < uint64(len(words)/2) {
		words, weights = countClose(words, low, int(high-low)+1, s)
	}
	n.count(words, weights)
}

// countClose replaces words that lie within a short span by the distinct ones and their counts.
func countClose(words []uint64, low uint64, span int, s *scratch) ([]uint64, []int64) {
	counts := s.zeros(span)
	for _, word := range words {
		counts[word-low]++
	}
	n := 0
	for i, count := range counts {
		words[n] = low + uint64(i)
		s.weights[n] = int64(count)
		n += int(uint32(-count) >> 31)
	}
	clear(counts)
	return words[:n], s.weights[:n]
}

func (n *numbers) dropNonFinite(words []uint64) []uint64 {
	finite := words[:0]
	for _, word := range words {
		switch word {
		case wordBelow:
			n.below++
		case wordAbove:
			n.above++
		case math.MaxUint64:
			n.nans++
		default:
			finite = append(finite, word)
		}
	}
	return finite
}

// count takes in words that are covered already.
func (n *numbers) count(words []uint64, weights []int64) {
	if n.sketch == nil {
		done := n.tally.add(words, weights, n.limit)
		if done == len(words) {
			return
		}
		n.spill()
		words, weights = words[done:], weights[done:]
	}
	n.sketch.distinct.add(words)
	n.sketch.bins.add(words, weights)
}

func (n *numbers) spill() {
	words, weights := n.tally.entries()
	n.startSketch()
	n.count(words, weights)
}

func (n *numbers) merge(other accumulator) {
	from := other.(*numbers)
	n.nans += from.nans
	n.below += from.below
	n.above += from.above
	if !from.started {
		return
	}
	n.cover(from.low, from.high)
	if from.sketch == nil {
		n.count(from.tally.entries())
		return
	}
	if n.sketch == nil {
		n.spill()
	}
	n.sketch.merge(from.sketch)
}

func (n *numbers) histogram() []int64 {
	if n.sketch != nil {
		return n.bars(n.sketch.bins.entries())
	}
	return n.bars(n.tally.entries())
}

func (n *numbers) report(s *Summary) {
	s.NaNs = n.nans
	s.Infinities = n.below + n.above
	s.Estimated = n.sketch != nil
	most := uint64(s.Values - s.NaNs - s.Infinities)
	s.Distinct = n.distinct(int64(min(most-1, n.high-n.low)+1)) + min(1, n.nans) + min(1, n.below) + min(1, n.above)

	var ends []uint64
	if n.below > 0 {
		ends = append(ends, wordBelow)
	}
	if n.started {
		ends = append(ends, n.low, n.high)
		s.Histogram = n.histogram()
	}
	if n.above > 0 {
		ends = append(ends, wordAbove)
	}
	if len(ends) > 0 {
		n.kernel.Append(&s.Bounds, ends[0])
		n.kernel.Append(&s.Bounds, ends[len(ends)-1])
	}
}
