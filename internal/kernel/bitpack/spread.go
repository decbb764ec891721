package bitpack

import "math/bits"

// A Scalar holds no pointer, so assembly may move it.
type Scalar interface {
	bool | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// Spread moves the values at the front of s to the positions whose bits are set in valid, in
// order, and zeroes the others. valid has a bit for each element of s, and none set past them.
func Spread[T Scalar](s []T, valid []uint64) {
	n := 0
	for _, word := range valid {
		n += bits.OnesCount64(word)
	}
	// From the back, so that no value is overwritten before it has moved.
	var dense [64]T
	for i := len(valid) - 1; i >= 0 && n < len(s); i-- {
		if len(s)%64 == 0 && spreadWords(s, valid[:i+1], n) {
			return
		}
		word := valid[i]
		slots := s[i*64:]
		count := bits.OnesCount64(word)
		n -= count
		values := s[n : n+count]
		s = s[:i*64]
		if count == len(slots) {
			copy(slots, values)
			continue
		}
		if n+count > len(s) { // they lie among their own slots
			values = dense[:copy(dense[:], values)]
		}
		clear(slots)
		for _, x := range values {
			slots[bits.TrailingZeros64(word)] = x
			word &= word - 1
		}
	}
}
