//go:build !purego

package bind

import "github.com/colophon/colophon/internal/kernel/cpu"

// skipASCII passes over the short strings of ASCII from a given cell on, of a slice's
// elements. It returns where it stopped, and their bytes.
func skipASCII(src cells, from int) (stop, size int) {
	if !cpu.AVX2 || !cpu.BMI2 {
		return from, 0
	}
	n, size := skipASCIIAVX2(src.ref(from), src.stride, src.n-from)
	return from + n, size
}

// appendShort appends the short strings from a given cell on to data, and sets their ends in
// offsets. It writes only within data's capacity, and needs shortString bytes to spare there.
func appendShort(data []byte, offsets []int32, src cells, from int) (_ []byte, stop int) {
	if !cpu.AVX2 {
		return data, from
	}
	var n, end int
	if src.stride == indirect {
		n, end = appendAtAVX2(data, offsets[from:src.n], &src.refs()[from], src.offset)
	} else {
		n, end = appendStridedAVX2(data, offsets[from:src.n], src.ref(from), src.stride)
	}
	return data[:end], from + n
}

// Each kernel is given at least one string, and returns how many it took.

//go:noescape
func skipASCIIAVX2(first ref, stride uintptr, count int) (n, size int)

//go:noescape
func appendStridedAVX2(data []byte, offsets []int32, first ref, stride uintptr) (n, end int)

//go:noescape
func appendAtAVX2(data []byte, offsets []int32, refs *ref, offset uintptr) (n, end int)
