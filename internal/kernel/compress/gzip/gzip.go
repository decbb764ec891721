// Package gzip reads and writes gzip members (RFC 1952) and the DEFLATE blocks
// in them (RFC 1951), whole buffers at a time. The output buffer is the window.
//
// Section numbers in comments are those of RFC 1951, unless they name the other.
package gzip

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
)

const (
	magic       = "\x1f\x8b\x08" // with the only method, DEFLATE
	headerSize  = 10
	trailerSize = 8
)

// The flags of a member that add to its header (RFC 1952, 2.3.1).
const (
	flagHeaderCRC = 2 << iota
	flagExtra
	flagName
	flagComment
)

var (
	errHeader    = errors.New("gzip: invalid header")
	errTruncated = errors.New("gzip: input ends early")
	errBlock     = errors.New("gzip: corrupt block header")
	errCode      = errors.New("gzip: corrupt Huffman code")
	errDistance  = errors.New("gzip: match starts before the data")
	errSize      = errors.New("gzip: data is not of the expected size")
	errChecksum  = errors.New("gzip: wrong checksum")
)

// DecodedLen returns the size that the last member states, modulo 4 GiB.
func DecodedLen(src []byte) (n int64, ok bool) {
	if len(src) < headerSize+trailerSize {
		return 0, false
	}
	return int64(binary.LittleEndian.Uint32(src[len(src)-4:])), true
}

// Decode fills dst, which must have the length of all the members' data.
func Decode(dst, src []byte) error {
	d := decoders.Get().(*decoder)
	defer d.release()
	for {
		blocks, err := skipHeader(src)
		if err != nil {
			return err
		}
		data, trailer, err := d.inflate(dst, blocks)
		if err != nil {
			return err
		}
		if len(trailer) < trailerSize {
			return errTruncated
		}
		if binary.LittleEndian.Uint32(trailer) != crc32.ChecksumIEEE(data) {
			return errChecksum
		}
		if binary.LittleEndian.Uint32(trailer[4:]) != uint32(len(data)) {
			return errSize
		}
		dst, src = dst[len(data):], trailer[trailerSize:]
		if len(src) == 0 {
			break
		}
	}
	if len(dst) > 0 {
		return errSize
	}
	return nil
}

// skipHeader returns what follows a member's header (RFC 1952, 2.3).
func skipHeader(src []byte) ([]byte, error) {
	if len(src) < headerSize || string(src[:len(magic)]) != magic {
		return nil, errHeader
	}
	flags, rest := src[len(magic)], src[headerSize:]
	if flags&flagExtra != 0 {
		if len(rest) < 2 {
			return nil, errTruncated
		}
		size := 2 + int(binary.LittleEndian.Uint16(rest))
		if size > len(rest) {
			return nil, errTruncated
		}
		rest = rest[size:]
	}
	for _, text := range [...]byte{flagName, flagComment} {
		if flags&text != 0 {
			end := bytes.IndexByte(rest, 0)
			if end < 0 {
				return nil, errTruncated
			}
			rest = rest[end+1:]
		}
	}
	if flags&flagHeaderCRC != 0 {
		sum := crc32.ChecksumIEEE(src[:len(src)-len(rest)])
		if len(rest) < 2 || binary.LittleEndian.Uint16(rest) != uint16(sum) {
			return nil, errHeader
		}
		rest = rest[2:]
	}
	return rest, nil
}
