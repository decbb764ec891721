//go:build (amd64 || arm64) && !purego

package write

import "unsafe"

func bytesOf[T any](v []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(v))), len(v)*int(unsafe.Sizeof(v[0])))
}

// copyFloats fills dst with the bits of floats of the same width.
func copyFloats[T integer, F float32 | float64](dst []T, src []F) {
	copy(bytesOf(dst), bytesOf(src[:len(dst)]))
}

// appendPlain appends v in the plain encoding.
func appendPlain[T integer](dst []byte, v []T) []byte { return append(dst, bytesOf(v)...) }
