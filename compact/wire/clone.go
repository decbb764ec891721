package wire

import (
	"bytes"
	"reflect"
	"strings"
)

// Clone returns a copy of v, which points to t's struct or is nil, that shares no memory with it.
func (t *Table) Clone(v any) any {
	original := reflect.ValueOf(v)
	if original.IsNil() {
		return v
	}
	return t.clone(original).Interface()
}

func (t *Table) clone(pointer reflect.Value) reflect.Value {
	c := reflect.New(pointer.Type().Elem())
	c.Elem().Set(pointer.Elem())
	t.detach(c.Elem())
	return c
}

// detach gives the fields of the struct v memory of their own.
func (t *Table) detach(v reflect.Value) {
	for _, m := range t.ByID() {
		if !m.Type.borrows() {
			continue
		}
		switch field := v.Field(m.Go.Index[0]); {
		case m.Wrapped:
			m.Type.detach(field.Field(0))
		case !m.Pointer:
			m.Type.detach(field)
		case !field.IsNil():
			field.Set(m.Type.Table.clone(field))
		}
	}
	if t.Unknown != nil {
		u := t.Unknown(v.Addr().Interface())
		*u = u.Clone()
	}
}

// borrows reports whether a copy of a t can share memory with the original.
func (t *Type) borrows() bool { return t.Code >= Binary && t.Code <= Struct }

// detach gives v memory of its own.
func (t *Type) detach(v reflect.Value) {
	switch {
	case t.Text:
		v.SetString(strings.Clone(v.String()))
	case t.Code == Binary:
		v.SetBytes(bytes.Clone(v.Bytes()))
	case t.Code == Struct:
		t.Table.detach(v)
	case t.Elem != nil && !v.IsNil():
		t.detachContainer(v)
	}
}

func (t *Type) detachContainer(v reflect.Value) {
	n := v.Len()
	own := reflect.MakeSlice(v.Type(), n, n)
	reflect.Copy(own, v)
	v.Set(own)
	for i := 0; i < n && (t.Key != nil || t.Elem.borrows()); i++ {
		elem := v.Index(i)
		if t.Key != nil {
			t.Key.detach(elem.Field(0))
			elem = elem.Field(1)
		}
		t.Elem.detach(elem)
	}
}
