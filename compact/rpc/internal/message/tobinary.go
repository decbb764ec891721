package message

import (
	"encoding/binary"

	"github.com/colophon/colophon/compact/wire"
)

// appendBinary appends the binary form of a compact struct to out. The struct
// is what the encoder has just written, so it is not checked.
func appendBinary(out, b []byte) []byte {
	out, _ = binaryStruct(out, b, 0)
	return out
}

func binaryStruct(out, b []byte, p int) ([]byte, int) {
	for id := 0; ; {
		out, p, id = scalarsToBinary(out, b, p, id)
		head := b[p]
		typ := head & 15
		p++
		if typ == wire.Stop {
			return append(out, wire.Stop), p
		}
		id += int(head >> 4)
		if head < 16 {
			var x uint64
			x, p = uvarint(b, p)
			id = int(unzigzag(x))
		}
		out = append(out, binaryCode[typ], byte(id>>8), byte(id))
		if typ <= wire.False {
			out = append(out, typ&1)
		} else {
			out, p = binaryValue(out, b, p, typ)
		}
	}
}

func binaryValue(out, b []byte, p int, typ byte) ([]byte, int) {
	switch typ {
	case wire.Bool, wire.False:
		return append(out, b[p]&1), p + 1
	case wire.I8:
		return append(out, b[p]), p + 1
	case wire.I16:
		x, p := uvarint(b, p)
		return binary.BigEndian.AppendUint16(out, uint16(unzigzag(x))), p
	case wire.I32:
		x, p := uvarint(b, p)
		return binary.BigEndian.AppendUint32(out, uint32(unzigzag(x))), p
	case wire.I64:
		x, p := uvarint(b, p)
		return binary.BigEndian.AppendUint64(out, unzigzag(x)), p
	case wire.Double:
		return binary.BigEndian.AppendUint64(out, binary.LittleEndian.Uint64(b[p:])), p + 8
	case wire.UUID:
		return append(out, b[p:p+16]...), p + 16
	case wire.Binary:
		n, p := uvarint(b, p)
		return append(binary.BigEndian.AppendUint32(out, uint32(n)), b[p:p+int(n)]...), p + int(n)
	case wire.Struct:
		return binaryStruct(out, b, p)
	case wire.Map:
		return binaryMap(out, b, p)
	}
	n, elem := uint64(b[p]>>4), b[p]&15
	p++
	if n == 15 {
		n, p = uvarint(b, p)
	}
	out = binary.BigEndian.AppendUint32(append(out, binaryCode[elem]), uint32(n))
	for range n {
		out, p = binaryValue(out, b, p, elem)
	}
	return out, p
}

func binaryMap(out, b []byte, p int) ([]byte, int) {
	// An empty compact map has no types, and a binary one must name two.
	key, elem := byte(wire.Binary), byte(wire.Binary)
	n, p := uvarint(b, p)
	if n > 0 {
		key, elem = b[p]>>4, b[p]&15
		p++
	}
	out = binary.BigEndian.AppendUint32(append(out, binaryCode[key], binaryCode[elem]), uint32(n))
	for range n {
		out, p = binaryValue(out, b, p, key)
		out, p = binaryValue(out, b, p, elem)
	}
	return out, p
}

func uvarint(b []byte, p int) (x uint64, next int) {
	for shift := uint(0); ; shift += 7 {
		c := b[p]
		p++
		x |= uint64(c&0x7f) << (shift & 63)
		if c < 0x80 {
			return x, p
		}
	}
}

func unzigzag(x uint64) uint64 { return x>>1 ^ -(x & 1) }
