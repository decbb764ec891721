package read

import (
	"encoding/binary"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// spread turns a vector of values alone into one with a slot for each level
// that is at least slotDef. Those below valueDef are null.
func spread(v *column.Vector, def []uint8, slotDef, valueDef uint8) {
	valid, slots := validity(v.Valid, def, slotDef, valueDef)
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
		spreadValues(v.Codes, v.Len, valid)
	default:
		v.Offsets = slices.Grow(v.Offsets, slots-v.Len)[:slots+1]
		for i, j := slots-1, v.Len; j <= i; i-- {
			v.Offsets[i+1] = v.Offsets[j]
			j -= int(valid[i>>6] >> (i & 63) & 1)
		}
	}
	v.Valid, v.Len = valid, slots
}

// validity returns, in buf's memory, a bit for each level that is at least
// slotDef, which is set if the level is at least validDef.
func validity(buf []uint64, def []uint8, slotDef, validDef uint8) (valid []uint64, slots int) {
	valid = vec.Resize(buf, vec.Words(len(def))+1)
	clear(valid)
	if slotDef == 0 && validDef == 1 {
		const ones, highs = 0x0101010101010101, 0x8080808080808080
		for ; len(def) >= 8; def, slots = def[8:], slots+8 {
			x := binary.LittleEndian.Uint64(def)
			nonzero := (x | (x&^highs + (highs - ones))) & highs
			valid[slots>>6] |= nonzero >> 7 * 0x0102040810204080 >> 56 << (slots & 63)
		}
	}
	word := valid[slots>>6]
	for _, d := range def {
		word |= uint64(level(d >= validDef)) << (slots & 63)
		valid[slots>>6] = word
		slots += int(level(d >= slotDef))
		if slots&63 == 0 {
			word = 0
		}
	}
	return valid[:vec.Words(slots)], slots
}

// spreadValues moves the first n of s to the valid slots, and zeroes the others.
func spreadValues[T any](s []T, n int, valid []uint64) {
	var pair [2]T
	for i := len(s) - 1; n <= i; i-- {
		word := valid[i>>6]
		if i&63 == 63 && word == ^uint64(0) {
			copy(s[i-63:i+1], s[n-64:n])
			i, n = i-63, n-64
			continue
		}
		bit := word >> (i & 63) & 1
		n -= int(bit)
		pair[1] = s[n]
		s[i] = pair[bit]
	}
}

func spreader[T column.Value](v *column.Vector, valid []uint64, slots int) {
	n := v.Len
	column.Extend[T](v, slots-n)
	spreadValues(column.Values[T](*v), n, valid)
}

var spreaders = [vec.Bytes]func(*column.Vector, []uint64, int){
	vec.Bool: spreader[bool], vec.Int8: spreader[int8], vec.Int16: spreader[int16], vec.Int32: spreader[int32], vec.Int64: spreader[int64],
	vec.Uint8: spreader[uint8], vec.Uint16: spreader[uint16], vec.Uint32: spreader[uint32], vec.Uint64: spreader[uint64],
	vec.Float32: spreader[float32], vec.Float64: spreader[float64],
}
