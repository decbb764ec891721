// Package zstd reads and writes Zstandard frames (RFC 8878), whole buffers at
// a time. The output buffer is the window, so a frame's window size costs no
// memory. Dictionaries are not supported.
//
// Section numbers in comments are the RFC's.
package zstd

import (
	"errors"
	"fmt"
)

const (
	frameMagic     = 0xfd2fb528
	skippableMagic = 0x184d2a50 // with any low four bits

	maxBlock = 128 << 10

	// slack is how far a fast copy may run past the bytes it is after.
	slack = 32
)

// Block types (3.1.1.2.2). The first three are literals block types too.
const (
	typeRaw = iota
	typeRLE
	typeCompressed
	typeTreeless // of literals only
)

// Bits of the frame header's descriptor (3.1.1.1.1).
const (
	flagChecksum      = 1 << 2
	flagReserved      = 1 << 3
	flagSingleSegment = 1 << 5
)

// ErrTooLong is the error for content that does not fit where it is to go.
var ErrTooLong = errors.New("zstd: data is longer than expected")

var (
	errMagic      = errors.New("zstd: not a Zstandard frame")
	errTruncated  = errors.New("zstd: input ends inside a frame")
	errHeader     = errors.New("zstd: reserved bit set in frame header")
	errDictionary = fmt.Errorf("zstd: frame needs a dictionary: %w", errors.ErrUnsupported)
	errBlock      = errors.New("zstd: corrupt block header")
	errLiterals   = errors.New("zstd: corrupt literals")
	errHuffman    = errors.New("zstd: corrupt Huffman table")
	errFSE        = errors.New("zstd: corrupt FSE table")
	errSequences  = errors.New("zstd: corrupt sequences")
	errOffset     = errors.New("zstd: match starts before the frame")
	errSize       = errors.New("zstd: content differs in size from its frame header")
	errChecksum   = errors.New("zstd: wrong checksum")
)

// littleEndian returns the number in b, of at most eight bytes.
func littleEndian(b []byte) (v uint64) {
	for i, c := range b {
		v |= uint64(c) << (8 * i)
	}
	return v
}

// appendLittleEndian appends the low n bytes of v.
func appendLittleEndian(b []byte, v uint64, n int) []byte {
	for i := range n {
		b = append(b, byte(v>>(8*i)))
	}
	return b
}
