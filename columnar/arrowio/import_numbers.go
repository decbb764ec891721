package arrowio

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// readNumbers gives v the values of an array of fixed width, whose column type v has.
func readNumbers(v *column.Vector, data arrow.ArrayData, s slots) error {
	switch t := storageOf(data.DataType()).(type) {
	case *arrow.BooleanType:
		return readBools(v, data, s)
	case *arrow.Float16Type:
		return readConverted(v, data, s, func(h uint16) (float32, bool) { return vec.FromFloat16(h), true })
	case *arrow.Date64Type:
		return readConverted(v, data, s, daysOf)
	case *arrow.Time32Type:
		if t.Unit == arrow.Second {
			return readConverted(v, data, s, millisOf[int32])
		}
		return readConverted(v, data, s, toInt64)
	case *arrow.TimestampType:
		if t.Unit == arrow.Second {
			return readConverted(v, data, s, millisOf[int64])
		}
	case arrow.DecimalType:
		return readDecimals(v, t.ID(), data, s)
	}
	return readers[vec.StorageOf(v.Type)](v, data, s)
}

var readers = [...]func(*column.Vector, arrow.ArrayData, slots) error{
	vec.Int8: readValues[int8], vec.Int16: readValues[int16], vec.Int32: readValues[int32], vec.Int64: readValues[int64],
	vec.Uint8: readValues[uint8], vec.Uint16: readValues[uint16], vec.Uint32: readValues[uint32], vec.Uint64: readValues[uint64],
	vec.Float32: readValues[float32], vec.Float64: readValues[float64],
}

func readValues[T vec.Number](v *column.Vector, data arrow.ArrayData, s slots) error {
	if s.index != nil || s.n == 0 {
		return readConverted(v, data, s, func(x T) (T, bool) { return x, true })
	}
	values, err := slotBuffer[T](data, 1, 0)
	if err != nil {
		return err
	}
	column.SetValues(v, slices.Clip(values[s.from:][:s.n]))
	return nil
}

func readConverted[From arrow.FixedWidthType, To column.Value](v *column.Vector, data arrow.ArrayData, s slots, convert func(From) (To, bool)) error {
	values, err := convertValues(data, s, convert)
	column.SetValues(v, values)
	return err
}

func readBools(v *column.Vector, data arrow.ArrayData, s slots) error {
	bits := buffer[byte](data, 1)
	if data.Len() > 0 && len(bits) < (end(data)+7)/8 {
		return errMalformed
	}
	values := column.Extend[bool](v, s.n)
	for i := range values {
		values[i] = !s.isNull(i) && bitutil.BitIsSet(bits, s.at(i))
	}
	return nil
}

func toInt64(x int32) (int64, bool) { return int64(x), true }

func daysOf(millis int64) (int32, bool) {
	const perDay = 86400 * 1000
	days := int32(millis / perDay)
	return days, int64(days)*perDay == millis
}

func millisOf[T int32 | int64](seconds T) (int64, bool) {
	x := int64(seconds)
	return x * 1000, math.MinInt64/1000 <= x && x <= math.MaxInt64/1000
}

func readDecimals(v *column.Vector, id arrow.Type, data arrow.ArrayData, s slots) error {
	isWide := vec.StorageOf(v.Type) == vec.Bytes
	switch {
	case isWide && id == arrow.DECIMAL128:
		return readWideDecimals(v, data, s, decimal256.FromDecimal128)
	case isWide && id == arrow.DECIMAL256:
		return readWideDecimals(v, data, s, func(x decimal256.Num) decimal256.Num { return x })
	case isWide:
		return errMalformed
	case id == arrow.DECIMAL32:
		return readConverted(v, data, s, toInt64)
	case id == arrow.DECIMAL64:
		return readValues[int64](v, data, s)
	case id == arrow.DECIMAL128:
		return readConverted(v, data, s, func(x decimal128.Num) (int64, bool) {
			low := int64(x.LowBits())
			return low, x.HighBits() == low>>63
		})
	}
	return readConverted(v, data, s, func(x decimal256.Num) (int64, bool) {
		low := int64(x.LowBits())
		return low, x == decimal256.FromI64(low)
	})
}

func readWideDecimals[T decimal128.Num | decimal256.Num](v *column.Vector, data arrow.ArrayData, s slots, widen func(T) decimal256.Num) error {
	values, err := slotBuffer[T](data, 1, 0)
	if err != nil {
		return err
	}
	var b [32]byte
	for i := range s.n {
		if s.isNull(i) {
			v.AppendBytes(nil)
			continue
		}
		for k, word := range widen(values[s.at(i)]).Array() { // the lowest first
			binary.BigEndian.PutUint64(b[24-8*k:], word)
		}
		v.AppendBytes(vec.TrimSigned(b[:]))
		if len(v.Data) > math.MaxInt32-len(b) {
			return errTooMany
		}
	}
	return nil
}
