package stats

import (
	"encoding/binary"
	"math"
	"math/big"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// Decimals of over 18 digits and wide timestamps are numbers that are held as bytes.

// approximate returns a finite float that is near a trimmed decimal's unscaled value, or a
// timestamp's seconds. A greater value never has a lesser float.
func (b *blobs) approximate(value []byte) float64 {
	if b.kind == column.WideTimestamp {
		return float64(int64(binary.BigEndian.Uint64(value))) + float64(binary.BigEndian.Uint32(value[8:]))/1e9
	}
	if len(value) < 8 {
		return float64(vec.SignedInt64(value))
	}
	x := float64(int64(binary.BigEndian.Uint64(value)))
	if len(value) > 8 {
		x = max(-math.MaxFloat64, min(math.Ldexp(x, 8*(len(value)-8)), math.MaxFloat64))
	}
	return x
}

// atEnds returns the values that may be the least or the greatest.
func atEnds(values [][]byte, positions []uint64, low, high uint64) (ends [][]byte) {
	for i, position := range positions {
		if position == low || position == high {
			ends = append(ends, values[i])
		}
	}
	return ends
}

// exactBars is [integerBars] for tallied numbers, which floats may not tell apart.
func (b *blobs) exactBars(counts []int64) []int64 {
	least := b.integer(b.least)
	above := func(value []byte) *big.Int { return new(big.Int).Sub(b.integer(value), least) }
	width := above(b.greatest)
	width.Div(width, big.NewInt(mostBars)).Add(width, big.NewInt(1))
	barOf := func(value []byte) int64 { return new(big.Int).Div(above(value), width).Int64() }
	bars := make([]int64, barOf(b.greatest)+1)
	for i, e := range b.tallied {
		bars[barOf(e.value)] += counts[i]
	}
	return bars
}

// integer returns a decimal's unscaled value, or a timestamp's nanoseconds.
func (b *blobs) integer(value []byte) *big.Int {
	if b.kind == column.Decimal {
		return vec.SetSigned(new(big.Int), value)
	}
	x := vec.SetSigned(new(big.Int), value[:8])
	return x.Add(x.Mul(x, big.NewInt(1e9)), big.NewInt(int64(binary.BigEndian.Uint32(value[8:]))))
}
