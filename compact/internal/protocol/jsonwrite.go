package protocol

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"sync"

	"github.com/colophon/colophon/compact/wire"
)

// The JSON protocol has no specification. Where Apache's libraries differ, in
// escapes, padding and the digits of doubles, this writes what the Go library does.
//
//	struct     {"ID":{"TYPE":VALUE},...}
//	list, set  ["TYPE",COUNT,VALUE,...]
//	map        ["TYPE","TYPE",COUNT,{KEY:VALUE,...}]
//
// A number that is a key is quoted. A key that is a struct or a container is not, so
// such a map is not valid JSON.

var jsonNames = [16]string{wire.Bool: "tf", wire.I8: "i8", wire.I16: "i16", wire.I32: "i32", wire.I64: "i64", wire.Double: "dbl",
	wire.Binary: "str", wire.Struct: "rec", wire.Map: "map", wire.Set: "set", wire.List: "lst", wire.UUID: "uid"}

var errNotUTF8 = errors.New("a string of the JSON protocol must be UTF-8")

// checkJSON refuses a struct that has binaries and no table. They would pass for
// strings, and so not go through base64.
func checkJSON(t *wire.Type) error {
	if t == nil || t.Table != nil {
		return nil
	}
	holds, ok := holdsBinaries.Load(t.Go)
	if !ok {
		holds = holdsBinary(t.Go, map[reflect.Type]bool{})
		holdsBinaries.Store(t.Go, holds)
	}
	if holds.(bool) {
		return fmt.Errorf("%v has binaries, which in the JSON protocol need code from a newer thriftgen; generate it again", t.Go)
	}
	return nil
}

var holdsBinaries sync.Map // of reflect.Type to bool

// holdsBinary reports whether an exported field within t has a []byte.
func holdsBinary(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice:
		return t == reflect.TypeFor[[]byte]() || holdsBinary(t.Elem(), seen)
	case reflect.Struct:
		for f := range t.Fields() {
			if f.IsExported() && holdsBinary(f.Type, seen) {
				return true
			}
		}
	}
	return false
}

type jsonSink struct{}

func appendName(b []byte, code, after byte) []byte {
	return append(append(append(b, '"'), jsonNames[code]...), '"', after)
}

func (jsonSink) field(b []byte, id int16, code byte, first bool) []byte {
	if !first {
		b = append(b, ',')
	}
	b = strconv.AppendInt(append(b, '"'), int64(id), 10)
	return appendName(append(b, `":{`...), code, ':')
}

func (jsonSink) stop(b []byte) []byte { return append(b, '}') }

func (jsonSink) listHeader(b []byte, elem byte, n int) []byte {
	return strconv.AppendInt(appendName(append(b, '['), elem, ','), int64(n), 10)
}

func (jsonSink) mapHeader(b []byte, key, elem byte, n int) []byte {
	b = appendName(appendName(append(b, '['), key, ','), elem, ',')
	return append(strconv.AppendInt(b, int64(n), 10), ",{"...)
}

func (jsonSink) integer(b []byte, _ byte, v int64, isKey bool) []byte {
	if isKey {
		return append(strconv.AppendInt(append(b, '"'), v, 10), '"')
	}
	return strconv.AppendInt(b, v, 10)
}

func (jsonSink) double(b []byte, v float64, isKey bool) []byte {
	switch {
	case math.IsNaN(v):
		return append(b, `"NaN"`...)
	case math.IsInf(v, 1):
		return append(b, `"Infinity"`...)
	case math.IsInf(v, -1):
		return append(b, `"-Infinity"`...)
	case isKey:
		return append(strconv.AppendFloat(append(b, '"'), v, 'g', -1, 64), '"')
	}
	return strconv.AppendFloat(b, v, 'g', -1, 64)
}

func (jsonSink) uuid(b []byte, v [16]byte) []byte {
	b = hex.AppendEncode(append(b, '"'), v[:4])
	for _, group := range [][]byte{v[4:6], v[6:8], v[8:10], v[10:]} {
		b = hex.AppendEncode(append(b, '-'), group)
	}
	return append(b, '"')
}

func (jsonSink) bytes(b, v []byte, t *wire.Type) ([]byte, error) {
	if t == nil || t.Text {
		return appendJSONString(b, v)
	}
	return append(base64.StdEncoding.AppendEncode(append(b, '"'), v), '"'), nil
}
