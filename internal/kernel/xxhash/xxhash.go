// Package xxhash computes XXH64 with seed 0: the hash of Parquet's Bloom
// filters and of Zstandard's content checksum.
package xxhash

import (
	"encoding/binary"
	"math/bits"
)

const (
	prime1 = 0x9e3779b185ebca87
	prime2 = 0xc2b2ae3d27d4eb4f
	prime3 = 0x165667b19e3779f9
	prime4 = 0x85ebca77c2b2ae63
	prime5 = 0x27d4eb2f165667c5
)

// Sum64 returns the hash of b.
func Sum64(b []byte) uint64 {
	n := len(b)
	h := uint64(prime5)
	if n >= 32 {
		h = stripes(b)
		b = b[n&^31:]
	}
	h += uint64(n)
	for ; len(b) >= 8; b = b[8:] {
		h = mix8(h, binary.LittleEndian.Uint64(b))
	}
	if len(b) >= 4 {
		h = mix4(h, binary.LittleEndian.Uint32(b))
		b = b[4:]
	}
	for _, c := range b {
		h = bits.RotateLeft64(h^uint64(c)*prime5, 11) * prime1
	}
	return avalanche(h)
}

// Uint32 returns the hash of v's four little-endian bytes.
func Uint32(v uint32) uint64 { return avalanche(mix4(prime5+4, v)) }

// Uint64 returns the hash of v's eight little-endian bytes.
func Uint64(v uint64) uint64 { return avalanche(mix8(prime5+8, v)) }

// stripes hashes the whole 32-byte stripes of b in four lanes and merges them.
func stripes(b []byte) uint64 {
	const wrap = 1 << 64
	var v1, v2, v3, v4 uint64 = prime1 + prime2 - wrap, prime2, 0, wrap - prime1
	for ; len(b) >= 32; b = b[32:] {
		v1 = round(v1, binary.LittleEndian.Uint64(b))
		v2 = round(v2, binary.LittleEndian.Uint64(b[8:]))
		v3 = round(v3, binary.LittleEndian.Uint64(b[16:]))
		v4 = round(v4, binary.LittleEndian.Uint64(b[24:]))
	}
	h := bits.RotateLeft64(v1, 1) + bits.RotateLeft64(v2, 7) + bits.RotateLeft64(v3, 12) + bits.RotateLeft64(v4, 18)
	return merge(merge(merge(merge(h, v1), v2), v3), v4)
}

func round(lane, v uint64) uint64 { return bits.RotateLeft64(lane+v*prime2, 31) * prime1 }

func merge(h, lane uint64) uint64 { return (h^round(0, lane))*prime1 + prime4 }

func mix8(h, v uint64) uint64 { return bits.RotateLeft64(h^round(0, v), 27)*prime1 + prime4 }

func mix4(h uint64, v uint32) uint64 {
	return bits.RotateLeft64(h^uint64(v)*prime1, 23)*prime2 + prime3
}

func avalanche(h uint64) uint64 {
	h = (h ^ h>>33) * prime2
	h = (h ^ h>>29) * prime3
	return h ^ h>>32
}
