package spill

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// RowSizes returns the bytes that a copy of each of b's rows takes, in dst's memory.
func RowSizes(dst []int64, b *column.Batch) []int64 {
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
		case s == vec.Bytes:
			fixed += 4
			offsets := v.Dict.Offsets
			for i, code := range v.Codes[:len(dst)] {
				dst[i] += int64(offsets[code+1] - offsets[code])
			}
		case s == vec.List:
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

// Capacity returns about the bytes of memory that vectors hold.
func Capacity(vectors []column.Vector) (n int64) {
	for i := range vectors {
		v := &vectors[i]
		n += int64(v.Len*vec.StorageOf(v.Type).Width()) + int64(cap(v.Data)) + 4*int64(cap(v.Offsets)) + Capacity(v.Children)
	}
	return n
}

// Reserve gives the empty vector v room for so many times what like holds. If it must allocate,
// it takes a little more.
func Reserve(v, like *column.Vector, times int) {
	if s := vec.StorageOf(v.Type); s.Width() > 0 {
		kernels[s].extend(v, times*(like.Len+like.Len/64))
		v.Len = 0
	}
	v.Data = withRoom(v.Data, times*len(like.Data)+Slack)
	v.Offsets = withRoom(v.Offsets, times*len(like.Offsets))
	for i := range v.Children {
		Reserve(&v.Children[i], &like.Children[i], times)
	}
}

func withRoom[T any](s []T, n int) []T {
	if cap(s) >= n {
		return s
	}
	return append(make([]T, 0, n+n/32), s...)
}

// Slack is the spare room that [Reserve] leaves after a vector's bytes.
const Slack = 32
