package write

import (
	"encoding/binary"
	"math"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/parquet/encoding"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// A converter stores the selected slots of a vector in length bytes each. dst has room
// for them, and for convertSlack bytes more that may be overwritten.
type converter func(dst []byte, length int, v *column.Vector, sel selection) error

const convertSlack = 8

func outOfRange(t *column.Type) error {
	return fault.Schema("a value is outside the range that Parquet gives to %v", t)
}

func storeFloat16(dst []byte, _ int, v *column.Vector, sel selection) error {
	src := column.Values[float32](*v)
	for i := range sel.len() {
		h, _ := vec.ToFloat16(src[sel.at(i)])
		binary.LittleEndian.PutUint16(dst[2*i:], h)
	}
	return nil
}

// storeInt96 stores the nanoseconds since midnight, and then the Julian day.
func storeInt96(dst []byte, _ int, v *column.Vector, sel selection) error {
	const day, julianEpoch = 86400, encoding.JulianEpoch
	const first, end = (math.MinInt32 - julianEpoch) * day, (math.MaxInt32 + 1 - julianEpoch) * day
	if err := storeChecked(dst, 12, v, sel); err != nil {
		return err
	}
	for dst = dst[:12*sel.len()]; len(dst) >= 12; dst = dst[12:] {
		seconds := binary.BigEndian.Uint64(dst) + -first
		if seconds >= end-first {
			return outOfRange(v.Type)
		}
		binary.LittleEndian.PutUint64(dst, seconds%day*1e9+uint64(binary.BigEndian.Uint32(dst[8:])))
		binary.LittleEndian.PutUint32(dst[8:], uint32(seconds/day)+1<<31)
	}
	return nil
}

// storeSmallDecimals is for decimals that a vector holds as int64.
func storeSmallDecimals(dst []byte, length int, v *column.Vector, sel selection) error {
	src := column.Values[int64](*v)
	if length > 8 {
		for i := range sel.len() {
			x := src[sel.at(i)]
			out := dst[i*length:][:length]
			for k := 0; k < length-8; k += 8 {
				binary.BigEndian.PutUint64(out[k:], uint64(x>>63))
			}
			binary.BigEndian.PutUint64(out[length-8:], uint64(x))
		}
		return nil
	}
	spare := uint(64-8*length) & 63
	for i := range sel.len() {
		x := src[sel.at(i)]
		if x<<spare>>spare != x {
			return outOfRange(v.Type)
		}
		binary.BigEndian.PutUint64(dst[i*length:], uint64(x<<spare))
	}
	return nil
}

// storeWideDecimals is for decimals that a vector holds as bytes.
func storeWideDecimals(dst []byte, length int, v *column.Vector, sel selection) error {
	if copySameLength(dst, length, v, sel) {
		return nil
	}
	for i := range sel.len() {
		b := v.Bytes(sel.at(i))
		if len(b) > length && len(vec.TrimSigned(b)) > length {
			return outOfRange(v.Type)
		}
		vec.AppendExtended(dst[:i*length], b, length)
	}
	return nil
}

// storeChecked copies values that must have the length, such as text that its Origin stores so.
func storeChecked(dst []byte, length int, v *column.Vector, sel selection) error {
	if copySameLength(dst, length, v, sel) {
		return nil
	}
	for i := range sel.len() {
		b := v.Bytes(sel.at(i))
		if len(b) != length {
			return fault.Schema("a value has %d bytes, and the column's Origin stores %d", len(b), length)
		}
		copy(dst[i*length:], b)
	}
	return nil
}

// copySameLength copies a range of values at once, if they all have that length.
func copySameLength(dst []byte, length int, v *column.Vector, sel selection) bool {
	if sel.slots != nil || v.Dict != nil {
		return false
	}
	offsets := v.Offsets[sel.from : sel.to+1]
	next := int(offsets[0])
	for _, offset := range offsets {
		if int(offset) != next {
			return false
		}
		next += length
	}
	copy(dst, v.Data[offsets[0]:offsets[sel.len()]])
	return true
}

// shortestDecimal returns a slot's decimal in the fewest bytes, which may lie in word.
func shortestDecimal(word *[8]byte, v *column.Vector, slot int) []byte {
	if vec.StorageOf(v.Type) != vec.Int64 {
		return vec.TrimSigned(v.Bytes(slot))
	}
	binary.BigEndian.PutUint64(word[:], uint64(column.Values[int64](*v)[slot]))
	return vec.TrimSigned(word[:])
}
