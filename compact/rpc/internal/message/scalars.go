package message

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/colophon/colophon/compact/wire"
)

// Most fields of most messages are numbers and short strings, in order of id.
// The functions here deal with a run of those, through windows on the input and
// the output that need one bounds check a field. Each stops at any other field,
// or near the end of the input. Those that translate return the last id.

const (
	shortString = 24
	windowSize  = 8 + shortString
)

type window = [windowSize]byte

// scalarsFromBinary appends the compact form of the binary fields at b[p:].
func scalarsFromBinary(out, b []byte, p, last int) (_ []byte, next, id int) {
	out = slices.Grow(out, windowSize)
	q := len(out)
	out = out[:cap(out)]
	for ; p <= len(b)-windowSize && q <= len(out)-windowSize; last = id {
		from, to := (*window)(b[p:p+windowSize]), (*window)(out[q:q+windowSize])
		id = int(int16(binary.BigEndian.Uint16(from[1:])))
		if uint(id-last-1) >= 15 {
			break
		}
		head, x := byte(id-last)<<4, binary.BigEndian.Uint64(from[3:])
		var v int64
		switch code := from[0]; {
		case code == binaryI32:
			to[0] = head | wire.I32
			v = int64(x) >> 32
			p += 7
		case code == binaryI64 && (x+1<<55)>>56 == 0:
			to[0] = head | wire.I64
			v = int64(x)
			p += 11
		case code == binaryString && x>>32 <= shortString:
			n := int(x >> 32)
			to[0], to[1] = head|wire.Binary, byte(n)
			copyShort((*[shortString]byte)(to[2:]), (*[shortString]byte)(from[7:]))
			p, q = p+7+n, q+2+n
			continue
		case code == binaryDouble:
			to[0] = head | wire.Double
			binary.LittleEndian.PutUint64(to[1:], x)
			p, q = p+11, q+9
			continue
		case code == binaryBool && from[3] <= 1:
			to[0] = head | (wire.False - from[3])
			p, q = p+4, q+1
			continue
		default:
			return out[:q], p, last
		}
		// Spread 56 bits over 8 bytes, and flag all but the last that is needed.
		x = uint64(v<<1 ^ v>>63)
		n := (bits.Len64(x|1)*37 + 219) >> 8 // divided by 7, rounding up
		x = x&0x000000000fffffff | x&0x00fffffff0000000<<4
		x = x&0x00003fff00003fff | x&0x0fffc0000fffc000<<2
		x = x&0x007f007f007f007f | x&0x3f803f803f803f80<<1
		binary.LittleEndian.PutUint64(to[1:], x|0x0080808080808080>>((64-8*n)&63))
		q += 1 + n
	}
	return out[:q], p, last
}

// scalarsToBinary appends the binary form of the compact fields at b[p:].
func scalarsToBinary(out, b []byte, p, last int) (_ []byte, next, id int) {
	out = slices.Grow(out, windowSize)
	q := len(out)
	out = out[:cap(out)]
	for ; p <= len(b)-windowSize && q <= len(out)-windowSize; last = id {
		from, to := (*window)(b[p:p+windowSize]), (*window)(out[q:q+windowSize])
		if from[0] < 16 {
			break
		}
		typ, x := from[0]&15, binary.LittleEndian.Uint64(from[1:])
		id, to[0] = last+int(from[0]>>4), binaryCode[typ]
		binary.BigEndian.PutUint16(to[1:], uint16(id))
		switch {
		case (typ == wire.I32 || typ == wire.I64) && ^x&0x8080808080808080 != 0:
			if x&0x80 == 0 {
				x, p = x&0x7f, p+2
			} else {
				// Gather 7 bits from each byte up to the first without a flag.
				ends := ^x & 0x8080808080808080
				x, p = x&(ends^(ends-1)), p+2+bits.TrailingZeros64(ends)>>3
				x = x&0x007f007f007f007f | x&0x7f007f007f007f00>>1
				x = x&0x00003fff00003fff | x&0x3fff00003fff0000>>2
				x = x&0x000000000fffffff | x&0x0fffffff00000000>>4
			}
			x = unzigzag(x)
			if typ == wire.I32 {
				x, q = x<<32, q-4
			}
			binary.BigEndian.PutUint64(to[3:], x)
			q += 11
		case typ == wire.Binary && from[1] <= shortString:
			n := int(from[1])
			binary.BigEndian.PutUint32(to[3:], uint32(n))
			copyShort((*[shortString]byte)(to[7:]), (*[shortString]byte)(from[2:]))
			p, q = p+2+n, q+7+n
		case typ == wire.Double:
			binary.BigEndian.PutUint64(to[3:], x)
			p, q = p+9, q+11
		case typ == wire.Bool || typ == wire.False:
			to[3] = typ & 1
			p, q = p+1, q+4
		default:
			return out[:q], p, last
		}
	}
	return out[:q], p, last
}

// skipScalars returns the offset after the compact fields at b[p:].
func skipScalars(b []byte, p int) int {
	for p <= len(b)-windowSize {
		from := (*window)(b[p : p+windowSize])
		// A branch for each length lets the processor run ahead of the loads.
		switch typ := from[0] & 15; {
		case from[0] < 16:
			return p
		case wire.I16 <= typ && typ <= wire.I64:
			n := 1
			for ; from[n] >= 0x80; n++ {
				if n == 9 {
					return p
				}
			}
			p += 1 + n
		case typ == wire.Binary && from[1] <= shortString:
			p += 2 + int(from[1])
		case typ == wire.Double:
			p += 9
		case typ == wire.Bool || typ == wire.False:
			p++
		default:
			return p
		}
	}
	return p
}

// copyShort is *to = *from, for which the compiler would call a function.
func copyShort(to, from *[shortString]byte) {
	*(*[16]byte)(to[:]) = [16]byte(from[:])
	*(*[8]byte)(to[16:]) = [8]byte(from[16:])
}
