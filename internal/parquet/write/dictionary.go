package write

import (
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
// read them, or cut them short once the dictionary takes no more.

type numberDictionary[T integer] struct {
	codes   codes.Integers[T]
	entries *numbers[T]
}

func (d *numberDictionary[T]) code(dst []uint32, src values) {
	d.codes.Encode(dst, src.(*numbers[T]).v)
	d.entries.v = d.codes.Entries
}

func (d *numberDictionary[T]) reset() {
	d.codes.Reset()
	d.entries.v = d.codes.Entries
}

type bytesDictionary struct {
	codes   codes.Bytes
	entries *byteArrays
}

func (d *bytesDictionary) code(dst []uint32, src values) {
	a := src.(*byteArrays)
	d.codeRange(dst, a.data, a.offsets)
}

// codeRange codes the values of data that lie between offsets.
func (d *bytesDictionary) codeRange(dst []uint32, data []byte, offsets []int32) {
	d.codes.Encode(dst, data, offsets)
	d.entries.data, d.entries.offsets = d.codes.Data, d.codes.Offsets
}

func (d *bytesDictionary) reset() {
	d.codes.Reset()
	d.entries.data, d.entries.offsets = d.codes.Data, d.codes.Offsets
}
