//go:build !purego

package wire

import (
	"reflect"
	"unsafe"
)

// equalPointees is equal for the structs that x and y point to. It reads their memory
// at the table's offsets, and uses reflection only for maps and sets in different orders.
func (t *Table) equalPointees(x, y reflect.Value) bool {
	return t.equalAt(x.UnsafePointer(), y.UnsafePointer())
}

func (t *Table) equalAt(v, o unsafe.Pointer) bool {
	for _, m := range t.ByID() {
		x, y := unsafe.Add(v, m.Go.Offset), unsafe.Add(o, m.Go.Offset)
		inV, inO := true, true
		switch {
		case m.Wrapped:
			inV, inO = *(*bool)(unsafe.Add(x, m.validOffset)), *(*bool)(unsafe.Add(y, m.validOffset))
		case m.Pointer:
			x, y = *(*unsafe.Pointer)(x), *(*unsafe.Pointer)(y)
			inV, inO = x != nil, y != nil
		case m.Optional:
			inV, inO = (*sliceHeader)(x).data != nil, (*sliceHeader)(y).data != nil
		}
		if inV != inO || inV && !m.Type.equalAt(x, y) {
			return false
		}
	}
	if t.Unknown == nil {
		return true
	}
	return (*Unknown)(unsafe.Add(v, t.unknownOffset)).Equal(*(*Unknown)(unsafe.Add(o, t.unknownOffset)))
}

func (t *Type) equalAt(x, y unsafe.Pointer) bool {
	switch t.Code {
	case Bool, I8:
		return *(*byte)(x) == *(*byte)(y)
	case I16:
		return *(*uint16)(x) == *(*uint16)(y)
	case I32:
		return *(*uint32)(x) == *(*uint32)(y)
	case I64, Double:
		return *(*uint64)(x) == *(*uint64)(y)
	case UUID:
		return *(*[16]byte)(x) == *(*[16]byte)(y)
	case Binary: // a slice starts as a string does
		return *(*string)(x) == *(*string)(y)
	case Struct:
		return t.Table.equalAt(x, y)
	}
	a, b := (*sliceHeader)(x), (*sliceHeader)(y)
	if a.len != b.len || a.len == 0 {
		return a.len == b.len
	}
	if t.equalInOrder(a.data, b.data, a.len) {
		return true
	}
	return t.Code != List && t.equalElements(reflect.NewAt(t.Go, x).Elem(), reflect.NewAt(t.Go, y).Elem())
}

// equalInOrder compares the n elements or entries at x and y, each with its counterpart.
func (t *Type) equalInOrder(x, y unsafe.Pointer, n int) bool {
	size := uintptr(n) * t.stride
	if t.Key == nil && !t.Elem.borrows() {
		return unsafe.String((*byte)(x), size) == unsafe.String((*byte)(y), size)
	}
	for at := uintptr(0); at < size; at += t.stride {
		a, b := unsafe.Add(x, at), unsafe.Add(y, at)
		if t.Key != nil && !t.Key.equalAt(a, b) || !t.Elem.equalAt(unsafe.Add(a, t.valueOffset), unsafe.Add(b, t.valueOffset)) {
			return false
		}
	}
	return true
}
