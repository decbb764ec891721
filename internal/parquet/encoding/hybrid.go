package encoding

import (
	"encoding/binary"
	"math"

	"github.com/colophon/colophon/internal/kernel/bitpack"
	"github.com/colophon/colophon/internal/kernel/le"
)

// A Hybrid reads runs that are repeated or bit-packed: levels, dictionary codes
// and booleans.
type Hybrid struct {
	data   []byte // after the current run
	width  int
	left   int    // values in the current run
	value  uint32 // of a repeated run
	packed []byte // a bit-packed run from its current group on, or nil
	at     int    // values taken from that group
}

// Start begins data, whose values have up to 32 bits.
func (h *Hybrid) Start(data []byte, width int) { *h = Hybrid{data: data, width: width} }

// StartPacked begins data that is one bit-packed run with no header.
func (h *Hybrid) StartPacked(data []byte, width int) {
	*h = Hybrid{packed: data, width: width, left: h.holds(data, width)}
}

func (*Hybrid) holds(data []byte, width int) int {
	return int(min(int64(len(data))*8/int64(width), math.MaxInt32))
}

// next moves to a run that is not empty.
func (h *Hybrid) next() error {
	for h.left == 0 {
		header, n := binary.Uvarint(h.data)
		if n <= 0 || header > math.MaxUint32 {
			return ErrShort
		}
		data, count := h.data[n:], int64(header>>1)
		if header&1 == 0 {
			size := (h.width + 7) >> 3
			if size > len(data) {
				return ErrShort
			}
			h.value = le.Load32(data, 0) & uint32(1<<(8*size&63)-1)
			h.left = int(count)
			h.packed = nil
			h.data = data[size:]
			continue
		}
		if size := count * int64(h.width); size <= int64(len(data)) {
			h.left = int(min(count*8, math.MaxInt32))
			h.packed = data[:size]
			h.data = data[size:]
		} else { // some writers leave out the last group's padding
			h.left = h.holds(data, h.width)
			h.packed = data
			h.data = nil
		}
		h.at = 0
	}
	return nil
}

// step returns how many of n values the current run gives at once: no more than
// the rest of a group that has been begun.
func (h *Hybrid) step(n int) (int, error) {
	if h.left == 0 {
		if err := h.next(); err != nil {
			return 0, err
		}
	}
	n = min(n, h.left)
	if h.packed != nil && h.at > 0 {
		n = min(n, 8-h.at)
	}
	return n, nil
}

// take moves past n values of the current run.
func (h *Hybrid) take(n int) {
	h.left -= n
	if h.packed != nil && h.left > 0 {
		h.packed, h.at = h.packed[(h.at+n)>>3*h.width:], (h.at+n)&7
	}
}

// Skip passes over n values.
func (h *Hybrid) Skip(n int) error {
	for n > 0 {
		k, err := h.step(n)
		if err != nil {
			return err
		}
		h.take(k)
		n -= k
	}
	return nil
}

// Codes fills dst, and returns the largest code.
func (h *Hybrid) Codes(dst []uint32) (largest uint32, err error) {
	for len(dst) > 0 {
		if h.left == 0 {
			n, read, most := bitpack.UnpackRuns(dst, h.data, h.width)
			largest = max(largest, most)
			h.data = h.data[read:]
			dst = dst[n:]
			if len(dst) == 0 {
				break
			}
		}
		n, err := h.step(len(dst))
		switch {
		case err != nil:
			return 0, err
		case h.packed == nil:
			Fill(dst[:n], h.value)
			largest = max(largest, h.value)
		case h.at == 0:
			largest = max(largest, bitpack.Unpack32(dst[:n], h.packed, h.width))
		default:
			for i := range dst[:n] {
				bit := (h.at + i) * h.width
				dst[i] = uint32(le.Load64(h.packed, bit>>3) >> (bit & 7) & lowBits(h.width))
				largest = max(largest, dst[i])
			}
		}
		h.take(n)
		dst = dst[n:]
	}
	return largest, nil
}

// Fill sets every element of s to x.
func Fill[T any](s []T, x T) {
	const head = 32
	if len(s) < 8 {
		for i := range s {
			s[i] = x
		}
		return
	}
	eight := [8]T{x, x, x, x, x, x, x, x}
	*(*[8]T)(s[len(s)-8:]) = eight
	for i := 0; i < head && i+8 < len(s); i += 8 {
		*(*[8]T)(s[i:]) = eight
	}
	for n := head; n < len(s); n *= 2 {
		copy(s[n:], s[:n])
	}
}
