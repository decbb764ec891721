//go:build !purego

package snappy

import (
	"github.com/colophon/colophon/internal/kernel/compress/lz77"
	"github.com/colophon/colophon/internal/kernel/cpu"
)

func decodeFast(dst, src []byte, d, s int) (int, int) {
	if cpu.AVX2 {
		return decodeAVX2(dst, src, d, s)
	}
	return decodeGeneric(dst, src, d, s)
}

func emitFast(dst, src []byte, matches []lz77.Match, d, s int) (_, _, n int) {
	if cpu.AVX2 {
		return emitAVX2(dst, src, matches, d, s)
	}
	return emitGeneric(dst, src, matches, d, s)
}

//go:noescape
func decodeAVX2(dst, src []byte, d, s int) (dEnd, sEnd int)

//go:noescape
func emitAVX2(dst, src []byte, matches []lz77.Match, d, s int) (dEnd, sEnd, n int)

// tagTable lets decodeAVX2 treat literals and copies alike.
type tagTable struct {
	// The offset is the two bytes after the tag & mask + high. A literal gets one
	// that passes the checks.
	mask, high [256]uint32
	// least is the least offset that one 32-byte move serves.
	least    [256]uint32
	length   [256]uint8
	patterns *lz77.PatternTable
}

//lint:ignore U1000 the assembly reads it
var tags = func() (t tagTable) {
	for tag := range 256 {
		length, offset, size := element([]byte{byte(tag), 0, 0, 0, 0})
		t.length[tag], t.least[tag] = uint8(length), uint32(length)
		t.mask[tag], t.high[tag] = 1<<(8*size-8)-1, uint32(offset)
		if tag&3 == tagLiteral {
			t.mask[tag], t.high[tag] = 0, uint32(length)
		}
		if length > 32 || tag&3 == tagCopy4 || tag&3 == tagLiteral && size > 1 {
			t.least[tag] = 1 << 16
			t.mask[tag] &= 1<<16 - 1
		}
	}
	t.patterns = &lz77.Patterns
	return t
}()
