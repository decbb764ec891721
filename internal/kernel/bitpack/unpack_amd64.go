//go:build !purego

package bitpack

import (
	"unsafe"

	"github.com/colophon/colophon/internal/kernel/cpu"
)

// maxVectorWidth is the widest value that 4 bytes hold at any shift.
const maxVectorWidth = 25

// A layout says where the 8 values of a group lie. The first four are taken from
// the group's first 16 bytes, and the others from the 16 at width/2.
type layout struct {
	bytes  [32]byte
	shifts [8]uint32
}

var layouts = func() (all [maxVectorWidth + 1]layout) {
	for width := range all {
		for i := range 8 {
			bit := i*width - i/4*(width/2*8)
			for j := range 4 {
				all[width].bytes[4*i+j] = byte(bit/8 + j)
			}
			all[width].shifts[i] = uint32(bit % 8)
		}
	}
	return all
}()

// unpackGroups fills dst, which has room for one or more whole groups, as groupsOf does.
func unpackGroups(dst []uint32, src []byte, width int) (largest uint32) {
	if !cpu.AVX2 || width > maxVectorWidth {
		return groupUnpackers[width](dst, src)
	}
	return unpackAVX2(&dst[0], unsafe.SliceData(src), len(dst)/8, width, &layouts[width])
}

func unpackRuns(dst []uint32, src []byte, width int) (n, read int, largest uint32) {
	if !cpu.AVX2 || width > maxVectorWidth {
		return unpackRunsGeneric(dst, src, width)
	}
	return unpackRunsAVX2(dst, src, width, &layouts[width])
}

//go:noescape
func unpackRunsAVX2(dst []uint32, src []byte, width int, l *layout) (n, read int, largest uint32)

//go:noescape
func unpackAVX2(dst *uint32, src *byte, groups, width int, l *layout) (largest uint32)
