package read

import (
	"encoding/binary"
	"math"
	"sync"
	"time"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/parquet/encoding"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
)

// A converter appends the physical values of src to dst as their logical type.
type converter func(dst, src *column.Vector) error

// A conversion is how a leaf's values get from a decoder into a vector.
type conversion struct {
	shape    encoding.Shape
	physical *column.Type // what the decoder fills if there is a converter
	spares   *sync.Pool   // of vectors of that type
	convert  converter
}

var physicalTypes = [...]column.Type{
	parquet.TypeBoolean: {Kind: column.Bool}, parquet.TypeInt32: {Kind: column.Int32}, parquet.TypeInt64: {Kind: column.Int64},
	parquet.TypeInt96: {Kind: column.Binary}, parquet.TypeFloat: {Kind: column.Float32}, parquet.TypeDouble: {Kind: column.Float64},
	parquet.TypeByteArray: {Kind: column.Binary}, parquet.TypeFixedLenByteArray: {Kind: column.Binary},
}

func (f *File) conversion(l *leaf) conversion {
	c := conversion{physical: &physicalTypes[l.element.Type.Value], spares: &scratchVectors[l.element.Type.Value]}
	switch l.element.Type.Value {
	case parquet.TypeInt96:
		c.shape.Length = 12
	case parquet.TypeFixedLenByteArray:
		c.shape.Length = int(l.element.TypeLength.Value)
	}
	from, to := vec.StorageOf(c.physical), vec.StorageOf(l.typ)
	c.shape.Storage, c.convert = to, chooseConverter(l.typ.Kind, from, to)
	if f.calendar.rebases(l.typ) {
		c.convert = f.calendar.converter(l.typ)
	}
	if c.convert != nil {
		c.shape.Storage = from
	}
	return c
}

func chooseConverter(kind column.Kind, from, to vec.Storage) converter {
	switch {
	case kind == column.Null:
		return func(_, _ *column.Vector) error { return fault.Corrupt("a column of the null type has a value") }
	case kind == column.WideTimestamp:
		return fromInt96
	case kind == column.Float16:
		return fromFloat16
	case to == vec.Int8:
		return fromInt32[int8]
	case to == vec.Int16:
		return fromInt32[int16]
	case to == vec.Uint8:
		return fromUnsigned[uint8, int8]
	case to == vec.Uint16:
		return fromUnsigned[uint16, int16]
	case to == vec.Int64 && from == vec.Int32:
		return fromInt32[int64]
	case to == vec.Int64 && from == vec.Bytes:
		return fromBigEndian
	case to == vec.Bytes && from == vec.Int32:
		return toBigEndian[int32]
	case to == vec.Bytes && from == vec.Int64:
		return toBigEndian[int64]
	}
	return nil
}

// scratchVectors hold values of each physical type on their way to a converter.
var scratchVectors [len(physicalTypes)]sync.Pool

// read appends n values of d to v.
func (c *conversion) read(v *column.Vector, d encoding.Decoder, n int) error {
	const valuesAtOnce = 512 // which stay in the first-level cache
	if c.convert == nil {
		return d.Read(v, n)
	}
	scratch, ok := c.spares.Get().(*column.Vector)
	if !ok {
		scratch = new(column.Vector)
	}
	defer c.spares.Put(scratch)
	for ; n > 0; n -= valuesAtOnce {
		scratch.Reset(c.physical)
		if err := d.Read(scratch, min(n, valuesAtOnce)); err != nil {
			return err
		}
		if err := c.convert(v, scratch); err != nil {
			return err
		}
	}
	return nil
}

// readPlain appends to v the n plain values that data starts with.
func (c *conversion) readPlain(v *column.Vector, data []byte, n int, budget *memory.Budget) error {
	d, err := encoding.New(parquet.EncodingPlain, c.shape, budget)
	if err == nil {
		err = d.Start(data)
	}
	if err != nil || n == 0 {
		return err
	}
	return c.read(v, d, n)
}

func fromInt32[T int8 | int16 | int64](dst, src *column.Vector) error {
	out := column.Extend[T](dst, src.Len)
	for i, x := range column.Values[int32](*src) {
		out[i] = T(x)
		if int32(out[i]) != x {
			return fault.Corrupt("%d does not fit the column's type, %v", x, dst.Type)
		}
	}
	return nil
}

// fromUnsigned also takes a value whose top bit has been extended as a sign, as some
// writers store it and other readers accept.
func fromUnsigned[T uint8 | uint16, Signed int8 | int16](dst, src *column.Vector) error {
	out := column.Extend[T](dst, src.Len)
	for i, x := range column.Values[int32](*src) {
		out[i] = T(x)
		if int32(out[i]) != x && int32(Signed(x)) != x {
			return fault.Corrupt("%d does not fit the column's type, %v", x, dst.Type)
		}
	}
	return nil
}

func fromFloat16(dst, src *column.Vector) error {
	out := column.Extend[float32](dst, src.Len)
	for i := range out {
		out[i] = vec.FromFloat16(binary.LittleEndian.Uint16(src.Data[2*i:]))
	}
	return nil
}

func fromBigEndian(dst, src *column.Vector) error {
	out := column.Extend[int64](dst, src.Len)
	data := src.Data
	start := src.Offsets[0]
	for i, end := range src.Offsets[1:][:len(out)] {
		b := data[start:end]
		start = end
		var x int64
		if len(b) > 0 && len(b) <= 8 && cap(b) >= 8 { // the shift drops what follows, and extends the sign
			x = int64(binary.BigEndian.Uint64(b[:8])) >> (-8 * len(b) & 63)
		} else if len(b) >= 8 {
			x = int64(binary.BigEndian.Uint64(b[len(b)-8:]))
			for _, high := range b[:len(b)-8] {
				if high != byte(x>>63) {
					return fault.Corrupt("a value has more digits than the column's type, %v", dst.Type)
				}
			}
		} else {
			x = vec.SignedInt64(b)
		}
		out[i] = x
	}
	return nil
}

func toBigEndian[T int32 | int64](dst, src *column.Vector) error {
	out := encoding.ExtendFixed(dst, src.Len, 8)
	for i, x := range column.Values[T](*src) {
		binary.BigEndian.PutUint64(out[8*i:], uint64(x))
	}
	return nil
}

// fromInt96 reads nanoseconds since midnight, and then a Julian day.
func fromInt96(dst, src *column.Vector) error {
	out := encoding.ExtendFixed(dst, src.Len, 12)
	in := src.Data[:len(out)]
	for i := 0; i+12 <= len(in); i += 12 {
		from, to := (*[12]byte)(in[i:i+12]), (*[12]byte)(out[i:i+12])
		nanos := binary.LittleEndian.Uint64(from[:])
		days := int64(int32(binary.LittleEndian.Uint32(from[8:]))) - encoding.JulianEpoch
		if int64(nanos) < 0 {
			vec.AppendWideTimestamp(to[:0], beforeMidnight(days, int64(nanos)))
			continue
		}
		binary.BigEndian.PutUint64(to[:], uint64(days*secondsPerDay)+nanos/1e9)
		binary.BigEndian.PutUint32(to[8:], uint32(nanos%1e9))
	}
	return nil
}

// beforeMidnight returns the instant of an INT96 whose time of day is negative. Spark shifts
// microseconds to the Julian epoch in 64 bits, which wraps for its latest instants.
func beforeMidnight(days, nanos int64) time.Time {
	const microsPerDay = 86400e6
	if days <= math.MinInt64/int64(microsPerDay) {
		return time.UnixMicro(days*microsPerDay + nanos/1000)
	}
	return time.Unix(days*secondsPerDay, nanos)
}
