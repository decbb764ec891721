//go:build (amd64 || arm64) && !purego

package encoding

import "unsafe"

// fromLittleEndian fills dst from src, which has as many bytes.
func fromLittleEndian[T number](dst []T, src []byte) {
	copy(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(dst))), len(dst)*int(unsafe.Sizeof(dst[0]))), src)
}

// Gather sets each dst[i] to dict[codes[i]]. The caller has checked the codes.
func Gather[T any](dst, dict []T, codes []uint32) {
	base, i := unsafe.Pointer(unsafe.SliceData(dict)), 0
	at := func(code uint32) T { return *(*T)(unsafe.Add(base, uintptr(code)*unsafe.Sizeof(dict[0]))) }
	for dst = dst[:len(codes)]; i+8 <= len(codes); i += 8 {
		d := (*[8]T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(dst)), uintptr(i)*unsafe.Sizeof(dict[0])))
		c := (*[8]uint32)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(codes)), i*4))
		d[0] = at(c[0])
		d[1] = at(c[1])
		d[2] = at(c[2])
		d[3] = at(c[3])
		d[4] = at(c[4])
		d[5] = at(c[5])
		d[6] = at(c[6])
		d[7] = at(c[7])
	}
	for ; i < len(codes); i++ {
		dst[i] = at(codes[i])
	}
}
