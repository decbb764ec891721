package message

import (
	"encoding/binary"
	"fmt"

	"github.com/colophon/colophon/compact/wire"
)

// The binary protocol's codes for the commonest types.
const (
	binaryBool   = 2
	binaryDouble = 4
	binaryI32    = 8
	binaryI64    = 10
	binaryString = 11
)

// binaryCode is the binary protocol's code for each compact type.
var binaryCode = [16]byte{wire.Bool: binaryBool, wire.False: binaryBool, wire.I8: 3, wire.Double: binaryDouble, wire.I16: 6,
	wire.I32: binaryI32, wire.I64: binaryI64, wire.Binary: binaryString, wire.Struct: 12, wire.Map: 13, wire.Set: 14, wire.List: 15, wire.UUID: 16}

// compactCode is the reverse, and 0 for a code that is no type.
var compactCode = func() (codes [256]byte) {
	for typ := byte(wire.UUID); typ > wire.Stop; typ-- {
		codes[binaryCode[typ]] = typ
	}
	return codes
}()

// binarySize is the fewest bytes that a value of each compact type takes in the
// binary protocol.
var binarySize = [16]uint8{wire.Bool: 1, wire.I8: 1, wire.Double: 8, wire.I16: 2, wire.I32: 4, wire.I64: 8,
	wire.Binary: 4, wire.Struct: 1, wire.Map: 6, wire.Set: 5, wire.List: 5, wire.UUID: 16}

// translateStruct appends the compact form of the binary struct at p to out.
func (r *parser) translateStruct(out []byte, p, depth int) ([]byte, int) {
	if depth <= 0 {
		return out, r.fail(errDepth)
	}
	for last := 0; p >= 0; {
		out, p, last = scalarsFromBinary(out, r.b, p, last)
		if !r.has(p, 1) {
			break
		}
		code := r.b[p]
		if code == wire.Stop {
			return append(out, wire.Stop), p + 1
		}
		typ := compactCode[code]
		if typ == 0 {
			return out, r.fail(badType(code))
		}
		if !r.has(p, 4) {
			break
		}
		id := int(int16(binary.BigEndian.Uint16(r.b[p+1:])))
		p += 3
		if typ == wire.Bool {
			typ, p = r.boolean(p)
			if p < 0 {
				break
			}
		}
		if delta := id - last; 0 < delta && delta <= 15 {
			out = append(out, byte(delta)<<4|typ)
		} else {
			out = binary.AppendVarint(append(out, typ), int64(id))
		}
		last = id
		if typ > wire.False {
			out, p = r.translate(out, p, typ, depth)
		}
	}
	return out, failed
}

// boolean returns the compact code of the binary bool at p.
func (r *parser) boolean(p int) (byte, int) {
	if r.b[p] > 1 {
		return 0, r.fail(fmt.Errorf("a bool is %d", r.b[p]))
	}
	return wire.False - r.b[p], p + 1
}

// translate is translateStruct for an element of any type, within a value that
// is at the given depth.
func (r *parser) translate(out []byte, p int, typ byte, depth int) ([]byte, int) {
	if !r.has(p, int(binarySize[typ&15])) {
		return out, failed
	}
	b := r.b[p:]
	switch typ {
	case wire.Bool:
		code, p := r.boolean(p)
		return append(out, code), p
	case wire.I8:
		return append(out, b[0]), p + 1
	case wire.I16:
		return binary.AppendVarint(out, int64(int16(binary.BigEndian.Uint16(b)))), p + 2
	case wire.I32:
		return binary.AppendVarint(out, int64(int32(binary.BigEndian.Uint32(b)))), p + 4
	case wire.I64:
		return binary.AppendVarint(out, int64(binary.BigEndian.Uint64(b))), p + 8
	case wire.Double:
		return binary.LittleEndian.AppendUint64(out, binary.BigEndian.Uint64(b)), p + 8
	case wire.UUID:
		return append(out, b[:16]...), p + 16
	case wire.Binary:
		n, p := r.count(p, 1)
		if p < 0 {
			return out, failed
		}
		return append(binary.AppendUvarint(out, uint64(n)), r.b[p:p+n]...), p + n
	case wire.Struct:
		return r.translateStruct(out, p, depth-1)
	case wire.Map:
		return r.translateMap(out, p, depth-1)
	}
	return r.translateList(out, p, depth-1)
}

// count reads a count, and waits for that many times size bytes after it.
func (r *parser) count(p int, size uint8) (n, next int) {
	count := int32(binary.BigEndian.Uint32(r.b[p:]))
	if count < 0 {
		return 0, r.fail(fmt.Errorf("a length is %d", count))
	}
	if need := int64(count) * int64(size); need > int64(len(r.b)-p-4) && !r.pull(p+4, need) {
		return 0, failed
	}
	return int(count), p + 4
}

func (r *parser) translateList(out []byte, p, depth int) ([]byte, int) {
	code := r.b[p]
	elem := compactCode[code]
	n, p := r.count(p+1, binarySize[elem&15])
	switch {
	case p < 0:
		return out, failed
	case depth <= 0:
		return out, r.fail(errDepth)
	case n > 0 && elem == 0:
		return out, r.fail(badType(code))
	}
	out = append(out, byte(min(n, 15))<<4|elem)
	if n >= 15 {
		out = binary.AppendUvarint(out, uint64(n))
	}
	for ; n > 0 && p >= 0; n-- {
		if elem == wire.Struct {
			out, p = r.translateStruct(out, p, depth-1)
		} else {
			out, p = r.translate(out, p, elem, depth)
		}
	}
	return out, p
}

func (r *parser) translateMap(out []byte, p, depth int) ([]byte, int) {
	keyCode, elemCode := r.b[p], r.b[p+1]
	key, elem := compactCode[keyCode], compactCode[elemCode]
	n, p := r.count(p+2, binarySize[key&15]+binarySize[elem&15])
	switch {
	case p < 0:
		return out, failed
	case depth <= 0:
		return out, r.fail(errDepth)
	case n == 0:
		return append(out, 0), p
	case key == 0:
		return out, r.fail(badType(keyCode))
	case elem == 0:
		return out, r.fail(badType(elemCode))
	}
	out = append(binary.AppendUvarint(out, uint64(n)), key<<4|elem)
	for ; n > 0 && p >= 0; n-- {
		out, p = r.translate(out, p, key, depth)
		if p >= 0 {
			out, p = r.translate(out, p, elem, depth)
		}
	}
	return out, p
}
