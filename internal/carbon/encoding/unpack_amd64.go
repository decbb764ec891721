//go:build !purego

package encoding

import (
	"math"
	"unsafe"

	"github.com/colophon/colophon/internal/kernel/cpu"
)

// A lanes says how to move four stored slots into 32-bit lanes: a byte shuffle,
// and then a signed shift to the right. The assembly knows this layout.
type lanes struct {
	shuffle [16]byte
	shift   uint64
	step    int // the bytes of four slots
}

// newLanes takes the source of each byte of the first lane, with -1 for zero.
func newLanes(width int, shift uint64, from [4]int) (l lanes) {
	for i := range l.shuffle {
		l.shuffle[i] = 0x80
		if from[i%4] >= 0 {
			l.shuffle[i] = byte(i/4*width + from[i%4])
		}
	}
	l.shift, l.step = shift, 4*width
	return l
}

var (
	numberLanes = [...]lanes{
		1: newLanes(1, 24, [4]int{-1, -1, -1, 0}),
		2: newLanes(2, 16, [4]int{-1, -1, 0, 1}),
		3: newLanes(3, 8, [4]int{-1, 2, 1, 0}),
		4: newLanes(4, 0, [4]int{0, 1, 2, 3}),
	}
	codeLanes = newLanes(CodeBytes, 0, [4]int{2, 1, 0, -1})
	dateLanes = newLanes(4, 0, [4]int{3, 2, 1, 0})
)

// The kernels store slot^flip + add for n slots, a positive multiple of 8.

//go:noescape
func unpack32AVX2(dst unsafe.Pointer, src *byte, n int, l *lanes, flip, add int32) (least int32, greatest uint32)

//go:noescape
func unpack64AVX2(dst *int64, src *byte, n int, l *lanes, flip, add int64)

// bulk returns how many of n slots a kernel can take, having checked its reach.
func bulk(n, width int, src []byte) int {
	if !cpu.AVX2 || width > 4 {
		return 0
	}
	_ = src[:n*width+16]
	return n &^ 7
}

func Unpack64(dst []int64, src []byte, width int, delta bool, base int64) {
	n := bulk(len(dst), width, src)
	if flip, add := deltaTerms(delta, base); n > 0 {
		unpack64AVX2(&dst[0], &src[0], n, &numberLanes[width], flip, add)
	}
	UnpackPlain(dst[n:], src[n*width:], width, delta, base)
}

func Unpack32(dst []int32, src []byte, width int, delta bool, base int64) {
	n := bulk(len(dst), width, src)
	if flip, add := deltaTerms(delta, base); n > 0 {
		unpack32AVX2(unsafe.Pointer(&dst[0]), &src[0], n, &numberLanes[width], int32(flip), int32(add))
	}
	UnpackPlain(dst[n:], src[n*width:], width, delta, base)
}

func UnpackCodes(dst []uint32, src []byte) (greatest uint32) {
	n := bulk(len(dst), CodeBytes, src)
	if n > 0 {
		_, greatest = unpack32AVX2(unsafe.Pointer(&dst[0]), &src[0], n, &codeLanes, 0, -FirstCode)
	}
	return max(greatest, unpackCodesPlain(dst[n:], src[n*CodeBytes:]))
}

func UnpackDates(dst []int32, src []byte) int32 {
	n, least := bulk(len(dst), 4, src), int32(math.MaxInt32)
	if n > 0 {
		least, _ = unpack32AVX2(unsafe.Pointer(&dst[0]), &src[0], n, &dateLanes, 0, -DateOffset)
	}
	return min(least, unpackDatesPlain(dst[n:], src[n*4:]))
}
