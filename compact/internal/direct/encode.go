//go:build !purego

package direct

import (
	"encoding/binary"
	"math"
	"reflect"
	"unsafe"

	"github.com/colophon/colophon/compact/internal/protocol"
	"github.com/colophon/colophon/compact/wire"
)

// Encode writes v, which t describes, at the start of b. It returns b, or scratch
// space as [wire.Reserve] does, and the length, which is -1 if it gives up.
func Encode(b []byte, t *wire.Table, v any, depth int) ([]byte, int) {
	base := reflect.ValueOf(v).UnsafePointer()
	if base == nil {
		return b, -1
	}
	return planOf(t).encode(b, 0, base, depth)
}

// encode writes the struct at v. It reserves room for all that has a fixed size at
// the start, and again after each part that has not.
func (pl *plan) encode(b []byte, p int, v unsafe.Pointer, depth int) ([]byte, int) {
	if depth <= 0 {
		return b, -1
	}
	b = wire.Reserve(b, p, pl.room)
	members := 0
	for i := range pl.fields {
		f := &pl.fields[i]
		if f.test == ifValid {
			if !*(*bool)(unsafe.Add(v, f.flag)) {
				continue
			}
		} else if f.test != always && *(*unsafe.Pointer)(unsafe.Add(v, f.flag)) == nil {
			if f.test == required {
				return b, -1
			}
			continue
		}
		members++
		x := unsafe.Add(v, f.offset)
		binary.LittleEndian.PutUint32((*[4]byte)(at(b, p))[:], f.header)
		p += headerSize
		switch f.op {
		case op8, opBool:
			*(*byte)(at(b, p)) = *(*byte)(x)
			p++
			continue
		case op16:
			store16(at(b, p), *(*uint16)(x))
			p += 2
			continue
		case op32:
			store32(at(b, p), *(*uint32)(x))
			p += 4
			continue
		case op64:
			store64(at(b, p), *(*uint64)(x))
			p += 8
			continue
		case opString, opBinary:
			s := (*text)(x)
			b = wire.Reserve(b, p, s.len+pl.room)
			p = putText(at(b, p), s) + p
			continue
		case opPointer:
			b, p = f.plan.encode(b, p, *(*unsafe.Pointer)(x), depth-1)
		case opStruct:
			b, p = f.plan.encode(b, p, x, depth-1)
		case opList:
			b, p = f.encodeList(b, p, (*slice)(x), depth)
		default:
			b, p = f.encode(b, p, x, depth)
		}
		if p < 0 {
			return b, -1
		}
		b = wire.Reserve(b, p, pl.room)
	}
	if pl.special {
		return pl.encodeUnknown(b, p, v, members, depth)
	}
	*(*byte)(at(b, p)) = wire.Stop
	return b, p + 1
}

// putText writes a string or a binary, and returns how many bytes that took.
func putText(to unsafe.Pointer, s *text) int {
	store32(to, uint32(s.len))
	copy(unsafe.Slice((*byte)(unsafe.Add(to, 4)), s.len), unsafe.Slice((*byte)(s.data), s.len))
	return 4 + s.len
}

var anyStruct = &wire.Type{Code: wire.Struct}

// encodeUnknown ends a struct that may have unknown fields after its other members.
func (pl *plan) encodeUnknown(b []byte, p int, v unsafe.Pointer, members, depth int) ([]byte, int) {
	unknown := (*wire.Unknown)(unsafe.Add(v, pl.unknown))
	if *unknown == (wire.Unknown{}) {
		if pl.table.Union && members != 1 {
			return b, -1
		}
		*(*byte)(at(b, p)) = wire.Stop
		return b, p + 1
	}
	if pl.table.Union && members+unknown.Len() != 1 {
		return b, -1
	}
	fields, n := unknown.Put(nil, 0, 0)
	defer wire.Recycle(fields)
	out, err := protocol.Append(protocol.Binary, b[p:p:len(b)], append(fields[:n], wire.Stop), anyStruct, depth)
	if err != nil {
		return b, -1
	}
	b = wire.Reserve(b, p, len(out))
	return b, p + copy(b[p:], out)
}

// encode writes any value but a pointer.
func (t *value) encode(b []byte, p int, x unsafe.Pointer, depth int) ([]byte, int) {
	b = wire.Reserve(b, p, slack)
	switch t.op {
	case opNone:
		return b, -1
	case op32:
		store32(at(b, p), *(*uint32)(x))
	case op64:
		store64(at(b, p), *(*uint64)(x))
	case opString, opBinary:
		s := (*text)(x)
		b = wire.Reserve(b, p, s.len+slack)
		return b, p + putText(at(b, p), s)
	case opStruct:
		return t.plan.encode(b, p, x, depth-1)
	case opList:
		return t.encodeList(b, p, (*slice)(x), depth)
	case opMap:
		return t.encodeMap(b, p, (*slice)(x), depth)
	default:
		reorder(at(b, p), x, 1, t.least)
	}
	return b, p + t.least
}

// encodeList needs room for the header.
func (t *value) encodeList(b []byte, p int, s *slice, depth int) ([]byte, int) {
	elem := t.elem
	if elem.op == opNone || s.len > math.MaxInt32/elem.least {
		return b, -1
	}
	*(*byte)(at(b, p)) = elem.code
	store32(at(b, p+1), uint32(s.len))
	p += 5
	switch {
	case elem.op <= opUUID:
		b = wire.Reserve(b, p, s.len*elem.least+1)
		reorder(at(b, p), s.data, s.len, elem.least)
		return b, p + s.len*elem.least
	case elem.op <= opBinary:
		for i := range uintptr(s.len) {
			x := (*text)(unsafe.Add(s.data, i*t.stride))
			b = wire.Reserve(b, p, x.len+slack)
			p += putText(at(b, p), x)
		}
	case elem.op == opStruct:
		for i := 0; i < s.len && p >= 0; i++ {
			b, p = elem.plan.encode(b, p, unsafe.Add(s.data, uintptr(i)*t.stride), depth-1)
		}
	default:
		for i := 0; i < s.len && p >= 0; i++ {
			b, p = elem.encode(b, p, unsafe.Add(s.data, uintptr(i)*t.stride), depth)
		}
	}
	return b, p
}

// encodeMap needs room for the header.
func (t *value) encodeMap(b []byte, p int, s *slice, depth int) ([]byte, int) {
	store16(at(b, p), uint16(t.key.code)<<8|uint16(t.elem.code))
	store32(at(b, p+2), uint32(s.len))
	p += 6
	for i := 0; i < s.len && p >= 0; i++ {
		entry := unsafe.Add(s.data, uintptr(i)*t.stride)
		b, p = t.key.encode(b, p, entry, depth)
		if p >= 0 {
			b, p = t.elem.encode(b, p, unsafe.Add(entry, t.valueOffset), depth)
		}
	}
	return b, p
}
