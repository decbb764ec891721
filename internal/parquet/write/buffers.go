package write

import (
	"math/bits"
	"sync"
)

// An element is what the buffers of an open page hold.
type element interface {
	uint8 | int32 | uint32 | int64
}

// bufferPools has, for each element type, a pool for each power of two. A chunk holds
// buffers only while its row group is open, so an idle column costs next to nothing.
var bufferPools [4][bits.UintSize]sync.Pool

func poolOf[T element](class int) *sync.Pool {
	switch any(T(0)).(type) {
	case uint8:
		return &bufferPools[0][class]
	case int32:
		return &bufferPools[1][class]
	case uint32:
		return &bufferPools[2][class]
	}
	return &bufferPools[3][class]
}

// extend lengthens s by n elements of any contents, and returns those too. It may
// release s, so nothing else may refer to that.
func extend[T element](s []T, n int) (all, added []T) {
	start := len(s)
	if n > cap(s)-start {
		s = enlarge(s, start+n)
	}
	return s[:start+n], s[start : start+n]
}

func enlarge[T element](s []T, n int) []T {
	const largestClass = 24 // a huge row's buffer is neither rounded up nor kept
	class := bits.Len(uint(n - 1))
	if class > largestClass {
		return append(make([]T, 0, max(n, len(s)+len(s)/4)), s...)
	}
	var larger []T
	if pooled, ok := poolOf[T](class).Get().(*[]T); ok {
		larger = *pooled
	} else {
		larger = make([]T, 0, 1<<class)
	}
	larger = append(larger, s...)
	release(s)
	return larger
}

// another returns an empty buffer with room for as much as s holds.
func another[T element](s []T) []T {
	fresh, _ := extend[T](nil, len(s))
	return fresh[:0]
}

// release gives s's memory to other buffers, and returns nil. One that append has grown
// is dropped: the next of its size would not find it, so such buffers would pile up.
func release[T element](s []T) []T {
	const fewest, most = 64, 1 << 24
	if cap(s) >= fewest && cap(s) <= most && bits.OnesCount(uint(cap(s))) == 1 {
		poolOf[T](bits.Len(uint(cap(s))) - 1).Put(new(s[:0]))
	}
	return nil
}
