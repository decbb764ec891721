//go:build purego

package bind

import (
	"math"
	"reflect"
	"slices"
)

// This file is cells.go by reflection alone. The comments are there.

type ref = reflect.Value

type cells struct {
	refs  []ref
	index []int
}

func refTo(pointer reflect.Value) ref { return pointer.Elem() }

func (c cells) ref(i int) ref {
	r := c.refs[i]
	for _, f := range c.index {
		r = r.Field(f)
	}
	return r
}

func at[T any](c cells, i int) *T {
	return c.ref(i).Addr().Convert(reflect.TypeFor[*T]()).Interface().(*T)
}

func scatter[T any](c cells, values []T) {
	for i := range c.refs {
		assign(c.ref(i), reflect.ValueOf(&values[i]).Elem())
	}
}

func gather[T any](values []T, c cells) {
	for i := range c.refs {
		assign(reflect.ValueOf(&values[i]).Elem(), c.ref(i))
	}
}

// assign copies a number or a bool between types of one size.
func assign(dst, src reflect.Value) {
	switch {
	case dst.CanInt() && src.CanInt():
		dst.SetInt(src.Int())
	case dst.CanUint() && src.CanUint():
		dst.SetUint(src.Uint())
	default:
		dst.Set(src.Convert(dst.Type()))
	}
}

func (c cells) value(i int, _ reflect.Type) reflect.Value { return c.ref(i) }

func (c cells) isZero(i int, _ uintptr) bool {
	v := c.ref(i)
	return v.IsZero() && !(v.CanFloat() && math.Signbit(v.Float()))
}

func (c cells) member(f *field) cells { return cells{c.refs, slices.Concat(c.index, f.index)} }

func (c cells) pointee(i int) (ref, bool) { return c.ref(i).Elem(), !c.ref(i).IsNil() }

func (c cells) setPointer(i int, r ref) {
	if r.IsValid() {
		c.ref(i).Set(r.Addr())
	} else {
		c.ref(i).SetZero()
	}
}

func (c cells) bytes(i int) []byte { return c.ref(i).Bytes() }

func (c cells) setBytes(i int, b []byte) { c.ref(i).SetBytes(b) }

func (c cells) array(i, _ int) []byte { return c.ref(i).Bytes() }

func (c cells) sliceLen(i int) (n int, isNil bool) { return c.ref(i).Len(), c.ref(i).IsNil() }

func (c cells) appendSlice(dst []ref, i int, _ uintptr) []ref { return appendElements(dst, c.ref(i)) }

func (c cells) appendArray(dst []ref, i, _ int, _ uintptr) []ref {
	return appendElements(dst, c.ref(i))
}

func (c cells) setSlice(i int, all reflect.Value, _ []ref, from, to int) {
	if from < 0 {
		c.ref(i).SetZero()
	} else {
		c.ref(i).Set(all.Slice3(from, to, to))
	}
}

func rowAt[T any](row *T) ref { return reflect.ValueOf(row).Elem() }

func memberOf(r ref, f *field) ref { return cells{[]ref{r}, f.index}.ref(0) }

func load[T any](r ref) T { return r.Convert(reflect.TypeFor[T]()).Interface().(T) }

func follow(r ref) (ref, bool) { return r.Elem(), !r.IsNil() }

func lengthOf(r ref) int { return r.Len() }

func elementOf(r ref, i int, _ uintptr) ref { return r.Index(i) }

func appendElements(dst []ref, slice reflect.Value) []ref {
	for i := range slice.Len() {
		dst = append(dst, slice.Index(i))
	}
	return dst
}
