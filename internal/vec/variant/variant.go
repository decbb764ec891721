// Package variant reads and writes the values of Parquet's VARIANT columns, as
// VariantEncoding.md and VariantShredding.md give them.
//
// A variant is two byte strings. The metadata is a dictionary of the keys of objects:
//
//	header | count | count+1 offsets | the keys
//
// A value starts with a byte whose low two bits are its basic type. The rest of that byte is a
// primitive's type, a short string's length, or the widths of an object's or an array's numbers:
//
//	object: header | count | count key numbers | count+1 offsets | the values
//	array:  header | count |                     count+1 offsets | the values
//
// A column may also be shredded: beside "value" it has "typed_value", an ordinary column for the
// values of one type. If that is a struct or a list, each part is such a pair again.
//
// A [Reader] turns a slot of either form into a [Value], and a [Writer] does the reverse.
package variant

import (
	"bytes"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/sys/fault"
)

const (
	version = 1
	// MaxDepth is how deep objects and arrays nest.
	MaxDepth = 1000
	// MaxDigits is the precision, and the largest scale, of a decimal.
	MaxDigits = 38
	// A decoded variant takes up to maxSize bytes: valueSize for each value, and the length of
	// each key as often as it is used.
	maxSize   = 1 << 30
	valueSize = 96
)

// The basic types.
const (
	primitive = iota
	shortString
	object
	array
)

// A primitiveType is a row of the specification's table "Variant primitive types".
type primitiveType struct {
	kind column.Kind
	unit column.Unit
	utc  bool
	size int // of what follows the header: the value, or the length of binary and string
}

// The primitive types that share a kind with another, and have no unit.
const (
	typeTrue      = 1
	typeFalse     = 2
	typeDecimal4  = 8
	typeDecimal8  = 9
	typeDecimal16 = 10
)

var primitiveTypes = [...]primitiveType{
	0:             {kind: column.Null},
	typeTrue:      {kind: column.Bool},
	typeFalse:     {kind: column.Bool},
	3:             {kind: column.Int8, size: 1},
	4:             {kind: column.Int16, size: 2},
	5:             {kind: column.Int32, size: 4},
	6:             {kind: column.Int64, size: 8},
	7:             {kind: column.Float64, size: 8},
	typeDecimal4:  {kind: column.Decimal, size: 5},
	typeDecimal8:  {kind: column.Decimal, size: 9},
	typeDecimal16: {kind: column.Decimal, size: 17},
	11:            {kind: column.Date, size: 4},
	12:            {kind: column.Timestamp, unit: column.Micros, utc: true, size: 8},
	13:            {kind: column.Timestamp, unit: column.Micros, size: 8},
	14:            {kind: column.Float32, size: 4},
	15:            {kind: column.Binary, size: 4},
	16:            {kind: column.String, size: 4},
	17:            {kind: column.Time, unit: column.Micros, size: 8},
	18:            {kind: column.Timestamp, unit: column.Nanos, utc: true, size: 8},
	19:            {kind: column.Timestamp, unit: column.Nanos, size: 8},
	20:            {kind: column.UUID, size: 16},
}

// primitiveID returns the number of the first such primitive type, or -1.
func primitiveID(kind column.Kind, unit column.Unit, utc bool) int {
	return slices.IndexFunc(primitiveTypes[:], func(p primitiveType) bool { return p.kind == kind && p.unit == unit && p.utc == utc })
}

// Type returns the type of a VARIANT that is stored in those fields. With none, it is not shredded.
func Type(fields ...column.Field) column.Type {
	if len(fields) == 0 {
		binary := column.Type{Kind: column.Binary}
		fields = []column.Field{{Name: "metadata", Type: binary}, {Name: "value", Type: binary}}
	}
	annotation := &parquet.LogicalType{Variant: &parquet.VariantType{SpecificationVersion: compact.Some(int8(version))}}
	return column.Type{
		Kind:   column.Struct,
		Fields: fields,
		Origin: &parquet.SchemaElement{LogicalType: annotation, NumChildren: compact.Some(int32(len(fields)))},
	}
}

// sortMembers puts an object's members in the order of their keys. It returns one whose key is
// there twice, or nil.
func sortMembers(members []Value) (repeated *Value) {
	isSorted := true
	for i := 1; i < len(members) && isSorted; i++ {
		isSorted = bytes.Compare(members[i-1].Key, members[i].Key) < 0
	}
	if isSorted {
		return nil
	}
	slices.SortFunc(members, func(a, b Value) int { return bytes.Compare(a.Key, b.Key) })
	for i := 1; i < len(members); i++ {
		if bytes.Equal(members[i-1].Key, members[i].Key) {
			return &members[i]
		}
	}
	return nil
}

func errTooDeep() error { return fault.Limit("the variant nests more than %d deep", MaxDepth) }

func errTooLarge() error {
	return fault.Limit("the variant takes more than %d MiB when it is decoded", maxSize>>20)
}
