package variant

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// Encode returns the variant of v. A struct is an object, whose keys come from the fields'
// variant or json tags.
func Encode(v reflect.Value) (metadata, value []byte, err error) {
	e := encoder{numbers: map[string]int{}, ends: []int{0}}
	value, err = e.appendValue(nil, v, 0)
	width := widthOf(max(len(e.keys), len(e.numbers)))
	metadata = []byte{version | byte(width-1)<<6}
	metadata = appendNumbers(metadata, width, len(e.numbers))
	metadata = appendNumbers(metadata, width, e.ends...)
	return append(metadata, e.keys...), value, err
}

// An encoder is the dictionary of one variant.
type encoder struct {
	numbers map[string]int
	keys    []byte
	ends    []int
}

var errNotUTF8 = errors.New("a string in the variant is not UTF-8")

func widthOf(n int) int { return max(1, (bits.Len(uint(n))+7)/8) }

func appendNumbers(dst []byte, width int, numbers ...int) []byte {
	for _, n := range numbers {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(n))[:len(dst)+width]
	}
	return dst
}

func appendPrimitive(dst []byte, typ int, content uint64) []byte {
	dst = append(dst, byte(typ<<2))
	return binary.LittleEndian.AppendUint64(dst, content)[:len(dst)+sizes[typ]]
}

// integerTypes has the narrowest type that holds every value of a kind, or most of them.
var integerTypes = map[reflect.Kind]int{
	reflect.Int8: typeInt8, reflect.Int16: typeInt16, reflect.Uint8: typeInt16, reflect.Int32: typeInt32, reflect.Uint16: typeInt32,
}

func (e *encoder) appendValue(dst []byte, v reflect.Value, depth int) ([]byte, error) {
	switch k := v.Kind(); {
	case depth > maxDepth:
		return nil, fmt.Errorf("the value nests more than %d deep", maxDepth)
	case !v.IsValid(), k == reflect.Map && v.IsNil():
		return appendPrimitive(dst, typeNull, 0), nil
	case k == reflect.Pointer || k == reflect.Interface:
		return e.appendValue(dst, v.Elem(), depth+1)
	case k == reflect.Bool && v.Bool():
		return appendPrimitive(dst, typeTrue, 0), nil
	case k == reflect.Bool:
		return appendPrimitive(dst, typeFalse, 0), nil
	case v.CanInt():
		return appendPrimitive(dst, cmp.Or(integerTypes[k], typeInt64), uint64(v.Int())), nil
	case v.CanUint() && v.Uint() > math.MaxInt64:
		return nil, fmt.Errorf("%d does not fit a variant's integers", v.Uint())
	case v.CanUint():
		return appendPrimitive(dst, cmp.Or(integerTypes[k], typeInt64), v.Uint()), nil
	case k == reflect.Float32:
		return appendPrimitive(dst, typeFloat, uint64(math.Float32bits(float32(v.Float())))), nil
	case k == reflect.Float64:
		return appendPrimitive(dst, typeDouble, math.Float64bits(v.Float())), nil
	case k == reflect.String:
		return appendString(dst, v.String())
	case k == reflect.Struct && v.CanConvert(timeType):
		return appendTime(dst, v.Convert(timeType).Interface().(time.Time))
	case k == reflect.Struct || k == reflect.Map && v.Type().Key().Kind() == reflect.String:
		return e.appendObject(dst, v, depth)
	case k != reflect.Slice && k != reflect.Array:
		return nil, fmt.Errorf("a variant cannot hold the Go type %v", v.Type())
	case v.Type().Elem().Kind() == reflect.Uint8:
		return appendBytes(dst, v), nil
	}
	elements := make([]reflect.Value, v.Len())
	for i := range elements {
		elements[i] = v.Index(i)
	}
	return e.appendContainer(dst, array, nil, elements, depth)
}

func appendString(dst []byte, s string) ([]byte, error) {
	switch {
	case !utf8.ValidString(s):
		return nil, errNotUTF8
	case len(s) < 64:
		dst = append(dst, byte(len(s)<<2|shortString))
	default:
		dst = appendPrimitive(dst, typeString, uint64(len(s)))
	}
	return append(dst, s...), nil
}

func appendBytes(dst []byte, v reflect.Value) []byte {
	if v.Kind() == reflect.Array && v.Len() == 16 && v.Type().Name() == "UUID" {
		dst = append(dst, typeUUID<<2)
	} else {
		dst = appendPrimitive(dst, typeBinary, uint64(v.Len()))
	}
	for i := range v.Len() {
		dst = append(dst, byte(v.Index(i).Uint()))
	}
	return dst
}

// appendTime uses nanoseconds only where they are needed, since fewer readers know them.
func appendTime(dst []byte, t time.Time) ([]byte, error) {
	micros, isExact, fits := vec.Ticks(t, column.Micros)
	nanos, _, nanosFit := vec.Ticks(t, column.Nanos)
	switch {
	case !isExact && nanosFit:
		return appendPrimitive(dst, typeNanos, uint64(nanos)), nil
	case !fits:
		return nil, fmt.Errorf("%v is outside the range of a variant's timestamps", t)
	}
	return appendPrimitive(dst, typeMicros, uint64(micros)), nil
}

func (e *encoder) appendObject(dst []byte, v reflect.Value, depth int) ([]byte, error) {
	members := map[string]reflect.Value{}
	if v.Kind() == reflect.Map {
		for key, member := range v.Seq2() {
			members[key.String()] = member
		}
	} else {
		for f, member := range v.Fields() {
			if key, ok := keyOf(f); ok {
				members[key] = member
			}
		}
		if len(members) == 0 && v.NumField() > 0 {
			return nil, fmt.Errorf("%v has no exported field for a variant to hold", v.Type())
		}
	}
	var numbers []int
	var values []reflect.Value
	for _, key := range slices.Sorted(maps.Keys(members)) { // as the format requires
		if !utf8.ValidString(key) {
			return nil, errNotUTF8
		}
		if _, ok := e.numbers[key]; !ok {
			e.numbers[key] = len(e.numbers)
			e.keys = append(e.keys, key...)
			e.ends = append(e.ends, len(e.keys))
		}
		numbers = append(numbers, e.numbers[key])
		values = append(values, members[key])
	}
	return e.appendContainer(dst, object, numbers, values, depth)
}

// appendContainer appends the values, and then puts in front of them what their size decides.
func (e *encoder) appendContainer(dst []byte, basic int, keys []int, values []reflect.Value, depth int) (_ []byte, err error) {
	start := len(dst)
	offsets := make([]int, len(values)+1)
	for i, v := range values {
		dst, err = e.appendValue(dst, v, depth+1)
		if err != nil {
			return nil, err
		}
		offsets[i+1] = len(dst) - start
	}
	countWidth, isLarge := 1, 0
	if len(values) > math.MaxUint8 {
		countWidth, isLarge = 4, 1
	}
	keyWidth, offsetWidth := widthOf(len(e.numbers)), widthOf(len(dst)-start)
	header := isLarge<<2 | (offsetWidth - 1)
	if basic == object {
		header = isLarge<<4 | (keyWidth-1)<<2 | (offsetWidth - 1)
	}
	front := appendNumbers([]byte{byte(header<<2 | basic)}, countWidth, len(values))
	front = appendNumbers(front, keyWidth, keys...)
	front = appendNumbers(front, offsetWidth, offsets...)
	return slices.Insert(dst, start, front...), nil
}
