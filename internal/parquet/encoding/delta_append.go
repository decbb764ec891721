package encoding

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/colophon/colophon/internal/kernel/bitpack"
)

// The shape of DELTA_BINARY_PACKED data.
const (
	deltaBlock      = 128
	deltaMiniblocks = 4
	deltaMiniblock  = deltaBlock / deltaMiniblocks
)

// AppendDelta appends values as DELTA_BINARY_PACKED. Differences wrap around in
// T, so no miniblock is wider than T.
func AppendDelta[T integer](dst []byte, values []T) []byte {
	dst = binary.AppendUvarint(append(binary.AppendUvarint(dst, deltaBlock), deltaMiniblocks), uint64(len(values)))
	if len(values) == 0 {
		return append(dst, 0)
	}
	dst = binary.AppendVarint(dst, int64(values[0]))
	var deltas [deltaBlock]uint64
	for len(values) > 1 {
		n := min(deltaBlock, len(values)-1)
		least := differences(deltas[:n], values)
		for i := n; i < deltaBlock; i++ {
			deltas[i] = uint64(least)
		}
		dst = append(binary.AppendVarint(dst, least), make([]byte, deltaMiniblocks)...)
		widths := len(dst) - deltaMiniblocks
		for m := 0; m*deltaMiniblock < n; m++ {
			mini := (*[deltaMiniblock]uint64)(deltas[m*deltaMiniblock:])
			width := bits.Len64(subtract(mini, uint64(least)))
			dst[widths+m] = byte(width)
			dst = bitpack.Pack(dst, mini[:], width)
		}
		values = values[n:]
	}
	return dst
}

// differences fills dst with the steps between values, and returns the least.
func differences[T integer](dst []uint64, values []T) int64 {
	least, previous := int64(math.MaxInt64), values[0]
	for i, v := range values[1:][:len(dst)] {
		d := int64(v - previous)
		dst[i] = uint64(d)
		least = min(least, d)
		previous = v
	}
	return least
}

// subtract lowers each value by least, and returns the union of the results' bits.
func subtract(values *[deltaMiniblock]uint64, least uint64) (union uint64) {
	for i := 0; i < deltaMiniblock; i += 4 {
		a := values[i] - least
		b := values[i+1] - least
		c := values[i+2] - least
		d := values[i+3] - least
		values[i] = a
		values[i+1] = b
		values[i+2] = c
		values[i+3] = d
		union |= a | b | c | d
	}
	return union
}
