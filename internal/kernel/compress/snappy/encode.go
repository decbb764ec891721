package snappy

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/colophon/colophon/internal/kernel/compress/lz77"
	"github.com/colophon/colophon/internal/kernel/le"
)

// Encode appends the block for src, of less than 4 GiB, to dst. It may
// overwrite dst's spare capacity.
func Encode(dst, src []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(src)))
	// A copy saves the first byte of the literal before it. More are spent only
	// on literals of over 60 bytes.
	d := len(dst)
	dst = slices.Grow(dst, len(src)+len(src)/maxShortLiteral+margin)
	dst = dst[:cap(dst)]
	s := 0
	lz77.Find(src, lz77.Options{MaxOffset: 1<<16 - 1, TableBits: 14}, func(matches []lz77.Match) {
		for {
			var n int
			d, s, n = emitFast(dst, src, matches, d, s)
			if n == len(matches) {
				return
			}
			m := matches[n]
			start := max(int(m.Start), s)
			d = putLiteral(dst, d, src[s:start])
			d = putCopy(dst, d, int(m.End)-start, m.Offset)
			s, matches = int(m.End), matches[n+1:]
		}
	})
	return dst[:putLiteral(dst, d, src[s:])]
}

// emitGeneric writes matches, each after the literal before it, from src[s] to
// dst[d] until it meets a long one of either. It returns where it stopped and
// how many it wrote.
func emitGeneric(dst, src []byte, matches []lz77.Match, d, s int) (_, _, n int) {
	for i, m := range matches {
		literal := max(int(m.Start)-s, 0)
		length := int(m.End) - s - literal
		if literal > 16 || length > maxCopy {
			return d, s, i
		}
		le.Store8(dst, d, byte(literal-1)<<2)
		le.Copy16(dst, d+1, src, s)
		d = putShortCopy(dst, d+literal+min(literal, 1), length, m.Offset)
		s = int(m.End)
	}
	return d, s, len(matches)
}

// putLiteral writes a literal (2.1), or nothing for an empty one, which has no tag.
func putLiteral(dst []byte, d int, literal []byte) int {
	n := uint32(len(literal) - 1)
	switch {
	case len(literal) == 0:
		return d
	case len(literal) <= maxShortLiteral:
		dst[d] = byte(n << 2)
	default:
		size := (bits.Len32(n) + 7) / 8
		dst[d] = byte(maxShortLiteral-1+size) << 2
		le.Store32(dst, d+1, n)
		d += size
	}
	return d + 1 + copy(dst[d+1:], literal)
}

// putCopy splits a match into copies of at most maxCopy bytes (2.2.2).
func putCopy(dst []byte, d, n int, offset uint32) int {
	for ; n > maxCopy; n -= maxCopy {
		le.Store32(dst, d, offset<<8|(maxCopy-1)<<2|tagCopy2)
		d += 3
	}
	return putShortCopy(dst, d, n, offset)
}

// putShortCopy uses the two-byte form for 4 to 11 bytes at an offset below 2048 (2.2.1).
func putShortCopy(dst []byte, d, n int, offset uint32) int {
	tag, size := uint32(n-1)<<2|tagCopy2, 3
	if uint32(n-4)>>3|offset>>11 == 0 {
		tag, size = offset>>8<<5|uint32(n-4)<<2|tagCopy1, 2
	}
	le.Store32(dst, d, offset<<8|tag)
	return d + size
}
