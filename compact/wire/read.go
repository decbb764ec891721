package wire

import (
	"encoding/binary"
	"io"
	"math"
)

// uvarint reads a varint of at most ten bytes whose value is at most limit
// ("Integer encoding").
func uvarint(b []byte, p int, limit uint64) (uint64, int) {
	var x uint64
	for q, shift := p, uint(0); uint(q) < uint(len(b)); shift += 7 {
		c := b[q]
		q++
		x |= uint64(c&0x7f) << (shift & 63)
		if shift == 63 && c > 1 || x > limit {
			return 0, ^p
		}
		if c < 0x80 {
			return x, q
		}
	}
	return 0, ^len(b)
}

func unzigzag(x uint64) int64 { return int64(x>>1) ^ -int64(x&1) }

// ReadBool reads a bool that is an element of a container ("Boolean encoding").
// Writers differ on whether false is 0 or 2, so it accepts both.
func ReadBool(b []byte, p int) (bool, int) {
	if uint(p) < uint(len(b)) && b[p] <= False {
		return b[p] == Bool, p + 1
	}
	return false, ^p
}

// ReadI8 reads an i8.
func ReadI8(b []byte, p int) (int8, int) {
	if uint(p) < uint(len(b)) {
		return int8(b[p]), p + 1
	}
	return 0, ^p
}

// readInt reads a zigzag varint whose unsigned form is at most limit.
func readInt(b []byte, p int, limit uint64) (int64, int) {
	x, p := uvarint(b, p, limit)
	return unzigzag(x), p
}

// ReadI16 reads an i16.
func ReadI16(b []byte, p int) (int16, int) {
	x, p := readInt(b, p, math.MaxUint16)
	return int16(x), p
}

// ReadI32 reads an i32.
func ReadI32(b []byte, p int) (int32, int) {
	x, p := readInt(b, p, math.MaxUint32)
	return int32(x), p
}

// ReadI64 reads an i64.
func ReadI64(b []byte, p int) (int64, int) { return readInt(b, p, math.MaxUint64) }

// ReadDouble reads a double, which is little-endian ("Double encoding").
func ReadDouble(b []byte, p int) (float64, int) {
	if len(b)-p < 8 {
		return 0, ^len(b)
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(b[p:])), p + 8
}

// ReadUUID reads a uuid ("Universal unique identifier encoding").
func ReadUUID(b []byte, p int) ([16]byte, int) {
	if len(b)-p < 16 {
		return [16]byte{}, ^len(b)
	}
	return [16]byte(b[p:]), p + 16
}

// ReadBinary reads a binary ("Binary encoding"), which aliases b.
func ReadBinary(b []byte, p int) ([]byte, int) {
	n, p := uvarint(b, p, math.MaxInt32)
	if p < 0 {
		return nil, p
	}
	if int(n) > len(b)-p {
		return nil, ^len(b)
	}
	end := p + int(n)
	return b[p:end:end], end
}

// ReadString reads a string, which aliases b except under the purego tag.
func ReadString(b []byte, p int) (string, int) {
	s, p := ReadBinary(b, p)
	return asString(s), p
}

// fault turns a negative offset into the offset of the fault and its cause.
func fault(b []byte, p int) (int, error) { return ^p, Cause(b, p) }

// ReadField reads the header of the field that follows the one numbered last,
// which is 0 at the start of a struct. At the struct's end typ is [Stop].
// With an error, next is the offset of the fault.
//
// By "Struct encoding", with T the type and D the distance from the last id:
//
//	DDDDTTTT                         for D from 1 to 15
//	0000TTTT id as a zigzag varint   otherwise
func ReadField(b []byte, p int, last int16) (id int16, typ byte, next int, err error) {
	if p >= len(b) {
		return 0, 0, len(b), io.ErrUnexpectedEOF
	}
	delta, typ := int16(b[p]>>4), b[p]&15
	switch {
	case typ == Stop:
		return 0, Stop, p + 1, nil
	case typ > UUID:
		return 0, 0, p, errType
	case delta == 0:
		id, next = ReadI16(b, p+1)
		if next < 0 {
			next, err = fault(b, next)
		}
		return id, typ, next, err
	case last > math.MaxInt16-delta:
		return 0, 0, p, errRange
	}
	return last + delta, typ, p + 1, nil
}

// ReadList reads the header of a list or set, and checks that n elements can
// fit in the rest of b. With an error, next is the offset of the fault.
//
// By "List and Set", with T the elements' type:
//
//	NNNNTTTT                 for N up to 14
//	1111TTTT n as a varint   otherwise
func ReadList(b []byte, p int) (elem byte, n, next int, err error) {
	if p >= len(b) {
		return 0, 0, len(b), io.ErrUnexpectedEOF
	}
	elem = canonical(b[p] & 15)
	count := uint64(b[p] >> 4)
	next = p + 1
	if count == 15 {
		count, next = uvarint(b, next, math.MaxInt32)
		if next < 0 {
			next, err = fault(b, next)
			return 0, 0, next, err
		}
	}
	if count > 0 && LeastSize[elem] == 0 {
		return 0, 0, p, errType
	}
	if count*uint64(LeastSize[elem]) > uint64(len(b)-next) {
		return 0, 0, p, errCount
	}
	return elem, int(count), next, nil
}

// ReadMap reads the header of a map, and checks that n entries can fit in the
// rest of b. An empty map has no types. With an error, next is the offset of
// the fault.
//
// By "Map", with K and V the types of keys and values:
//
//	n as a varint, then KKKKVVVV unless n is 0
func ReadMap(b []byte, p int) (key, elem byte, n, next int, err error) {
	count, next := uvarint(b, p, math.MaxInt32)
	switch {
	case next < 0:
		next, err = fault(b, next)
		return 0, 0, 0, next, err
	case count == 0:
		return 0, 0, 0, next, nil
	case next == len(b):
		return 0, 0, 0, next, io.ErrUnexpectedEOF
	}
	key, elem = canonical(b[next]>>4), canonical(b[next]&15)
	if LeastSize[key] == 0 || LeastSize[elem] == 0 {
		return 0, 0, 0, next, errType
	}
	if count*uint64(LeastSize[key]+LeastSize[elem]) > uint64(len(b)-next-1) {
		return 0, 0, 0, p, errCount
	}
	return key, elem, int(count), next + 1, nil
}
