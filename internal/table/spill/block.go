package spill

import (
	"encoding/binary"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// appendVectors appends the spilled form of vectors: for each, its lengths and
// then its slices.
func appendVectors(dst []byte, vectors []column.Vector) []byte {
	for i := range vectors {
		v := &vectors[i]
		dst = appendSlice(dst, []uint32{uint32(v.Len), uint32(len(v.Valid)), uint32(len(v.Offsets)), uint32(len(v.Data))})
		dst = append(appendSlice(appendSlice(dst, v.Valid), v.Offsets), v.Data...)
		if s := vec.StorageOf(v.Type); s.Width() > 0 {
			dst = appendSlice(dst, kernels[s].values(v))
		}
		dst = appendVectors(dst, v.Children)
	}
	return dst
}

// decodeVectors fills empty vectors from what appendVectors made, and returns the rest.
func decodeVectors(vectors []column.Vector, src []byte) []byte {
	for i := range vectors {
		v := &vectors[i]
		var lengths [4]uint32
		src = decodeSlice(lengths[:], src)
		s := vec.StorageOf(v.Type)
		var values any = []byte(nil)
		if s.Width() > 0 {
			values = kernels[s].extend(v, int(lengths[0]))
		}
		v.Len = int(lengths[0])
		v.Valid = vec.Resize(v.Valid, int(lengths[1]))
		v.Offsets = vec.Resize(v.Offsets, int(lengths[2]))
		src = decodeSlice(v.Offsets, decodeSlice(v.Valid, src))
		v.Data, src = append(v.Data, src[:lengths[3]]...), src[lengths[3]:]
		src = decodeVectors(v.Children, decodeSlice(values, src))
	}
	return src
}

// Package binary fails only for other types than these, or for too few bytes,
// which a block that has passed its check cannot have.

func appendSlice(dst []byte, values any) []byte {
	dst, _ = binary.Append(dst, binary.LittleEndian, values)
	return dst
}

func decodeSlice(values any, src []byte) []byte {
	n, _ := binary.Decode(src[:binary.Size(values)], binary.LittleEndian, values)
	return src[n:]
}

// A kernel is column.Values and column.Extend for one Go type of value.
type kernel struct {
	values func(v *column.Vector) any
	extend func(v *column.Vector, n int) any
}

func kernelOf[T column.Value]() kernel {
	return kernel{
		values: func(v *column.Vector) any { return column.Values[T](*v) },
		extend: func(v *column.Vector, n int) any { return column.Extend[T](v, n) },
	}
}

var kernels = [...]kernel{
	vec.Bool: kernelOf[bool](), vec.Float32: kernelOf[float32](), vec.Float64: kernelOf[float64](),
	vec.Int8: kernelOf[int8](), vec.Int16: kernelOf[int16](), vec.Int32: kernelOf[int32](), vec.Int64: kernelOf[int64](),
	vec.Uint8: kernelOf[uint8](), vec.Uint16: kernelOf[uint16](), vec.Uint32: kernelOf[uint32](), vec.Uint64: kernelOf[uint64](),
}
