package arrowio

import (
	"cmp"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
)

// ranges are the elements of some lists, or the bytes of some strings. A null has none.
type ranges struct {
	offsets []int32 // as in a vector, from 0
	first   int     // where the first element is in the array
	starts  []int   // where each slot's are; nil if they follow one another from first
}

// elements returns the slots of a list's child.
func (r *ranges) elements() slots {
	s := slots{n: int(r.offsets[len(r.offsets)-1]), from: r.first}
	if r.starts == nil {
		return s
	}
	s.from = 0
	s.index = make([]int, 0, s.n)
	for i, start := range r.starts {
		for k := range int(r.offsets[i+1] - r.offsets[i]) {
			s.index = append(s.index, start+k)
		}
	}
	return s
}

// A span returns the first element and the size of the slot at a place.
type span func(at int) (start, size int64)

// rangesOf returns those of some slots of an array that has so many elements or bytes.
func rangesOf(data arrow.ArrayData, s slots, limit int) (ranges, error) {
	spanAt, err := spanOf(data)
	if err != nil {
		return ranges{}, err
	}
	r := ranges{offsets: make([]int32, s.n+1)}
	total, hasGaps := int64(0), false
	for i := range s.n {
		if !s.isNull(i) {
			start, size := spanAt(s.at(i))
			if start < 0 || size < 0 || size > int64(limit)-start {
				return ranges{}, errMalformed
			}
			if total == 0 {
				r.first = int(start)
			}
			hasGaps = hasGaps || size > 0 && start != int64(r.first)+total
			total += size
		}
		if total > math.MaxInt32 {
			return ranges{}, errTooMany
		}
		r.offsets[i+1] = int32(total)
	}
	if !hasGaps {
		return r, nil
	}
	r.starts = make([]int, s.n)
	for i := range r.starts {
		if !s.isNull(i) {
			start, _ := spanAt(s.at(i))
			r.starts[i] = int(start)
		}
	}
	return r, nil
}

func spanOf(data arrow.ArrayData) (span, error) {
	switch t := storageOf(data.DataType()).(type) {
	case *arrow.FixedSizeListType:
		return fixedSpan(int64(t.Len())), nil
	case *arrow.FixedSizeBinaryType:
		return fixedSpan(int64(t.ByteWidth)), nil
	case *arrow.ListViewType:
		return viewSpan[int32](data)
	case *arrow.LargeListViewType:
		return viewSpan[int64](data)
	case *arrow.LargeListType, *arrow.LargeStringType, *arrow.LargeBinaryType:
		return offsetSpan[int64](data)
	}
	return offsetSpan[int32](data)
}

func fixedSpan(size int64) span {
	return func(at int) (int64, int64) { return int64(at) * size, size }
}

func offsetSpan[T int32 | int64](data arrow.ArrayData) (span, error) {
	offsets, err := slotBuffer[T](data, 1, 1)
	return func(at int) (int64, int64) { return int64(offsets[at]), int64(offsets[at+1]) - int64(offsets[at]) }, err
}

func viewSpan[T int32 | int64](data arrow.ArrayData) (span, error) {
	starts, startsErr := slotBuffer[T](data, 1, 0)
	sizes, sizesErr := slotBuffer[T](data, 2, 0)
	return func(at int) (int64, int64) { return int64(starts[at]), int64(sizes[at]) }, cmp.Or(startsErr, sizesErr)
}
