package bind

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/text/ingest"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
	"github.com/colophon/colophon/internal/vec/variant"
)

// A variantBuilder makes the variant of one Go value.
type variantBuilder struct {
	values int // so far; a few Go values can hold each other any number of times
}

// variantIntegers has the narrowest type that holds every value of a kind, if that is not int64.
var variantIntegers = [reflect.Uintptr + 1]column.Kind{
	reflect.Int8: column.Int8, reflect.Int16: column.Int16, reflect.Int32: column.Int32,
	reflect.Uint8: column.Int16, reflect.Uint16: column.Int32,
}

// value counts pointers in depth too, which ends a value that holds itself.
func (b *variantBuilder) value(v reflect.Value, depth int) (x variant.Value, err error) {
	if depth > 2*variant.MaxDepth {
		return x, fmt.Errorf("the value nests more than %d deep", variant.MaxDepth)
	}
	if !v.IsValid() || isNillable(v.Type()) && v.IsNil() {
		return variant.Value{Kind: column.Null}, nil
	}
	t := v.Type()
	_, _, isOptional := optionalParts(t)
	switch k := t.Kind(); {
	case k == reflect.Pointer || k == reflect.Interface:
		return b.value(v.Elem(), depth+1)
	case isOptional && v.Field(1).Bool():
		return b.value(v.Field(0), depth+1)
	case isOptional:
		return variant.Value{Kind: column.Null}, nil
	case t.PkgPath() == "" && k != reflect.Struct: // it has no methods
	case isTime(t):
		return timeVariant(v.Convert(timeType).Interface().(time.Time))
	case isBytes(t) && deriveLeaf(t).Kind == column.UUID:
		return variant.Value{Kind: column.UUID, Bytes: addressed(v).Elem().Bytes()}, nil
	case t == jsonNumberType:
		return variant.Number(v.String())
	case has(t, jsonMarshalerType):
		text, err := addressed(v).Interface().(json.Marshaler).MarshalJSON()
		if err != nil {
			return x, err
		}
		return ingest.ParseVariant(string(text))
	case has(t, marshalerType):
		text, err := addressed(v).Interface().(encoding.TextMarshaler).MarshalText()
		if err != nil {
			return x, err
		}
		return stringVariant(string(text))
	}
	return b.plain(v, depth)
}

// addressed returns a pointer to v, or to a copy.
func addressed(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v.Addr()
	}
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return p
}

// plain goes by v's kind.
func (b *variantBuilder) plain(v reflect.Value, depth int) (x variant.Value, err error) {
	switch k := v.Kind(); {
	case k == reflect.Bool:
		x.Kind = column.Bool
		if v.Bool() {
			x.Bits = 1
		}
	case v.CanInt():
		x.Kind, x.Bits = cmp.Or(variantIntegers[k], column.Int64), v.Int()
	case v.CanUint() && v.Uint() > math.MaxInt64:
		return variant.Number(strconv.FormatUint(v.Uint(), 10))
	case v.CanUint():
		x.Kind, x.Bits = cmp.Or(variantIntegers[k], column.Int64), int64(v.Uint())
	case k == reflect.Float32:
		x.Kind, x.Bits = column.Float32, int64(math.Float32bits(float32(v.Float())))
	case k == reflect.Float64:
		x.Kind, x.Bits = column.Float64, int64(math.Float64bits(v.Float()))
	case k == reflect.String:
		return stringVariant(v.String())
	case isBytes(v.Type()):
		x.Kind, x.Bytes = column.Binary, addressed(v).Elem().Bytes()
	case k == reflect.Slice || k == reflect.Array:
		x, err = b.container(column.List, v.Len())
		for i := 0; i < len(x.Items) && err == nil; i++ {
			x.Items[i], err = b.value(v.Index(i), depth+1)
		}
	case k == reflect.Map && v.Type().Key().Kind() == reflect.String:
		return b.entries(v, depth)
	case k == reflect.Struct:
		return b.fields(v, depth)
	default:
		err = fmt.Errorf("a variant cannot hold the Go type %v", v.Type())
	}
	return x, err
}

func (b *variantBuilder) container(kind column.Kind, n int) (variant.Value, error) {
	if n > ingest.MaxRowValues-b.values {
		return variant.Value{}, fmt.Errorf("the variant has more than %d values", ingest.MaxRowValues)
	}
	b.values += n
	return variant.Value{Kind: kind, Items: make([]variant.Value, n)}, nil
}

func (b *variantBuilder) entries(v reflect.Value, depth int) (variant.Value, error) {
	x, err := b.container(column.Struct, v.Len())
	for i, entry := 0, v.MapRange(); err == nil && entry.Next(); i++ {
		key, keyErr := stringVariant(entry.Key().String())
		x.Items[i], err = b.value(entry.Value(), depth+1)
		x.Items[i].Key = key.Bytes
		err = cmp.Or(keyErr, err)
	}
	return x, err
}

func (b *variantBuilder) fields(v reflect.Value, depth int) (variant.Value, error) {
	fields := variantFields(v.Type())
	if len(fields) == 0 && v.NumField() > 0 {
		return variant.Value{}, fmt.Errorf("%v has no exported field for a variant to hold", v.Type())
	}
	x, err := b.container(column.Struct, len(fields))
	if err != nil {
		return x, err
	}
	x.Items = x.Items[:0]
	for _, f := range fields {
		field, absent := v.FieldByIndexErr(f.index)
		if absent != nil {
			continue // it is in an embedded pointer that is nil
		}
		item, err := b.value(field, depth+1)
		if err != nil {
			return x, err
		}
		item.Key = f.key
		x.Items = append(x.Items, item)
	}
	return x, nil
}

func stringVariant(s string) (variant.Value, error) {
	if !utf8.ValidString(s) {
		return variant.Value{}, fmt.Errorf("%s is not UTF-8", scalar.Quote(s))
	}
	return variant.Value{Kind: column.String, Bytes: []byte(s)}, nil
}

// timeVariant uses nanoseconds only where they are needed, since fewer readers know them.
func timeVariant(t time.Time) (variant.Value, error) {
	micros, isExact, fits := vec.Ticks(t, column.Micros)
	nanos, _, nanosFit := vec.Ticks(t, column.Nanos)
	switch {
	case !isExact && nanosFit:
		return variant.Value{Kind: column.Timestamp, Unit: column.Nanos, UTC: true, Bits: nanos}, nil
	case !fits:
		return variant.Value{}, fmt.Errorf("%v is outside the range of a variant's timestamps", t)
	}
	return variant.Value{Kind: column.Timestamp, Unit: column.Micros, UTC: true, Bits: micros}, nil
}
