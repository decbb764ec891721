package column

import (
	"reflect"
	"slices"
)

// Clone returns a copy of b that shares no memory with it, not even dictionaries or types.
// It is the way to keep a batch that a scan has lent.
func (b *Batch) Clone() *Batch {
	c := &Batch{Len: b.Len, Columns: make([]Vector, len(b.Columns))}
	for i := range b.Columns {
		c.Columns[i] = b.Columns[i].clone(new(Type))
	}
	return c
}

// clone returns a copy of v whose type is stored in t.
func (v *Vector) clone(t *Type) Vector {
	c := Vector{
		Len:      v.Len,
		Valid:    slices.Clone(v.Valid),
		Offsets:  slices.Clone(v.Offsets),
		Data:     slices.Clone(v.Data),
		Codes:    slices.Clone(v.Codes),
		Children: slices.Clone(v.Children),
	}
	if v.Type == nil {
		return c
	}
	c.Type = t
	*t = *v.Type
	t.Fields = slices.Clone(t.Fields)
	for i := range v.Children {
		c.Children[i] = v.Children[i].clone(&t.Fields[i].Type)
	}
	if v.Dict != nil {
		c.Dict = new(v.Dict.clone(new(Type)))
	}
	if v.values != nil {
		values := reflect.ValueOf(v.values)
		copied := reflect.MakeSlice(values.Type(), v.Len, v.Len)
		reflect.Copy(copied, values)
		c.values = copied.Interface()
	}
	return c
}
