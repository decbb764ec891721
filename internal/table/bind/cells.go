//go:build !purego

package bind

import (
	"reflect"
	"slices"
	"unsafe"
)

// This file is all of the package's unsafe code. A plan checks types when it is
// compiled, so each function here is given only cells of the type it assumes.

// A ref is the address of a Go value. The zero ref is nil.
type ref = unsafe.Pointer

// cells are Go values of one type, one for each slot of a vector: the same
// field of each of refs.
type cells struct {
	refs   []ref
	offset uintptr
}

func refTo(pointer reflect.Value) ref { return pointer.UnsafePointer() }

func (c cells) ref(i int) ref { return unsafe.Add(c.refs[i], c.offset) }

// at returns cell i, whose underlying type is laid out as T.
func at[T any](c cells, i int) *T { return (*T)(unsafe.Add(c.refs[i], c.offset)) }

// scatter stores values in cells of numbers or bools.
func scatter[T any](c cells, values []T) {
	values = values[:len(c.refs)]
	for i, r := range c.refs {
		*(*T)(unsafe.Add(r, c.offset)) = values[i]
	}
}

// gather is the reverse of scatter.
func gather[T any](values []T, c cells) {
	values = values[:len(c.refs)]
	for i, r := range c.refs {
		values[i] = *(*T)(unsafe.Add(r, c.offset))
	}
}

// value returns cell i, which has the type t.
func (c cells) value(i int, t reflect.Type) reflect.Value { return reflect.NewAt(t, c.ref(i)).Elem() }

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
func (c cells) member(f *field) cells { return cells{c.refs, c.offset + f.offset} }

// pointee returns what the pointer in cell i refers to, unless it is nil.
func (c cells) pointee(i int) (ref, bool) {
	r := *at[ref](c, i)
	return r, r != nil
}

func (c cells) setPointer(i int, r ref) { *at[ref](c, i) = r }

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

// appendSlice appends the elements, of that size, of the slice in cell i.
func (c cells) appendSlice(dst []ref, i int, size uintptr) []ref {
	h := at[header](c, i)
	return appendRun(dst, h.data, h.len, size)
}

// appendArray is appendSlice for an array of n elements.
func (c cells) appendArray(dst []ref, i, n int, size uintptr) []ref {
	return appendRun(dst, c.ref(i), n, size)
}

// setSlice sets cell i to all[from:to:to], or to nil if from is negative.
// elements are those of all.
func (c cells) setSlice(i int, all reflect.Value, elements []ref, from, to int) {
	switch h := at[header](c, i); {
	case from < 0:
		*h = header{}
	case from == to:
		*h = header{data: all.UnsafePointer()}
	default:
		*h = header{elements[from], to - from, to - from}
	}
}

// The next six look at one value, and keep no reference to it, so it may be on the stack.

func rowAt[T any](row *T) ref { return unsafe.Pointer(row) }

func memberOf(r ref, f *field) ref { return unsafe.Add(r, f.offset) }

// load returns a value whose underlying type is laid out as T.
func load[T any](r ref) T { return *(*T)(r) }

// follow returns what a pointer refers to, unless it is nil.
func follow(r ref) (ref, bool) { return *(*ref)(r), *(*ref)(r) != nil }

// lengthOf returns the length of a slice.
func lengthOf(r ref) int { return (*header)(r).len }

// elementOf returns element i, of that size, of a slice.
func elementOf(r ref, i int, size uintptr) ref { return unsafe.Add((*header)(r).data, uintptr(i)*size) }

// appendElements appends the elements of a slice.
func appendElements(dst []ref, slice reflect.Value) []ref {
	return appendRun(dst, slice.UnsafePointer(), slice.Len(), slice.Type().Elem().Size())
}

func appendRun(dst []ref, first ref, n int, size uintptr) []ref {
	start := len(dst)
	dst = slices.Grow(dst, n)[:start+n]
	for i := range dst[start:] {
		dst[start+i] = unsafe.Add(first, uintptr(i)*size)
	}
	return dst
}
