//go:build !purego

package wire

import (
	"unsafe"

	"github.com/colophon/colophon/internal/kernel/cpu"
)

// A varintShape describes the varints of one length, as their first eight bytes and their last two.
type varintShape struct {
	low, high uint64 // the bits that hold the value
	invalid   uint64 // bits that are set only in a value of more than 64 bits
	_         uint64
}

// varintShapes is indexed by a length less one. All that are too long are invalid.
var varintShapes = func() (shapes [64]varintShape) {
	for i := range shapes {
		shapes[i].low = 0x7f7f7f7f7f7f7f7f >> (8 * max(7-i, 0))
		if i >= 8 {
			shapes[i].high = 0x017f & (1<<(8*min(i-7, 2)) - 1)
		}
		if i >= 9 {
			shapes[i].invalid = 0xfe00
		}
	}
	return shapes
}()

// A varintLength is what the integers with one count of leading zeros need to be varints.
type varintLength struct {
	more uint64 // the high bits of the first eight bytes
	size int
}

var varintLengths = func() (lengths [65]varintLength) {
	for zeros := range lengths {
		size := max((64-zeros+6)/7, 1)
		lengths[zeros] = varintLength{0x8080808080808080 >> (8 * max(9-size, 0)), size}
	}
	return lengths
}()

// readBlock is what readVarints looks at in one step: 64 bytes, and the ten of a varint that starts at the last.
const readBlock = 64 + 10

// manyInts reads a leading part of s from b[p:], and returns its length and the next offset.
func manyInts[T ~int32 | int64](b []byte, s []T, p int) (int, int) {
	if !cpu.PEXT || len(s) < 8 || len(b)-p < readBlock {
		return 0, p
	}
	var n, size int
	if unsafe.Sizeof(s[0]) == 4 {
		n, size = readVarints32(unsafe.Pointer(&s[0]), len(s), &b[p], len(b)-p-readBlock, &varintShapes)
	} else {
		n, size = readVarints64(unsafe.Pointer(&s[0]), len(s), &b[p], len(b)-p-readBlock, &varintShapes)
	}
	return n, p + size
}

// putManyInts writes a leading part of s, and returns its length and the next offset.
// It stores ten bytes for each value, so it leaves the last, whose room may be five.
func putManyInts[T ~int16 | ~int32 | int64](b []byte, p int, s []T) (int, int) {
	n := len(s) - 1
	switch {
	case !cpu.PEXT || n < 4 || unsafe.Sizeof(s[0]) == 2:
		return 0, p
	case unsafe.Sizeof(s[0]) == 4:
		return n, p + putVarints32(&b[p], unsafe.Pointer(&s[0]), n, &varintLengths)
	}
	return n, p + putVarints64(&b[p], unsafe.Pointer(&s[0]), n, &varintLengths)
}

// The readers stop after n values, before an invalid one, or at a block that starts after src+last.

//go:noescape
func readVarints32(dst unsafe.Pointer, n int, src *byte, last int, shapes *[64]varintShape) (values, size int)

//go:noescape
func readVarints64(dst unsafe.Pointer, n int, src *byte, last int, shapes *[64]varintShape) (values, size int)

// The writers need n to be 4 or more.

//go:noescape
func putVarints32(dst *byte, src unsafe.Pointer, n int, lengths *[65]varintLength) (size int)

//go:noescape
func putVarints64(dst *byte, src unsafe.Pointer, n int, lengths *[65]varintLength) (size int)
