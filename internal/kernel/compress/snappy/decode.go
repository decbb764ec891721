// Package snappy reads and writes Snappy's block format: the decoded length as
// a varint, then elements. The low two bits of an element's first byte, its
// tag, give its kind:
//
//	LLLLLL00 [1 to 4 bytes of length if L >= 60] bytes   literal of L+1 bytes
//	OOOLLL01 offset's low byte                           copy of L+4 bytes
//	LLLLLL10 offset in 2 bytes                           copy of L+1 bytes
//	LLLLLL11 offset in 4 bytes                           copy of L+1 bytes
//
// The framing format is not supported. Section numbers in comments are those of
// format_description.txt in google/snappy.
package snappy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/colophon/colophon/internal/kernel/compress/lz77"
	"github.com/colophon/colophon/internal/kernel/le"
)

// The kinds of element (2).
const (
	tagLiteral = iota
	tagCopy1
	tagCopy2
	tagCopy4
)

const (
	maxShortLiteral = 60
	maxCopy         = 64
	// margin is the room that the fast loops need in both buffers.
	margin = 96
)

var (
	errHeader    = errors.New("snappy: no valid length at the start")
	errTruncated = errors.New("snappy: input ends early")
	errOffset    = errors.New("snappy: copy starts outside the data")
	errTooLong   = errors.New("snappy: data is longer than it states")
)

// DecodedLen returns the length that the block states.
func DecodedLen(src []byte) (n int64, ok bool) {
	n, size := header(src)
	return n, size > 0
}

// header returns the stated length (1) and its own size, which is 0 if it is invalid.
func header(src []byte) (n int64, size int) {
	v, size := binary.Uvarint(src)
	if size <= 0 || size > binary.MaxVarintLen32 || v > math.MaxUint32 {
		return 0, 0
	}
	return int64(v), size
}

// Decode fills dst, which must have the block's decoded length.
func Decode(dst, src []byte) error { return decode(dst, src, false) }

// DecodePrefix fills dst with the first bytes of the block.
func DecodePrefix(dst, src []byte) error { return decode(dst, src, true) }

// decode takes one element at a time, with every check, wherever the fast loop
// stops.
func decode(dst, src []byte, prefix bool) error {
	stated, s := header(src)
	switch {
	case s == 0:
		return errHeader
	case stated < int64(len(dst)), stated > int64(len(dst)) && !prefix:
		return fmt.Errorf("snappy: block holds %d bytes, not %d", stated, len(dst))
	}
	for d := 0; d < len(dst); {
		d, s = decodeFast(dst, src, d, s)
		length, offset, size := element(src[s:])
		if size == 0 {
			return errTruncated
		}
		if length > stated-int64(d) {
			return errTooLong
		}
		literal := src[s]&3 == tagLiteral
		n := int(min(length, int64(len(dst)-d)))
		s += size
		switch {
		case literal && n > len(src)-s:
			return errTruncated
		case literal:
			s += copy(dst[d:d+n], src[s:])
		case offset == 0 || offset > int64(d):
			return errOffset
		default:
			lz77.Repeat(dst, d, d+n, int(offset))
		}
		d += n
	}
	if s < len(src) && !prefix {
		return errTooLong
	}
	return nil
}

// element parses the tag at the front of b and the number that follows it
// (2.1, 2.2). Their size is 0 if b ends first.
func element(b []byte) (length, offset int64, size int) {
	if len(b) == 0 {
		return 0, 0, 0
	}
	kind, high := b[0]&3, int64(b[0]>>2)
	size = [4]int{1 + max(0, int(high)+1-maxShortLiteral), 2, 3, 5}[kind]
	if size > len(b) {
		return 0, 0, 0
	}
	var number int64
	for i, c := range b[1:size] {
		number |= int64(c) << (8 * i)
	}
	switch {
	case kind == tagCopy1:
		return high&7 + 4, high>>3<<8 | number, size
	case kind == tagLiteral && size > 1:
		return number + 1, 0, size
	}
	return high + 1, number, size
}

// decodeGeneric decodes from src[s] to dst[d] until it nears the end of either, or
// meets an element that is rare or wrong. It returns where it stopped, which is
// short of len(dst).
func decodeGeneric(dst, src []byte, d, s int) (int, int) {
	for d < len(dst)-margin && s < len(src)-margin {
		v := le.Load32(src, s)
		if v&3 == tagLiteral {
			n := int(v>>2&63) + 1
			le.Copy16(dst, d, src, s+1)
			if n > 16 {
				if n > maxShortLiteral {
					break
				}
				le.Copy16(dst, d+16, src, s+17)
				le.Copy16(dst, d+32, src, s+33)
				le.Copy16(dst, d+48, src, s+49)
			}
			d, s = d+n, s+1+n
			continue
		}
		c := copyTags[uint8(v)]
		offset := int(v>>8&uint32(c.mask) | uint32(c.high))
		n := int(c.length)
		if uint(offset-1) >= uint(d) {
			break
		}
		le.Copy16(dst, d, dst, d-offset)
		if n > offset || n > 32 {
			lz77.RepeatShort(dst, d, n, offset)
		} else if n > 16 {
			le.Copy16(dst, d+16, dst, d+16-offset)
		}
		d += n
		s += int(v&3) + 1
	}
	return d, s
}

// A copyTag stands in for a branch on a copy's kind, which could not be predicted.
// The offset is the two bytes after the tag & mask | high. An offset of four bytes
// comes out as 0, which stops the loop.
type copyTag struct {
	mask, high uint16
	length     uint32
}

var copyTags = func() (t [256]copyTag) {
	for tag := range t {
		length, offset, size := element([]byte{byte(tag), 0, 0, 0, 0})
		if tag&3 == tagCopy1 || tag&3 == tagCopy2 {
			t[tag] = copyTag{1<<(8*size-8) - 1, uint16(offset), uint32(length)}
		}
	}
	return t
}()
