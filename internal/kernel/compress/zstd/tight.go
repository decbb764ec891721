package zstd

import (
	"math/bits"
	"sync"

	"github.com/colophon/colophon/internal/kernel/le"
)

const (
	maxSearchBits = 17
	// searchMargin is where no search starts, at the input's end.
	searchMargin = 16
	// A match of niceMatch bytes is taken at once, and only its ends are indexed.
	niceMatch = 64

	// About what a literal takes, and a sequence apart from its offset.
	byteBits, matchBits = 5, 8
)

// A searcher finds matches for the tight level. It weighs the recent offsets and
// the last two places of both a long and a short hash, and looks ahead for better.
type searcher struct {
	src         []byte
	shift       uint // from a hash to its index
	indexed     int  // the tables have the positions below this
	long, short [1 << maxSearchBits][2]uint32
}

var searchers = sync.Pool{New: func() any { return new(searcher) }}

// A candidate is a match, and about how many bits it saves.
type candidate struct{ start, end, offset, gain int }

// EncodeTight is [Encode] with a slower search, for a smaller frame.
func EncodeTight(dst, src []byte) []byte {
	e, s := newEncoder(dst, src), searchers.Get().(*searcher)
	tableBits := min(bits.Len(uint(len(src)/4|1)), maxSearchBits)
	s.src = src
	s.shift = uint(64 - tableBits)
	s.indexed = 0
	clear(s.long[:1<<tableBits])
	clear(s.short[:1<<tableBits])
	stop := len(src) - searchMargin
	for pos, covered := 1, 0; pos < stop; {
		c := s.best(pos, covered, &e.recent)
		if c.gain <= 0 {
			pos += 1 + min((pos-covered)>>8, 30, stop-pos)
			s.indexed = max(s.indexed, pos-2)
			continue
		}
		for pos++; c.end-c.start < niceMatch && pos < stop; pos++ {
			next := s.best(pos, covered, &e.recent)
			if next.gain <= c.gain {
				break
			}
			c = next
		}
		e.add(c.start, c.end, uint32(c.offset))
		pos, covered = c.end, c.end
		s.indexed = max(s.indexed, pos-niceMatch)
	}
	s.src = nil
	searchers.Put(s)
	return e.finish()
}

func (s *searcher) buckets(pos int) (long, short *[2]uint32) {
	const multiplier = 0x9e3779b185ebca87
	v := le.Load64(s.src, pos)
	return &s.long[v*multiplier>>(s.shift&63)%(1<<maxSearchBits)], &s.short[v<<24*multiplier>>(s.shift&63)%(1<<maxSearchBits)]
}

// best returns the best match through pos that starts at covered or later.
func (s *searcher) best(pos, covered int, recent *recentOffsets) (c candidate) {
	for i := s.indexed; i < pos; i++ {
		long, short := s.buckets(i)
		long[0], long[1] = uint32(i), long[0]
		short[0], short[1] = uint32(i), short[0]
	}
	s.indexed = pos
	src := s.src
	long, short := s.buckets(pos)
	v := le.Load32(src, pos)
	for _, offset := range recent {
		if uint(offset-1) < uint(pos) && (le.Load32(src, pos-int(offset))^v)<<8 == 0 {
			c.consider(src, pos, covered, int(offset), 1)
		}
	}
	for i, from := range [...]uint32{long[0], long[1], short[0], short[1]} {
		if i == 2 && c.end-pos >= 8 {
			break
		}
		if offset := pos - int(from); offset < 1<<windowLog && le.Load32(src, int(from)) == v {
			c.consider(src, pos, covered, offset, highBit(uint32(offset+3)))
		}
	}
	return c
}

// consider makes c the match at pos with the offset, which takes so many bits, if that is better.
func (c *candidate) consider(src []byte, pos, covered, offset, cost int) {
	start, end := pos, pos
	for ; end <= len(src)-8; end += 8 {
		if x := le.Load64(src, end) ^ le.Load64(src, end-offset); x != 0 {
			end += bits.TrailingZeros64(x) >> 3
			break
		}
	}
	for start > max(covered, offset) && src[start-1] == src[start-1-offset] {
		start--
	}
	if gain := min(end-start, maxBlock)*byteBits - cost - matchBits; gain > c.gain {
		*c = candidate{start, end, offset, gain}
	}
}
