package column

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/colophon/colophon/gen/parquet"
)

// A Kind is what a column's values mean. Each kind's comment says how a
// [Vector] holds them: as a Go type for [Values], as [Vector.Bytes], or in
// children.
type Kind uint8

// The kinds. Later releases may add more.
const (
	Null          Kind = iota + 1 // no values: every slot is null
	Bool                          // bool
	Int8                          // int8
	Int16                         // int16
	Int32                         // int32
	Int64                         // int64
	Uint8                         // uint8
	Uint16                        // uint16
	Uint32                        // uint32
	Uint64                        // uint64
	Float16                       // float32 that a half-precision float holds exactly
	Float32                       // float32
	Float64                       // float64
	Decimal                       // unscaled: int64 up to precision 18, else big-endian two's complement bytes
	Date                          // int32 days since 1970-01-01
	Time                          // int64 units since midnight
	Timestamp                     // int64 units since 1970-01-01T00:00
	WideTimestamp                 // 12 bytes, big-endian: int64 seconds since 1970, uint32 nanoseconds; see Vector.Time
	String                        // bytes, meant to be UTF-8
	Enum                          // bytes, meant to be UTF-8
	JSON                          // bytes, meant to be UTF-8
	Binary                        // bytes
	FixedBinary                   // Length bytes
	UUID                          // 16 bytes
	BSON                          // bytes
	Interval                      // 12 bytes: months, days and milliseconds as little-endian uint32
	Geometry                      // bytes, in well-known binary
	Geography                     // bytes, in well-known binary
	List                          // offsets into one child
	Map                           // offsets into two children, keys and values
	Struct                        // a child for each member
)

var kindNames = [...]string{
	Null: "null", Bool: "bool", Int8: "int8", Int16: "int16", Int32: "int32", Int64: "int64",
	Uint8: "uint8", Uint16: "uint16", Uint32: "uint32", Uint64: "uint64",
	Float16: "float16", Float32: "float32", Float64: "float64", Decimal: "decimal",
	Date: "date", Time: "time", Timestamp: "timestamp", WideTimestamp: "wide_timestamp",
	String: "string", Enum: "enum", JSON: "json", Binary: "binary", FixedBinary: "fixed", UUID: "uuid",
	BSON: "bson", Interval: "interval", Geometry: "geometry", Geography: "geography",
	List: "list", Map: "map", Struct: "struct",
}

// String returns the kind's name in schema text.
func (k Kind) String() string {
	if k == 0 || int(k) >= len(kindNames) {
		return "Kind(" + strconv.Itoa(int(k)) + ")"
	}
	return kindNames[k]
}

// A Unit is the resolution of a [Time] or [Timestamp].
type Unit uint8

// The units.
const (
	Millis Unit = iota + 1
	Micros
	Nanos
)

// String returns "ms", "us" or "ns".
func (u Unit) String() string {
	if u < Millis || u > Nanos {
		return "Unit(" + strconv.Itoa(int(u)) + ")"
	}
	return [...]string{Millis: "ms", Micros: "us", Nanos: "ns"}[u]
}

// A Type is a kind and its parameters. Those that the kind does not use are zero.
type Type struct {
	Kind Kind
	Unit Unit // of a Time or Timestamp
	UTC  bool // a Time or Timestamp is in UTC, not on some local clock

	Precision, Scale int // of a Decimal: all digits, and those after the point
	Length           int // of a FixedBinary

	// Fields holds a Struct's members, a List's one field "element", or a Map's
	// two fields "key" and "value".
	Fields []Field

	// Origin is an opaque note of how a file stored this type, and nil if that was the
	// usual way. A writer of the same format stores it that way again. Compare types with
	// [Type.Equal], which ignores it.
	Origin any `json:"-"`
}

// A Field is a named column, or a part of one.
type Field struct {
	Name     string
	Type     Type
	Nullable bool
	HasID    bool
	ID       int32 // a number that table formats use in place of the name
}

// A Schema is a table's columns, in order.
type Schema struct {
	Fields []Field
}

// Index returns the position of the top-level column with that name, or -1.
func (s Schema) Index(name string) int {
	for i := range s.Fields {
		if s.Fields[i].Name == name {
			return i
		}
	}
	return -1
}

// Equal reports whether two schemas have the same columns in the same order: their
// names, whether they are nullable, and their types as [Type.Equal] compares them.
func (s Schema) Equal(u Schema) bool {
	return Type{Kind: Struct, Fields: s.Fields}.Equal(Type{Kind: Struct, Fields: u.Fields})
}

// Equal reports whether two types hold the same values. It ignores Origin and
// field ids.
func (t Type) Equal(u Type) bool {
	return t.Kind == u.Kind && t.Unit == u.Unit && t.UTC == u.UTC &&
		t.Precision == u.Precision && t.Scale == u.Scale && t.Length == u.Length &&
		slices.EqualFunc(t.Fields, u.Fields, func(a, b Field) bool {
			return (a.Name == b.Name || t.Kind != Struct) && a.Nullable == b.Nullable && a.Type.Equal(b.Type)
		})
}

// IsVariant reports whether t is Parquet's VARIANT, whose values may each have any type. Its
// kind is [Struct], and its fields are those that store it: "metadata", "value" and, if it is
// shredded, "typed_value". Origin marks it, so [Type.Equal] does not tell it from that struct.
func (t Type) IsVariant() bool {
	e, ok := t.Origin.(*parquet.SchemaElement)
	return ok && t.Kind == Struct && e.LogicalType != nil && e.LogicalType.Variant != nil && int(e.NumChildren.Value) == len(t.Fields)
}

// String returns the type as schema text, such as "list<decimal(9, 2) not null>".
func (t Type) String() string {
	switch t.Kind {
	case Decimal:
		return fmt.Sprintf("decimal(%d, %d)", t.Precision, t.Scale)
	case FixedBinary:
		return fmt.Sprintf("fixed(%d)", t.Length)
	case Time, Timestamp:
		if t.UTC {
			return fmt.Sprintf("%v(%v, utc)", t.Kind, t.Unit)
		}
		return fmt.Sprintf("%v(%v)", t.Kind, t.Unit)
	case List, Map, Struct:
		parts := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			parts[i] = f.unnamed()
			if t.Kind == Struct {
				parts[i] = quoteName(f.Name) + ": " + parts[i]
			}
		}
		fields := "<" + strings.Join(parts, ", ") + ">"
		switch {
		case !t.IsVariant():
			return t.Kind.String() + fields
		case fields == "<metadata: binary not null, value: binary not null>":
			return "variant"
		}
		return "variant" + fields
	}
	return t.Kind.String()
}

// String returns the field as schema text, such as "id: int64 not null".
func (f Field) String() string { return quoteName(f.Name) + ": " + f.unnamed() }

func (f Field) unnamed() string {
	s := f.Type.String()
	if !f.Nullable {
		s += " not null"
	}
	if f.HasID {
		s += " id " + strconv.Itoa(int(f.ID))
	}
	return s
}

// String returns the schema as text, a column on each line.
func (s Schema) String() string {
	var b strings.Builder
	for _, f := range s.Fields {
		b.WriteString(f.String())
		b.WriteByte('\n')
	}
	return b.String()
}

func quoteName(name string) string {
	odd := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if name == "" || strings.ContainsFunc(name, odd) {
		return strconv.Quote(name)
	}
	return name
}
