package spill

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/kernel/le"
	"github.com/colophon/colophon/internal/vec"
)

// appendVectors appends the spilled form of vectors: for each, its lengths and
// then its slices.
func appendVectors(dst []byte, vectors []column.Vector) []byte {
	for i := range vectors {
		v := &vectors[i]
		dst = le.Append(dst, []uint32{uint32(v.Len), uint32(len(v.Valid)), uint32(len(v.Offsets)), uint32(len(v.Data))})
		dst = le.Append(dst, v.Valid)
		dst = le.Append(dst, v.Offsets)
		dst = append(dst, v.Data...)
		if s := vec.StorageOf(v.Type); s.Width() > 0 {
			dst = kernels[s].append(dst, v)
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
		src = le.Decode(lengths[:], src)
		s := vec.StorageOf(v.Type)
		if s.Width() > 0 {
			kernels[s].extend(v, int(lengths[0]))
		}
		v.Len = int(lengths[0])
		v.Valid = vec.Resize(v.Valid, int(lengths[1]))
		v.Offsets = vec.Resize(v.Offsets, int(lengths[2]))
		src = le.Decode(v.Valid, src)
		src = le.Decode(v.Offsets, src)
		v.Data, src = append(v.Data, src[:lengths[3]]...), src[lengths[3]:]
		if s.Width() > 0 {
			src = kernels[s].decode(v, src)
		}
		src = decodeVectors(v.Children, src)
	}
	return src
}

// A kernel is the operations on one Go type of value.
type kernel struct {
	extend func(v *column.Vector, n int)
	append func(dst []byte, v *column.Vector) []byte
	decode func(v *column.Vector, src []byte) []byte
}

func kernelOf[T column.Value]() kernel {
	return kernel{
		extend: func(v *column.Vector, n int) { column.Extend[T](v, n) },
		append: func(dst []byte, v *column.Vector) []byte { return le.Append(dst, column.Values[T](*v)) },
		decode: func(v *column.Vector, src []byte) []byte { return le.Decode(column.Values[T](*v), src) },
	}
}

var kernels = [...]kernel{
	vec.Bool: kernelOf[bool](), vec.Float32: kernelOf[float32](), vec.Float64: kernelOf[float64](),
	vec.Int8: kernelOf[int8](), vec.Int16: kernelOf[int16](), vec.Int32: kernelOf[int32](), vec.Int64: kernelOf[int64](),
	vec.Uint8: kernelOf[uint8](), vec.Uint16: kernelOf[uint16](), vec.Uint32: kernelOf[uint32](), vec.Uint64: kernelOf[uint64](),
}
