//go:build !purego

package direct

import "github.com/colophon/colophon/internal/kernel/cpu"

const block = 64

// reorderBlocks starts what reorder does, for numbers of 4 or 8 bytes, and returns
// how many bytes are done.
func reorderBlocks(dst, src []byte, size int) int {
	if len(src) < block || !cpu.AVX2 {
		return 0
	}
	order := &reversed4
	if size == 8 {
		order = &reversed8
	}
	n := len(src) &^ (block - 1)
	shuffleAVX2(&dst[0], &src[0], n, order)
	return n
}

var (
	reversed4 = [16]byte{3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12}
	reversed8 = [16]byte{7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8}
)

// shuffleAVX2 copies n bytes, a multiple of block, and puts each 16 in the given order.
//
//go:noescape
func shuffleAVX2(dst, src *byte, n int, order *[16]byte)
