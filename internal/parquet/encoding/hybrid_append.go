package encoding

import (
	"encoding/binary"
	"math/bits"

	"github.com/colophon/colophon/internal/kernel/bitpack"
)

// AppendHybrid appends values in the hybrid of repeated and bit-packed runs
// that holds levels and dictionary codes.
func AppendHybrid[T uint8 | uint32](dst []byte, values []T, width int) []byte {
	// A shorter run saves less than its header and the next one's cost.
	shortest := max(8, 48/width)
	done := 0
	for i := 0; i+shortest <= len(values); {
		rest := values[i : i+shortest]
		v := rest[0]
		if (rest[1]^v)|(rest[3]^v)|(rest[5]^v)|(rest[7]^v)|(rest[shortest/2]^v)|(rest[shortest-1]^v) != 0 {
			i += 8
			continue
		}
		end := i + runLength(values[i:])
		if end-i < shortest {
			i += 8
			continue
		}
		dst = AppendRun(appendPacked(dst, values[done:i], width), uint32(v), end-i, width)
		i, done = end, end
	}
	return appendPacked(dst, values[done:], width)
}

// runLength returns how many values are the same as the first.
func runLength[T uint8 | uint32](values []T) int {
	// A run is the same as itself moved by one, and whole blocks compare many times faster.
	const block = 64
	n := 1
	if levels, ok := any(&values).(*[]uint8); ok {
		b := *levels
		for n+block <= len(b) && string(b[n-1:][:block]) == string(b[n:][:block]) {
			n += block
		}
		for repeated := uint64(b[0]) * 0x0101010101010101; n+8 <= len(b); n += 8 {
			if other := binary.LittleEndian.Uint64(b[n:]) ^ repeated; other != 0 {
				return n + bits.TrailingZeros64(other)/8
			}
		}
	}
	for n < len(values) && values[n] == values[0] {
		n++
	}
	return n
}

func appendPacked[T uint8 | uint32](dst []byte, values []T, width int) []byte {
	if len(values) == 0 {
		return dst
	}
	dst = binary.AppendUvarint(dst, uint64(len(values)+7)/8<<1|1)
	if levels, ok := any(&values).(*[]uint8); ok && width == 1 {
		for b := *levels; len(b) >= 8; b = b[8:] {
			dst = append(dst, byte(bitpack.LowBitOfBytes(binary.LittleEndian.Uint64(b))))
		}
		values = values[len(values)&^7:]
	}
	return bitpack.Pack(dst, values, width)
}

func AppendRun(dst []byte, v uint32, n, width int) []byte {
	dst = binary.LittleEndian.AppendUint32(binary.AppendUvarint(dst, uint64(n)<<1), v)
	return dst[:len(dst)-4+(width+7)/8]
}

// AppendCodes appends the body of a dictionary-coded page, whose codes are all
// below limit.
func AppendCodes(dst []byte, codes []uint32, limit int) []byte {
	width := bits.Len(uint(max(limit, 2) - 1))
	return AppendHybrid(append(dst, byte(width)), codes, width)
}
