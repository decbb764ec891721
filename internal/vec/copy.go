package vec

import (
	"cmp"
	"slices"

	"github.com/colophon/colophon/columnar/column"
)

// A Mode says what a copy does with dictionary-coded bytes.
type Mode bool

const (
	// Own copies the bytes, so that the result refers to nothing else.
	Own Mode = false
	// Share copies codes and the Dict pointer. The destination is empty, or has
	// been filled only from the same source.
	Share Mode = true
)

// AppendRange appends the slots from up to to of src to dst, which has the same type.
func AppendRange(dst, src *column.Vector, from, to int, mode Mode) {
	if from == to {
		return
	}
	start := dst.Len
	switch s := StorageOf(src.Type); s {
	case Bytes:
		appendByteRange(dst, src, from, to, mode)
	case List:
		appendOffsets(dst, src.Offsets[from:to+1])
		for i := range src.Children {
			AppendRange(&dst.Children[i], &src.Children[i], int(src.Offsets[from]), int(src.Offsets[to]), mode)
		}
	case Struct, None:
		AddSlots(dst, to-from)
		for i := range src.Children {
			AppendRange(&dst.Children[i], &src.Children[i], from, to, mode)
		}
	default:
		kernels[s].appendRange(dst, src, from, to)
	}
	if len(src.Valid) > 0 {
		for i := from; i < to; i++ {
			if src.IsNull(i) {
				SetNull(dst, start+i-from)
			}
		}
	}
}

func appendByteRange(dst, src *column.Vector, from, to int, mode Mode) {
	switch {
	case src.Dict == nil:
		dst.Data = append(dst.Data, src.Data[src.Offsets[from]:src.Offsets[to]]...)
		appendOffsets(dst, src.Offsets[from:to+1])
	case mode == Share:
		dst.Dict = src.Dict
		dst.Offsets = dst.Offsets[:0]
		dst.Codes = append(dst.Codes, src.Codes[from:to]...)
		AddSlots(dst, to-from)
	default:
		var slots [256]int32
		for start := from; start < to; start += len(slots) {
			some := slots[:min(len(slots), to-start)]
			for i := range some {
				some[i] = int32(start + i)
			}
			copyBytes(dst, src, some)
		}
		AddSlots(dst, to-from)
	}
}

// appendOffsets adds a slot for each range in offsets.
func appendOffsets(dst *column.Vector, offsets []int32) {
	n := len(dst.Offsets)
	shift := dst.Offsets[n-1] - offsets[0]
	dst.Offsets = append(dst.Offsets, offsets[1:]...)
	for i := range dst.Offsets[n:] {
		dst.Offsets[n+i] += shift
	}
	AddSlots(dst, len(offsets)-1)
}

// Gather appends the listed slots of src to dst, which has the same type.
func Gather(dst, src *column.Vector, slots []int32, mode Mode) {
	if len(slots) == 0 {
		return
	}
	start := dst.Len
	switch s := StorageOf(src.Type); s {
	case Bytes:
		gatherBytes(dst, src, slots, mode)
	case List:
		for _, i := range slots {
			AppendRange(dst, src, int(i), int(i)+1, mode)
		}
		return
	case Struct, None:
		AddSlots(dst, len(slots))
		for i := range src.Children {
			Gather(&dst.Children[i], &src.Children[i], slots, mode)
		}
	default:
		kernels[s].gather(dst, src, slots)
	}
	if len(src.Valid) > 0 {
		for k, i := range slots {
			if src.IsNull(int(i)) {
				SetNull(dst, start+k)
			}
		}
	}
}

func gatherBytes(dst, src *column.Vector, slots []int32, mode Mode) {
	if src.Dict != nil && mode == Share {
		n := len(dst.Codes)
		dst.Dict = src.Dict
		dst.Offsets = dst.Offsets[:0]
		dst.Codes = slices.Grow(dst.Codes, len(slots))[:n+len(slots)]
		gather(dst.Codes[n:], src.Codes, slots)
	} else {
		copyBytes(dst, src, slots)
	}
	AddSlots(dst, len(slots))
}

// copyBytes appends the Data and Offsets of some slots. A short value is copied as a fixed number
// of bytes, which is faster.
func copyBytes(dst, src *column.Vector, slots []int32) {
	const short = 32
	data, offsets := dst.Data, dst.Offsets
	values := cmp.Or(src.Dict, src)
	for _, i := range slots {
		at := len(data)
		var start, end int32
		if src.Dict == nil {
			start, end = values.Offsets[i], values.Offsets[i+1]
		} else if !src.IsNull(int(i)) {
			start, end = values.Offsets[src.Codes[i]], values.Offsets[src.Codes[i]+1]
		}
		if end-start <= short && cap(data)-at >= short && len(values.Data)-int(start) >= short {
			value := [short]byte(values.Data[start : start+short])
			*(*[short]byte)(data[at : at+short]) = value
			data = data[:at+int(end-start)]
		} else {
			data = append(data, values.Data[start:end]...)
		}
		offsets = append(offsets, int32(len(data)))
	}
	dst.Data, dst.Offsets = data, offsets
}

func gather[T any](dst, src []T, slots []int32) {
	dst = dst[:len(slots)]
	for k, i := range slots {
		dst[k] = src[i]
	}
}

// A kernel is the operations on one Go type of value.
type kernel struct {
	appendRange func(dst, src *column.Vector, from, to int)
	gather      func(dst, src *column.Vector, slots []int32)
	compare     CompareFunc
}

func kernelOf[T column.Value](compare CompareFunc) kernel {
	return kernel{
		appendRange: func(dst, src *column.Vector, from, to int) {
			column.Append(dst, column.Values[T](*src)[from:to]...)
		},
		gather: func(dst, src *column.Vector, slots []int32) {
			gather(column.Extend[T](dst, len(slots)), column.Values[T](*src), slots)
		},
		compare: compare,
	}
}

var kernels = [...]kernel{
	Bool:    kernelOf[bool](compareBools),
	Int8:    kernelOf[int8](compareNumbers[int8]),
	Int16:   kernelOf[int16](compareNumbers[int16]),
	Int32:   kernelOf[int32](compareNumbers[int32]),
	Int64:   kernelOf[int64](compareNumbers[int64]),
	Uint8:   kernelOf[uint8](compareNumbers[uint8]),
	Uint16:  kernelOf[uint16](compareNumbers[uint16]),
	Uint32:  kernelOf[uint32](compareNumbers[uint32]),
	Uint64:  kernelOf[uint64](compareNumbers[uint64]),
	Float32: kernelOf[float32](compareNumbers[float32]),
	Float64: kernelOf[float64](compareNumbers[float64]),
}
