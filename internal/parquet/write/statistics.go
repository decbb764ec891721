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

// pageStatistics are what the indexes and a chunk's statistics need of a page.
type pageStatistics struct {
	low, high           []byte // nil if it has no bounds
	lowExact, highExact bool
	nans                int
	reps, defs          []int64 // histograms
}

// setBounds makes the bounds those of v, which it keeps no reference to.
func (p *pageStatistics) setBounds(l *leaf, v values) {
	if v.len() == 0 || l.order == unordered {
		return
	}
	b := v.bounds(0, v.len())
	p.nans = b.nans
	if b.nans == v.len() {
		return
	}
	p.low, p.lowExact = l.cut(b.min)
	p.high, p.highExact = l.upperBound(b.max)
	if max(len(p.low), len(p.high)) > maxBoundBytes {
		p.low, p.high = nil, nil
	}
}

// histogram returns how often each level occurs, or nil if the highest is 0.
func histogram(levels []uint8, highest uint8) []int64 {
	if highest == 0 {
		return nil
	}
	counts, left := make([]int64, int(highest)+1), len(levels)
	// The highest level is the commonest, and often the only one.
	for level := highest; level > 0 && left > 0; level-- {
		n := bytes.Count(levels, []byte{level})
		counts[level] = int64(n)
		left -= n
	}
	counts[0] = int64(left)
	return counts
}

// A summary gathers a chunk's statistics and column index, page by page.
type summary struct {
	leaf  *leaf
	chunk parquet.Statistics
	index parquet.ColumnIndex

	unbounded    bool // the chunk has no bounds
	unindexed    bool // some page with values has none
	rose, fell   bool
	last         *page   // with bounds
	reps, defs   []int64 // histograms
	payloadBytes []int64 // of each page of a BYTE_ARRAY
}

func newSummary(l *leaf) summary {
	s := summary{leaf: l, unbounded: l.order == unordered, reps: histogram(nil, l.maxRep), defs: histogram(nil, l.maxDef)}
	s.chunk.NullCount.Valid, s.chunk.NanCount.Valid = true, l.order == floating
	return s
}

func (s *summary) addPage(p *page) {
	x, values := &s.index, p.values-p.nulls
	x.NullPages, x.NullCounts = append(x.NullPages, values == 0), append(x.NullCounts, int64(p.nulls))
	x.RepetitionLevelHistograms = appendHistogram(x.RepetitionLevelHistograms, s.reps, p.reps)
	x.DefinitionLevelHistograms = appendHistogram(x.DefinitionLevelHistograms, s.defs, p.defs)
	s.chunk.NullCount.Value += int64(p.nulls)
	if s.chunk.NanCount.Valid {
		s.chunk.NanCount.Value += int64(p.nans)
		x.NanCounts = append(x.NanCounts, int64(p.nans))
	}
	if s.leaf.physical == parquet.TypeByteArray {
		s.payloadBytes = append(s.payloadBytes, p.payload)
	}
	low, high := []byte{}, []byte{}
	switch {
	case values == 0 || s.unbounded:
	case values == p.nans:
		s.unindexed = true
	case p.low == nil:
		s.unbounded = true
	default:
		low, high = p.low, p.high
		s.addBounds(p)
	}
	x.MinValues, x.MaxValues = append(x.MinValues, low), append(x.MaxValues, high)
}

func (s *summary) addBounds(p *page) {
	l, c := s.leaf, &s.chunk
	if c.MinValue == nil || l.compare(p.low, c.MinValue) < 0 {
		c.MinValue, c.IsMinValueExact = p.low, compact.Some(p.lowExact)
	}
	if c.MaxValue == nil || l.compare(p.high, c.MaxValue) > 0 {
		c.MaxValue, c.IsMaxValueExact = p.high, compact.Some(p.highExact)
	}
	if s.last != nil {
		x, y := l.compare(p.low, s.last.low), l.compare(p.high, s.last.high)
		s.rose, s.fell = s.rose || x > 0 || y > 0, s.fell || x < 0 || y < 0
	}
	s.last = p
}

// appendHistogram appends a page's histogram, and adds it to total.
func appendHistogram(dst, total, counts []int64) []int64 {
	for level, n := range counts {
		total[level] += n
	}
	return append(dst, counts...)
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
