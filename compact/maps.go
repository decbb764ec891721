package compact

import (
	"cmp"
	"slices"
)

// A Map is the type of a field that is a Thrift map. It is assignable to and from
// a plain slice of entries, and differs from one only in the JSON that it reads.
type Map[K, V any] []Entry[K, V]

// A List is the type of a field that is a list or set with maps in it. It is
// assignable to and from a plain slice, and reads their JSON as a [Map] does.
type List[T any] []T

// FromMap returns the entries of m in order of key, so that equal maps have one encoding.
// It returns nil, which an optional field takes for absent, only for a nil m.
func FromMap[K cmp.Ordered, V any](m map[K]V) []Entry[K, V] {
	if m == nil {
		return nil
	}
	entries := make([]Entry[K, V], 0, len(m))
	for key, value := range m {
		entries = append(entries, Entry[K, V]{key, value})
	}
	slices.SortFunc(entries, func(a, b Entry[K, V]) int { return cmp.Compare(a.Key, b.Key) })
	return entries
}

// ToMap returns entries as a Go map, which is nil only if they are. Of several
// entries with one key the last counts, as in [Lookup].
func ToMap[K ~bool | ~int8 | ~int16 | ~int32 | ~int64 | ~float64 | ~string | ~[16]byte, V any](entries []Entry[K, V]) map[K]V {
	if entries == nil {
		return nil
	}
	m := make(map[K]V, len(entries))
	for _, e := range entries {
		m[e.Key] = e.Value
	}
	return m
}
