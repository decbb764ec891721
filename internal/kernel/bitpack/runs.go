package bitpack

import "github.com/colophon/colophon/internal/kernel/le"

// runOvershoot is how many values past its end a repeated run may be written.
const runOvershoot = 32

// UnpackRuns decodes whole runs of Parquet's RLE/bit-packing hybrid from the front of src, whose
// values have up to 32 bits. It returns the number of values, the bytes that they took, and the
// largest. The rest of dst may be overwritten.
//
// It is only the fast path, and stops without an error at any run that is empty, has a header
// of over two bytes, or is near the end of dst or of src's capacity.
func UnpackRuns(dst []uint32, src []byte, width int) (n, read int, largest uint32) {
	size := min(len(src), cap(src)-groupReach)
	if size <= 0 || len(dst) == 0 {
		return 0, 0, 0
	}
	return unpackRuns(dst, src[:size], width)
}

// unpackRunsGeneric may read groupReach bytes past src.
func unpackRunsGeneric(dst []uint32, src []byte, width int) (n, read int, largest uint32) {
	valueSize := (width + 7) / 8
	valueMask := uint32(uint64(1)<<(8*valueSize) - 1)
	for {
		header := int(le.Load8(src, read))
		at := read + 1
		if header >= 0x80 {
			header += int(le.Load8(src, at))<<7 - 0x80
			at++
		}
		count := header >> 1
		if count == 0 || header >= 1<<14 {
			return n, read, largest
		}
		if header&1 != 0 {
			if 8*count > len(dst)-n || count*width > len(src)-at {
				return n, read, largest
			}
			largest = max(largest, groupUnpackers[width](dst[n:n+8*count], src[at:]))
			n += 8 * count
			read = at + count*width
			continue
		}
		if count+runOvershoot > len(dst)-n || valueSize > len(src)-at {
			return n, read, largest
		}
		x := le.Load32(src, at) & valueMask
		eight := [8]uint32{x, x, x, x, x, x, x, x}
		for i := n; i < n+count; i += 16 {
			out := (*[16]uint32)(dst[i : i+16])
			*(*[8]uint32)(out[:]) = eight
			*(*[8]uint32)(out[8:]) = eight
		}
		largest = max(largest, x)
		n += count
		read = at + valueSize
	}
}
