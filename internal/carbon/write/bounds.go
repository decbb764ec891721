package write

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/vec"
)

// maxBoundBytes is the longest value that Java keeps as a bound.
const maxBoundBytes = 200

// A span is the least and the greatest of some values of one column.
type span struct {
	set       bool
	low, high int64   // of integers, dates and narrow decimals
	least     float64 // of floats; NaN only if all are
	most      float64 // NaN if any is, since Java orders it last
	min, max  []byte  // of bytes and wide decimals
}

// merge widens s to cover o, whose bytes it keeps.
func (s *span) merge(o span, t *column.Type) {
	if !s.set || !o.set {
		if o.set {
			*s = o
		}
		return
	}
	s.low, s.high = min(s.low, o.low), max(s.high, o.high)
	s.most = max(s.most, o.most)
	if math.IsNaN(s.least) {
		s.least = o.least
	} else if !math.IsNaN(o.least) {
		s.least = min(s.least, o.least)
	}
	compare := bytesOrder(t)
	if compare(o.min, s.min) < 0 {
		s.min = o.min
	}
	if compare(o.max, s.max) > 0 {
		s.max = o.max
	}
}

func bytesOrder(t *column.Type) func(a, b []byte) int {
	if t.Kind == column.Decimal {
		return vec.CompareSigned
	}
	return bytes.Compare
}

// integerSpan returns the span of the values, leaving out those that are null in
// skip, which may be nil.
func integerSpan(values []int64, skip *column.Vector) span {
	low, high := int64(math.MaxInt64), int64(math.MinInt64)
	if skip == nil {
		for _, x := range values {
			low, high = min(low, x), max(high, x)
		}
	} else {
		for i, x := range values {
			if !skip.IsNull(i) {
				low, high = min(low, x), max(high, x)
			}
		}
	}
	if low > high {
		return span{}
	}
	return span{set: true, low: low, high: high}
}

func floatSpan[T float32 | float64](v *column.Vector) span {
	least := math.Inf(1)
	most := math.Inf(-1)
	nan := false
	set := false
	for i, value := range column.Values[T](*v) {
		switch x := float64(value); {
		case v.IsNull(i):
		case math.IsNaN(x):
			nan = true
		case x <= least || x >= most:
			least = min(least, x)
			most = max(most, x)
			set = true
		}
	}
	switch {
	case nan && !set:
		return span{set: true, least: math.NaN(), most: math.NaN()}
	case nan:
		return span{set: true, least: least, most: math.NaN()}
	case !set:
		return span{}
	}
	return span{set: true, least: least, most: most}
}

// bytesSpan returns the span of strings or binaries, where a null counts as its
// marker, or of wide decimals, where it does not count.
func bytesSpan(v *column.Vector) (s span) {
	compare, isDecimal := bytesOrder(v.Type), v.Type.Kind == column.Decimal
	for i := range v.Len {
		switch x := storedBytes(v, i); {
		case isDecimal && v.IsNull(i):
		case !s.set:
			s = span{set: true, min: x, max: x}
		case !isDecimal && len(x) > 0 && len(s.min) > 0 && x[0] > s.min[0] && x[0] < s.max[0]:
		case compare(x, s.min) < 0:
			s.min = x
		case compare(x, s.max) > 0:
			s.max = x
		}
	}
	return s.owned(isDecimal)
}

// owned copies the bytes of s. Of a string too long for a bound, one byte too
// many is enough to show that.
func (s span) owned(whole bool) span {
	for _, b := range []*[]byte{&s.min, &s.max} {
		if !whole {
			*b = (*b)[:min(len(*b), maxBoundBytes+1)]
		}
		*b = bytes.Clone(*b)
	}
	return s
}

// addBounds appends the stored form of a span to m.
func (t *target) addBounds(m *carbondata.BlockletMinMaxIndex, s span) {
	var low, high []byte
	present := !t.inner() && t.children == nil
	switch k := t.typ.Kind; {
	case !present:
	case k == column.String || k == column.Binary:
		present = len(s.min) <= maxBoundBytes && len(s.max) <= maxBoundBytes
		if present {
			low, high = s.min, s.max
		}
	case k == column.Bool && t.sorted:
		low, high = []byte{0}, []byte{1}
	default:
		low, high = t.numberBound(s.low, s.least, s.min), t.numberBound(s.high, s.most, s.max)
	}
	m.MinValues = append(m.MinValues, low)
	m.MaxValues = append(m.MaxValues, high)
	m.MinMaxPresence = append(m.MinMaxPresence, present)
}

// numberBound stores whichever of its arguments suits the column.
func (t *target) numberBound(x int64, f float64, digits []byte) []byte {
	switch t.typ.Kind {
	case column.Float32:
		return binary.BigEndian.AppendUint64(nil, uint64(math.Float32bits(float32(f)))<<32)
	case column.Float64:
		return binary.BigEndian.AppendUint64(nil, math.Float64bits(f))
	case column.Decimal:
		return t.appendDecimal(nil, x, digits)
	case column.Date:
		return appendSigned(nil, x, 4)
	}
	width := encoding.IntegerBoundWidth(t.stored, t.dimension())
	if t.dimension() {
		x ^= 1 << (8*width - 1)
	}
	return appendSigned(nil, x, width)
}

// appendSigned appends the low bytes of x, big-endian.
func appendSigned(dst []byte, x int64, width int) []byte {
	for i := width - 1; i >= 0; i-- {
		dst = append(dst, byte(x>>(8*i)))
	}
	return dst
}

// appendDecimal appends a byte of scale and the fewest bytes of a decimal, which
// is digits if there are any, and else x.
func (t *target) appendDecimal(dst []byte, x int64, digits []byte) []byte {
	var narrow [8]byte
	if len(digits) == 0 {
		digits = binary.BigEndian.AppendUint64(narrow[:0], uint64(x))
	}
	return append(append(dst, byte(t.typ.Scale)), vec.TrimSigned(digits)...)
}
