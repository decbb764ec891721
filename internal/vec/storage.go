// Package vec holds the operations on vectors and schemas that the formats, the
// scan engine and the text forms share.
package vec

import (
	"cmp"
	"slices"

	"github.com/colophon/colophon/columnar/column"
)

// A Storage is how a vector holds its type's values.
type Storage uint8

// The storages. Those from Bool to Float64 are Go types for column.Values.
const (
	None Storage = iota // the Null kind
	Bool
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	Bytes
	List // a list or a map
	Struct
)

// MaxInt64Precision is the most digits of a decimal that is held as an int64.
const MaxInt64Precision = 18

// StorageOf returns the storage of t.
func StorageOf(t *column.Type) Storage {
	switch t.Kind {
	case column.Null:
		return None
	case column.Bool:
		return Bool
	case column.Int8:
		return Int8
	case column.Int16:
		return Int16
	case column.Int32, column.Date:
		return Int32
	case column.Int64, column.Time, column.Timestamp:
		return Int64
	case column.Uint8:
		return Uint8
	case column.Uint16:
		return Uint16
	case column.Uint32:
		return Uint32
	case column.Uint64:
		return Uint64
	case column.Float16, column.Float32:
		return Float32
	case column.Float64:
		return Float64
	case column.Decimal:
		if t.Precision <= MaxInt64Precision {
			return Int64
		}
	case column.List, column.Map:
		return List
	case column.Struct:
		return Struct
	}
	return Bytes
}

// Width returns the bytes in one value of a Go type, and 0 for other storages.
func (s Storage) Width() int {
	return int([Struct + 1]uint8{
		Bool: 1, Int8: 1, Uint8: 1, Int16: 2, Uint16: 2,
		Int32: 4, Uint32: 4, Float32: 4, Int64: 8, Uint64: 8, Float64: 8,
	}[s])
}

// Size returns the bytes that v's slots take, without a dictionary's entries.
func Size(v *column.Vector) int64 {
	n := int64(v.Len)*int64(StorageOf(v.Type).Width()) +
		8*int64(len(v.Valid)) + 4*int64(len(v.Offsets)+len(v.Codes)) + int64(len(v.Data))
	for i := range v.Children {
		n += Size(&v.Children[i])
	}
	return n
}

// CloneFields returns a deep copy of fields.
func CloneFields(fields []column.Field) []column.Field {
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].Type.Fields = CloneFields(fields[i].Type.Fields)
	}
	return fields
}

// RangeSize returns about the memory that a copy of some slots of v takes.
func RangeSize(v *column.Vector, from, to int, mode Mode) int64 {
	size := int64(cmp.Or(StorageOf(v.Type).Width(), 4)) * int64(to-from)
	switch {
	case v.Dict != nil:
		for i := from; i < to && mode == Own; i++ {
			size += int64(len(v.Bytes(i)))
		}
	case len(v.Offsets) > 0 && from < to:
		from, to = int(v.Offsets[from]), int(v.Offsets[to])
		if len(v.Children) == 0 {
			return size + int64(to-from)
		}
	}
	for i := range v.Children {
		size += RangeSize(&v.Children[i], from, to, mode)
	}
	return size
}

// ExpandedSize returns the bytes that the dictionary codes in some slots of v stand for.
func ExpandedSize(v *column.Vector, from, to int) (size int64) {
	switch {
	case v.Dict != nil && len(v.Valid) == 0:
		offsets := v.Dict.Offsets
		for _, code := range v.Codes[from:to] {
			size += int64(offsets[code+1] - offsets[code])
		}
	case v.Dict != nil:
		for i := from; i < to; i++ {
			size += int64(len(v.Bytes(i)))
		}
	case len(v.Children) > 0 && len(v.Offsets) > 0:
		from, to = int(v.Offsets[from]), int(v.Offsets[to])
	}
	for i := range v.Children {
		size += ExpandedSize(&v.Children[i], from, to)
	}
	return size
}
