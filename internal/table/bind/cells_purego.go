//go:build purego

package bind

import (
	"math"
	"reflect"
	"slices"

	"github.com/colophon/colophon/columnar/column"
)

// This file is cells.go by reflection alone. The comments are there.

type ref = reflect.Value

type cells struct {
	n     int
	all   reflect.Value // a slice or an array
	refs  []ref
	index []int
}

func cellsAt(refs []ref) cells { return cells{n: len(refs), refs: refs} }

func elementsOf(slice reflect.Value) cells { return cells{n: slice.Len(), all: slice} }

func rowsOf[T any](rows []T) cells { return elementsOf(reflect.ValueOf(rows)) }

func refTo(pointer reflect.Value) ref { return pointer.Elem() }

func (c cells) ref(i int) (r ref) {
	if c.refs != nil {
		r = c.refs[i]
	} else {
		r = c.all.Index(i)
	}
	for _, f := range c.index {
		r = r.Field(f)
	}
	return r
}

func at[T any](c cells, i int) *T {
	return c.ref(i).Addr().Convert(reflect.TypeFor[*T]()).Interface().(*T)
}

func scatter[T any](c cells, values []T) {
	for i := range c.n {
		assign(c.ref(i), reflect.ValueOf(&values[i]).Elem())
	}
}

func scatterEntries(c cells, entries []string, codes []uint32) {
	for i, code := range codes[:c.n] {
		c.ref(i).SetString(entries[code])
	}
}

func gather[T any](values []T, c cells) {
	for i := range c.n {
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

func (c cells) setZero(i int, _ reflect.Type, _ reflect.Kind) { c.ref(i).SetZero() }

func (c cells) isZero(i int, _ uintptr) bool {
	v := c.ref(i)
	return v.IsZero() && !(v.CanFloat() && math.Signbit(v.Float()))
}

func (c cells) member(f *field) cells {
	c.index = slices.Concat(c.index, f.index)
	return c
}

func (c cells) pointee(i int) (ref, bool) { return c.ref(i).Elem(), !c.ref(i).IsNil() }

func (c cells) setPointers(targets cells, v *column.Vector, from int) {
	for i := range c.n {
		if v.IsNull(from + i) {
			c.ref(i).SetZero()
		} else {
			c.ref(i).Set(targets.ref(i).Addr())
		}
	}
}

func (c cells) bytes(i int) []byte { return c.ref(i).Bytes() }

func (c cells) setBytes(i int, b []byte) { c.ref(i).SetBytes(b) }

func (c cells) array(i, _ int) []byte { return c.ref(i).Bytes() }

func (c cells) sliceLen(i int) (n int, isNil bool) { return c.ref(i).Len(), c.ref(i).IsNil() }

func (c cells) slice(i int, _ uintptr) cells { return elementsOf(c.ref(i)) }

func (c cells) elements(i, _ int, _ uintptr) cells { return elementsOf(c.ref(i)) }

func (c cells) setSlices(all cells, offsets []int32) {
	for i := range c.n {
		start, end := int(offsets[i]-offsets[0]), int(offsets[i+1]-offsets[0])
		c.ref(i).Set(all.all.Slice3(start, end, end))
	}
}
