//go:build !purego

package direct

import (
	"bytes"
	"unsafe"
)

// text reads a string or a binary, whose length is within the input.
func (d *Decoder) text(x unsafe.Pointer, p int, op op) int {
	n := load32(at(d.b, p))
	p += 4
	if uint(n) >= uint(len(d.b)-p) {
		return -1
	}
	if d.texts == nil {
		d.texts, d.skipped = at(bytes.Clone(d.b[p:]), 0), p
	}
	*(*text)(x) = text{unsafe.Add(d.texts, p-d.skipped), int(n)}
	if op == opBinary {
		(*slice)(x).cap = int(n)
	}
	return p + int(n)
}

// value reads an element of a container.
func (d *Decoder) value(t *value, x unsafe.Pointer, p, depth int) int {
	if t.least >= len(d.b)-p {
		return -1
	}
	switch t.op {
	case opNone:
		return -1
	case opBool:
		if d.b[p] > 1 {
			return -1
		}
		*(*byte)(x) = d.b[p]
	case op32:
		*(*uint32)(x) = load32(at(d.b, p))
	case op64:
		*(*uint64)(x) = load64(at(d.b, p))
	case opString, opBinary:
		return d.text(x, p, t.op)
	case opStruct:
		return d.fields(t.plan, x, p, depth-1)
	case opList:
		return d.list(t, (*slice)(x), p, depth-1)
	case opMap:
		return d.entries(t, (*slice)(x), p, depth-1)
	default:
		reorder(x, at(d.b, p), 1, t.least)
	}
	return p + t.least
}

// list reads a list or a set, whose header is within the input.
func (d *Decoder) list(t *value, s *slice, p, depth int) int {
	b, elem := d.b, t.elem
	count := load32(at(b, p+1))
	if depth <= 0 || b[p] != elem.code || elem.op == opNone || uint64(count)*uint64(elem.least) >= uint64(len(b)-p-5) {
		return -1
	}
	p += 5
	n := int(count)
	data := d.take(t, n, p)
	if data == nil {
		return -1
	}
	*s = slice{data, n, n}
	switch {
	case elem.op <= opUUID:
		end := p + n*elem.least
		if elem.op == opBool && !allBools(b[p:end]) {
			return -1
		}
		reorder(data, at(b, p), n, elem.least)
		return end
	case elem.op == opStruct:
		for i := 0; i < n && p >= 0; i++ {
			p = d.fields(elem.plan, unsafe.Add(data, uintptr(i)*t.stride), p, depth-1)
		}
	default:
		for i := 0; i < n && p >= 0; i++ {
			p = d.value(elem, unsafe.Add(data, uintptr(i)*t.stride), p, depth)
		}
	}
	return p
}

func allBools(b []byte) bool {
	var all byte
	for _, c := range b {
		all |= c
	}
	return all <= 1
}

// entries reads a map, whose header is within the input.
func (d *Decoder) entries(t *value, s *slice, p, depth int) int {
	b := d.b
	count := load32(at(b, p+2))
	// Writers that have no IDL do not know the types of an empty map.
	typed := count == 0 || b[p] == t.key.code && b[p+1] == t.elem.code
	p += 6
	if depth <= 0 || !typed || uint64(count)*uint64(t.key.least+t.elem.least) >= uint64(len(b)-p) {
		return -1
	}
	n := int(count)
	data := d.take(t, n, p)
	if data == nil {
		return -1
	}
	*s = slice{data, n, n}
	for i := 0; i < n && p >= 0; i++ {
		entry := unsafe.Add(data, uintptr(i)*t.stride)
		p = d.value(t.key, entry, p, depth)
		if p >= 0 {
			p = d.value(t.elem, unsafe.Add(entry, t.valueOffset), p, depth)
		}
	}
	return p
}
