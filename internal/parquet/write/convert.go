package write

import (
	"encoding/binary"
	"math"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// A converter appends the stored bytes of a slot that a vector holds otherwise.
type converter func(dst []byte, v *column.Vector, slot int) ([]byte, error)

func outOfRange(t *column.Type) error {
	return fault.Schema("a value is outside the range that Parquet gives to %v", t)
}

func appendFloat16(dst []byte, v *column.Vector, slot int) ([]byte, error) {
	h, _ := vec.ToFloat16(column.Values[float32](*v)[slot])
	return binary.LittleEndian.AppendUint16(dst, h), nil
}

// appendInt96 stores the nanoseconds since midnight, and then the Julian day.
func appendInt96(dst []byte, v *column.Vector, slot int) ([]byte, error) {
	const day, julianEpoch = 86400, 2440588
	b := v.Bytes(slot)
	seconds, nanos := int64(binary.BigEndian.Uint64(b)), int64(binary.BigEndian.Uint32(b[8:]))
	days, seconds := seconds/day+julianEpoch, seconds%day
	if seconds < 0 {
		days, seconds = days-1, seconds+day
	}
	if days < math.MinInt32 || days > math.MaxInt32 {
		return nil, outOfRange(v.Type)
	}
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(dst, uint64(seconds*1e9+nanos)), uint32(days)), nil
}

// decimalConverter stores decimals in length bytes, or in the fewest if that is 0.
func decimalConverter(t *column.Type, length int) converter {
	small := vec.StorageOf(t) == vec.Int64
	return func(dst []byte, v *column.Vector, slot int) ([]byte, error) {
		var word [8]byte
		b := word[:]
		if small {
			binary.BigEndian.PutUint64(b, uint64(column.Values[int64](*v)[slot]))
		} else if held := v.Bytes(slot); len(held) > 0 {
			b = held
		}
		b = vec.TrimSigned(b)
		if length > 0 && len(b) > length {
			return nil, outOfRange(t)
		}
		return vec.AppendExtended(dst, b, max(length, len(b))), nil
	}
}

// lengthChecker is for text and the like that its Origin stores in a fixed length.
func lengthChecker(length int) converter {
	return func(dst []byte, v *column.Vector, slot int) ([]byte, error) {
		b := v.Bytes(slot)
		if len(b) != length {
			return nil, fault.Schema("a value has %d bytes, and the column's Origin stores %d", len(b), length)
		}
		return append(dst, b...), nil
	}
}
