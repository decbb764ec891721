// Package variant moves Go values to and from Parquet's VARIANT, as VariantEncoding.md gives it.
// It does not handle shredded values.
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
package variant

import (
	"cmp"
	"reflect"
	"strings"
	"time"
)

const (
	version  = 1
	maxDepth = 1000 // of objects, arrays and pointers; it also ends a Go value that holds itself
)

// The basic types.
const (
	primitive = iota
	shortString
	object
	array
)

// The primitive types.
const (
	typeNull = iota
	typeTrue
	typeFalse
	typeInt8
	typeInt16
	typeInt32
	typeInt64
	typeDouble
	typeDecimal4
	typeDecimal8
	typeDecimal16
	typeDate
	typeMicros
	typeLocalMicros
	typeFloat
	typeBinary
	typeString
	typeTime
	typeNanos
	typeLocalNanos
	typeUUID
)

// sizes has the bytes that follow the header of each primitive. For binary and string they are its length.
var sizes = [...]int{
	typeInt8: 1, typeInt16: 2, typeInt32: 4, typeInt64: 8, typeDouble: 8, typeFloat: 4,
	typeDecimal4: 5, typeDecimal8: 9, typeDecimal16: 17, typeBinary: 4, typeString: 4, typeUUID: 16,
	typeDate: 4, typeTime: 8, typeMicros: 8, typeLocalMicros: 8, typeNanos: 8, typeLocalNanos: 8,
}

var timeType = reflect.TypeFor[time.Time]()

// keyOf returns the key that stands for a struct's field, or false if it is left out.
func keyOf(f reflect.StructField) (string, bool) {
	own, _, _ := strings.Cut(f.Tag.Get("variant"), ",")
	json, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	key := cmp.Or(own, json, f.Name)
	return key, f.IsExported() && key != "-"
}
