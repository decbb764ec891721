//go:build !purego

package filter

import (
	"unsafe"

	"github.com/colophon/colophon/internal/kernel/cpu"
)

// Each kernel takes 64 values for each word of out.

//go:noescape
func orBetween32(out []uint64, values unsafe.Pointer, low, span uint32)

//go:noescape
func orBetween64(out []uint64, values unsafe.Pointer, low, span uint64)

//go:noescape
func xorAtLeast32(out []uint64, values unsafe.Pointer, edge float32)

//go:noescape
func xorAtLeast64(out []uint64, values unsafe.Pointer, edge float64)

// orBetweenFast does the whole words of orBetween, or none, and returns how many.
func orBetweenFast[T integer](out []uint64, values []T, low, span uint64) int {
	switch words := len(values) >> 6; {
	case words == 0 || !cpu.AVX2 || unsafe.Sizeof(values[0]) < 4:
		return 0
	case unsafe.Sizeof(values[0]) == 4:
		orBetween32(out[:words], unsafe.Pointer(&values[0]), uint32(low), uint32(span))
	default:
		orBetween64(out[:words], unsafe.Pointer(&values[0]), low, span)
	}
	return len(values) >> 6
}

// xorAtLeastFast is to xorAtLeast as orBetweenFast is to orBetween.
func xorAtLeastFast[T float32 | float64](out []uint64, values []T, edge T) int {
	switch words := len(values) >> 6; {
	case words == 0 || !cpu.AVX2:
		return 0
	case unsafe.Sizeof(edge) == 4:
		xorAtLeast32(out[:words], unsafe.Pointer(&values[0]), float32(edge))
	default:
		xorAtLeast64(out[:words], unsafe.Pointer(&values[0]), float64(edge))
	}
	return len(values) >> 6
}
