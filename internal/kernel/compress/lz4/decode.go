// Package lz4 reads and writes LZ4's block format, a run of sequences:
//
//	LLLLMMMM [more of L] literal bytes, offset in 2 bytes, [more of M]
//
// L is the literal's length and M+4 the match's. When either is 15, bytes are
// added to it up to the first that is not 255. The last sequence ends after its
// literal. The frame format is not supported; Hadoop's framing is, for reading.
//
// The layout is under "Compressed block format" in doc/lz4_Block_format.md of lz4/lz4.
package lz4

import (
	"encoding/binary"
	"errors"

	"github.com/colophon/colophon/internal/kernel/compress/lz77"
	"github.com/colophon/colophon/internal/kernel/le"
)

const (
	minMatch = 4
	extended = 15 // in a token: more bytes of length follow
	// margin is the room that the fast loops need in both buffers.
	margin = 64
)

var (
	errTruncated = errors.New("lz4: input ends early")
	errOffset    = errors.New("lz4: match starts outside the data")
	errTooLong   = errors.New("lz4: data is longer than expected")
	errTooShort  = errors.New("lz4: data is shorter than expected")
)

// Decode fills dst, which must have the block's decoded length.
func Decode(dst, src []byte) error {
	n, err := decode(dst, src)
	if err == nil && n < len(dst) {
		return errTooShort
	}
	return err
}

// DecodePrefix fills dst with the first bytes of the block.
func DecodePrefix(dst, src []byte) error {
	if err := Decode(dst, src); err != errTooLong {
		return err
	}
	return nil
}

// DecodeLegacy is [Decode] for Parquet's deprecated LZ4 codec, under which some
// writers used Hadoop's framing and others a bare block.
func DecodeLegacy(dst, src []byte) error {
	if decodeHadoop(dst, src) {
		return nil
	}
	return Decode(dst, src)
}

// decodeHadoop reads frames, each a big-endian decoded length and then blocks
// that add up to it, each after its own big-endian length.
func decodeHadoop(dst, src []byte) bool {
	if string(src) == "\x00\x00\x00\x00\x00\x00\x00\x01\x00" {
		return len(dst) == 0 // an empty frame needs no block, but Arrow gives it one
	}
	var frame []byte // what the current frame has yet to fill
	for len(src) >= 4 {
		size := int64(binary.BigEndian.Uint32(src))
		src = src[4:]
		if len(frame) == 0 {
			if size > int64(len(dst)) {
				return false
			}
			frame, dst = dst[:size], dst[size:]
			continue
		}
		if size > int64(len(src)) {
			return false
		}
		n, err := decode(frame, src[:size])
		if err != nil {
			return false
		}
		frame, src = frame[n:], src[size:]
	}
	return len(src) == 0 && len(dst) == 0 && len(frame) == 0
}

// decode returns the block's decoded length. With errTooLong, dst is full. It
// takes one sequence at a time, with every check, wherever the fast loop stops.
func decode(dst, src []byte) (d int, err error) {
	for s := 0; ; {
		d, s = decodeFast(dst, src, d, s)
		if s == len(src) {
			return d, errTruncated
		}
		token := src[s]
		var n int64
		n, s = length(src, s+1, token>>4)
		if s < 0 || n > int64(len(src)-s) {
			return d, errTruncated
		}
		if copy(dst[d:], src[s:s+int(n)]) < int(n) {
			return len(dst), errTooLong
		}
		d, s = d+int(n), s+int(n)
		if s == len(src) {
			return d, nil
		}
		n, err = match(dst, src, d, &s, token)
		if err != nil {
			return d, err
		}
		d += int(n)
	}
}

// match copies the match whose offset is at src[*s] to dst[d].
func match(dst, src []byte, d int, s *int, token byte) (n int64, err error) {
	if len(src)-*s < 2 {
		return 0, errTruncated
	}
	offset := int(le.Load16(src, *s))
	if offset == 0 || offset > d {
		return 0, errOffset
	}
	n, *s = length(src, *s+2, token&15)
	if *s < 0 {
		return 0, errTruncated
	}
	n += minMatch
	if n > int64(len(dst)-d) {
		n, err = int64(len(dst)-d), errTooLong
	}
	lz77.Repeat(dst, d, d+int(n), offset)
	return n, err
}

// length completes half a token from src[s:]. The next offset is negative if
// src ends first.
func length(src []byte, s int, half byte) (n int64, next int) {
	n = int64(half)
	for more := half == extended; more; s++ {
		if s == len(src) {
			return 0, -1
		}
		n += int64(src[s])
		more = src[s] == 255
	}
	return n, s
}

// decodeGeneric decodes from src[s] to dst[d] until it nears the end of either, or
// meets a sequence that is wrong or has a length of three bytes. It returns where it stopped.
func decodeGeneric(dst, src []byte, d, s int) (int, int) {
	for d < len(dst)-margin && s < len(src)-margin {
		token := int(le.Load8(src, s))
		literal, n := token>>4, token&15+minMatch
		next := s + 1
		if literal < extended {
			le.Copy16(dst, d, src, next)
		} else {
			literal += int(le.Load8(src, next))
			next++
			if literal == extended+255 || literal >= min(len(dst)-d, len(src)-s)-margin {
				break
			}
			for i := 0; i < literal; i += 16 {
				le.Copy16(dst, d+i, src, next+i)
			}
		}
		to := d + literal
		next += literal + 2
		offset := int(le.Load16(src, next-2))
		if uint(offset-1) >= uint(to) {
			break
		}
		if n <= 16 && n <= offset {
			le.Copy16(dst, to, dst, to-offset)
		} else {
			if n == minMatch+extended {
				n += int(le.Load8(src, next))
				next++
				if n == minMatch+extended+255 || n >= len(dst)-to-margin {
					break
				}
			}
			lz77.RepeatShort(dst, to, n, offset)
		}
		d, s = to+n, next
	}
	return d, s
}
