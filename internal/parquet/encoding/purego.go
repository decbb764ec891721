//go:build !(amd64 || arm64) || purego

package encoding

import (
	"encoding/binary"
	"math"
)

// fromLittleEndian fills dst from src, which has as many bytes.
func fromLittleEndian[T number](dst []T, src []byte) {
	switch floats := any(dst).(type) {
	case []float32:
		for i := range floats {
			floats[i] = math.Float32frombits(binary.LittleEndian.Uint32(src[4*i:]))
		}
	case []float64:
		for i := range floats {
			floats[i] = math.Float64frombits(binary.LittleEndian.Uint64(src[8*i:]))
		}
	case []int32, []uint32:
		for i := range dst {
			dst[i] = T(binary.LittleEndian.Uint32(src[4*i:]))
		}
	default:
		for i := range dst {
			dst[i] = T(binary.LittleEndian.Uint64(src[8*i:]))
		}
	}
}

// Gather sets each dst[i] to dict[codes[i]]. The caller has checked the codes.
func Gather[T any](dst, dict []T, codes []uint32) {
	dst = dst[:len(codes)]
	for i, code := range codes {
		dst[i] = dict[code]
	}
}
