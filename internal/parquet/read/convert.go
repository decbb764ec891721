package read

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/parquet/encoding"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// A converter appends the physical values of src to dst as their logical type.
type converter func(dst, src *column.Vector) error

// A conversion is how a leaf's values get from a decoder into a vector.
type conversion struct {
	shape    encoding.Shape
	physical *column.Type // what the decoder fills if there is a converter
	convert  converter
}

var physicalTypes = [...]column.Type{
	parquet.TypeBoolean: {Kind: column.Bool}, parquet.TypeInt32: {Kind: column.Int32}, parquet.TypeInt64: {Kind: column.Int64},
	parquet.TypeInt96: {Kind: column.Binary}, parquet.TypeFloat: {Kind: column.Float32}, parquet.TypeDouble: {Kind: column.Float64},
	parquet.TypeByteArray: {Kind: column.Binary}, parquet.TypeFixedLenByteArray: {Kind: column.Binary},
}

func (f *File) conversion(l *leaf) conversion {
	c := conversion{physical: &physicalTypes[l.element.Type.Value]}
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

// read appends n values of d to v, by way of scratch if they need converting.
func (c *conversion) read(v *column.Vector, d encoding.Decoder, n int, scratch *column.Vector) error {
	if c.convert == nil {
		return d.Read(v, n)
	}
	scratch.Reset(c.physical)
	if err := d.Read(scratch, n); err != nil {
		return err
	}
	return c.convert(v, scratch)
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
	for i := range out {
		b := src.Data[src.Offsets[i]:src.Offsets[i+1]]
		var x int64
		if len(b) >= 8 {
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
	var b [8]byte
	for _, x := range column.Values[T](*src) {
		binary.BigEndian.PutUint64(b[:], uint64(x))
		dst.AppendBytes(b[:])
	}
	return nil
}

// fromInt96 reads nanoseconds since midnight, and then a Julian day.
func fromInt96(dst, src *column.Vector) error {
	const (
		julianEpoch  = 2440588
		microsPerDay = 86400e6
		wrappedDay   = math.MinInt64/int64(microsPerDay) + julianEpoch
	)
	var b [12]byte
	for i := range src.Len {
		nanos, day := int64(binary.LittleEndian.Uint64(src.Data[12*i:])), int64(int32(binary.LittleEndian.Uint32(src.Data[12*i+8:])))
		t := time.Unix((day-julianEpoch)*86400, nanos)
		// Spark shifts microseconds to the Julian epoch in 64 bits, which wraps for
		// its latest instants. No right value has a negative time of day.
		if nanos < 0 && day <= wrappedDay {
			t = time.UnixMicro((day-julianEpoch)*microsPerDay + nanos/1000)
		}
		dst.AppendBytes(vec.AppendWideTimestamp(b[:0], t))
	}
	return nil
}
