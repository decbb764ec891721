//go:build !purego

package lz77

import "github.com/colophon/colophon/internal/kernel/cpu"

func (f *finder) fillLanes(src []byte, start, n int) {
	if !cpu.AVX2 || !cpu.BMI2 {
		f.fillLanesGeneric(src, start, n)
		return
	}
	indexAVX2(f, src, start, n)
	clear(f.likely[n:][:group])
	for i := n; i < n+group; i++ {
		f.offsets[i] = f.farthest(start + i)
	}
	parseAVX2(f, src, start)
}

//go:noescape
func indexAVX2(f *finder, src []byte, start, n int)

//go:noescape
func parseAVX2(f *finder, src []byte, start int)

// vectors are the constants of indexAVX2.
type vectors struct {
	words    [32]uint8 // gives each of eight positions its four bytes
	ramp     [8]uint32
	unpacked [8]uint32 // undoes the order that packing leaves
}

//lint:ignore U1000 the assembly reads it
var constants = func() (v vectors) {
	for i := range v.words {
		v.words[i] = uint8(i/4 + i%4)
	}
	for i := range uint32(8) {
		v.ramp[i], v.unpacked[i] = i, i/2+i%2*4
	}
	return v
}()
