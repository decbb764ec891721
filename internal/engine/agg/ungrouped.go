package agg

import (
	"math"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// A wholeFold can take a vector at once where all its rows are of one group.
type wholeFold interface {
	// addAll is add for the first group, whose rows so far are seen. It reports false,
	// having done nothing, if it has no quicker way.
	addAll(v *column.Vector, seen uint32) bool
}

// addUngrouped is add where there are no keys.
func (s *state) addUngrouped(b *column.Batch) {
	s.resize(lanes)
	s.rows[0] += int64(b.Len)
	s.slots = s.slots[:0]
	for i := 0; i < len(s.inputs) && len(b.Columns) > 0; i++ {
		in, v := &s.inputs[i], s.plan.inputs[i].in(b)
		if nulls := vec.NullCount(v); nulls > 0 {
			in.nulls = resized(in.nulls, lanes)
			in.nulls[0] += int64(nulls)
		}
		for _, f := range in.folds {
			if whole, ok := f.(wholeFold); ok && whole.addAll(v, s.seen) {
				continue
			}
			for row := len(s.slots); row < b.Len; row++ {
				s.slots = append(s.slots, uint32(row%lanes))
			}
			f.add(v, s.slots)
		}
	}
	s.seen += uint32(b.Len)
}

// addAll gives each row to the lane of its number, so that the sum does not depend on
// where batches end.
func (s *floatSum) addAll(v *column.Vector, seen uint32) bool {
	if v.Type.Kind == column.Float64 {
		addToLanes((*[lanes]float64)(s.sums), column.Values[float64](*v), seen)
	} else {
		addToLanes((*[lanes]float64)(s.sums), column.Values[float32](*v), seen)
	}
	return true
}

func addToLanes[T float32 | float64](sums *[lanes]float64, values []T, seen uint32) {
	for ; len(values) > 0 && seen%lanes != 0; seen++ {
		sums[seen%lanes] += float64(values[0])
		values = values[1:]
	}
	// Four lanes at a time stay in registers.
	whole := len(values) / lanes * lanes
	for first := 0; first < lanes; first += 4 {
		a, b := sums[first], sums[first+1]
		c, d := sums[first+2], sums[first+3]
		for i := first; i < whole; i += lanes {
			x := (*[4]T)(values[i:])
			a += float64(x[0])
			b += float64(x[1])
			c += float64(x[2])
			d += float64(x[3])
		}
		copy(sums[first:], []float64{a, b, c, d})
	}
	for i, x := range values[whole:] {
		sums[i] += float64(x)
	}
}

func (s *exactSum) addAll(v *column.Vector, _ uint32) bool {
	switch vec.StorageOf(s.typ) {
	case vec.Int32:
		s.sums[0] = s.sums[0].plus(sumOf(column.Values[int32](*v)))
	case vec.Int64:
		s.sums[0] = s.sums[0].plus(sumOf(column.Values[int64](*v)))
	default:
		return false
	}
	return true
}

// sumOf needs no carries: the high halves of a batch sum within 64 bits, and tell how often
// the whole values wrapped.
func sumOf[T int32 | int64](values []T) int128 {
	var wrapped, highs int64
	for _, x := range values {
		wrapped += int64(x)
		highs += int64(x) >> 32
	}
	lows := uint64(wrapped - highs<<32)
	return int128{uint64(highs << 32), uint64(highs >> 32)}.plus(int128{lo: lows})
}

// addAll finds the few values that can be extremes, and adds those.
func (e *wordExtreme) addAll(v *column.Vector, _ uint32) bool {
	if vec.NullCount(v) > 0 {
		return false
	}
	few := &e.candidates
	few.Reset(v.Type)
	switch vec.StorageOf(v.Type) {
	case vec.Int32:
		appendExtremes(few, column.Values[int32](*v))
	case vec.Int64:
		appendExtremes(few, column.Values[int64](*v))
	case vec.Float64:
		if !appendFloatExtremes(few, column.Values[float64](*v)) {
			return false
		}
	default:
		return false
	}
	e.add(few, firstSlots[:few.Len])
	return true
}

// addAll keeps one copy of the extreme, where the lanes would keep one each.
func (e *bytesExtreme) addAll(v *column.Vector, _ uint32) bool {
	for i := range v.Len {
		if !v.IsNull(i) {
			e.offer(0, v.Bytes(i))
		}
	}
	return true
}

var firstSlots [3]uint32

func appendExtremes[T int32 | int64](dst *column.Vector, values []T) {
	least, greatest := values[0], values[0]
	for _, x := range values {
		least = min(least, x)
		greatest = max(greatest, x)
	}
	column.Append(dst, least, greatest)
}

// appendFloatExtremes goes by the bits, which order the floats of one sign by their size. It
// reports false if a NaN hides the least number.
func appendFloatExtremes(dst *column.Vector, values []float64) bool {
	smallest := math.Float64bits(values[0])
	negative, positive := smallest, int64(smallest)
	for _, x := range values {
		b := math.Float64bits(x)
		smallest = min(smallest, b)
		negative = max(negative, b)
		positive = max(positive, int64(b))
	}
	column.Append(dst, math.Float64frombits(smallest), math.Float64frombits(negative), math.Float64frombits(uint64(positive)))
	return !math.IsNaN(math.Float64frombits(negative))
}
