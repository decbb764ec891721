package arrowio

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// A lease is the memory of one column of a record. It is the allocator of that column's buffers,
// so that it learns when the last is released and can go back to its pool. One whose buffers
// are never released is left to the garbage collector.
type lease struct {
	memory.GoAllocator // for a caller who resizes a buffer

	pool *sync.Pool
	refs atomic.Int32 // buffers, and one for whoever makes them

	vector  column.Vector // taken from the scan, and given back for a later one
	borrows bool          // some buffer is the memory of the vector that is being exported
	scratch [][]byte      // for what is converted
	used    int           // of scratch
	room    int64         // bytes that the record may yet expand to
}

func newLease(pool *sync.Pool, room int64) *lease {
	l, ok := pool.Get().(*lease)
	if !ok {
		l = &lease{pool: pool}
	}
	l.refs.Store(1)
	l.borrows = false
	l.used = 0
	l.room = room
	return l
}

// Free implements memory.Allocator.
func (l *lease) Free([]byte) { l.release() }

func (l *lease) release() {
	if l.refs.Add(-1) == 0 {
		l.pool.Put(l)
	}
}

// spend counts bytes that the scan's memory limit has not.
func (l *lease) spend(size int64) error {
	if size > l.room || size > math.MaxInt32-copySlack {
		return errTooLarge
	}
	l.room -= size
	return nil
}

// allocate returns n values of any content.
func allocate[T arrow.FixedWidthType | arrow.ViewHeader](l *lease, n int) []T {
	if l.used == len(l.scratch) {
		l.scratch = append(l.scratch, nil)
	}
	var one [1]T
	size := n * len(arrow.GetBytes(one[:]))
	b := &l.scratch[l.used]
	l.used++
	if len(*b) < size {
		*b = make([]byte, (size+size/8+63)&^63) // a size that Go aligns for any T
	}
	return arrow.GetData[T]((*b)[:size:size])
}

// bufferOf returns a buffer of values that l has allocated.
func bufferOf[T arrow.FixedWidthType | arrow.ViewHeader](l *lease, values []T) *memory.Buffer {
	l.refs.Add(1)
	return memory.NewBufferWithAllocator(arrow.GetBytes(values[:len(values):len(values)]), l)
}

// borrow returns a buffer of values that belong to the vector.
func borrow[T arrow.FixedWidthType](l *lease, values []T) *memory.Buffer {
	l.borrows = true
	return bufferOf(l, values)
}

// reserve readies v to be filled with rows like those of last. Growing as it is filled would
// copy them, and leave a retained record with up to twice the memory.
//
// It gives v new memory for its bytes. Arrow's arrays return Go strings that point into the
// old, and programs keep those, as in the keys of a map.
func reserve(v, last *column.Vector, isElement bool) {
	v.Reset(last.Type)
	if !vec.SignedBytes(v.Type) {
		v.Data = nil
	}
	if len(last.Data) > 0 {
		v.Data = slices.Grow(v.Data, len(last.Data)+len(last.Data)/8)
	}
	n := last.Len
	if isElement {
		n += n / 8
	}
	if s := vec.StorageOf(v.Type); s < vec.Bytes && reservers[s] != nil {
		reservers[s](v, n)
	}
	if len(last.Offsets) > 0 {
		v.Offsets = slices.Grow(v.Offsets, n)
	}
	for i := range v.Children {
		reserve(&v.Children[i], &last.Children[i], isElement || v.Type.Kind != column.Struct)
	}
}

// reservers has the numbers that are common and large enough to matter.
var reservers = [vec.Bytes]func(*column.Vector, int){
	vec.Int32: reserveValues[int32], vec.Int64: reserveValues[int64], vec.Float32: reserveValues[float32], vec.Float64: reserveValues[float64],
}

func reserveValues[T column.Value](v *column.Vector, n int) {
	column.Extend[T](v, n)
	v.Reset(v.Type)
}
