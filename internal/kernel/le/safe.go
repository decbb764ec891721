//go:build !(amd64 || arm64) || purego

package le

import "encoding/binary"

// Load8 returns the byte at b[i].
func Load8(b []byte, i int) byte { return b[:cap(b)][i] }

// Store8 writes v at b[i].
func Store8(b []byte, i int, v byte) { b[:cap(b)][i] = v }

// Load16 returns the number at b[i].
func Load16(b []byte, i int) uint16 { return binary.LittleEndian.Uint16(b[i : i+2]) }

// Store16 writes v at b[i].
func Store16(b []byte, i int, v uint16) { binary.LittleEndian.PutUint16(b[i:i+2], v) }

// Load32 returns the number at b[i].
func Load32(b []byte, i int) uint32 { return binary.LittleEndian.Uint32(b[i : i+4]) }

// Store32 writes v at b[i].
func Store32(b []byte, i int, v uint32) { binary.LittleEndian.PutUint32(b[i:i+4], v) }

// Load64 returns the number at b[i].
func Load64(b []byte, i int) uint64 { return binary.LittleEndian.Uint64(b[i : i+8]) }

// Store64 writes v at b[i].
func Store64(b []byte, i int, v uint64) { binary.LittleEndian.PutUint64(b[i:i+8], v) }

// Copy16 reads 16 bytes at src[s] and then writes them at dst[d].
func Copy16(dst []byte, d int, src []byte, s int) {
	*(*[16]byte)(dst[d : d+16 : d+16]) = *(*[16]byte)(src[s : s+16 : s+16])
}

// Append appends numbers of a fixed size, or bools.
func Append[T any](dst []byte, values []T) []byte {
	dst, _ = binary.Append(dst, binary.LittleEndian, values) // which fails only for other types
	return dst
}

// Decode undoes Append: it fills values from the front of src, and returns the rest.
func Decode[T any](values []T, src []byte) []byte {
	n, _ := binary.Decode(src[:binary.Size(values)], binary.LittleEndian, values)
	return src[n:]
}
