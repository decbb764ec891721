package beamio

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"reflect"
	"slices"

	"github.com/colophon/colophon/internal/sys/fault"
)

// A codec turns the values of one type into bytes, and back. Equal values give equal bytes, so a
// row's shard does not depend on the attempt. Both functions need a value that has an address, and
// decode one that is zero.
type codec struct {
	encode func(*stream, reflect.Value)
	decode func(*stream, reflect.Value)
}

// A stream is the bytes so far, or those that are left, and the first error.
type stream struct {
	data []byte
	err  error
}

var errDamaged = fault.Corrupt("an encoded row is damaged, or was of another type")

func (s *stream) fail(err error)   { s.err = cmp.Or(s.err, err) }
func (s *stream) putUint(n uint64) { s.data = binary.AppendUvarint(s.data, n) }
func (s *stream) putInt(n int64)   { s.data = binary.AppendVarint(s.data, n) }
func (s *stream) uint() uint64     { return varint(s, binary.Uvarint) }
func (s *stream) int() int64       { return varint(s, binary.Varint) }
func (s *stream) bool() bool       { return s.uint() != 0 }

func (s *stream) putBool(b bool) {
	if b {
		s.putUint(1)
	} else {
		s.putUint(0)
	}
}

func putBytes[B string | []byte](s *stream, b B) {
	s.putUint(uint64(len(b)))
	s.data = append(s.data, b...)
}

func varint[N any](s *stream, read func([]byte) (N, int)) N {
	n, size := read(s.data)
	if size <= 0 {
		s.fail(errDamaged)
	}
	s.data = s.data[max(size, 0):]
	return n
}

// count reads a number of things that follow, each of at least a byte.
func (s *stream) count() int {
	n := s.uint()
	if n > uint64(len(s.data)) {
		s.fail(errDamaged)
		return 0
	}
	return int(n)
}

// bytes returns a part of the stream's own.
func (s *stream) bytes() []byte {
	n := s.count()
	b := s.data[:n]
	s.data = s.data[n:]
	return b
}

func (c codec) marshal(v reflect.Value) ([]byte, error) {
	s := stream{data: make([]byte, 0, 128)}
	c.encode(&s, v)
	return s.data, s.err
}

func (c codec) unmarshal(data []byte, v reflect.Value) error {
	s := stream{data: data}
	c.decode(&s, v)
	if len(s.data) > 0 {
		s.fail(errDamaged)
	}
	return s.err
}

func rowCodec(t reflect.Type) (codec, error) {
	if t.Kind() != reflect.Struct || t.Name() == "" {
		return codec{}, fault.Unsupported("the rows of a pipeline must be of a named struct type, and not %v", t)
	}
	return compile(t, t.String(), nil)
}

// compile returns the codec of t, which lies at path, inside the outer types.
func compile(t reflect.Type, path string, outer []reflect.Type) (codec, error) {
	if slices.Contains(outer, t) {
		return codec{}, fault.Unsupported("%s cannot pass through a pipeline: %v contains itself", path, t)
	}
	outer = append(slices.Clip(outer), t)
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Bool:
		return leaf(reflect.Value.Bool, (*stream).putBool, (*stream).bool, reflect.Value.SetBool), nil
	case zero.CanInt():
		return leaf(reflect.Value.Int, (*stream).putInt, (*stream).int, reflect.Value.SetInt), nil
	case zero.CanUint():
		return leaf(reflect.Value.Uint, (*stream).putUint, (*stream).uint, reflect.Value.SetUint), nil
	case zero.CanFloat():
		return codec{
			func(s *stream, v reflect.Value) { s.putUint(math.Float64bits(v.Float())) },
			func(s *stream, v reflect.Value) { v.SetFloat(math.Float64frombits(s.uint())) },
		}, nil
	case t.Kind() == reflect.String:
		return leaf(reflect.Value.String, putBytes[string], func(s *stream) string { return string(s.bytes()) }, reflect.Value.SetString), nil
	case t.Kind() == reflect.Slice && t.Elem() == reflect.TypeFor[byte]():
		return nullable(leaf(reflect.Value.Bytes, putBytes[[]byte], func(s *stream) []byte { return append([]byte{}, s.bytes()...) }, reflect.Value.SetBytes)), nil
	case t.Kind() == reflect.Struct:
		return compileStruct(t, path, outer)
	case !slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map}, t.Kind()):
		return codec{}, fault.Unsupported("%s cannot pass through a pipeline: give it a concrete type in place of %v", path, t)
	}
	elem, err := compile(t.Elem(), path, outer)
	switch {
	case err != nil:
		return codec{}, err
	case t.Kind() == reflect.Pointer:
		return nullable(pointerTo(elem)), nil
	case t.Kind() == reflect.Map:
		key, err := compile(t.Key(), path, outer)
		return nullable(mapOf(key, elem)), err
	case t.Kind() == reflect.Slice:
		return nullable(listOf(elem)), nil
	}
	return listOf(elem), nil
}

func leaf[V any](get func(reflect.Value) V, put func(*stream, V), take func(*stream) V, set func(reflect.Value, V)) codec {
	return codec{
		func(s *stream, v reflect.Value) { put(s, get(v)) },
		func(s *stream, v reflect.Value) { set(v, take(s)) },
	}
}

func nullable(c codec) codec {
	return codec{
		func(s *stream, v reflect.Value) {
			s.putBool(!v.IsNil())
			if !v.IsNil() {
				c.encode(s, v)
			}
		},
		func(s *stream, v reflect.Value) {
			if s.bool() {
				c.decode(s, v)
			}
		},
	}
}

func pointerTo(elem codec) codec {
	return codec{
		func(s *stream, v reflect.Value) { elem.encode(s, v.Elem()) },
		func(s *stream, v reflect.Value) {
			v.Set(reflect.New(v.Type().Elem()))
			elem.decode(s, v.Elem())
		},
	}
}

// listOf is for both slices and arrays.
func listOf(elem codec) codec {
	return codec{
		func(s *stream, v reflect.Value) {
			s.putUint(uint64(v.Len()))
			for i := range v.Len() {
				elem.encode(s, v.Index(i))
			}
		},
		func(s *stream, v reflect.Value) {
			n := s.count()
			if v.Kind() == reflect.Slice {
				v.Set(reflect.MakeSlice(v.Type(), n, n))
			}
			for i := range v.Len() {
				elem.decode(s, v.Index(i))
			}
		},
	}
}

// mapOf puts the entries in the order of their bytes.
func mapOf(key, elem codec) codec {
	return codec{
		func(s *stream, v reflect.Value) {
			k := reflect.New(v.Type().Key()).Elem()
			e := reflect.New(v.Type().Elem()).Elem()
			entries := make([][]byte, 0, v.Len())
			for at := v.MapRange(); at.Next(); {
				k.SetIterKey(at)
				e.SetIterValue(at)
				var entry stream
				key.encode(&entry, k)
				elem.encode(&entry, e)
				s.fail(entry.err)
				entries = append(entries, entry.data)
			}
			slices.SortFunc(entries, bytes.Compare)
			s.putUint(uint64(len(entries)))
			for _, entry := range entries {
				s.data = append(s.data, entry...)
			}
		},
		func(s *stream, v reflect.Value) {
			n := s.count()
			v.Set(reflect.MakeMapWithSize(v.Type(), n))
			for range n {
				k := reflect.New(v.Type().Key()).Elem()
				e := reflect.New(v.Type().Elem()).Elem()
				key.decode(s, k)
				elem.decode(s, e)
				v.SetMapIndex(k, e)
			}
		},
	}
}
