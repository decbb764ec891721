package vec

import (
	"math/bits"
	"slices"

	"github.com/colophon/colophon/columnar/column"
)

// Words returns the length of a bitmap of n bits.
func Words(n int) int { return (n + 63) >> 6 }

// Resize returns s with length n and any contents, reusing its memory if it can.
func Resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Fill sets the first n bits of b, and clears the rest of the last word.
func Fill(b []uint64, n int) {
	for i := range b[:Words(n)] {
		b[i] = ^uint64(0)
	}
	Trim(b, n)
}

// Trim clears the bits after the first n in their word.
func Trim(b []uint64, n int) {
	if n&63 != 0 {
		b[n>>6] &= 1<<(n&63) - 1
	}
}

// Count returns how many of the first n bits of b are set.
func Count(b []uint64, n int) (count int) {
	for _, w := range b[:n>>6] {
		count += bits.OnesCount64(w)
	}
	if n&63 != 0 {
		count += bits.OnesCount64(b[n>>6] << (64 - n&63))
	}
	return count
}

// NullCount returns the number of null slots in v.
func NullCount(v *column.Vector) int {
	if len(v.Valid) == 0 {
		return 0
	}
	return v.Len - Count(v.Valid, v.Len)
}

// SetNull marks slot i of v as null, and leaves its value.
func SetNull(v *column.Vector, i int) {
	if len(v.Valid) == 0 {
		v.Valid = Resize(v.Valid, Words(v.Len))
		Fill(v.Valid, v.Len)
	}
	v.Valid[i>>6] &^= 1 << (i & 63)
}

// AddSlots counts n more slots that are not null, whose offsets, codes or
// members the caller has appended.
func AddSlots(v *column.Vector, n int) {
	if len(v.Valid) > 0 {
		v.Valid = v.Valid[:Words(v.Len)]
		if v.Len&63 != 0 {
			v.Valid[v.Len>>6] |= ^uint64(0) << (v.Len & 63)
		}
		for len(v.Valid) < Words(v.Len+n) {
			v.Valid = append(v.Valid, ^uint64(0))
		}
	}
	v.Len += n
}

// Indexes appends the positions of the set bits of b to dst.
func Indexes(dst []int32, b []uint64) []int32 {
	n := len(dst)
	dst = slices.Grow(dst, Count(b, len(b)<<6))
	dst = dst[:cap(dst)]
	for i, w := range b {
		for base := int32(i << 6); w != 0; w &= w - 1 {
			dst[n] = base + int32(bits.TrailingZeros64(w))
			n++
		}
	}
	return dst[:n]
}
