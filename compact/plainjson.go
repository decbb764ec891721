package compact

import (
	"encoding/json"
	"fmt"
	"reflect"
)

// A generated struct has no methods for JSON, since a struct that embedded it would
// inherit them and lose its own fields. So encoding/json goes by its tags, and the
// types of its fields see to the rest. Those types, and PlainJSON, walk down to the
// leaves themselves, which is how they reach a float64 or a bare slice of entries.

// PlainJSON stands in for v with package encoding/json, which otherwise refuses NaN
// and the infinities in a float64. They become the strings "NaN", "+Inf" and "-Inf".
// It also writes a nil slice as an empty one, and unknown fields under their ids.
//
//	text, err := json.Marshal(compact.PlainJSON(&v))
//	err = json.Unmarshal(text, compact.PlainJSON(&v))
//
// This is not Thrift's JSON protocol, which has ids and types in place of names.
func PlainJSON(v Struct) interface {
	json.Marshaler
	json.Unmarshaler
} {
	return &plainJSON{v}
}

type plainJSON struct{ v Struct }

func (p *plainJSON) check() error {
	v := reflect.ValueOf(p.v)
	if v.Kind() != reflect.Pointer || v.IsNil() || shapeOf(v.Type().Elem()).table == nil {
		return fmt.Errorf("compact: PlainJSON needs a pointer to a generated struct itself, and this %T is none", p.v)
	}
	return nil
}

func (p *plainJSON) MarshalJSON() ([]byte, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	return marshalPlain(p.v)
}

func (p *plainJSON) UnmarshalJSON(text []byte) error {
	if err := p.check(); err != nil {
		return err
	}
	return unmarshalPlain(text, p.v)
}

// MarshalJSON gives the value, or null. NaN and the infinities are strings.
func (o Optional[T]) MarshalJSON() ([]byte, error) {
	if !o.Valid {
		return []byte("null"), nil
	}
	return marshalPlain(&o.Value)
}

// UnmarshalJSON reads a value, or null.
func (o *Optional[T]) UnmarshalJSON(text []byte) error {
	*o = Optional[T]{Valid: string(text) != "null"}
	return unmarshalPlain(text, &o.Value)
}

// MarshalJSON gives an array of objects, each with a key and a value.
func (m Map[K, V]) MarshalJSON() ([]byte, error) { return marshalPlain(&m) }

// UnmarshalJSON reads what MarshalJSON gives, or an object as encoding/json writes a Go map.
func (m *Map[K, V]) UnmarshalJSON(text []byte) error { return unmarshalPlain(text, m) }

// MarshalJSON gives an array.
func (l List[T]) MarshalJSON() ([]byte, error) { return marshalPlain(&l) }

// UnmarshalJSON reads an array.
func (l *List[T]) UnmarshalJSON(text []byte) error { return unmarshalPlain(text, l) }

// UnmarshalJSON reads a uuid's text, or its 16 bytes as an array of numbers.
func (u *UUID) UnmarshalJSON(text []byte) error {
	var spelt string
	var numbers []uint8
	switch {
	case string(text) == "null":
		return nil
	case json.Unmarshal(text, &spelt) == nil:
		return u.UnmarshalText([]byte(spelt))
	case json.Unmarshal(text, &numbers) != nil || len(numbers) != len(u):
		return fmt.Errorf("%.60s is not a uuid", text)
	}
	*u = UUID(numbers)
	return nil
}
