//go:build !(amd64 || arm64) || purego

package encoding

import (
	"encoding/binary"
	"math"
)

// fromLittleEndian fills dst from src, which has as many bytes. Four values share a bounds check.
func fromLittleEndian[T number](dst []T, src []byte) {
	i := 0
	switch floats := any(dst).(type) {
	case []float32:
		for ; i+4 <= len(floats); i += 4 {
			to, from := floats[i:i+4:i+4], src[4*i:4*i+16:4*i+16]
			to[0] = math.Float32frombits(binary.LittleEndian.Uint32(from))
			to[1] = math.Float32frombits(binary.LittleEndian.Uint32(from[4:]))
			to[2] = math.Float32frombits(binary.LittleEndian.Uint32(from[8:]))
			to[3] = math.Float32frombits(binary.LittleEndian.Uint32(from[12:]))
		}
		for ; i < len(floats); i++ {
			floats[i] = math.Float32frombits(binary.LittleEndian.Uint32(src[4*i:]))
		}
	case []float64:
		for ; i+4 <= len(floats); i += 4 {
			to, from := floats[i:i+4:i+4], src[8*i:8*i+32:8*i+32]
			to[0] = math.Float64frombits(binary.LittleEndian.Uint64(from))
			to[1] = math.Float64frombits(binary.LittleEndian.Uint64(from[8:]))
			to[2] = math.Float64frombits(binary.LittleEndian.Uint64(from[16:]))
			to[3] = math.Float64frombits(binary.LittleEndian.Uint64(from[24:]))
		}
		for ; i < len(floats); i++ {
			floats[i] = math.Float64frombits(binary.LittleEndian.Uint64(src[8*i:]))
		}
	case []int32, []uint32:
		for ; i+4 <= len(dst); i += 4 {
			to, from := dst[i:i+4:i+4], src[4*i:4*i+16:4*i+16]
			to[0] = T(binary.LittleEndian.Uint32(from))
			to[1] = T(binary.LittleEndian.Uint32(from[4:]))
			to[2] = T(binary.LittleEndian.Uint32(from[8:]))
			to[3] = T(binary.LittleEndian.Uint32(from[12:]))
		}
		for ; i < len(dst); i++ {
			dst[i] = T(binary.LittleEndian.Uint32(src[4*i:]))
		}
	default:
		for ; i+4 <= len(dst); i += 4 {
			to, from := dst[i:i+4:i+4], src[8*i:8*i+32:8*i+32]
			to[0] = T(binary.LittleEndian.Uint64(from))
			to[1] = T(binary.LittleEndian.Uint64(from[8:]))
			to[2] = T(binary.LittleEndian.Uint64(from[16:]))
			to[3] = T(binary.LittleEndian.Uint64(from[24:]))
		}
		for ; i < len(dst); i++ {
			dst[i] = T(binary.LittleEndian.Uint64(src[8*i:]))
		}
	}
}

// Gather sets each dst[i] to dict[codes[i]]. The caller has checked the codes.
func Gather[T any](dst, dict []T, codes []uint32) {
	i := 0
	for ; i+8 <= len(codes); i += 8 {
		to, from := dst[i:i+8:i+8], codes[i:i+8:i+8]
		to[0] = dict[from[0]]
		to[1] = dict[from[1]]
		to[2] = dict[from[2]]
		to[3] = dict[from[3]]
		to[4] = dict[from[4]]
		to[5] = dict[from[5]]
		to[6] = dict[from[6]]
		to[7] = dict[from[7]]
	}
	for ; i < len(codes); i++ {
		dst[i] = dict[codes[i]]
	}
}
