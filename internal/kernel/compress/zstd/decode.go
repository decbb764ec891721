package zstd

import (
	"encoding/binary"
	"sync"

	"github.com/colophon/colophon/internal/kernel/xxhash"
)

// A decoder holds the tables and scratch space of decoding.
type decoder struct {
	seq      seqDecoder
	huffman  huffmanDecoder
	literals [maxBlock + slack]byte
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// DecodePrefix decompresses the frames of src into dst and returns the length of
// their content, or [ErrTooLong] if dst is too short. It may stop after the block
// that brings the content to enough bytes. It may overwrite the rest of dst, but
// nothing beyond len(dst).
func DecodePrefix(dst, src []byte, enough int) (int, error) {
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	n := 0
	for len(src) > 0 && n < enough {
		h, err := parseHeader(src)
		if err != nil {
			return 0, err
		}
		used := h.length
		if !h.skippable {
			var size int
			size, used, err = d.frame(dst[n:], src, h, enough-n)
			if err != nil {
				return 0, err
			}
			n += size
		}
		src = src[used:]
	}
	return n, nil
}

// DecodedLen returns a bound on the length of the content of src's frames, from
// their headers and those of their blocks, and whether every frame states its length.
func DecodedLen(src []byte) (n int64, stated bool, err error) {
	stated = true
	for len(src) > 0 {
		h, err := parseHeader(src)
		if err != nil {
			return 0, false, err
		}
		at, most := h.length, uint64(0)
		for last := h.skippable; !last; {
			b, err := parseBlockHeader(src, at)
			if err != nil {
				return 0, false, err
			}
			if b.kind == typeCompressed {
				b.size = maxBlock
			}
			at = b.end
			last = b.last
			most += uint64(b.size)
		}
		if h.checksum {
			at += 4
		}
		switch {
		case at > len(src):
			return 0, false, errTruncated
		case h.size > most:
			return 0, false, errSize
		case h.sized:
			most = h.size
		}
		n += int64(most)
		stated = stated && (h.sized || h.skippable)
		src = src[at:]
	}
	return n, stated, nil
}

// A header is what a frame says before its blocks (3.1.1.1).
type header struct {
	length                     int // of the header, or of the whole of a skippable frame
	size                       uint64
	sized, checksum, skippable bool
}

func parseHeader(src []byte) (header, error) {
	if len(src) < 4 {
		return header{}, errMagic
	}
	magic := binary.LittleEndian.Uint32(src)
	if magic&^15 == skippableMagic { // 3.1.2
		if len(src) < 8 || littleEndian(src[4:8]) > uint64(len(src)-8) {
			return header{}, errTruncated
		}
		return header{length: 8 + int(littleEndian(src[4:8])), skippable: true}, nil
	}
	if magic != frameMagic {
		return header{}, errMagic
	}
	if len(src) < 5 {
		return header{}, errTruncated
	}
	flags := src[4]
	if flags&flagReserved != 0 {
		return header{}, errHeader
	}
	at := 5
	idBytes := 1 << (flags & 3) >> 1
	sizeBytes := 1 << (flags >> 6)
	if flags&flagSingleSegment == 0 {
		at++ // the window descriptor
		sizeBytes &^= 1
	}
	h := header{length: at + idBytes + sizeBytes, sized: sizeBytes > 0, checksum: flags&flagChecksum != 0}
	if len(src) < h.length {
		return header{}, errTruncated
	}
	if littleEndian(src[at:at+idBytes]) != 0 {
		return header{}, errDictionary
	}
	h.size = littleEndian(src[at+idBytes : h.length])
	if sizeBytes == 2 {
		h.size += 256 // 3.1.1.1.4
	}
	return h, nil
}

// A blockHeader is the three bytes before a block (3.1.1.2).
type blockHeader struct {
	kind       int
	last       bool
	size       int // of a raw or RLE block's content
	start, end int // of the block's bytes in the frame
}

func parseBlockHeader(src []byte, at int) (blockHeader, error) {
	if len(src)-at < 3 {
		return blockHeader{}, errTruncated
	}
	v := int(littleEndian(src[at : at+3]))
	b := blockHeader{kind: v >> 1 & 3, last: v&1 != 0, size: v >> 3, start: at + 3}
	stored := b.size
	if b.kind == typeRLE {
		stored = 1
	}
	if b.kind > typeCompressed || b.size > maxBlock {
		return blockHeader{}, errBlock
	}
	if len(src)-b.start < stored {
		return blockHeader{}, errTruncated
	}
	b.end = b.start + stored
	return b, nil
}

// frame decodes the frame at the front of src (3.1.1). It returns the lengths of the
// content and of the frame, or of as much of them as is enough.
func (d *decoder) frame(dst, src []byte, h header, enough int) (n, at int, err error) {
	if h.size > uint64(len(dst)) {
		return 0, 0, ErrTooLong
	}
	d.seq.reset()
	d.huffman.ready = false
	at = h.length
	for last := false; !last; {
		if n >= enough {
			return n, at, nil
		}
		b, err := parseBlockHeader(src, at)
		if err != nil {
			return 0, 0, err
		}
		switch {
		case b.kind == typeCompressed:
			n, err = d.block(dst[:n+min(len(dst)-n, maxBlock)], n, src[b.start-lead:b.end])
			if err != nil {
				return 0, 0, err
			}
		case b.size > len(dst)-n:
			return 0, 0, ErrTooLong
		case b.kind == typeRaw:
			n += copy(dst[n:], src[b.start:b.end])
		default:
			fill(dst[n:n+b.size], src[b.start])
			n += b.size
		}
		at, last = b.end, b.last
	}
	if h.sized && h.size != uint64(n) {
		return 0, 0, errSize
	}
	if h.checksum {
		if len(src)-at < 4 {
			return 0, 0, errTruncated
		}
		if binary.LittleEndian.Uint32(src[at:]) != uint32(xxhash.Sum64(dst[:n])) {
			return 0, 0, errChecksum
		}
		at += 4
	}
	return n, at, nil
}

// block decodes the compressed block b[lead:] to dst[n:] and returns the new n
// (3.1.1.3).
func (d *decoder) block(dst []byte, n int, b []byte) (int, error) {
	h, err := parseLiteralsHeader(b)
	if err != nil {
		return 0, err
	}
	if h.size > len(dst)-n {
		return 0, ErrTooLong
	}
	count, at, err := parseSequenceCount(b, h.end)
	if err != nil {
		return 0, err
	}
	if count == 0 {
		if at != len(b) {
			return 0, errSequences
		}
		return n + h.size, d.readLiterals(dst[n:n+h.size], b, h)
	}
	literals := d.literals[:h.size]
	if err := d.readLiterals(literals, b, h); err != nil {
		return 0, err
	}
	at, err = d.seq.readTables(b, at)
	if err != nil {
		return 0, err
	}
	return d.seq.run(dst, n, literals, b, at, count)
}

// A literalsHeader describes the literals section of a block (3.1.1.3.1.1).
type literalsHeader struct {
	kind       int
	oneStream  bool
	size       int // once decoded
	start, end int // of what follows the header
}

func parseLiteralsHeader(b []byte) (literalsHeader, error) {
	// The shortest block has a byte of header and a sequence count.
	if len(b) < lead+2 {
		return literalsHeader{}, errLiterals
	}
	v := littleEndian(b[lead:min(len(b), lead+5)])
	h := literalsHeader{kind: int(v & 3)}
	format, stored := v>>2&3, 1
	if h.kind >= typeCompressed {
		width := [4]uint{10, 10, 14, 18}[format]
		h.oneStream = format == 0
		h.size, stored = int(lowBits(v>>4, width)), int(lowBits(v>>(4+width), width))
		h.start = lead + int(4+2*width)/8
	} else {
		length := [4]uint{1, 2, 1, 3}[format]
		h.size = int(lowBits(v, 8*length) >> (3 + format&1))
		h.start = lead + int(length)
		if h.kind == typeRaw {
			stored = h.size
		}
	}
	h.end = h.start + stored
	if h.end >= len(b) {
		return literalsHeader{}, errLiterals
	}
	return h, nil
}

func (d *decoder) readLiterals(dst, b []byte, h literalsHeader) error {
	b = b[:h.end]
	switch h.kind {
	case typeRaw:
		copy(dst, b[h.start:])
		return nil
	case typeRLE:
		fill(dst, b[h.start])
		return nil
	case typeCompressed:
		var err error
		h.start, err = d.huffman.readTable(b, h.start)
		if err != nil {
			return err
		}
	}
	if !d.huffman.ready {
		return errHuffman
	}
	if h.oneStream {
		return d.huffman.decode1(dst, b, h.start)
	}
	return d.huffman.decode4(dst, b, h.start)
}

func fill(b []byte, c byte) {
	if len(b) > 0 {
		b[0] = c
		repeat(b, 1)
	}
}

// repeat fills b with copies of its first n > 0 bytes.
func repeat(b []byte, n int) {
	for n < len(b) {
		n += copy(b[n:], b[:n])
	}
}
