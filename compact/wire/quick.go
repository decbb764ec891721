package wire

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// An Input is the current message, as generated code holds it.
type Input struct {
	*Reader
	Bytes []byte
	// End is the first offset that is too near the end of Bytes for a [Base] to
	// read a header and a value from.
	End uint
	// Fresh says that all that the slabs lend is new, and so zero already. Zeroing
	// pointers again is slow while the collector runs, which new memory sets off.
	Fresh bool
}

// margin is the longest header and scalar, a uuid field, less one.
const margin = 16

// Open makes b the input of r.
func (in *Input) Open(r *Reader, b []byte) Base {
	in.Reader = r
	in.Bytes = b
	in.End = uint(max(len(b)-margin, 0))
	in.Fresh = r.fresh
	return baseOf(b)
}

func (in *Input) close() { in.Bytes = nil }

// Base returns what Open returned.
func (in *Input) Base() Base { return baseOf(in.Bytes) }

// ShortList returns the length of the list or set at p, or 15 or more if its
// header is not one byte for elements of type elem.
func (in *Input) ShortList(b Base, p int, elem byte) int {
	if uint(p) >= in.End {
		return 15
	}
	return shortList(b, p, elem)
}

func shortList(b Base, p int, elem byte) int { return int(bits.RotateLeft8(byte(b.Peek(p))^elem, 4)) }

// The methods of a Base, and the Quick functions, read at an offset of at most
// Input.End. They return the next offset for the caller to check
// against End. Methods return -1 for what they leave to the Read functions.

// A function that hands its body to one of these as a literal seems small to the
// compiler, which then inlines both it and the literal. None can be inlined
// within itself, so each level has its own.

func inlineInt(f func() (int64, int)) (int64, int) { return f() }

func inlineList[T any](f func() ([]T, int)) ([]T, int) { return f() }

// I8 reads an i8.
func (b Base) I8(p int) (int8, int) { return int8(b.Peek(p)), p + 1 }

// I16 reads an i16.
func (b Base) I16(p int) (int16, int) {
	x, q := b.varint(p, 16)
	return int16(x), q
}

// I32 reads an i32.
func (b Base) I32(p int) (int32, int) {
	x, q := b.varint(p, 32)
	return int32(x), q
}

// I64 reads an i64.
func (b Base) I64(p int) (int64, int) { return b.varint(p, 64) }

// varint reads an integer of size bits. Each case is a length, for a value that
// is not negative. Adding a word's low bytes to it closes the gap above them.
func (b Base) varint(p int, size uint) (int64, int) {
	return inlineInt(func() (int64, int) {
		w := b.word(p)
		switch {
		case w&0x81 == 0:
			return int64(uint8(w)) >> 1, p + 1
		case w&0x8081 == 0x80:
			return int64(w&0x7f7f+w&0x7f) >> 2, p + 2
		case size > 16 && w&0x808081 == 0x8080:
			return int64(w&0x7f7f7f+w&0x7f7f+w&0x7f*2) >> 3, p + 3
		case size > 16 && uint32(w)&0x80808081 == 0x808080:
			return int64(w&0x7f7f7f7f+w&0x7f7f7f+w&0x7f7f*2+w&0x7f*4) >> 4, p + 4
		}
		return b.anyVarint(p, size)
	})
}

func (b Base) anyVarint(p int, size uint) (int64, int) {
	w := b.word(p)
	ends := ^w & 0x8080808080808080
	x, q := w&(ends^(ends-1))&0x7f7f7f7f7f7f7f7f, p+1+bits.TrailingZeros64(ends)>>3
	x -= x & 0x7f007f007f007f00 >> 1
	x -= x & 0x3fff00003fff0000 >> 2 * 3
	x = x&0xfffffff | x>>32<<28
	if ends == 0 {
		c := uint64(b.Peek(p + 8))
		x |= c & 0x7f << 56
		if c >= 0x80 {
			c = uint64(b.Peek(q))
			x |= c << 63
			q++
			if c > 1 {
				return 0, -1
			}
		}
	}
	if x>>(size-1) > 1 {
		return 0, -1
	}
	return unzigzag(x), q
}

// word returns the eight bytes at p.
func (b Base) word(p int) uint64 { return binary.LittleEndian.Uint64(b.Binary(8, p+8)) }

// Double reads a double.
func (b Base) Double(p int) (float64, int) { return math.Float64frombits(b.word(p)), p + 8 }

// UUID reads a uuid.
func (b Base) UUID(p int) ([16]byte, int) { return [16]byte(b.Binary(16, p+16)), p + 16 }

// Length reads a binary's length, which is right if it is below 128, and returns
// the offset after its bytes.
func (b Base) Length(p int) (n, next int) {
	n = b.Peek(p)
	return n, p + n + 1
}

// String is [Base.Binary] for a string.
func (b Base) String(n, end int) string { return asString(b.Binary(n, end)) }

// The Quick functions are the Read functions of the same names, with the shortest
// lists dealt with in line.

// QuickI32s is [ReadI32s] for up to four values from 0 to 63.
func QuickI32s[T ~int32](in *Input, slab *Slab[T], b Base, p int) ([]T, int) {
	return inlineList(func() ([]T, int) {
		n, w := shortList(b, p, I32), b.word(p+1)
		if n > 4 || !slab.Has(4) || w&0x81818181&(1<<(uint(n)*8&63)-1) != 0 {
			return ReadI32s(in, slab, p)
		}
		s := window(slab.chunk, slab.used, 4)
		s[0] = T(uint8(w) >> 1)
		s[1] = T(uint8(w>>9) & 63)
		s[2] = T(uint8(w>>17) & 63)
		s[3] = T(uint8(w>>25) & 63)
		return slab.Take(n), p + 1 + n
	})
}

// QuickI64s is [ReadI64s] for up to two values.
func QuickI64s(in *Input, slab *Slab[int64], b Base, p int) ([]int64, int) {
	return inlineList(func() ([]int64, int) {
		if n, q := shortList(b, p, I64), p+1; n <= 2 && slab.Has(2) {
			s := window(slab.chunk, slab.used, 2)
			if n > 0 && uint(q) < in.End {
				s[0], q = b.I64(q)
			}
			if n > 1 && uint(q) < in.End {
				s[1], q = b.I64(q)
			}
			if uint(q) < in.End {
				return slab.Take(n), q
			}
		}
		return ReadI64s(in, slab, p)
	})
}

// QuickStrings is [ReadStrings] for one short value.
func QuickStrings(in *Input, slab *Slab[string], b Base, p int) ([]string, int) {
	return inlineList(func() ([]string, int) {
		n, q := b.Length(p + 1)
		if b.Peek(p) != 1<<4|Binary || n >= 0x80 || uint(q) >= in.End || !slab.Has(1) {
			return ReadStrings(in, slab, p)
		}
		s := slab.Take(1)
		s[0] = b.String(n, q)
		return s, q
	})
}
