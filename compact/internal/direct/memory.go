//go:build !purego

package direct

import (
	"encoding/binary"
	"unsafe"
)

// headerSize is that of a field: its code and id.
const headerSize = 3

// A slice is the header of any slice, and starts as that of a string does.
type slice struct {
	data     unsafe.Pointer
	len, cap int
}

// A text is the header of a string.
type text struct {
	data unsafe.Pointer
	len  int
}

func at(b []byte, p int) unsafe.Pointer { return unsafe.Add(unsafe.Pointer(unsafe.SliceData(b)), p) }

// The wire's numbers are big-endian, and at any address.

func load16(p unsafe.Pointer) uint16 { return binary.BigEndian.Uint16((*[2]byte)(p)[:]) }
func load32(p unsafe.Pointer) uint32 { return binary.BigEndian.Uint32((*[4]byte)(p)[:]) }
func load64(p unsafe.Pointer) uint64 { return binary.BigEndian.Uint64((*[8]byte)(p)[:]) }

func store16(p unsafe.Pointer, x uint16) { binary.BigEndian.PutUint16((*[2]byte)(p)[:], x) }
func store32(p unsafe.Pointer, x uint32) { binary.BigEndian.PutUint32((*[4]byte)(p)[:], x) }
func store64(p unsafe.Pointer, x uint64) { binary.BigEndian.PutUint64((*[8]byte)(p)[:], x) }

// reorder copies n numbers of the given size, from the wire's byte order to the
// machine's or back, which is one job.
func reorder(to, from unsafe.Pointer, n, size int) {
	dst, src := unsafe.Slice((*byte)(to), n*size), unsafe.Slice((*byte)(from), n*size)
	switch size {
	case 2:
		for i := 0; i < len(src); i += 2 {
			binary.NativeEndian.PutUint16((*[2]byte)(unsafe.Add(to, i))[:], load16(unsafe.Add(from, i)))
		}
	case 4:
		for i := reorderBlocks(dst, src, size); i < len(src); i += 4 {
			binary.NativeEndian.PutUint32((*[4]byte)(unsafe.Add(to, i))[:], load32(unsafe.Add(from, i)))
		}
	case 8:
		for i := reorderBlocks(dst, src, size); i < len(src); i += 8 {
			binary.NativeEndian.PutUint64((*[8]byte)(unsafe.Add(to, i))[:], load64(unsafe.Add(from, i)))
		}
	default: // bytes, bools and uuids
		copy(dst, src)
	}
}
