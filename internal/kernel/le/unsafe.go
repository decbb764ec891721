//go:build (amd64 || arm64) && !purego

package le

import "unsafe"

func at(b []byte, i int) unsafe.Pointer { return unsafe.Add(unsafe.Pointer(unsafe.SliceData(b)), i) }

// Load8 returns the byte at b[i].
func Load8(b []byte, i int) byte { return *(*byte)(at(b, i)) }

// Store8 writes v at b[i].
func Store8(b []byte, i int, v byte) { *(*byte)(at(b, i)) = v }

// Load16 returns the number at b[i].
func Load16(b []byte, i int) uint16 { return *(*uint16)(at(b, i)) }

// Store16 writes v at b[i].
func Store16(b []byte, i int, v uint16) { *(*uint16)(at(b, i)) = v }

// Load32 returns the number at b[i].
func Load32(b []byte, i int) uint32 { return *(*uint32)(at(b, i)) }

// Store32 writes v at b[i].
func Store32(b []byte, i int, v uint32) { *(*uint32)(at(b, i)) = v }

// Load64 returns the number at b[i].
func Load64(b []byte, i int) uint64 { return *(*uint64)(at(b, i)) }

// Store64 writes v at b[i].
func Store64(b []byte, i int, v uint64) { *(*uint64)(at(b, i)) = v }

// Copy16 reads 16 bytes at src[s] and then writes them at dst[d].
func Copy16(dst []byte, d int, src []byte, s int) {
	*(*[16]byte)(at(dst, d)) = *(*[16]byte)(at(src, s))
}

func bytesOf[T any](v []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(v))), len(v)*int(unsafe.Sizeof(v[0])))
}

// Append appends numbers of a fixed size, or bools.
func Append[T any](dst []byte, values []T) []byte { return append(dst, bytesOf(values)...) }

// Decode undoes Append: it fills values from the front of src, and returns the rest.
func Decode[T any](values []T, src []byte) []byte {
	dst := bytesOf(values)
	return src[copy(dst, src[:len(dst)]):]
}
