//go:build !purego

package bitpack

import "github.com/colophon/colophon/internal/kernel/cpu"

// packFront packs as many values at the front of src as there is a kernel for,
// and returns how many: a multiple of 8. dst has 16 bytes to spare.
func packFront(dst []byte, src []uint32, width uint) int {
	n := len(src) &^ 31
	switch {
	case !cpu.AVX2 || n == 0 || width > 14:
		return 0
	case width < 8:
		packNarrowAVX2(&dst[0], &src[0], n, width)
	default:
		packMediumAVX2(&dst[0], &src[0], n, width)
	}
	return n
}

//go:noescape
func packNarrowAVX2(dst *byte, src *uint32, n int, width uint)

//go:noescape
func packMediumAVX2(dst *byte, src *uint32, n int, width uint)
