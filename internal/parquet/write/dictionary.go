package write

import (
	"sync"

	"github.com/colophon/colophon/internal/vec/codes"
)

// A dictionary numbers distinct values in the order that they first appear.
type dictionary interface {
	// code sets each of dst to the number of that value of src.
	code(dst []uint32, src values)
	// reset forgets the entries.
	reset()
}

// The dictionaries share their entries with the values that made them, which only
// read them, or cut them short once the dictionary takes no more. An empty dictionary
// has no table, so thousands of columns that try one in turn use the same memory.

// tablePools has the tables of int32, of int64 and of bytes.
var tablePools [3]sync.Pool

// takeTable returns an empty table.
func takeTable[T any, P interface {
	*T
	Reset()
}](pool *sync.Pool) P {
	table, ok := pool.Get().(P)
	if !ok {
		table = new(T)
	}
	table.Reset()
	return table
}

// oversized reports whether a table has far more room than its column needed. Such a table
// is dropped, or in time every column would hold one as large as the largest.
func oversized[T any](entries []T) bool { return cap(entries) > 8*len(entries)+4096 }

type numberDictionary[T integer] struct {
	codes   *codes.Integers[T]
	entries *numbers[T]
}

func (*numberDictionary[T]) pool() *sync.Pool { return &tablePools[widthOf[T]()/8] }

func (d *numberDictionary[T]) code(dst []uint32, src values) {
	if d.codes == nil {
		d.codes = takeTable[codes.Integers[T]](d.pool())
	}
	d.codes.Encode(dst, src.(*numbers[T]).v)
	d.entries.v = d.codes.Entries
}

func (d *numberDictionary[T]) reset() {
	if d.codes != nil && !oversized(d.codes.Entries) {
		d.pool().Put(d.codes)
	}
	d.codes, d.entries.v = nil, nil
}

type bytesDictionary struct {
	codes   *codes.Bytes
	entries *byteArrays
}

func (*bytesDictionary) pool() *sync.Pool { return &tablePools[2] }

func (d *bytesDictionary) code(dst []uint32, src values) {
	a := src.(*byteArrays)
	d.codeRange(dst, a.data, a.offsets)
}

// codeRange codes the values of data that lie between offsets.
func (d *bytesDictionary) codeRange(dst []uint32, data []byte, offsets []int32) {
	if d.codes == nil {
		d.codes = takeTable[codes.Bytes](d.pool())
	}
	d.codes.Encode(dst, data, offsets)
	d.entries.data, d.entries.offsets = d.codes.Data, d.codes.Offsets
}

func (d *bytesDictionary) reset() {
	if d.codes == nil {
		return
	}
	if !oversized(d.codes.Offsets) && !oversized(d.codes.Data) {
		d.pool().Put(d.codes)
	}
	d.codes = nil
	d.entries.data, d.entries.offsets = nil, []int32{0}
}
