package encoding

import (
	"math"
	"math/bits"

	"github.com/colophon/colophon/internal/kernel/le"
)

// The functions here read up to 32 bytes past the slots that they are given,
// which the slack of a memory.Buffer allows.

type Integer interface{ int8 | int16 | int32 | int64 }

// deltaTerms returns what makes slot^flip + add the value: base-x is ^x + base+1.
func deltaTerms(delta bool, base int64) (flip, add int64) {
	if delta {
		return -1, base + 1
	}
	return 0, 0
}

// UnpackPlain widens slots of that many bytes. With delta it takes each from base.
func UnpackPlain[T Integer](dst []T, src []byte, width int, delta bool, base int64) {
	_ = src[:len(dst)*width+1]
	f, a := deltaTerms(delta, base)
	flip, add := T(f), T(a)
	switch width {
	case 1:
		for i := range dst {
			dst[i] = T(int8(le.Load8(src, i))) ^ flip + add
		}
	case 2:
		for i := range dst {
			dst[i] = T(int16(le.Load16(src, 2*i))) ^ flip + add
		}
	case 3:
		for i := range dst {
			dst[i] = T(int32(bits.ReverseBytes32(le.Load32(src, 3*i)))>>8) ^ flip + add
		}
	case 4:
		for i := range dst {
			dst[i] = T(int32(le.Load32(src, 4*i))) ^ flip + add
		}
	default:
		for i := range dst {
			dst[i] = T(le.Load64(src, 8*i))
		}
	}
}

// unpackCodesPlain sets dst to the stored codes less firstCode, wrapping, and
// returns the greatest of those.
func unpackCodesPlain(dst []uint32, src []byte) (greatest uint32) {
	_ = src[:len(dst)*CodeBytes+1]
	for i := range dst {
		code := bits.ReverseBytes32(le.Load32(src, CodeBytes*i))>>8 - FirstCode
		dst[i], greatest = code, max(greatest, code)
	}
	return greatest
}

// unpackDatesPlain turns keys into days, and returns the least of them.
func unpackDatesPlain(dst []int32, src []byte) int32 {
	_ = src[:len(dst)*4]
	least := int32(math.MaxInt32)
	for i := range dst {
		day := int32(bits.ReverseBytes32(le.Load32(src, 4*i))) - DateOffset
		dst[i], least = day, min(least, day)
	}
	return least
}
