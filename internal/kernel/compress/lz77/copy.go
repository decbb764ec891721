// Package lz77 is what the codecs have in common: finding repeats,
// and copying them back.
package lz77

import "github.com/colophon/colophon/internal/kernel/le"

// Repeat fills dst[from:to] with the bytes that lie offset before them. The
// two ranges may overlap, which repeats a pattern.
func Repeat(dst []byte, from, to, offset int) {
	for start := from - offset; from < to; {
		from += copy(dst[from:to], dst[start:from])
	}
}

// RepeatShort is [Repeat] for n bytes at dst[d]. It may write 15 bytes more.
func RepeatShort(dst []byte, d, n, offset int) {
	for i, step := 0, min(offset, 16); i < n; i += step {
		le.Copy16(dst, d+i, dst, d+i-offset)
	}
}
