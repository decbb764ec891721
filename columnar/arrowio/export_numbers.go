package arrowio

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// exportNumbers returns the values of v as a type of fixed width holds them.
func exportNumbers(t arrow.DataType, v *column.Vector, l *lease) (*memory.Buffer, error) {
	switch id := t.ID(); {
	case id == arrow.BOOL:
		return packBools(column.Values[bool](*v), l), nil
	case id == arrow.FLOAT16:
		halves := allocate[uint16](l, v.Len)
		for i, f := range column.Values[float32](*v) {
			halves[i], _ = vec.ToFloat16(f)
		}
		return bufferOf(l, halves), nil
	case id == arrow.TIME32, id == arrow.DECIMAL32:
		return narrow(t, column.Values[int64](*v), l)
	case id == arrow.DECIMAL128:
		return exportDecimal128(v, l)
	case id == arrow.DECIMAL256:
		return exportDecimal256(v, l)
	case v.Type.Kind == column.WideTimestamp:
		return exportWideTimestamps(v, l)
	}
	return borrowers[vec.StorageOf(v.Type)](v, l), nil
}

var borrowers = [...]func(*column.Vector, *lease) *memory.Buffer{
	vec.Int8: borrowValues[int8], vec.Int16: borrowValues[int16], vec.Int32: borrowValues[int32], vec.Int64: borrowValues[int64],
	vec.Uint8: borrowValues[uint8], vec.Uint16: borrowValues[uint16], vec.Uint32: borrowValues[uint32], vec.Uint64: borrowValues[uint64],
	vec.Float32: borrowValues[float32], vec.Float64: borrowValues[float64],
}

func borrowValues[T vec.Number](v *column.Vector, l *lease) *memory.Buffer {
	return borrow(l, column.Values[T](*v))
}

func packBools(values []bool, l *lease) *memory.Buffer {
	bits := allocate[byte](l, (len(values)+7)/8)
	for i := range bits {
		var packed byte
		for k, value := range values[8*i : min(8*i+8, len(values))] {
			var bit byte
			if value {
				bit = 1
			}
			packed |= bit << (k & 7)
		}
		bits[i] = packed
	}
	return bufferOf(l, bits)
}

func narrow(t arrow.DataType, values []int64, l *lease) (*memory.Buffer, error) {
	out := allocate[int32](l, len(values))
	for i, x := range values {
		out[i] = int32(x)
		if int64(out[i]) != x {
			return nil, fault.Schema("%v does not hold the stored value %d", t, x)
		}
	}
	return bufferOf(l, out), nil
}

var errLongDecimal = fault.Schema("the value has more digits than the column's precision")

// extend fills dst with a big-endian two's complement integer, and reports whether it fits.
func extend(dst, b []byte) bool {
	b = vec.TrimSigned(b)
	vec.AppendExtended(dst[:0], b, len(dst))
	return len(b) <= len(dst)
}

func exportDecimal128(v *column.Vector, l *lease) (*memory.Buffer, error) {
	out := allocate[decimal128.Num](l, v.Len)
	if vec.StorageOf(v.Type) == vec.Int64 {
		for i, x := range column.Values[int64](*v) {
			out[i] = decimal128.New(x>>63, uint64(x))
		}
		return bufferOf(l, out), nil
	}
	var wide [16]byte
	for i := range out {
		b := v.Bytes(i)
		if len(b) < 8 || len(b) > len(wide) {
			if !extend(wide[:], b) {
				return nil, errLongDecimal
			}
			b = wide[:]
		}
		// The high word is what comes before the last 8 bytes. The shift extends its sign.
		high := int64(binary.BigEndian.Uint64(b)) >> (8 * (len(wide) - len(b)))
		out[i] = decimal128.New(high, binary.BigEndian.Uint64(b[len(b)-8:]))
	}
	return bufferOf(l, out), nil
}

func exportDecimal256(v *column.Vector, l *lease) (*memory.Buffer, error) {
	out := allocate[decimal256.Num](l, v.Len)
	if vec.StorageOf(v.Type) == vec.Int64 {
		for i, x := range column.Values[int64](*v) {
			out[i] = decimal256.FromI64(x)
		}
		return bufferOf(l, out), nil
	}
	var wide [32]byte
	word := binary.BigEndian.Uint64
	for i := range out {
		if !extend(wide[:], v.Bytes(i)) {
			return nil, errLongDecimal
		}
		out[i] = decimal256.New(word(wide[:]), word(wide[8:]), word(wide[16:]), word(wide[24:]))
	}
	return bufferOf(l, out), nil
}

func exportWideTimestamps(v *column.Vector, l *lease) (*memory.Buffer, error) {
	const surelyFits = math.MaxInt64/1_000_000_000 - 1 // seconds
	out := allocate[int64](l, v.Len)
	for i := range out {
		out[i] = 0
		b := v.Bytes(i)
		if len(b) == 0 {
			continue
		}
		seconds := int64(binary.BigEndian.Uint64(b))
		out[i] = seconds*1e9 + int64(binary.BigEndian.Uint32(b[8:]))
		if -surelyFits <= seconds && seconds <= surelyFits {
			continue
		}
		if _, _, fits := vec.Ticks(v.Time(i), column.Nanos); !fits {
			return nil, fault.Schema("Arrow's nanoseconds do not reach the year %d; declare the column as timestamp(us) in Options.Schema", v.Time(i).Year())
		}
	}
	return bufferOf(l, out), nil
}
