//go:build !purego

package encoding

import "github.com/colophon/colophon/internal/kernel/cpu"

func copyValues(ends []int32, dst []byte, end int, src []byte) (count, read, newEnd int) {
	if !cpu.AVX2 {
		return copyValuesGeneric(ends, dst, end, src)
	}
	return copyValuesAVX2(ends, dst, end, src)
}

//go:noescape
func copyValuesAVX2(ends []int32, dst []byte, end int, src []byte) (count, read, newEnd int)

// joinBlocks does as much of a join as it can, and returns the number of values.
func joinBlocks(dst []byte, width int, src []byte, stride int) int {
	n := len(dst) / width &^ 15
	if !cpu.AVX2 || n == 0 || width != 4 && width != 8 {
		return 0
	}
	_ = src[(width-1)*stride+n-1]
	if width == 4 {
		join4AVX2(&dst[0], &src[0], stride, n)
	} else {
		join8AVX2(&dst[0], &src[0], stride, n)
	}
	return n
}

//go:noescape
func join4AVX2(dst, src *byte, stride, n int)

//go:noescape
func join8AVX2(dst, src *byte, stride, n int)
