package zstd

import (
	"math/bits"

	"github.com/colophon/colophon/internal/kernel/le"
)

// lead is how many bytes of the frame are kept in front of a block while it is
// decoded, so that eight-byte loads may reach back past the start of any stream
// in it. The magic number and the headers always provide them.
const lead = 8

// A backReader reads a bitstream from its end to its start (4.1). Bits
// floor..pos-1 of b are unread. A read may take pos below floor, which callers
// check for at least every 56 bits.
type backReader struct {
	b          []byte
	pos, floor int
}

// newBackReader returns a reader of b[start:end], where start >= lead. It fails
// if the stream lacks its closing 1 bit.
func newBackReader(b []byte, start, end int) (backReader, bool) {
	if end <= start || end > len(b) || b[end-1] == 0 {
		return backReader{}, false
	}
	return backReader{b, 8*(end-1) + highBit(uint32(b[end-1])), 8 * start}, true
}

// peekBack returns the bits of b below pos, the next one highest. At least 56 are real.
func peekBack(b []byte, pos int) uint64 {
	return le.Load64(b, pos>>3-7) << (8 - pos&7)
}

// read returns the next n <= 32 bits. Past the stream's start it returns
// zeros, and stays there.
func (r *backReader) read(n uint8) uint32 {
	if r.overrun() {
		return 0
	}
	v := peekBack(r.b, r.pos) >> 1 >> ((63 - n) & 63)
	r.pos -= int(n)
	return uint32(v)
}

func (r *backReader) overrun() bool { return r.pos < r.floor }

// A bitWriter writes bits from low to high at b[at:], which must have eight
// bytes of room beyond all that is written.
type bitWriter struct {
	b   []byte
	at  int
	acc uint64
	n   uint // bits in acc: at most 63, and at most 7 after a flush
}

// add appends v, which must fit in n bits.
func (w *bitWriter) add(v uint64, n uint) {
	w.acc |= v << (w.n & 63)
	w.n += n
}

func (w *bitWriter) flush() {
	le.Store64(w.b, w.at, w.acc)
	w.at += int(w.n >> 3)
	w.acc >>= w.n & 56
	w.n &= 7
}

// pad fills the last byte with zeros and returns the offset after it.
func (w *bitWriter) pad() int {
	w.flush()
	return w.at + int(w.n+7)>>3
}

// close ends a stream that will be read backwards and returns the offset after it.
func (w *bitWriter) close() int {
	w.flush()
	w.add(1, 1)
	return w.pad()
}

// highBit returns the index of v's highest set bit.
func highBit(v uint32) int { return bits.Len32(v) - 1 }

// lowBits returns the low n bits of v.
func lowBits(v uint64, n uint) uint64 { return v & (1<<(n&63) - 1) }
