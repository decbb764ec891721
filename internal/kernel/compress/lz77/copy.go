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
	for end := d + n; d < end; {
		le.Copy16(dst, d, dst, d-offset)
		if offset < 16 {
			d += offset
			offset *= 2 // the pattern now stands twice
		} else {
			d += 16
		}
	}
}
