package extsort

import (
	"encoding/binary"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/parallel"
	"github.com/colophon/colophon/internal/vec"
)

// rowSizes returns the bytes that a copy of each of b's rows takes, in dst's memory.
func rowSizes(dst []int64, b *column.Batch) []int64 {
	dst = vec.Resize(dst, b.Len)
	clear(dst)
	fixed := addSizes(dst, b.Columns)
	for i := range dst {
		dst[i] += fixed
	}
	return dst
}

// addSizes adds the sizes that vary from row to row, and returns the rest.
func addSizes(dst []int64, vectors []column.Vector) (fixed int64) {
	for c := range vectors {
		v := &vectors[c]
		switch s := vec.StorageOf(v.Type); {
		case s == vec.Struct:
			fixed += addSizes(dst, v.Children)
		case s == vec.Bytes && v.Dict == nil:
			fixed += 4
			for i := range dst {
				dst[i] += int64(v.Offsets[i+1] - v.Offsets[i])
			}
		case s == vec.Bytes || s == vec.List:
			for i := range dst {
				dst[i] += rangeSize(v, i, i+1)
			}
		default:
			fixed += int64(max(s.Width(), 1))
		}
	}
	return fixed
}

func rangeSize(v *column.Vector, from, to int) int64 {
	s := vec.StorageOf(v.Type)
	size := int64(to-from) * int64(max(s.Width(), 1))
	if s == vec.Bytes || s == vec.List {
		size *= 4
	}
	switch {
	case v.Dict != nil:
		for _, code := range v.Codes[from:to] {
			size += int64(v.Dict.Offsets[code+1] - v.Dict.Offsets[code])
		}
	case s == vec.Bytes:
		size += int64(v.Offsets[to] - v.Offsets[from])
	case s == vec.List:
		from, to = int(v.Offsets[from]), int(v.Offsets[to])
	}
	for i := range v.Children {
		size += rangeSize(&v.Children[i], from, to)
	}
	return size
}

// capacity returns about the bytes of memory that vectors hold.
func capacity(vectors []column.Vector) (n int64) {
	for i := range vectors {
		v := &vectors[i]
		n += int64(v.Len*vec.StorageOf(v.Type).Width()) + int64(cap(v.Data)) + 4*int64(cap(v.Offsets)) + capacity(v.Children)
	}
	return n
}

// reserve gives the empty vector v room for what like holds. If it must allocate,
// it takes a little more.
func reserve(v, like *column.Vector) {
	if s := vec.StorageOf(v.Type); s.Width() > 0 {
		kernels[s].extend(v, like.Len+like.Len/64)
		v.Len = 0
	}
	v.Data, v.Offsets = withRoom(v.Data, len(like.Data)+shortValue), withRoom(v.Offsets, len(like.Offsets))
	for i := range v.Children {
		reserve(&v.Children[i], &like.Children[i])
	}
}

func withRoom[T any](s []T, n int) []T {
	if cap(s) >= n {
		return s
	}
	return append(make([]T, 0, n+n/32), s...)
}

// Values of up to this many bytes are copied as that many, which is faster.
const shortValue = 32

// emitPicks emits the picked rows of chunks, if there are any, and forgets them.
func (s *Sorter) emitPicks(chunks []*chunk, emit func(*column.Batch) error) error {
	if len(s.picks) == 0 {
		return nil
	}
	s.out.Reset()
	s.gather(s.out, chunks, s.picks)
	s.picks = s.picks[:0]
	return emit(s.out)
}

// gather fills the empty batch dst with the picked rows of chunks.
func (s *Sorter) gather(dst *column.Batch, chunks []*chunk, picks []pick) {
	goroutines := 1
	if len(picks) >= blockRows/4 {
		goroutines = s.Concurrency
	}
	_ = parallel.Each(len(dst.Columns), goroutines, func(c int) error {
		sources := make([]*column.Vector, len(chunks))
		for i := range chunks {
			sources[i] = &chunks[i].Columns[c]
		}
		interleave(&dst.Columns[c], sources, picks)
		return nil
	})
	dst.Len = len(picks)
}

// interleave fills the empty vector dst with the picked slots of sources.
func interleave(dst *column.Vector, sources []*column.Vector, picks []pick) {
	switch s := vec.StorageOf(dst.Type); s {
	case vec.List:
		for _, p := range picks {
			vec.AppendRange(dst, sources[p.chunk], int(p.slot), int(p.slot)+1, vec.Own)
		}
		return
	case vec.Bytes:
		interleaveBytes(dst, sources, picks)
	case vec.Struct, vec.None:
		members := make([]*column.Vector, len(sources))
		for c := range dst.Children {
			for i, v := range sources {
				members[i] = &v.Children[c]
			}
			interleave(&dst.Children[c], members, picks)
		}
		vec.AddSlots(dst, len(picks))
	default:
		kernels[s].interleave(dst, sources, picks)
	}
	if slices.ContainsFunc(sources, func(v *column.Vector) bool { return len(v.Valid) > 0 }) {
		for i, p := range picks {
			if sources[p.chunk].IsNull(int(p.slot)) {
				vec.SetNull(dst, i)
			}
		}
	}
}

// interleaveBytes makes two passes, so that the reads of each, which mostly miss
// the cache, do not wait for each other.
func interleaveBytes(dst *column.Vector, sources []*column.Vector, picks []pick) {
	const stride, short = 256, shortValue
	var starts [stride]int32
	dst.Offsets = vec.Resize(dst.Offsets, len(picks)+1)
	dst.Offsets[0] = 0
	for from := 0; from < len(picks); from += stride {
		some := picks[from:min(from+stride, len(picks))]
		ends, at := dst.Offsets[from+1:][:len(some)], dst.Offsets[from]
		end := at
		for i, p := range some {
			offsets := sources[p.chunk].Offsets[p.slot:][:2]
			starts[i], end = offsets[0], end+offsets[1]-offsets[0]
			ends[i] = end
		}
		data := slices.Grow(dst.Data, int(end-at)+short)[:int(end)+short]
		for i, p := range some {
			if src := sources[p.chunk].Data[starts[i]:]; ends[i]-at <= short && len(src) >= short {
				value := [short]byte(src)
				*(*[short]byte)(data[at:]) = value
			} else {
				copy(data[at:ends[i]], src)
			}
			at = ends[i]
		}
		dst.Data = data[:end]
	}
	vec.AddSlots(dst, len(picks))
}

// A kernel is the operations on one Go type of value.
type kernel struct {
	words      func(dst []uint64, v *column.Vector)
	interleave func(dst *column.Vector, sources []*column.Vector, picks []pick)
	values     func(v *column.Vector) any        // column.Values
	extend     func(v *column.Vector, n int) any // column.Extend
}

func kernelOf[T column.Value](words func([]uint64, *column.Vector)) kernel {
	return kernel{
		words: words,
		interleave: func(dst *column.Vector, sources []*column.Vector, picks []pick) {
			values := make([][]T, len(sources))
			for i, v := range sources {
				values[i] = column.Values[T](*v)
			}
			out := column.Extend[T](dst, len(picks))
			for i, p := range picks {
				out[i] = values[p.chunk][p.slot]
			}
		},
		values: func(v *column.Vector) any { return column.Values[T](*v) },
		extend: func(v *column.Vector, n int) any { return column.Extend[T](v, n) },
	}
}

var kernels = [...]kernel{
	vec.None:    {words: func(dst []uint64, _ *column.Vector) { clear(dst) }},
	vec.Bool:    kernelOf[bool](boolWords),
	vec.Int8:    kernelOf[int8](signedWords[int8]),
	vec.Int16:   kernelOf[int16](signedWords[int16]),
	vec.Int32:   kernelOf[int32](signedWords[int32]),
	vec.Int64:   kernelOf[int64](signedWords[int64]),
	vec.Uint8:   kernelOf[uint8](unsignedWords[uint8]),
	vec.Uint16:  kernelOf[uint16](unsignedWords[uint16]),
	vec.Uint32:  kernelOf[uint32](unsignedWords[uint32]),
	vec.Uint64:  kernelOf[uint64](unsignedWords[uint64]),
	vec.Float32: kernelOf[float32](floatWords[float32]),
	vec.Float64: kernelOf[float64](floatWords[float64]),
}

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
