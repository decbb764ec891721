package wire

import (
	"encoding/binary"
	"io"
	"math"
)

// Skip returns the offset after the value at b[p:], which is that of a field of
// type typ: a bool, whose value is in the field's header, takes no bytes. With
// an error it returns the offset of the fault. It checks the value's structure,
// but not the range of its integers.
func Skip(b []byte, p int, typ byte) (int, error) { return skipField(b, p, typ, MaxDepth) }

// skipField skips a field's value, which may open depth more levels.
func skipField(b []byte, p int, typ byte, depth int) (int, error) {
	switch typ {
	case Bool, False:
		return p, nil
	case Struct:
		return skipStructs(b, p, 1, depth)
	case List, Set, Map:
		depth++ // a container in a struct is not a level
	}
	return skipElements(b, p, typ, 1, depth)
}

// skipStructs skips n structs. It deals with the commonest fields itself.
func skipStructs(b []byte, p, n, depth int) (_ int, err error) {
	if depth <= 0 {
		return p, ErrDepth
	}
	for outermost := depth; uint(p) < uint(len(b)); {
		c := b[p]
		p++
		typ := c & 15
		if typ == Stop {
			if depth < outermost {
				depth++
				continue
			}
			n--
			if n == 0 {
				return p, nil
			}
			continue
		}
		if c < 16 {
			_, p = ReadI16(b, p)
			if p < 0 {
				return fault(b, p)
			}
		}
		if p+4 < len(b) {
			w := binary.LittleEndian.Uint32(b[p:])
			switch {
			case typ-I16 <= I64-I16:
				if next := shortVarint(w); next > 0 {
					p += next
					continue
				}
			case typ == Binary && w&0x80 == 0:
				p += 1 + int(w&0x7f)
				continue
			case typ == Struct && depth > 1:
				depth--
				continue
			case typ <= False:
				continue
			}
		}
		p, err = skipField(b, p, typ, depth-1)
		if err != nil {
			return p, err
		}
	}
	return len(b), io.ErrUnexpectedEOF
}

// shortVarint returns the length of the varint that starts w, or 0 if w is too short.
func shortVarint(w uint32) int {
	switch {
	case w&0x80 == 0:
		return 1
	case w&0x8000 == 0:
		return 2
	case w&0x800000 == 0:
		return 3
	case w&0x80000000 == 0:
		return 4
	}
	return 0
}

// skipElements skips n elements of a container.
func skipElements(b []byte, p int, typ byte, n, depth int) (_ int, err error) {
	for range n {
		switch typ {
		case Bool, I8, Double, UUID:
			if len(b)-p < int(LeastSize[typ]) {
				return len(b), io.ErrUnexpectedEOF
			}
			p += int(LeastSize[typ])
		case I16, I32, I64:
			if uint(p) < uint(len(b)) && b[p] < 0x80 {
				p++
				continue
			}
			_, p = uvarint(b, p, math.MaxUint64)
		case Binary:
			_, p = ReadBinary(b, p)
		case Struct:
			p, err = skipStructs(b, p, 1, depth)
		case List, Set:
			p, err = skipList(b, p, depth)
		case Map:
			p, err = skipMap(b, p, depth)
		default:
			return p, errType
		}
		if p < 0 {
			return fault(b, p)
		}
		if err != nil {
			break
		}
	}
	return p, err
}

func skipList(b []byte, p, depth int) (int, error) {
	if depth <= 0 {
		return p, ErrDepth
	}
	elem, n, p, err := ReadList(b, p)
	if err != nil || n == 0 {
		return p, err
	}
	if elem == Struct {
		return skipStructs(b, p, n, depth-1)
	}
	return skipElements(b, p, elem, n, depth-1)
}

func skipMap(b []byte, p, depth int) (int, error) {
	if depth <= 0 {
		return p, ErrDepth
	}
	key, elem, n, p, err := ReadMap(b, p)
	for ; n > 0 && err == nil; n-- {
		p, err = skipElements(b, p, key, 1, depth-1)
		if err == nil {
			p, err = skipElements(b, p, elem, 1, depth-1)
		}
	}
	return p, err
}
