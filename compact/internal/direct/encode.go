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

// slack is the room that any one step may count on: a header and a uuid, and more so
// that no pointer reaches the end of the buffer.
const slack = 24

// Encode writes v, which t describes, at the start of b. It returns b, or scratch
// space as [wire.Reserve] does, and the length, which is -1 if it gives up.
func Encode(b []byte, t *wire.Table, v any, depth int) ([]byte, int) {
	base := reflect.ValueOf(v).UnsafePointer()
	if base == nil {
		return b, -1
	}
	return planOf(t).script.run(b, 0, base, 1, depth)
}

// run writes the n values at v, of which there is at least one.
func (s *script) run(b []byte, p int, v unsafe.Pointer, n, depth int) ([]byte, int) {
	if depth <= 0 {
		return b, -1
	}
	for st := &s.steps[0]; ; {
		b = wire.Reserve(b, p, slack)
		var to unsafe.Pointer
		st, v, n, to = s.runPlain(st, v, n, at(b, p), at(b, len(b)-slack))
		p = int(uintptr(to) - uintptr(at(b, 0)))
		if n == 0 {
			return b, p
		}
		if p > len(b)-slack {
			continue
		}
		p += int(st.headerSize)
		switch x := unsafe.Add(v, st.offset); st.op {
		case opPointer:
			target := *(*unsafe.Pointer)(x)
			if target == nil { // and required
				return b, -1
			}
			b, p = st.value.plan.script.run(b, p, target, 1, depth-1)
		case opStruct:
			b, p = st.value.plan.script.run(b, p, x, 1, depth-1)
		case opList, opMap:
			b, p = st.value.encodeContainer(b, p, (*slice)(x), depth)
		case opString, opBinary:
			long := *(*string)(x)
			b = wire.Reserve(b, p, 4+len(long))
			store32(at(b, p), uint32(len(long)))
			p += 4 + copy(b[p+4:], long)
		case opUnknown:
			b, p = st.value.plan.encodeUnknown(b, p, v, depth)
		default:
			return b, -1
		}
		if p < 0 {
			return b, -1
		}
		st = st.next()
	}
}

// longText is the length from which a string is worth a call of copy.
const longText = 128

// runPlain takes steps for as long as they need no call, so that its variables stay in
// registers. It stops when no value is left, when to is beyond limit, or at a step
// that it cannot take, whose header it has stored.
func (s *script) runPlain(st *step, v unsafe.Pointer, left int, to, limit unsafe.Pointer) (*step, unsafe.Pointer, int, unsafe.Pointer) {
	for ; ; st = st.next() {
	again:
		// This is unrolled so that passing over absent fields takes few jumps.
		for st.test == ifValid && st.absent(v) {
			st = st.next()
			if !st.absent(v) {
				break
			}
			st = st.next()
			if !st.absent(v) {
				break
			}
			st = st.next()
			if !st.absent(v) {
				break
			}
			st = st.next()
		}
		x := unsafe.Add(v, st.offset)
		if st.test == ifNotNil && *(*unsafe.Pointer)(x) == nil {
			continue
		}
		if uintptr(to) > uintptr(limit) {
			return st, v, left, to
		}
		binary.LittleEndian.PutUint32((*[4]byte)(to)[:], st.header)
		body := unsafe.Add(to, st.headerSize)
		switch st.op {
		case op8, opBool:
			*(*byte)(body) = *(*byte)(x)
			to = unsafe.Add(body, 1)
		case op16:
			store16(body, *(*uint16)(x))
			to = unsafe.Add(body, 2)
		case op32:
			store32(body, *(*uint32)(x))
			to = unsafe.Add(body, 4)
		case op64:
			store64(body, *(*uint64)(x))
			to = unsafe.Add(body, 8)
		case opUUID:
			*(*[16]byte)(body) = *(*[16]byte)(x)
			to = unsafe.Add(body, 16)
		case opString, opBinary:
			from, n := (*text)(x).data, (*text)(x).len
			if n >= longText || uintptr(n) > uintptr(limit)-uintptr(to) {
				return st, v, left, to
			}
			store32(body, uint32(n))
			body = unsafe.Add(body, 4)
			to = unsafe.Add(body, n)
			switch {
			case n > 16:
				for i := 0; i < n-16; i += 16 {
					move[[16]byte](body, from, i)
				}
				move[[16]byte](body, from, n-16)
			case n >= 8:
				move[[8]byte](body, from, 0)
				move[[8]byte](body, from, n-8)
			case n >= 4:
				move[[4]byte](body, from, 0)
				move[[4]byte](body, from, n-4)
			case n > 0:
				move[byte](body, from, 0)
				move[byte](body, from, n>>1)
				move[byte](body, from, n-1)
			}
		case opEnd:
			to = body
			left--
			if left == 0 {
				return st, v, 0, to
			}
			st, v = unsafe.SliceData(s.steps), unsafe.Add(v, s.stride)
			goto again
		default:
			return st, v, left, to
		}
	}
}

// move copies a T at offset i.
func move[T any](to, from unsafe.Pointer, i int) {
	x := *(*T)(unsafe.Add(from, i))
	*(*T)(unsafe.Add(to, i)) = x
}

// encodeContainer needs room for the header.
func (t *value) encodeContainer(b []byte, p int, s *slice, depth int) ([]byte, int) {
	if t.op == opMap {
		*(*byte)(at(b, p)) = t.key.code
		p++
	}
	*(*byte)(at(b, p)) = t.elem.code
	store32(at(b, p+1), uint32(s.len))
	p += 5
	switch {
	case s.len == 0:
		return b, p
	case t.each != nil:
		return t.each.run(b, p, s.data, s.len, depth-1)
	case int64(s.len)*int64(t.elem.least) > math.MaxInt32:
		return b, -1
	}
	size := s.len * t.elem.least
	b = wire.Reserve(b, p, size)
	reorder(at(b, p), s.data, s.len, t.elem.least)
	return b, p + size
}

var anyStruct = &wire.Type{Code: wire.Struct}

// encodeUnknown writes the unknown fields of the struct at v, and checks a union.
func (pl *plan) encodeUnknown(b []byte, p int, v unsafe.Pointer, depth int) ([]byte, int) {
	unknown := (*wire.Unknown)(unsafe.Add(v, pl.unknown))
	members := unknown.Len()
	if pl.table.Union && members+pl.script.present(v) != 1 {
		return b, -1
	}
	if members == 0 {
		return b, p
	}
	fields, n := unknown.Put(nil, 0, 0)
	defer wire.Recycle(fields)
	if fields[0] == wire.Ambiguous {
		return b, -1
	}
	out, err := protocol.Append(protocol.Binary, b[p:p:len(b)], append(fields[:n], wire.Stop), anyStruct, depth)
	if err != nil {
		return b, -1
	}
	out = out[:len(out)-1] // the stop is the next step's
	b = wire.Reserve(b, p, len(out))
	return b, p + copy(b[p:], out)
}
