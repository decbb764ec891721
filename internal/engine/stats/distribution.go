package stats

import (
	"math"

	"github.com/colophon/colophon/internal/engine/order"
)

// mostBars is the length of a histogram, but for one of a short range of integers.
const mostBars = 16

// A distribution is what is known of a field's distinct values, and of their positions
// in its histogram. A position is the word of an integer or of a finite float.
type distribution struct {
	float bool // the positions are
	limit int  // of the tally

	started   bool
	low, high uint64 // positions

	tally  tally   // empty once there is a sketch
	sketch *sketch // nil until the tally is over its limit
}

// cover widens the range, which must hold each position before that is added.
func (d *distribution) cover(low, high uint64) {
	if d.started {
		low, high = min(low, d.low), max(high, d.high)
	}
	d.started = true
	d.low, d.high = low, high
	if d.sketch != nil {
		d.sketch.bins.cover(low, high)
	}
}

// startSketch drops the tally, whose entries the caller then adds again.
func (d *distribution) startSketch() {
	d.tally = tally{}
	d.sketch = new(sketch)
	d.sketch.bins.start(d.float, d.low, d.high)
}

func (d *distribution) size() int64 {
	if d.sketch != nil {
		return sketchBytes
	}
	return 16 * int64(len(d.tally.table))
}

// distinct returns the number of distinct values, which is known to be at most that.
func (d *distribution) distinct(most int64) int64 {
	if d.sketch == nil {
		return int64(d.tally.len)
	}
	return min(most, max(int64(d.limit)+1, d.sketch.distinct.estimate()))
}

// bars adds up the weights in equal ranges of positions, from the lowest to the highest.
func (d *distribution) bars(positions []uint64, weights []int64) []int64 {
	n, barOf := integerBars(d.low, d.high)
	if d.float {
		n, barOf = floatBars(order.Float(d.low), order.Float(d.high))
	}
	bars := make([]int64, n)
	for i, position := range positions {
		bars[barOf(min(max(position, d.low), d.high))] += weights[i]
	}
	return bars
}

// integerBars gives each bar the same number of integers, though the last may reach past high.
func integerBars(low, high uint64) (n int, barOf func(uint64) int) {
	width := (high-low)/mostBars + 1
	barOf = func(word uint64) int { return int((word - low) / width) }
	return barOf(high) + 1, barOf
}

func floatBars(low, high float64) (n int, barOf func(uint64) int) {
	if low == high {
		return 1, func(uint64) int { return 0 }
	}
	scale := 1.0
	if math.IsInf(high-low, 0) {
		scale = 0.5
	}
	return mostBars, func(word uint64) int {
		fraction := (order.Float(word)*scale - low*scale) / (high*scale - low*scale)
		return min(mostBars-1, int(fraction*mostBars))
	}
}
