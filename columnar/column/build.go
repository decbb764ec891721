package column

import (
	"fmt"
	"slices"
)

// NewBatch returns an empty batch for s. Append to its columns, then set Len.
func NewBatch(s Schema) *Batch {
	b := &Batch{Columns: make([]Vector, len(s.Fields))}
	for i := range b.Columns {
		b.Columns[i].Reset(&s.Fields[i].Type)
	}
	return b
}

// Reset empties b and keeps its memory.
func (b *Batch) Reset() {
	b.Len = 0
	for i := range b.Columns {
		b.Columns[i].Reset(b.Columns[i].Type)
	}
}

// Reset makes v an empty vector of type t, and keeps its memory.
func (v *Vector) Reset(t *Type) {
	if v.Type != t {
		v.Type = t
		v.prepareValues()
	}
	v.Len, v.Dict = 0, nil
	v.Valid = v.Valid[:0]
	v.Offsets = v.Offsets[:0]
	v.Data = v.Data[:0]
	v.Codes = v.Codes[:0]
	if v.values == nil && t.Kind != Struct && t.Kind != Null {
		v.Offsets = append(v.Offsets, 0)
	}
	v.Children = slices.Grow(v.Children[:0], len(t.Fields))[:len(t.Fields)]
	for i := range v.Children {
		v.Children[i].Reset(&t.Fields[i].Type)
	}
}

// prepareValues gives v.values the Go type of v's kind, or nil if it has none.
func (v *Vector) prepareValues() {
	switch k := v.Type.Kind; {
	case k == Bool:
		hold[bool](v)
	case k == Int8:
		hold[int8](v)
	case k == Int16:
		hold[int16](v)
	case k == Int32, k == Date:
		hold[int32](v)
	case k == Int64, k == Time, k == Timestamp, k == Decimal && v.Type.Precision <= 18:
		hold[int64](v)
	case k == Uint8:
		hold[uint8](v)
	case k == Uint16:
		hold[uint16](v)
	case k == Uint32:
		hold[uint32](v)
	case k == Uint64:
		hold[uint64](v)
	case k == Float16, k == Float32:
		hold[float32](v)
	case k == Float64:
		hold[float64](v)
	default:
		v.values = nil
	}
}

func hold[T Value](v *Vector) {
	if _, ok := v.values.([]T); !ok {
		v.values = []T(nil)
	}
}

// Extend adds n slots that are not null to v and returns them for the caller to
// fill; until then they hold anything. T is as for [Values].
func Extend[T Value](v *Vector, n int) []T {
	s, ok := v.values.([]T)
	if !ok {
		panic(fmt.Sprintf("column: a vector of %v does not hold %T", v.Type, s))
	}
	start := v.Len
	if start+n > len(s) {
		s = slices.Grow(s[:start], max(n, start))
		s = s[:cap(s)]
		v.values = s
	}
	v.addSlots(n)
	return s[start : start+n]
}

// Append adds values to v. T is as for [Values].
func Append[T Value](v *Vector, values ...T) { copy(Extend[T](v, len(values)), values) }

// SetValues makes values the slots of v, none of them null, without copying them. T is as
// for [Values]. Reset and the Append functions then reuse their memory.
func SetValues[T Value](v *Vector, values []T) {
	if _, ok := v.values.([]T); !ok {
		panic(fmt.Sprintf("column: a vector of %v does not hold %T", v.Type, values))
	}
	v.values = values
	v.Len = len(values)
	v.Valid = v.Valid[:0]
}

// AppendBytes adds a copy of b to a vector whose [Kind] is held as bytes, and
// which is not dictionary-coded. A vector holds less than 2 GiB.
func (v *Vector) AppendBytes(b []byte) {
	v.Data = append(v.Data, b...)
	v.Offsets = append(v.Offsets, int32(len(v.Data)))
	v.addSlots(1)
}

// AppendString is [Vector.AppendBytes] for a string.
func (v *Vector) AppendString(s string) {
	v.Data = append(v.Data, s...)
	v.Offsets = append(v.Offsets, int32(len(v.Data)))
	v.addSlots(1)
}

// AppendNested adds a list, map or struct, made of what has been appended to
// v's children since its last slot.
func (v *Vector) AppendNested() {
	if v.Type.Kind != Struct {
		v.Offsets = append(v.Offsets, int32(v.Children[0].Len))
	}
	v.addSlots(1)
}

// AppendNull adds a null slot, also to the members of a struct.
func (v *Vector) AppendNull() {
	i := v.Len
	switch v.values.(type) {
	case []bool:
		Append(v, false)
	case []int8:
		Append[int8](v, 0)
	case []int16:
		Append[int16](v, 0)
	case []int32:
		Append[int32](v, 0)
	case []int64:
		Append[int64](v, 0)
	case []uint8:
		Append[uint8](v, 0)
	case []uint16:
		Append[uint16](v, 0)
	case []uint32:
		Append[uint32](v, 0)
	case []uint64:
		Append[uint64](v, 0)
	case []float32:
		Append[float32](v, 0)
	case []float64:
		Append[float64](v, 0)
	default:
		v.appendEmpty()
	}
	for len(v.Valid) <= i>>6 {
		v.Valid = append(v.Valid, ^uint64(0))
	}
	v.Valid[i>>6] &^= 1 << (i & 63)
}

func (v *Vector) appendEmpty() {
	switch {
	case v.Type.Kind == Struct:
		for i := range v.Children {
			v.Children[i].AppendNull()
		}
	case v.Dict != nil:
		v.Codes = append(v.Codes, 0)
	case v.Type.Kind != Null:
		v.Offsets = append(v.Offsets, v.Offsets[v.Len])
	}
	v.addSlots(1)
}

// addSlots counts n more slots, none of them null.
func (v *Vector) addSlots(n int) {
	if len(v.Valid) > 0 {
		v.markValid(n)
	}
	v.Len += n
}

func (v *Vector) markValid(n int) {
	v.Valid = v.Valid[:(v.Len+63)>>6]
	if v.Len&63 != 0 {
		v.Valid[v.Len>>6] |= ^uint64(0) << (v.Len & 63)
	}
	for len(v.Valid)<<6 < v.Len+n {
		v.Valid = append(v.Valid, ^uint64(0))
	}
}
