//go:build !purego

package bind

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/colophon/colophon/columnar/column"
)

// This file and strings_amd64.s are all of the package's unsafe code. A plan checks types when
// it is compiled, so each function here is given only cells of the type it assumes.

// A ref is the address of a Go value. The zero ref is nil.
type ref = unsafe.Pointer

// cells are n Go values of one type, one for each slot of a vector. They are the same field of
// the elements of a slice, or else of what the elements refer to. The compiler keeps a struct
// in registers only up to four fields.
type cells struct {
	n      int
	first  ref     // element
	stride uintptr // the size of an element, or indirect
	offset uintptr // of the field
}

// indirect is the stride of cells whose elements are refs.
const indirect = ^uintptr(0)

// cellsAt returns the values that refs refer to.
func cellsAt(refs []ref) cells {
	return cells{n: len(refs), first: unsafe.Pointer(unsafe.SliceData(refs)), stride: indirect}
}

// refs returns the elements of indirect cells.
func (c cells) refs() []ref { return unsafe.Slice((*ref)(c.first), c.n) }

// elementsOf returns the elements of a slice.
func elementsOf(slice reflect.Value) cells {
	return cells{n: slice.Len(), first: slice.UnsafePointer(), stride: slice.Type().Elem().Size()}
}

// rowsOf is elementsOf for a slice that may be on the stack.
func rowsOf[T any](rows []T) cells {
	return cells{n: len(rows), first: unsafe.Pointer(unsafe.SliceData(rows)), stride: reflect.TypeFor[T]().Size()}
}

func refTo(pointer reflect.Value) ref { return pointer.UnsafePointer() }

func (c cells) ref(i int) ref {
	if c.stride == indirect {
		return unsafe.Add(*(*ref)(unsafe.Add(c.first, uintptr(i)*unsafe.Sizeof(c.first))), c.offset)
	}
	return unsafe.Add(c.first, uintptr(i)*c.stride+c.offset)
}

// at returns cell i, whose underlying type is laid out as T.
func at[T any](c cells, i int) *T { return (*T)(c.ref(i)) }

// scatter stores values in the cells of a slice's elements, which are numbers or bools.
func scatter[T any](c cells, values []T) {
	offset := c.offset
	for _, x := range values[:c.n] {
		*(*T)(unsafe.Add(c.first, offset)) = x
		offset += c.stride
	}
}

// scatterEntries stores in the cells of a slice's elements the strings that codes stand for.
func scatterEntries(c cells, entries []string, codes []uint32) {
	offset := c.offset
	for _, code := range codes[:c.n] {
		*(*string)(unsafe.Add(c.first, offset)) = entries[code]
		offset += c.stride
	}
}

// gather is the reverse of scatter, for cells of either kind.
func gather[T any](values []T, c cells) {
	values = values[:c.n]
	offset := c.offset
	if c.stride == indirect {
		for i, r := range c.refs() {
			values[i] = *(*T)(unsafe.Add(r, offset))
		}
		return
	}
	for i := range values {
		values[i] = *(*T)(unsafe.Add(c.first, offset))
		offset += c.stride
	}
}

// value returns cell i, which has the type t.
func (c cells) value(i int, t reflect.Type) reflect.Value { return reflect.NewAt(t, c.ref(i)).Elem() }

// setZero clears cell i, which has the type t, of that kind.
func (c cells) setZero(i int, t reflect.Type, kind reflect.Kind) {
	switch kind {
	case reflect.String:
		*at[string](c, i) = ""
	case reflect.Slice:
		*at[header](c, i) = header{}
	case reflect.Int64, reflect.Float64:
		*at[int64](c, i) = 0
	default:
		c.value(i, t).SetZero()
	}
}

// isZero reports whether cell i, which has that size, has no bit set.
func (c cells) isZero(i int, size uintptr) bool {
	switch size {
	case 8:
		return *at[[8]byte](c, i) == [8]byte{}
	case 4:
		return *at[[4]byte](c, i) == [4]byte{}
	}
	return !slices.ContainsFunc(c.array(i, int(size)), func(b byte) bool { return b != 0 })
}

// member returns a field of cells that are structs.
func (c cells) member(f *field) cells {
	c.offset += f.offset
	return c
}

// pointee returns what the pointer in cell i refers to, unless it is nil.
func (c cells) pointee(i int) (ref, bool) {
	r := *at[ref](c, i)
	return r, r != nil
}

// setPointers makes each cell point to that of targets, or nil where v is null from a slot on.
// Both are in a slice's elements.
func (c cells) setPointers(targets cells, v *column.Vector, from int) {
	valid := v.Valid
	for i := range c.n {
		word := ^uint64(0)
		if len(valid) > 0 {
			word = valid[(from+i)>>6]
		}
		r := unsafe.Add(targets.first, uintptr(i)*targets.stride)
		if word>>((from+i)&63)&1 == 0 { // which compiles to no branch
			r = nil
		}
		*(*ref)(unsafe.Add(c.first, uintptr(i)*c.stride+c.offset)) = r
	}
}

// bytes returns the content of cell i, a slice of bytes.
func (c cells) bytes(i int) []byte { return *at[[]byte](c, i) }

func (c cells) setBytes(i int, b []byte) { *at[[]byte](c, i) = b }

// array returns the memory of cell i, an array of n bytes.
func (c cells) array(i, n int) []byte { return unsafe.Slice(at[byte](c, i), n) }

// A header is any slice.
type header struct {
	data     unsafe.Pointer
	len, cap int
}

// sliceLen returns the length of the slice in cell i, and whether it is nil.
func (c cells) sliceLen(i int) (n int, isNil bool) {
	h := at[header](c, i)
	return h.len, h.data == nil
}

// slice returns the elements, of that size, of the slice in cell i.
func (c cells) slice(i int, size uintptr) cells {
	h := at[header](c, i)
	return cells{n: h.len, first: h.data, stride: size}
}

// elements is slice for an array of n elements.
func (c cells) elements(i, n int, size uintptr) cells {
	return cells{n: n, first: c.ref(i), stride: size}
}

// setSlices makes each cell a part of all, with no room to grow. offsets has their bounds, of
// which the first is all's start. Both cells are in a slice's elements.
func (c cells) setSlices(all cells, offsets []int32) {
	cell, first, start := c.offset, offsets[0], offsets[0]
	for _, end := range offsets[1:][:c.n] {
		n, skip := int(end-start), uintptr(start-first)*all.stride
		if n == 0 {
			skip = 0 // a pointer must not lie past the end
		}
		h := (*header)(unsafe.Add(c.first, cell))
		h.data = unsafe.Add(all.first, skip)
		h.len, h.cap = n, n
		cell, start = cell+c.stride, end
	}
}
