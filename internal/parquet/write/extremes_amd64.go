//go:build !purego

package write

import "github.com/colophon/colophon/internal/kernel/cpu"

// extremesBlock is the bytes that a kernel takes at a time, and the fewest that it needs.
const extremesBlock = 64

func extremes[T integer](v []T, flip T) (low, high T) {
	data := bytesOf(v)
	if !cpu.AVX2 || len(data) < extremesBlock {
		return extremesGeneric(v, flip)
	}
	var room [extremesBlock / 4]T
	lanes := room[:extremesBlock/widthOf[T]()]
	if widthOf[T]() == 4 {
		extremes32AVX2(&bytesOf(lanes)[0], &data[0], len(data), int64(flip))
	} else {
		extremes64AVX2(&bytesOf(lanes)[0], &data[0], len(data), int64(flip))
	}
	return extremesGeneric(lanes, flip)
}

// The kernels leave in lanes a block of values among which are the extremes of the n bytes at src.

//go:noescape
func extremes32AVX2(lanes, src *byte, n int, flip int64)

//go:noescape
func extremes64AVX2(lanes, src *byte, n int, flip int64)
