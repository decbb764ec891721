package brotli

import "github.com/colophon/colophon/internal/kernel/le"

// A bitReader takes bits from the low end of each byte first (1.5.1). Past the
// end it gives zeros; callers ask overrun before they trust what they read.
type bitReader struct {
	src  []byte
	next int    // the first byte not counted in n; may pass len(src)
	acc  uint64 // the low n bits are the next of the stream
	n    uint
}

// fill makes at least 56 bits ready.
func (r *bitReader) fill() {
	if r.next <= len(r.src)-8 {
		r.acc |= le.Load64(r.src, r.next) << (r.n & 63)
		r.next += int(63-r.n) >> 3
		r.n |= 56
		return
	}
	for ; r.n < 56; r.n += 8 {
		if r.next < len(r.src) {
			r.acc |= uint64(r.src[r.next]) << r.n
		}
		r.next++
	}
}

// take returns n bits that are ready.
func (r *bitReader) take(n uint) int {
	v := r.acc & (1<<(n&63) - 1)
	r.acc >>= n & 63
	r.n -= n
	return int(v)
}

// read returns the next n bits, at most 24.
func (r *bitReader) read(n uint) int {
	r.fill()
	return r.take(n)
}

// offset is the number of bytes wholly or partly read.
func (r *bitReader) offset() int { return r.next - int(r.n>>3) }

func (r *bitReader) overrun() bool { return r.offset() > len(r.src) }

// bytes skips the padding up to a byte's boundary and returns n bytes.
func (r *bitReader) bytes(n int) ([]byte, error) {
	if r.take(r.n&7) != 0 {
		return nil, errPadding
	}
	at := r.offset()
	if n > len(r.src)-at {
		return nil, errTruncated
	}
	*r = bitReader{src: r.src, next: at + n}
	return r.src[at : at+n], nil
}

// count reads a number of block types or of trees, from 1 to 256 (9.2).
func (r *bitReader) count() int {
	if r.read(1) == 0 {
		return 1
	}
	n := uint(r.read(3))
	return 1 + 1<<n + r.read(n)
}

// A span is the values that one length code stands for (5, 6).
type span struct {
	base  int
	extra uint // bits
}

// spans lays spans end to end from base.
func spans(base int, extra ...uint) (all []span) {
	for _, n := range extra {
		all = append(all, span{base, n})
		base += 1 << n
	}
	return all
}

var (
	insertLengths = spans(0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 7, 8, 9, 10, 12, 14, 24)
	copyLengths   = spans(2, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 7, 8, 9, 10, 24)
	blockCounts   = spans(1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 5, 5, 6, 6, 7, 8, 9, 10, 11, 12, 13, 24)
)
