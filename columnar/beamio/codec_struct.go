package beamio

import (
	"encoding"
	"encoding/gob"
	"reflect"
	"slices"
	"time"

	"github.com/colophon/colophon/internal/sys/fault"
)

func compileStruct(t reflect.Type, path string, outer []reflect.Type) (codec, error) {
	if t.ConvertibleTo(reflect.TypeFor[time.Time]()) {
		return codec{encodeTime, decodeTime}, nil
	}
	fields := slices.Collect(t.Fields())
	if len(fields) == 0 { // a byte all the same, so that a list's length can be checked
		return codec{func(s *stream, _ reflect.Value) { s.putUint(0) }, func(s *stream, _ reflect.Value) { s.uint() }}, nil
	}
	// Methods that come from an embedded field would leave the other fields out.
	isOpaque := !slices.ContainsFunc(fields, func(f reflect.StructField) bool { return f.IsExported() || f.Anonymous })
	if c, ok := byMethods(t); ok && isOpaque {
		return c, nil
	}
	codecs := make([]codec, len(fields))
	for i, f := range fields {
		isEmbeddedStruct := f.Anonymous && f.Type.Kind() == reflect.Struct && isPlain(f.Type)
		if !f.IsExported() && !isEmbeddedStruct {
			return codec{}, fault.Unsupported("%s cannot pass through a pipeline: its field %s is not exported, and would be lost", path, f.Name)
		}
		var err error
		codecs[i], err = compile(f.Type, path+"."+f.Name, outer)
		if err != nil {
			return codec{}, err
		}
	}
	return codec{
		func(s *stream, v reflect.Value) {
			for i, c := range codecs {
				c.encode(s, v.Field(i))
			}
		},
		func(s *stream, v reflect.Value) {
			for i, c := range codecs {
				c.decode(s, v.Field(i))
			}
		},
	}, nil
}

// isPlain reports whether a struct is coded through its fields. Reflection reaches those even
// if the struct is embedded under a name that is not exported.
func isPlain(t reflect.Type) bool {
	for f := range t.Fields() {
		if !f.IsExported() && !f.Anonymous {
			return false
		}
	}
	return true
}

// byMethods returns the codec of a type that can marshal itself. Text comes last, since it may round.
func byMethods(t reflect.Type) (codec, bool) {
	if c, ok := byPair(t, gob.GobEncoder.GobEncode, gob.GobDecoder.GobDecode); ok {
		return c, true
	}
	if c, ok := byPair(t, encoding.BinaryMarshaler.MarshalBinary, encoding.BinaryUnmarshaler.UnmarshalBinary); ok {
		return c, true
	}
	return byPair(t, encoding.TextMarshaler.MarshalText, encoding.TextUnmarshaler.UnmarshalText)
}

// byPair leaves the zero value out, which the methods may refuse or may not give back.
func byPair[M, U any](t reflect.Type, marshal func(M) ([]byte, error), unmarshal func(U, []byte) error) (codec, bool) {
	pointer := reflect.PointerTo(t)
	return codec{
		func(s *stream, v reflect.Value) {
			s.putBool(!v.IsZero())
			if !v.IsZero() {
				data, err := marshal(v.Addr().Interface().(M))
				s.fail(err)
				putBytes(s, data)
			}
		},
		func(s *stream, v reflect.Value) {
			if s.bool() {
				s.fail(unmarshal(v.Addr().Interface().(U), s.bytes()))
			}
		},
	}, pointer.Implements(reflect.TypeFor[M]()) && pointer.Implements(reflect.TypeFor[U]())
}

func timeAt(v reflect.Value) *time.Time {
	return v.Addr().Convert(reflect.TypeFor[*time.Time]()).Interface().(*time.Time)
}

// encodeTime keeps the instant and the clock reading, in any year, but not the zone's other rules.
func encodeTime(s *stream, v reflect.Value) {
	t := *timeAt(v)
	s.putInt(t.Unix())
	s.putInt(int64(t.Nanosecond()))
	s.putBool(t.Location() == time.UTC)
	if t.Location() == time.UTC {
		return
	}
	name, offset := t.Zone()
	putBytes(s, name)
	s.putInt(int64(offset))
	s.putBool(t.Location() == time.Local)
}

func decodeTime(s *stream, v reflect.Value) {
	seconds := s.int()
	t := time.Unix(seconds, s.int())
	if s.bool() {
		*timeAt(v) = t.UTC()
		return
	}
	name := string(s.bytes())
	offset := int(s.int())
	wasLocal := s.bool()
	if _, here := t.Zone(); !wasLocal || here != offset {
		t = t.In(time.FixedZone(name, offset))
	}
	*timeAt(v) = t
}
