package write

import (
	"encoding/binary"
	"math"
)

// This file has the portable twins of bits_unsafe.go.

func copyFloatsGeneric[T integer, F float32 | float64](dst []T, src []F) {
	for i, x := range src[:len(dst)] {
		dst[i] = bitsOf[T](x)
	}
}

// bitsOf returns the bits of x, which is as wide as T.
func bitsOf[T integer, F float32 | float64](x F) T {
	if widthOf[T]() == 4 {
		return T(math.Float32bits(float32(x)))
	}
	return T(math.Float64bits(float64(x)))
}

func appendPlainGeneric[T integer](dst []byte, v []T) []byte {
	for _, x := range v {
		if widthOf[T]() == 4 {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(x))
		} else {
			dst = binary.LittleEndian.AppendUint64(dst, uint64(x))
		}
	}
	return dst
}
