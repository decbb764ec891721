package wire

import (
	"bytes"
	"hash/maphash"
	"math"
	"reflect"
	"slices"
)

// Equal reports whether v and o, which point to t's struct or are nil, have the
// same encoding but for the order within their maps and sets.
func (t *Table) Equal(v, o any) bool {
	x, y := reflect.ValueOf(v), reflect.ValueOf(o)
	if x.IsNil() || y.IsNil() {
		return v == o
	}
	return t.equalPointees(x, y)
}

func (t *Table) equal(v, o reflect.Value) bool {
	for _, m := range t.ByID() {
		x, inV := m.Get(v)
		y, inO := m.Get(o)
		if inV != inO || inV && !m.Type.equal(x, y) {
			return false
		}
	}
	return t.unknownOf(v).Equal(t.unknownOf(o))
}

// unknownOf returns the unknown fields of the addressable struct v.
func (t *Table) unknownOf(v reflect.Value) Unknown {
	if t.Unknown == nil {
		return Unknown{}
	}
	return *t.Unknown(v.Addr().Interface())
}

func (t *Type) equal(x, y reflect.Value) bool {
	switch t.Code {
	case Bool, UUID:
		return x.Equal(y)
	case Double:
		return math.Float64bits(x.Float()) == math.Float64bits(y.Float())
	case Binary:
		if t.Text {
			return x.String() == y.String()
		}
		return bytes.Equal(x.Bytes(), y.Bytes())
	case Struct:
		return t.Table.equal(x, y)
	case List, Set, Map:
		return x.Len() == y.Len() && t.equalElements(x, y)
	}
	return x.Int() == y.Int()
}

// key returns the key of entry i of a map, or else element i, and its type.
func (t *Type) key(container reflect.Value, i int) (*Type, reflect.Value) {
	if t.Key != nil {
		return t.Key, container.Index(i).Field(0)
	}
	return t.Elem, container.Index(i)
}

func (t *Type) equalKeys(x, y reflect.Value, i, j int) bool {
	keyType, a := t.key(x, i)
	_, b := t.key(y, j)
	return keyType.equal(a, b)
}

func (t *Type) equalValues(x, y reflect.Value, i, j int) bool {
	return t.Key == nil || t.Elem.equal(x.Index(i).Field(1), y.Index(j).Field(1))
}

// equalElements compares containers of one length. The entries of a repeated key
// are paired in order, since their order decides which of them counts.
func (t *Type) equalElements(x, y reflect.Value) bool {
	n, i := x.Len(), 0
	for ; i < n && t.equalKeys(x, y, i, i); i++ {
		if !t.equalValues(x, y, i, i) {
			return false
		}
	}
	if i == n || t.Code == List {
		return i == n
	}
	unpaired := make(map[uint64][]int, n-i) // indexes into y, by the hash of their keys
	for j := i; j < n; j++ {
		h := hash(t.key(y, j))
		unpaired[h] = append(unpaired[h], j)
	}
	for ; i < n; i++ {
		h := hash(t.key(x, i))
		candidates := unpaired[h]
		at := slices.IndexFunc(candidates, func(j int) bool { return t.equalKeys(x, y, i, j) })
		if at < 0 || !t.equalValues(x, y, i, candidates[at]) {
			return false
		}
		copy(candidates[1:], candidates[:at])
		unpaired[h] = candidates[1:]
	}
	return true
}

var hashSeed = maphash.MakeSeed()

func mix(a, b uint64) uint64 { return maphash.Comparable(hashSeed, [2]uint64{a, b}) }

// hash gives equal values one number.
func hash(t *Type, v reflect.Value) (h uint64) {
	switch t.Code {
	case Bool:
		return uint64(BoolCode(v.Bool()))
	case Double:
		return math.Float64bits(v.Float())
	case Binary, UUID:
		if t.Text {
			return maphash.String(hashSeed, v.String())
		}
		return maphash.Bytes(hashSeed, v.Bytes())
	case Struct:
		for _, m := range t.Table.ByID() {
			if value, present := m.Get(v); present {
				h = mix(h+uint64(m.ID), hash(m.Type, value))
			}
		}
		for f := range t.Table.unknownOf(v).all() {
			h = mix(h+uint64(f.id)<<4+uint64(f.typ), maphash.Bytes(hashSeed, f.value))
		}
		return h
	case List, Set, Map:
		for i := range v.Len() {
			var beside uint64 // the element's place in a list, or the key's value in a map
			if t.Code == List {
				beside = uint64(i)
			} else if t.Code == Map {
				beside = hash(t.Elem, v.Index(i).Field(1))
			}
			h += mix(hash(t.key(v, i)), beside)
		}
		return h
	}
	return uint64(v.Int())
}
