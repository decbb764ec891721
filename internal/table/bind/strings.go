package bind

import (
	"slices"
	"unicode/utf8"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// Most strings are short, and their lengths vary, so that a loop over them spends its time on
// branches that were not foreseen. The kernels, which are assembly or do nothing, take each
// short string in one step. They stop at any other, and leave it to the loops here.

// shortString is the most bytes of a string that a kernel takes.
const shortString = 64

// measureText returns the bytes of some strings, and whether all are UTF-8.
func measureText(src cells) (size int64, isValid bool) {
	for i := 0; i < src.n; i++ {
		var skipped int
		i, skipped = skipASCII(src, i)
		size += int64(skipped)
		if i == src.n {
			break
		}
		s := *at[string](src, i)
		if !utf8.ValidString(s) {
			return 0, false
		}
		size += int64(len(s))
	}
	return size, true
}

func (e *encoder) addStrings(v *column.Vector, src cells, nulls []bool) *mismatch {
	data, start := v.Data, len(v.Data)
	n := len(v.Offsets)
	v.Offsets = slices.Grow(v.Offsets, src.n)[:n+src.n]
	offsets := v.Offsets[n:]
	for i := 0; i < src.n; i++ {
		data, i = appendShort(data, offsets, src, i)
		if i == src.n {
			break
		}
		s := *at[string](src, i)
		if len(s) > e.room-(len(data)-start) {
			return &mismatch{err: errFull}
		}
		data = append(slices.Grow(data, len(s)+shortString), s...)
		offsets[i] = int32(len(data))
	}
	if m := e.take(len(data)-start, 1); m != nil {
		return m
	}
	v.Data = data
	vec.AddSlots(v, src.n)
	markNulls(v, nulls)
	return nil
}
