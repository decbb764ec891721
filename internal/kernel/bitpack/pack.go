package bitpack

import (
	"slices"

	"github.com/colophon/colophon/internal/kernel/le"
)

// Pack appends src to dst as values of width bits each, low bits first, padded
// with zeros to a multiple of 8 values. Every value must fit the width. Pack
// may overwrite dst's spare capacity.
func Pack[T uint8 | uint32 | uint64](dst []byte, src []T, width int) []byte {
	if width == 0 {
		return dst
	}
	start, whole := len(dst), len(src)&^7
	end := start + (len(src)+7)/8*width
	dst = slices.Grow(dst, end-start+16)[:end+16]
	done := 0
	if words, ok := any(&src).(*[]uint32); ok {
		done = packFront(dst[start:], *words, uint(width))
	}
	packGroups(dst[start+done/8*width:], src[done:whole], uint(width))
	if whole < len(src) {
		var last [8]T
		copy(last[:], src[whole:])
		packGroups(dst[end-width:], last[:], uint(width))
	}
	return dst[:end]
}

// packGroups packs groups of 8 values. dst has 16 bytes to spare.
func packGroups[T uint8 | uint32 | uint64](dst []byte, src []T, width uint) {
	switch {
	case width <= 8:
		packNarrow(dst, src, width)
	case width <= 16:
		packMedium(dst, src, width)
	case width <= 28:
		packPairs(dst, src, width)
	default:
		packWide(dst, src, width)
	}
}

// The kernels multiply where they might shift: amd64 has a single register for
// shift counts, and these need several.

func packNarrow[T uint8 | uint32 | uint64](dst []byte, src []T, width uint) {
	one := uint64(1) << width
	two := uint64(1) << (2 * width)
	four := uint64(1) << (4 * width)
	for p := 0; len(src) >= 8; src, p = src[8:], p+int(width) {
		low := uint64(src[0]) + uint64(src[1])*one + (uint64(src[2])+uint64(src[3])*one)*two
		high := uint64(src[4]) + uint64(src[5])*one + (uint64(src[6])+uint64(src[7])*one)*two
		le.Store64(dst, p, low+high*four)
	}
}

func packMedium[T uint8 | uint32 | uint64](dst []byte, src []T, width uint) {
	one := uint64(1) << width
	two := uint64(1) << (2 * width)
	four := uint64(1) << (4 * width)
	spill := (64 - 4*width) & 63
	for p := 0; len(src) >= 8; src, p = src[8:], p+int(width) {
		low := uint64(src[0]) + uint64(src[1])*one + (uint64(src[2])+uint64(src[3])*one)*two
		high := uint64(src[4]) + uint64(src[5])*one + (uint64(src[6])+uint64(src[7])*one)*two
		le.Store64(dst, p, low+high*four)
		le.Store64(dst, p+8, high>>spill)
	}
}

func packPairs[T uint8 | uint32 | uint64](dst []byte, src []T, width uint) {
	one := uint64(1) << width
	var held uint64
	for p, n := 0, uint(0); len(src) >= 2; src = src[2:] {
		held |= (uint64(src[0]) + uint64(src[1])*one) << (n & 7)
		le.Store64(dst, p, held)
		n = n&7 + 2*width
		p += int(n >> 3)
		held >>= n & 56
	}
}

func packWide[T uint8 | uint32 | uint64](dst []byte, src []T, width uint) {
	var held uint64
	p, n := 0, uint(0)
	for _, v := range src {
		held |= uint64(v) << (n & 63)
		n += width
		if n >= 64 {
			le.Store64(dst, p, held)
			p, n = p+8, n-64
			held = uint64(v) >> (width - n)
		}
	}
	le.Store64(dst, p, held)
}
