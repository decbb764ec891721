package write

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"unicode/utf8"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/vec"
)

// An order is how a leaf's bounds compare.
type order uint8

const (
	unordered order = iota // there are no bounds
	signed
	unsigned
	floating
)

const (
	// boundBytes is the length that a bound of varying length is cut to.
	boundBytes = 64
	// maxBoundBytes is the length past which a bound that cannot be cut is left out.
	maxBoundBytes = 4096
)

// bounds are the extremes of some values, plain-encoded without a length. They
// are nil if every value is NaN.
type bounds struct {
	min, max []byte
	nans     int
}

// compare orders two bounds of the leaf.
func (l *leaf) compare(a, b []byte) int {
	switch {
	case l.order == floating:
		x, y := topAligned(a), topAligned(b)
		return cmp.Compare(x^(x>>63)&(1<<63-1), y^(y>>63)&(1<<63-1))
	case l.isBytes() && l.order == signed:
		return vec.CompareSigned(a, b)
	case l.isBytes():
		return bytes.Compare(a, b)
	case l.order == signed:
		return cmp.Compare(topAligned(a), topAligned(b))
	}
	return cmp.Compare(uint64(topAligned(a)), uint64(topAligned(b)))
}

// topAligned returns a little-endian number with its top bit as the sign bit.
func topAligned(b []byte) int64 {
	var word [8]byte
	copy(word[8-len(b):], b)
	return int64(binary.LittleEndian.Uint64(word[:]))
}

// cut returns a copy of b, no longer than boundBytes if the leaf's type allows,
// and whether that is all of b. Text is cut between characters. A bound must be a
// value of its type, which a part of a document is not.
func (l *leaf) cut(b []byte) (prefix []byte, whole bool) {
	n, document := len(b), l.typ.Kind == column.JSON || l.typ.Kind == column.BSON
	if n > boundBytes && l.physical == parquet.TypeByteArray && l.order == unsigned && !document {
		for n = boundBytes; vec.IsText(l.typ) && n > boundBytes-utf8.UTFMax && !utf8.RuneStart(b[n]); {
			n--
		}
	}
	return append([]byte{}, b[:n]...), n == len(b)
}

// upperBound returns a copy of b, or a shorter value above it.
func (l *leaf) upperBound(b []byte) (bound []byte, exact bool) {
	prefix, whole := l.cut(b)
	if whole {
		return prefix, true
	}
	for text := vec.IsText(l.typ) && utf8.Valid(prefix); len(prefix) > 0; {
		size := 1
		if text {
			var r rune
			r, size = utf8.DecodeLastRune(prefix)
			if utf8.ValidRune(r + 1) {
				return utf8.AppendRune(prefix[:len(prefix)-size], r+1), false
			}
		} else if last := &prefix[len(prefix)-1]; *last < 0xff {
			*last++
			return prefix, false
		}
		prefix = prefix[:len(prefix)-size]
	}
	return bytes.Clone(b), true
}

// A summary gathers a chunk's statistics and column index, page by page.
type summary struct {
	leaf  *leaf
	chunk parquet.Statistics
	index parquet.ColumnIndex

	geospatial *geospatial // nil for other types

	unbounded    bool // the chunk has no bounds
	unindexed    bool // some page with values has none
	rose, fell   bool
	lastMin      []byte
	lastMax      []byte
	reps, defs   []int64 // histograms
	payloadBytes []int64 // of each page of a BYTE_ARRAY
}

func newSummary(l *leaf) summary {
	s := summary{leaf: l, unbounded: l.order == unordered, geospatial: newGeospatial(l.typ)}
	s.chunk.NullCount.Valid, s.chunk.NanCount.Valid = true, l.order == floating
	if l.maxRep > 0 {
		s.reps = make([]int64, int(l.maxRep)+1)
	}
	if l.maxDef > 0 {
		s.defs = make([]int64, int(l.maxDef)+1)
	}
	return s
}

// addPage counts a page that has so many values and nulls. It keeps no
// reference to b.
func (s *summary) addPage(lv levels, values, nulls int, b bounds) {
	x := &s.index
	x.NullPages, x.NullCounts = append(x.NullPages, values == 0), append(x.NullCounts, int64(nulls))
	x.RepetitionLevelHistograms = appendHistogram(x.RepetitionLevelHistograms, s.reps, lv.reps)
	x.DefinitionLevelHistograms = appendHistogram(x.DefinitionLevelHistograms, s.defs, lv.defs)
	s.chunk.NullCount.Value += int64(nulls)
	if s.chunk.NanCount.Valid {
		s.chunk.NanCount.Value += int64(b.nans)
		x.NanCounts = append(x.NanCounts, int64(b.nans))
	}
	low, high := []byte{}, []byte{}
	switch {
	case values == 0 || s.unbounded:
	case values == b.nans:
		s.unindexed = true
	default:
		low, high = s.addBounds(b)
	}
	x.MinValues, x.MaxValues = append(x.MinValues, low), append(x.MaxValues, high)
}

func (s *summary) addBounds(b bounds) (low, high []byte) {
	l, c := s.leaf, &s.chunk
	low, lowExact := l.cut(b.min)
	high, highExact := l.upperBound(b.max)
	if max(len(low), len(high)) > maxBoundBytes {
		s.unbounded = true
		return nil, nil
	}
	if c.MinValue == nil || l.compare(low, c.MinValue) < 0 {
		c.MinValue, c.IsMinValueExact = low, compact.Some(lowExact)
	}
	if c.MaxValue == nil || l.compare(high, c.MaxValue) > 0 {
		c.MaxValue, c.IsMaxValueExact = high, compact.Some(highExact)
	}
	if s.lastMin != nil {
		x, y := l.compare(low, s.lastMin), l.compare(high, s.lastMax)
		s.rose, s.fell = s.rose || x > 0 || y > 0, s.fell || x < 0 || y < 0
	}
	s.lastMin, s.lastMax = low, high
	return low, high
}

// appendHistogram appends how often each level occurs, and adds that to total.
func appendHistogram(dst, total []int64, levels []uint8) []int64 {
	start, left := len(dst), len(levels)
	dst = append(dst, make([]int64, len(total))...)
	// The highest level is the commonest, and often the only one.
	for level := len(total) - 1; level >= 0 && left > 0; level-- {
		n := left
		if level > 0 {
			n = bytes.Count(levels, []byte{byte(level)})
		}
		left -= n
		dst[start+level] = int64(n)
		total[level] += int64(n)
	}
	return dst
}

func (s *summary) statistics() *parquet.Statistics {
	if s.unbounded {
		return &parquet.Statistics{NullCount: s.chunk.NullCount}
	}
	return new(s.chunk)
}

func (s *summary) sizeStatistics() *parquet.SizeStatistics {
	if s.defs == nil && s.payloadBytes == nil {
		return nil
	}
	sizes := &parquet.SizeStatistics{RepetitionLevelHistogram: s.reps, DefinitionLevelHistogram: s.defs}
	for _, n := range s.payloadBytes {
		sizes.UnencodedByteArrayDataBytes = compact.Some(sizes.UnencodedByteArrayDataBytes.Value + n)
	}
	return sizes
}

// columnIndex returns nil if the chunk cannot have one.
func (s *summary) columnIndex() *parquet.ColumnIndex {
	switch {
	case s.unbounded || s.unindexed:
		return nil
	case !s.fell:
		s.index.BoundaryOrder = parquet.BoundaryOrderAscending
	case !s.rose:
		s.index.BoundaryOrder = parquet.BoundaryOrderDescending
	}
	return &s.index
}
