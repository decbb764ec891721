package fetch

import (
	"cmp"
	"slices"

	"github.com/colophon/colophon/internal/format"
)

const (
	// Two extents share a request if the gap between them is at most nearGap, or
	// at most farGap and an eighth of their lengths.
	nearGap = 16 << 10
	farGap  = 1 << 20

	// Requests are cut at largeBlock, and at smallBlock where a reader may stop
	// early or skip.
	largeBlock = 16 << 20
	smallBlock = 1 << 20
)

// A span is announced bytes.
type span struct {
	start, end int64
	sure       bool // all of it will be read
}

// clip appends the parts of extents that lie in a file of that size.
func clip(spans []span, extents []format.Extent, size int64, sure bool) []span {
	for _, e := range extents {
		if e.Offset >= 0 && e.Offset < size && e.Length > 0 {
			spans = append(spans, span{e.Offset, e.Offset + min(e.Length, size-e.Offset), sure})
		}
	}
	return spans
}

// disjoin sorts spans, and takes from each the bytes that an earlier one has.
func disjoin(spans []span) []span {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	kept, end := spans[:0], int64(0)
	for _, s := range spans {
		s.start = max(s.start, end)
		if s.start < s.end {
			kept, end = append(kept, s), s.end
		}
	}
	return kept
}

func near(a, b span) bool {
	return b.start-a.end <= max(nearGap, min(farGap, (a.end-a.start+b.end-b.start)/8))
}

// cut covers disjoint, ascending spans with blocks of at most size bytes.
func cut(spans []span, size int64) (blocks []block) {
	for i, s := range spans {
		most := size
		if !s.sure {
			most = min(size, smallBlock)
		}
		join := i > 0 && spans[i-1].sure == s.sure && near(spans[i-1], s)
		for at := s.start; at < s.end; join = false {
			if !join || at-blocks[len(blocks)-1].start >= most {
				blocks = append(blocks, block{span: span{at, at, s.sure}})
			}
			b := &blocks[len(blocks)-1]
			b.end = b.start + min(s.end-b.start, most)
			b.unread, b.first = b.unread+b.end-at, b.first || at == s.start
			at = b.end
		}
	}
	return blocks
}
