package lz4

import (
	"slices"

	"github.com/colophon/colophon/internal/kernel/compress/lz77"
	"github.com/colophon/colophon/internal/kernel/le"
)

// Encode appends the block for src, of less than 4 GiB, to dst. It may
// overwrite dst's spare capacity. The finder's margin meets the format's "End of
// block conditions": the last 5 bytes are literals, and no match starts in the last 12.
func Encode(dst, src []byte) []byte {
	d := len(dst)
	dst = slices.Grow(dst, len(src)+len(src)/255+margin)
	dst = dst[:cap(dst)]
	s := 0
	lz77.Find(src, lz77.Options{MaxOffset: 1<<16 - 1, TableBits: 14}, func(matches []lz77.Match) { d, s = emit(dst, src, matches, d, s) })
	dst[d] = byte(min(len(src)-s, extended) << 4)
	d = putLength(dst, d+1, len(src)-s)
	return dst[:d+copy(dst[d:], src[s:])]
}

// emit writes a sequence for each match, from src[s] to dst[d], and returns
// where it stopped.
func emit(dst, src []byte, matches []lz77.Match, d, s int) (int, int) {
	for _, m := range matches {
		literal := max(int(m.Start)-s, 0)
		n := int(m.End) - s - literal - minMatch
		le.Store8(dst, d, byte(min(literal, extended)<<4|min(n, extended)))
		if literal < extended {
			le.Copy16(dst, d+1, src, s)
			d += 1 + literal
		} else {
			d = putLength(dst, d+1, literal)
			d += copy(dst[d:], src[s:s+literal])
		}
		le.Store16(dst, d, uint16(m.Offset))
		d = putLength(dst, d+2, n)
		s = int(m.End)
	}
	return d, s
}

// putLength writes what half a token cannot hold of n.
func putLength(dst []byte, d, n int) int {
	for n -= extended; n >= 0; n -= 255 {
		dst[d] = byte(min(n, 255))
		d++
	}
	return d
}
