// Package arrow reads and writes the schema message of Apache Arrow's IPC format.
// Arrow's Parquet writers store one in the footer, to say what Parquet's own types
// cannot: time zones, durations, categoricals and extension types.
//
// The message is a FlatBuffer. Slot numbers and defaults here are those of Arrow's
// Message.fbs and Schema.fbs.
package arrow

import "github.com/colophon/colophon/columnar/column"

// Key is where a Parquet footer has the message, in base64.
const Key = "ARROW:schema"

// A Schema is a table's fields and its key-value pairs.
type Schema struct {
	Fields   []Field
	Metadata []Pair
}

// A Pair is an entry of a schema's or a field's metadata.
type Pair struct{ Key, Value string }

// A Field is a column, or a part of one. A Map has one child, which is a struct of
// the key and the value.
type Field struct {
	Name       string
	Nullable   bool
	Type       Type // of the values, even if they are in a dictionary
	Dictionary *Dictionary
	Children   []Field
	Metadata   []Pair
}

// A Dictionary marks a field as categorical.
type Dictionary struct {
	Index   Type
	Ordered bool // the order of the entries is that of the categories
}

// A Kind is a member of the union Type.
type Kind uint8

// The kinds.
const (
	Null Kind = iota + 1
	Int
	FloatingPoint
	Binary
	Utf8
	Bool
	Decimal
	Date
	Time
	Timestamp
	Interval
	List
	Struct
	union // has no Parquet form
	FixedSizeBinary
	FixedSizeList
	Map
	Duration
	LargeBinary
	LargeUtf8
	LargeList
	RunEndEncoded
	BinaryView
	Utf8View
	ListView
	LargeListView
)

// The units of a Time, a Timestamp or a Duration.
const (
	Second = iota
	Millisecond
	Microsecond
	Nanosecond
)

// A Type is a kind and its parameters. Those that the kind does not use are zero.
type Type struct {
	Kind Kind
	// Unit is one of the constants above. For a Date it is 0 for days and 1 for
	// milliseconds, and for an Interval the number of its layout.
	Unit int32
	// Width is the bits of an Int, a Decimal or a Time, the bytes of a
	// FixedSizeBinary, or the elements of a FixedSizeList.
	Width int32
	// Precision is a Decimal's digits, or 0, 1 or 2 for floats of 16, 32 or 64 bits.
	Precision, Scale int32
	// Flag is 1 for an Int that is signed, and for a Map whose keys are sorted.
	Flag int32
	Zone string // of a Timestamp that is an instant
}

// A parameter is a slot of a type's table.
type parameter struct {
	value    *int32
	size     int
	fallback int32 // if the slot is absent
}

// parameters returns the slots of t's table, in order, but for a Timestamp's zone.
func (t *Type) parameters() []parameter {
	switch t.Kind {
	case Int:
		return []parameter{{&t.Width, 4, 0}, {&t.Flag, 1, 0}}
	case FloatingPoint:
		return []parameter{{&t.Precision, 2, 0}}
	case Decimal:
		return []parameter{{&t.Precision, 4, 0}, {&t.Scale, 4, 0}, {&t.Width, 4, 128}}
	case Date, Duration:
		return []parameter{{&t.Unit, 2, Millisecond}}
	case Time:
		return []parameter{{&t.Unit, 2, Millisecond}, {&t.Width, 4, 32}}
	case Timestamp, Interval:
		return []parameter{{&t.Unit, 2, 0}}
	case FixedSizeBinary, FixedSizeList:
		return []parameter{{&t.Width, 4, 0}}
	case Map:
		return []parameter{{&t.Flag, 1, 0}}
	}
	return nil
}

// IsList reports whether t is one of the kinds of list.
func (t Type) IsList() bool {
	return t.Kind == List || t.Kind == LargeList || t.Kind == FixedSizeList || t.Kind == ListView || t.Kind == LargeListView
}

// Int32 is the usual type of a dictionary's indexes.
var Int32 = Type{Kind: Int, Width: 32, Flag: 1}

var plainTypes = map[column.Kind]Type{
	column.Null: {Kind: Null}, column.Bool: {Kind: Bool},
	column.Int8: {Kind: Int, Width: 8, Flag: 1}, column.Int16: {Kind: Int, Width: 16, Flag: 1},
	column.Int32: Int32, column.Int64: {Kind: Int, Width: 64, Flag: 1},
	column.Uint8: {Kind: Int, Width: 8}, column.Uint16: {Kind: Int, Width: 16},
	column.Uint32: {Kind: Int, Width: 32}, column.Uint64: {Kind: Int, Width: 64},
	column.Float16: {Kind: FloatingPoint}, column.Float32: {Kind: FloatingPoint, Precision: 1}, column.Float64: {Kind: FloatingPoint, Precision: 2},
	column.Date: {Kind: Date}, column.WideTimestamp: {Kind: Timestamp, Unit: Nanosecond},
	column.String: {Kind: Utf8}, column.Enum: {Kind: Utf8}, column.JSON: {Kind: Utf8},
	column.UUID: {Kind: FixedSizeBinary, Width: 16}, column.Interval: {Kind: FixedSizeBinary, Width: 12},
	column.List: {Kind: List}, column.Map: {Kind: Map}, column.Struct: {Kind: Struct},
}

// TypeOf returns the type that says no more of a column than t does.
func TypeOf(t *column.Type) Type {
	if plain, ok := plainTypes[t.Kind]; ok {
		return plain
	}
	unit := int32(t.Unit-column.Millis) + Millisecond
	switch {
	case t.Kind == column.Decimal && t.Precision > 38:
		return Type{Kind: Decimal, Precision: int32(t.Precision), Scale: int32(t.Scale), Width: 256}
	case t.Kind == column.Decimal:
		return Type{Kind: Decimal, Precision: int32(t.Precision), Scale: int32(t.Scale), Width: 128}
	case t.Kind == column.Time && unit == Millisecond:
		return Type{Kind: Time, Unit: unit, Width: 32}
	case t.Kind == column.Time:
		return Type{Kind: Time, Unit: unit, Width: 64}
	case t.Kind == column.Timestamp && t.UTC:
		return Type{Kind: Timestamp, Unit: unit, Zone: "UTC"}
	case t.Kind == column.Timestamp:
		return Type{Kind: Timestamp, Unit: unit}
	case t.Kind == column.FixedBinary:
		return Type{Kind: FixedSizeBinary, Width: int32(t.Length)}
	}
	return Type{Kind: Binary}
}
