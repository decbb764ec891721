// Package format is the contract between the engine and a file format.
//
// A [Driver] is a format: it knows its files, opens them, and makes a [Writer]. A
// [Catalog] is a kind of folder: it says which files are live.
//
// A [File] is a sequence of groups: Parquet's row groups or CarbonData's
// blocklets. The engine chooses groups by their [Bounds], opens each as a
// [Group], lets the format narrow the rows by its indexes, and then drives one
// [Reader] for each top-level column, on as many goroutines as it likes.
//
// A leaf is a column that is not a list, map or struct. Leaves are numbered
// depth first through File.Schema. Rows are numbered from 0 within their group.
// Formats put the part, column and offset into errors; the engine adds the file.
package format

import (
	"errors"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
)

// An Input is a file's bytes, for the length of one open or one scan. It is
// safe for concurrent use.
type Input interface {
	// ReadAt fills p or fails. A range outside the file matches ErrCorrupt.
	ReadAt(p []byte, off int64) error
	Size() int64
}

// An Env is what a format may use while it opens a file or reads a group.
type Env struct {
	Input
	*memory.Budget
	// SkipChecksums turns off the checking of checksums.
	SkipChecksums bool
	// Helpers is nil if there can be none.
	Helpers Helpers
	// Reread is set while a local file is being opened. It reads like ReadAt for as
	// long as the table is open, so that large metadata need not stay in memory.
	Reread func(p []byte, off int64) error
}

// A File is the parsed metadata of one file. It is safe for concurrent use,
// keeps no Env, and has checked that no row count is negative or overflows.
type File interface {
	// Schema has passed vec.CheckSchema, but for names, which may repeat.
	Schema() column.Schema
	Metadata() []KeyValue
	Groups() int
	Rows(group int) int64

	// Bounds returns a slot for each group, or nil if there are no bounds that
	// can be trusted. It makes no request, and the engine caches the result. The leaf
	// is not below a list or map.
	Bounds(leaf int) (*Bounds, error)

	// Open starts reading a group. It is cheap: work waits until it is needed.
	Open(group int, env *Env) (Group, error)
}

// A Numbered file knows more about its field ids.
type Numbered interface {
	// HasPositionalIDs reports whether its writer only counted the fields, so that
	// the ids mean nothing in another file.
	HasPositionalIDs() bool
}

// ErrWrongIndex is a group's or a reader's error for an index that disagrees with the
// data. The File will not use that index again, so the engine opens the group anew.
var ErrWrongIndex = errors.New("an index does not agree with the data")

// A KeyValue is an entry of a file's own metadata.
type KeyValue struct {
	Key, Value string
	NoValue    bool // the file has the key alone
}

// A Group is one scan's view of a row group or blocklet. Its own methods are
// called from one goroutine at a time, and before any of its readers is used.
type Group interface {
	// Narrow returns a subset of rows that has every one where the leaf
	// satisfies p. It uses what is cheaper than decoding the column: page
	// bounds, Bloom filters, dictionaries, sort order and inverted indexes. The
	// leaf is not below a list or map. Narrow does not change rows.
	Narrow(leaf int, p Predicate, rows Ranges) (Ranges, error)

	// Headers appends the scattered bytes that Extents is going to read, so that a
	// slow source can fetch those of all the columns at once. It reads nothing.
	Headers(dst []Extent, p *Projection, rows Ranges) []Extent

	// Extents appends the bytes that Column(p, rows) is going to read, so that a
	// slow source can fetch them together. It is not called for local files. A
	// read outside the extents still works, but costs a request.
	Extents(dst []Extent, p *Projection, rows Ranges) ([]Extent, error)

	// Column returns a reader at row 0 that will be asked only for rows in rows.
	// It should read nothing before its first Read. A column may be opened more
	// than once. Different readers are used at the same time.
	Column(p *Projection, rows Ranges) (Reader, error)

	// Verify decodes the whole group, and checks its checksums, counts, bounds
	// and indexes against the data.
	Verify() error

	// Close returns the memory of the group and its readers to the budget.
	Close()
}

// A Reader decodes one top-level column of a group, from front to back.
type Reader interface {
	// Read resets v to the projection's type and fills it with the next rows: n
	// of them, or fewer but at least one. It stops short only when it must: when
	// v holds about maxBytes of strings and elements, or where a dictionary gives
	// way to plain values. Before one row takes v past maxBytes, Read asks
	// Budget.Fits. The engine never asks for rows past the group's end.
	//
	// v owns its memory, except for Dict, which stays unchanged until the Group
	// is closed. Each dictionary has a newly allocated Vector, with at least one
	// entry, so that the pointer identifies it; its buffers may be pooled.
	Read(v *column.Vector, n, maxBytes int) error

	// Skip passes over n rows. Pages that hold only skipped rows are not
	// decompressed and, if the file has an index of them, not read.
	Skip(n int64) error
}

// A Projection chooses a field of a file's schema and some of its descendants.
type Projection struct {
	Index int // of the field among its parent's in the file's schema
	Leaf  int // the first leaf of that field in the file's schema, chosen or not

	// Type is the type to deliver, and has a field for each of Children. It has
	// the file's kind, except that a map whose keys alone are chosen is a list.
	Type     *column.Type
	Children []Projection // in the file's order; at least one, if the field has any
}

// Whole returns the projections of all of fields, the first of which starts at
// the given leaf, and the number of the leaf after them.
func Whole(fields []column.Field, leaf int) ([]Projection, int) {
	all := make([]Projection, len(fields))
	for i := range fields {
		p := Projection{Index: i, Leaf: leaf, Type: &fields[i].Type}
		if !vec.Nested(p.Type) {
			leaf++
		} else {
			p.Children, leaf = Whole(p.Type.Fields, leaf)
		}
		all[i] = p
	}
	return all, leaf
}

// An Extent is a range of bytes in a file.
type Extent struct{ Offset, Length int64 }

// Leaves returns the number of leaves in t.
func Leaves(t *column.Type) (n int) {
	if !vec.Nested(t) {
		return 1
	}
	for i := range t.Fields {
		n += Leaves(&t.Fields[i].Type)
	}
	return n
}

// CheckExtent returns ErrCorrupt unless n bytes at off lie in a file of that size.
func CheckExtent(off, n, size int64) error {
	if off < 0 || n < 0 || off > size || n > size-off {
		return fault.Corrupt("%d bytes at offset %d lie outside the file's %d bytes", n, off, size)
	}
	return nil
}
