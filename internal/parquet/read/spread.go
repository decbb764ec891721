package read

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/kernel/bitpack"
	"github.com/colophon/colophon/internal/vec"
)

// spread turns a vector of values alone into one with so many slots. valid has a set
// bit for each value and none past the slots, and becomes v.Valid.
func spread(v *column.Vector, valid []uint64, slots int) {
	v.Valid = valid[:0]
	if slots == v.Len {
		return
	}
	switch s := vec.StorageOf(v.Type); {
	case s == vec.None:
	case s != vec.Bytes:
		spreaders[s](v, valid, slots)
	case v.Dict != nil:
		v.Codes = slices.Grow(v.Codes, slots-v.Len)[:slots]
		bitpack.Spread(v.Codes, valid)
	default:
		v.Offsets = slices.Grow(v.Offsets, slots-v.Len)[:slots+1]
		spreadOffsets(v.Offsets, v.Len, valid)
	}
	v.Valid = valid
	v.Len = slots
}

// spreadOffsets repeats the first n+1 offsets, so that each null is empty.
func spreadOffsets(offsets []int32, n int, valid []uint64) {
	for i := len(offsets) - 2; n <= i; i-- {
		offsets[i+1] = offsets[n]
		n -= int(valid[i>>6] >> (i & 63) & 1)
	}
}

func spreader[T column.Value](v *column.Vector, valid []uint64, slots int) {
	column.Extend[T](v, slots-v.Len)
	bitpack.Spread(column.Values[T](*v), valid)
}

var spreaders = [vec.Bytes]func(*column.Vector, []uint64, int){
	vec.Bool: spreader[bool], vec.Int8: spreader[int8], vec.Int16: spreader[int16], vec.Int32: spreader[int32], vec.Int64: spreader[int64],
	vec.Uint8: spreader[uint8], vec.Uint16: spreader[uint16], vec.Uint32: spreader[uint32], vec.Uint64: spreader[uint64],
	vec.Float32: spreader[float32], vec.Float64: spreader[float64],
}
