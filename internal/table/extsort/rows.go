package extsort

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/parallel"
	"github.com/colophon/colophon/internal/table/spill"
	"github.com/colophon/colophon/internal/vec"
)

// Values of up to this many bytes are copied as that many, which is faster.
const shortValue = spill.Slack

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
