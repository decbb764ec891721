package compact

import (
	"bytes"
	"encoding/hex"
	"fmt"
)

// An Optional is a value that may be absent. The zero Optional is absent.
type Optional[T any] struct {
	Value T
	Valid bool
}

// Some returns an Optional that holds v.
func Some[T any](v T) Optional[T] { return Optional[T]{v, true} }

// String shows the value, or <absent>.
func (o Optional[T]) String() string {
	if !o.Valid {
		return "<absent>"
	}
	return fmt.Sprint(o.Value)
}

// An Entry is a key and its value. A Thrift map is a slice of them, in wire order.
type Entry[K, V any] struct {
	Key   K `json:"key"`
	Value V `json:"value"`
}

// Lookup returns the value of the last entry with the given key. It takes time
// in proportion to len(m).
func Lookup[K ~bool | ~int8 | ~int16 | ~int32 | ~int64 | ~float64 | ~string | ~[16]byte, V any](m []Entry[K, V], key K) (V, bool) {
	return LookupFunc(m, func(k *K) bool { return *k == key })
}

// LookupFunc is [Lookup] for keys that == does not compare by content. For a
// struct, match can be key.Equal.
func LookupFunc[K, V any](m []Entry[K, V], match func(*K) bool) (v V, ok bool) {
	for i := len(m) - 1; i >= 0; i-- {
		if match(&m[i].Key) {
			return m[i].Value, true
		}
	}
	return v, false
}

// A UUID is Thrift's uuid, in the order of its text.
type UUID [16]byte

// String gives the usual form, 00112233-4455-6677-8899-aabbccddeeff.
func (u UUID) String() string {
	return fmt.Sprintf("%x-%x-%x-%x-%x", u[:4], u[4:6], u[6:8], u[8:10], u[10:])
}

// MarshalText gives what String gives.
func (u UUID) MarshalText() ([]byte, error) { return []byte(u.String()), nil }

// UnmarshalText reads 32 hexadecimal digits, with or without hyphens.
func (u *UUID) UnmarshalText(text []byte) error {
	b, err := hex.AppendDecode(nil, bytes.ReplaceAll(text, []byte("-"), nil))
	if err != nil || len(b) != len(u) {
		return fmt.Errorf("%q is not a uuid", text)
	}
	*u = UUID(b)
	return nil
}
