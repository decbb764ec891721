//go:build !purego

package wire

import (
	"encoding/binary"
	"unsafe"
)

// A Base is an input that is read without bounds checks.
type Base struct{ start unsafe.Pointer }

func baseOf(b []byte) Base { return Base{unsafe.Pointer(unsafe.SliceData(b))} }

// Peek returns the byte at p.
func (b Base) Peek(p int) int { return int(*(*byte)(unsafe.Add(b.start, p))) }

// Binary returns the n bytes before end, which is within the input.
func (b Base) Binary(n, end int) []byte {
	return *(*[]byte)(unsafe.Pointer(&sliceHeader{unsafe.Add(b.start, end-n), n, n}))
}

func asString(b []byte) string { return *(*string)(unsafe.Pointer(&b)) }

func sizeOf[T any]() int64 { return int64(unsafe.Sizeof(*new(T))) }

// These have no helper for the address, since the compiler keeps the variables of every
// inlined call, and in a large generated package those are much of its memory.

// store is b[p] = c.
func store(b []byte, p int, c byte) { *(*byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(b)), p)) = c }

// store32 stores x at b[p:], lowest byte first.
func store32(b []byte, p int, x uint32) {
	binary.LittleEndian.PutUint32((*[4]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(b)), p))[:], x)
}

// copy4 is copy(b[p+i:], s[i:i+4]).
func copy4[S string | []byte](b []byte, p int, s S, i int) {
	*(*[4]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(b)), p+i)) = *(*[4]byte)(unsafe.Add(*(*unsafe.Pointer)(unsafe.Pointer(&s)), i))
}

// copy8 is copy(b[p+i:], s[i:i+8]).
func copy8[S string | []byte](b []byte, p int, s S, i int) {
	*(*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(b)), p+i)) = *(*[8]byte)(unsafe.Add(*(*unsafe.Pointer)(unsafe.Pointer(&s)), i))
}

// loadBools is the reverse of storeBools.
func loadBools(s []bool) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Pointer(unsafe.SliceData(s)))[:])
}

// storeBools sets s[:8] from the bytes of w, each 0 or 1, lowest first.
func storeBools(s []bool, w uint64) {
	binary.LittleEndian.PutUint64((*[8]byte)(unsafe.Pointer(unsafe.SliceData(s)))[:], w)
}

// element is &s[i].
func element[T any](s []T, i int) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(s)), uintptr(i)*unsafe.Sizeof(s[0])))
}

// window is s[i:i+n:i+n], for i < len(s).
func window[T any](s []T, i, n int) []T {
	return *(*[]T)(unsafe.Pointer(&sliceHeader{unsafe.Add(unsafe.Pointer(unsafe.SliceData(s)), uintptr(i)*unsafe.Sizeof(s[0])), n, n}))
}

type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}
