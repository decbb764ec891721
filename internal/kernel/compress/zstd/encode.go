package zstd

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/colophon/colophon/internal/kernel/compress/lz77"
	"github.com/colophon/colophon/internal/kernel/le"
)

const (
	// windowLog bounds the offsets that the encoder uses. With it, a sequence has
	// at most 56 extra bits.
	windowLog = 22

	// maxSequences is how many sequences fit in a block.
	maxSequences = maxBlock/minMatch + 1

	// blockRoom is enough for any block, before it is known to be too long: a
	// sequence takes under four bytes for each byte that it stands for.
	blockRoom = 4*maxBlock + 1024
)

// An encoder writes one frame, a block at a time.
type encoder struct {
	dst, src []byte

	// What the decoder keeps from block to block. An offset of 0 is not known.
	recent  recentOffsets
	huffman huffmanEncoder
	tables  [fields]fseEncoder

	// The block being gathered is src[start:end], and its sequences reach to pos.
	start, pos, end int
	count, used     int // of sequences and literals
	counts          [fields]histogram
	sequences       [maxSequences]coded
	literals        [maxBlock + slack]byte

	block [blockRoom]byte
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// Encode appends a frame for src, of less than 4 GiB, to dst.
func Encode(dst, src []byte) []byte {
	e := newEncoder(dst, src)
	lz77.Find(src, lz77.Options{MaxOffset: 1 << 20, TableBits: 16}, e.addMatches)
	return e.finish()
}

func newEncoder(dst, src []byte) *encoder {
	e := encoders.Get().(*encoder)
	e.dst = appendHeader(dst, len(src))
	e.src = src
	e.recent = initialOffsets
	e.forgetTables()
	e.startBlock(0)
	return e
}

// appendHeader appends the header of a frame of n bytes (3.1.1.1). Parquet has
// checksums of its own, so the frame has none.
func appendHeader(dst []byte, n int) []byte {
	dst = binary.LittleEndian.AppendUint32(slices.Grow(dst, n+n/1024+16), frameMagic)
	switch {
	case n < 256:
		return append(dst, flagSingleSegment, byte(n))
	case n < 256+1<<16:
		return appendLittleEndian(append(dst, 1<<6|flagSingleSegment), uint64(n-256), 2)
	case n <= 1<<windowLog:
		return appendLittleEndian(append(dst, 2<<6|flagSingleSegment), uint64(n), 4)
	}
	return appendLittleEndian(append(dst, 2<<6, (windowLog-10)<<3), uint64(n), 4)
}

// finish writes the remaining blocks and gives up the encoder.
func (e *encoder) finish() []byte {
	for e.end < len(e.src) {
		e.endBlock()
	}
	e.endBlock()
	dst := e.dst
	e.dst, e.src = nil, nil
	encoders.Put(e)
	return dst
}

func (e *encoder) forgetTables() {
	e.huffman = huffmanEncoder{}
	for f := range e.tables {
		e.tables[f].distribution = distribution{}
	}
}

func (e *encoder) startBlock(start int) {
	e.start = start
	e.pos = start
	e.end = start + min(len(e.src)-start, maxBlock)
	e.count, e.used = 0, 0
	e.counts = [fields]histogram{}
}

func (e *encoder) addMatches(matches []lz77.Match) {
	for len(matches) > 0 {
		matches = matches[e.addShort(matches):]
		if len(matches) == 0 {
			break
		}
		m := matches[0]
		e.recent[1], e.recent[2] = 0, 0 // addShort does not keep them
		e.add(int(m.Start), int(m.End), m.Offset)
		matches = matches[1:]
	}
}

// add takes any match that ends after those before it, and ends the blocks that
// it passes.
func (e *encoder) add(start, end int, offset uint32) {
	for {
		start = max(start, e.pos)
		if n := min(end, e.end) - start; n >= minMatch {
			literals := uint32(start - e.pos)
			e.used += copy(e.literals[e.used:], e.src[e.pos:start])
			q := code(literals, uint32(n), e.recent.value(offset, literals == 0))
			for f, c := range q.code {
				e.counts[f][c%maxCodes]++
			}
			e.sequences[e.count] = q
			e.count++
			e.pos = start + n
		}
		if end <= e.end {
			return
		}
		e.endBlock()
	}
}

// endBlock writes the block and starts the next.
func (e *encoder) endBlock() {
	content, literals := e.src[e.start:e.end], e.src[e.pos:e.end]
	if e.count > 0 {
		literals = e.literals[:e.used+copy(e.literals[e.used:], literals)]
	}
	b := e.block[:]
	kind, body := typeCompressed, b[:e.writeSequences(b, e.writeLiterals(b, 0, literals))]
	if len(body) >= len(content) {
		kind, body = typeRaw, content
		e.recent = recentOffsets{} // the decoder does not see this block's
		e.forgetTables()
	}
	var header [4]byte
	le.Store32(header[:], 0, uint32(len(body)<<3|kind<<1))
	if e.end == len(e.src) {
		header[0] |= 1
	}
	e.dst = append(append(e.dst, header[:3]...), body...)
	e.startBlock(e.end)
}
