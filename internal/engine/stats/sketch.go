package stats

import (
	"math"
	"math/bits"

	"github.com/colophon/colophon/internal/engine/order"
)

// A sketch stands for any number of values in a fixed size.
type sketch struct {
	distinct hyperLogLog
	bins     bins
}

const sketchBytes = registers + 8*binCount

// merge takes in another sketch, whose range s covers.
func (s *sketch) merge(other *sketch) {
	for i, rank := range other.distinct {
		s.distinct[i] = max(s.distinct[i], rank)
	}
	s.bins.merge(&other.bins)
}

// With this many registers the standard error is 0.8%.
const (
	registerBits = 14
	registers    = 1 << registerBits
)

// A hyperLogLog keeps, for the hashes that fall to each register, the latest place of a first set bit.
type hyperLogLog [registers]uint8

func (h *hyperLogLog) add(keys []uint64) {
	for _, x := range keys {
		x = (x ^ x>>32) * 0x9e3779b97f4a7c15
		x = (x ^ x>>32) * 0xd6e8feb86659fd93
		x = (x ^ x>>32) * 0xd6e8feb86659fd93
		register := &h[x>>(64-registerBits)]
		rank := uint8(bits.LeadingZeros64(x<<registerBits|1<<registerBits)) + 1
		*register = max(*register, rank)
	}
}

// estimate is Ertl's improved raw estimator, which needs no table of biases. It leaves out
// his correction for full registers, which takes more values than a table has.
func (h *hyperLogLog) estimate() int64 {
	var ranks [64]int
	for _, rank := range h {
		ranks[rank]++
	}
	sum := 0.0
	for rank := len(ranks) - 1; rank > 0; rank-- {
		sum = (sum + float64(ranks[rank])) / 2
	}
	empty := float64(ranks[0]) / registers
	sum += registers * empty
	for weight := 1.0; empty > 0 && empty < 1; weight *= 2 {
		empty *= empty
		sum += registers * empty * weight
	}
	return int64(math.Round(registers * registers / (2 * math.Ln2 * sum)))
}

const binCount = 1024

// bins count positions in ranges whose width is a power of two, and which start at its
// multiples. The width is the least that covers all the positions, so widening joins whole
// bins, and the counts are as if it had always been so.
type bins struct {
	float       bool
	shift       int             // the width is 2 to this power
	first, last int64           // the bins in use; bin i starts at i times the width
	counts      [binCount]int64 // bin i is at i modulo binCount
}

const signBit = 1 << 63

func (b *bins) start(float bool, low, high uint64) {
	b.float = float
	if float {
		b.shift = -1074
	}
	b.fit(low, high)
}

// fit sets the width and the bins in use, and moves no counts.
func (b *bins) fit(low, high uint64) {
	if b.float { // keep the numbers of the bins exact as floats
		_, exponent := math.Frexp(max(-order.Float(low), order.Float(high), math.SmallestNonzeroFloat64))
		b.shift = max(b.shift, exponent-53)
	}
	for uint64(b.binOf(high)-b.binOf(low)) >= binCount {
		b.shift++
	}
	b.first, b.last = b.binOf(low), b.binOf(high)
}

func (b *bins) cover(low, high uint64) {
	shift, first, last := b.shift, b.first, b.last
	b.fit(low, high)
	if b.shift != shift {
		old := bins{shift: shift, first: first, last: last, counts: b.counts}
		clear(b.counts[:])
		b.merge(&old)
	}
}

// merge takes in bins that are no wider, and whose range b covers.
func (b *bins) merge(other *bins) {
	for n := range other.last - other.first + 1 {
		i := other.first + n
		b.counts[i>>(b.shift-other.shift)&(binCount-1)] += other.counts[i&(binCount-1)]
	}
}

func (b *bins) binOf(position uint64) int64 {
	if b.float {
		return floorDivide(order.Float(position), math.Ldexp(1, b.shift))
	}
	return int64(position^signBit) >> b.shift
}

// floorDivide is right also where the quotient underflows.
func floorDivide(x, width float64) int64 {
	i := int64(x / width)
	var over int64
	if float64(i)*width > x {
		over = 1
	}
	return i - over
}

func (b *bins) add(positions []uint64, weights []int64) {
	weights = weights[:len(positions)]
	if b.float {
		width := math.Ldexp(1, b.shift)
		for i, position := range positions {
			b.counts[floorDivide(order.Float(position), width)&(binCount-1)] += weights[i]
		}
		return
	}
	shift := b.shift & 63
	for i, position := range positions {
		b.counts[int64(position^signBit)>>shift&(binCount-1)] += weights[i]
	}
}

// entries returns the middle of each bin, and its count.
func (b *bins) entries() (positions []uint64, counts []int64) {
	positions, counts = make([]uint64, b.last-b.first+1), make([]int64, b.last-b.first+1)
	for n := range positions {
		i := b.first + int64(n)
		counts[n] = b.counts[i&(binCount-1)]
		if b.float {
			positions[n] = order.OfFloat(math.Ldexp(float64(i)+0.5, b.shift))
		} else {
			positions[n] = uint64(i<<b.shift+1<<b.shift/2) ^ signBit
		}
	}
	return positions, counts
}
