package bitpack

import (
	"encoding/binary"

	"github.com/colophon/colophon/internal/kernel/le"
)

// Unpack32 fills dst with the values of up to 32 bits that src starts with, and
// returns the largest. It is faster when src has 40 bytes of spare capacity,
// which it may read.
func Unpack32(dst []uint32, src []byte, width int) (largest uint32) {
	_ = src[: (len(dst)*width+7)/8 : len(src)]
	groups := len(dst) / 8
	for groups > 0 && (groups-1)*width+groupReach > cap(src) {
		groups--
	}
	if groups > 0 {
		largest = unpackGroups(dst[:8*groups], src, width)
	}
	if 8*groups < len(dst) {
		largest = max(largest, unpack(dst[8*groups:], src[groups*width:], uint(width)))
	}
	return largest
}

// Unpack64 fills dst with the values of up to 64 bits that src starts with.
func Unpack64(dst []uint64, src []byte, width int) {
	_ = src[: (len(dst)*width+7)/8 : len(src)]
	if width <= 56 {
		unpack(dst, src, uint(width))
		return
	}
	for i := range dst {
		dst[i] = At(src, i, width)
	}
}

// unpack takes widths that one load holds at any shift.
func unpack[T uint32 | uint64](dst []T, src []byte, width uint) (largest T) {
	fast := len(dst)
	for fast > 0 && (fast-1)*int(width)>>3+8 > cap(src) {
		fast--
		dst[fast] = T(At(src, fast, int(width)))
		largest = max(largest, dst[fast])
	}
	mask, bit := uint64(1)<<width-1, uint(0)
	for i := range dst[:fast] {
		x := T(le.Load64(src, int(bit>>3)) >> (bit & 7) & mask)
		dst[i] = x
		largest = max(largest, x)
		bit += width
	}
	return largest
}

// At returns value i of src.
func At(src []byte, i, width int) uint64 {
	bit := int64(i) * int64(width)
	var b [9]byte
	copy(b[:], src[bit>>3:])
	shift := uint(bit & 7)
	return (binary.LittleEndian.Uint64(b[:])>>shift | uint64(b[8])<<(64-shift)) & (1<<width - 1)
}
