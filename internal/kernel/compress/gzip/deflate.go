package gzip

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"slices"
	"sync"

	"github.com/colophon/colophon/internal/kernel/compress/entropy"
	"github.com/colophon/colophon/internal/kernel/compress/lz77"
	"github.com/colophon/colophon/internal/kernel/le"
)

const (
	maxDistance = 1 << 15
	// maxBlock is the most that a stored block holds, so any block can become one.
	maxBlock = 1<<16 - 1
	// storedHeader bounds what a stored block adds to its bytes.
	storedHeader = 6
)

// A sequence is some literals and then a match.
type sequence struct{ literals, length, distance, distanceSymbol uint16 }

// An encoder writes one member, a block at a time.
type encoder struct {
	w   bitWriter
	src []byte

	// The block being gathered is src[start:end], and its sequences reach to pos.
	start, pos, end int
	count           int
	sequences       [maxBlock / minMatch]sequence
	literalCounts   [literalSymbols]uint32
	distanceCounts  [distanceSymbols]uint32

	literals, distances huffmanCode
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// Encode appends a member for src, of less than 4 GiB, to dst. It may overwrite
// dst's spare capacity.
func Encode(dst, src []byte) []byte {
	const header = magic + "\x00\x00\x00\x00\x00\x00\xff" // no flags, no time, an unknown system
	dst = slices.Grow(dst, headerSize+len(src)+(len(src)/maxBlock+1)*storedHeader+maxTables+trailerSize)
	dst = append(dst, header...)
	e := encoders.Get().(*encoder)
	e.w = bitWriter{b: dst[:cap(dst)], at: len(dst)}
	e.src = src
	e.startBlock(0)
	lz77.Find(src, lz77.Options{MaxOffset: maxDistance, TableBits: 15}, e.addMatches)
	for e.end < len(src) {
		e.endBlock()
	}
	e.endBlock()
	dst = dst[:e.w.pad().at]
	e.w.b, e.src = nil, nil
	encoders.Put(e)
	dst = binary.LittleEndian.AppendUint32(dst, crc32.ChecksumIEEE(src))
	return binary.LittleEndian.AppendUint32(dst, uint32(len(src)))
}

func (e *encoder) startBlock(start int) {
	e.start = start
	e.pos = start
	e.end = start + min(len(e.src)-start, maxBlock)
	e.count = 0
	e.literalCounts = [literalSymbols]uint32{endOfBlock: 1}
	e.distanceCounts = [distanceSymbols]uint32{}
}

// addMatches cuts matches to the longest length, and ends the blocks that they pass.
func (e *encoder) addMatches(matches []lz77.Match) {
	for _, m := range matches {
		for end := int(m.End); end-e.pos >= minMatch; {
			start := max(int(m.Start), e.pos)
			length := min(end-start, e.end-start, maxMatch)
			if length < minMatch {
				e.endBlock()
				continue
			}
			for _, c := range e.src[e.pos:start] {
				e.literalCounts[c]++
			}
			symbol := distanceSymbol(m.Offset)
			e.literalCounts[lengthSymbol[length]]++
			e.distanceCounts[symbol]++
			e.sequences[e.count] = sequence{uint16(start - e.pos), uint16(length), uint16(m.Offset), symbol}
			e.count++
			e.pos = start + length
		}
	}
}

var lengthSymbol = func() (t [maxMatch + 1]uint16) {
	for i, s := range lengthSpans {
		for length := s.base; length <= maxMatch; length++ {
			t[length] = uint16(firstLength + i)
		}
	}
	return t
}()

// distanceSymbol follows from the two highest bits of distance-1.
func distanceSymbol(distance uint32) uint16 {
	extraBits := uint32(bits.Len32((distance-1)|2) - 2)
	return uint16(2*extraBits + (distance-1)>>(extraBits&31))
}

// endBlock writes the block in the shortest of its three forms, and starts the next.
func (e *encoder) endBlock() {
	rest := e.src[e.pos:e.end]
	entropy.CountBytes((*[256]uint32)(e.literalCounts[:]), rest, len(rest), len(rest))
	e.literals.fit(e.literalCounts[:], maxCodeBits)
	e.distances.fit(e.distanceCounts[:], maxCodeBits)
	last := uint64(0)
	if e.end == len(e.src) {
		last = 1
	}
	start := e.w
	w := e.writeTables(start.add(last|typeDynamic<<1, 3))
	dynamic := 8*(w.at-start.at) + e.cost(&e.literals, &e.distances)
	fixed := e.cost(&fixedLiteralCode, &fixedDistanceCode)
	content := e.src[e.start:e.end]
	switch {
	case min(dynamic, fixed) >= 8*len(content)+24:
		w = start.add(last|typeStored<<1, 3).pad()
		w = w.add(uint64(len(content))|uint64(len(content)^0xffff)<<16, 32).flush()
		w.at += copy(w.b[w.at:], content)
	case fixed <= dynamic:
		w = e.writeSymbols(start.add(last|typeFixed<<1, 3), &fixedLiteralCode, &fixedDistanceCode)
	default:
		w = e.writeSymbols(w, &e.literals, &e.distances)
	}
	e.w = w
	e.startBlock(e.end)
}

// cost returns how many bits the block's symbols take under the codes.
func (e *encoder) cost(literals, distances *huffmanCode) int {
	sum := 0
	for s, n := range &e.literalCounts {
		sum += int(n) * (int(literals.lengths[s]) + int(literalEntries[s].total()))
	}
	for s, n := range &e.distanceCounts {
		sum += int(n) * (int(distances.lengths[s]) + distanceSpans[s].extraBits)
	}
	return sum
}

// maxTables bounds what writeTables writes, in bytes, with the room that a bitWriter needs.
const maxTables = 32 + (literalSymbols+distanceSymbols)*lengthBits/8

// writeTables writes the codes of a dynamic block (3.2.7).
func (e *encoder) writeTables(w bitWriter) bitWriter {
	literals := trimZeros(e.literals.lengths[:], firstLength)
	distances := trimZeros(e.distances.lengths[:], 1)
	var room [literalSymbols + distanceSymbols]uint8
	lengths := append(append(room[:0], literals...), distances...)

	var runs [len(room)]struct{ symbol, extra uint8 }
	var counts [lengthSymbols]uint32
	used := 0
	for i := 0; i < len(lengths); used++ {
		symbol, n := nextRun(lengths, i)
		runs[used].symbol = symbol
		if symbol >= repeatLast {
			runs[used].extra = uint8(n - runSpans[symbol].base)
		}
		counts[symbol]++
		i += n
	}
	var code huffmanCode
	code.fit(counts[:], lengthBits)
	var ordered [lengthSymbols]uint8
	for i, s := range lengthOrder {
		ordered[i] = code.lengths[s]
	}
	header := trimZeros(ordered[:], 4)

	w = w.add(uint64(len(literals)-firstLength), 5)
	w = w.add(uint64(len(distances)-1), 5)
	w = w.add(uint64(len(header)-4), 4)
	for _, n := range header {
		w = w.add(uint64(n), 3).flush()
	}
	for _, r := range runs[:used] {
		w = code.add(w, int(r.symbol))
		w = w.add(uint64(r.extra), uint(runSpans[r.symbol].extraBits)).flush()
	}
	return w
}

func trimZeros(lengths []uint8, least int) []uint8 {
	for len(lengths) > least && lengths[len(lengths)-1] == 0 {
		lengths = lengths[:len(lengths)-1]
	}
	return lengths
}

// nextRun returns the symbol that codes the n lengths from the i-th on.
func nextRun(lengths []uint8, i int) (symbol uint8, n int) {
	length := lengths[i]
	for n < runSpans[manyZeros].last() && i+n < len(lengths) && lengths[i+n] == length {
		n++
	}
	switch {
	case length == 0 && n >= runSpans[manyZeros].base:
		return manyZeros, n
	case length == 0 && n >= runSpans[fewZeros].base:
		return fewZeros, n
	case i > 0 && lengths[i-1] == length && n >= runSpans[repeatLast].base:
		return repeatLast, min(n, runSpans[repeatLast].last())
	}
	return length, 1
}

// writeSymbols writes the block's content (3.2.5).
func (e *encoder) writeSymbols(w bitWriter, literals, distances *huffmanCode) bitWriter {
	b, at := w.b, w.at
	acc, n := w.acc, w.n
	add := func(v uint64, width uint) {
		acc |= v << (n & 63)
		n += width
	}
	flush := func() {
		le.Store64(b, at, acc)
		at += int(n >> 3)
		acc >>= n & 56
		n &= 7
	}
	flush()
	src := e.src[e.start:e.end]
	for i := 0; ; i++ {
		run := src
		if i < e.count {
			run = src[:e.sequences[i].literals]
		}
		for _, c := range run {
			add(uint64(literals.codes[c]), uint(literals.lengths[c]))
			flush()
		}
		if i == e.count {
			break
		}
		q := e.sequences[i]
		src = src[len(run)+int(q.length):]
		s := lengthSymbol[q.length]
		add(uint64(literals.codes[s]), uint(literals.lengths[s]))
		add(uint64(int(q.length)-literalEntries[s].base()), literalEntries[s].total())
		s = q.distanceSymbol
		add(uint64(distances.codes[s]), uint(distances.lengths[s]))
		add(uint64(int(q.distance)-distanceEntries[s].base()), distanceEntries[s].total())
		flush()
	}
	return literals.add(bitWriter{b, at, acc, n}, endOfBlock).flush()
}

// A huffmanCode is what an encoder writes for each symbol.
type huffmanCode struct {
	codes   [literalSymbols + 2]uint16
	lengths [literalSymbols + 2]uint8
}

var fixedLiteralCode, fixedDistanceCode = newCode(fixedLiterals), newCode(fixedDistances)

func newCode(lengths []uint8) (h huffmanCode) {
	h.assign(copy(h.lengths[:], lengths))
	return h
}

// fit makes the best code for the counts. Some decoders refuse an incomplete
// code, so it has at least two symbols.
func (h *huffmanCode) fit(counts []uint32, limit int) {
	used, last := 0, 1
	for s, n := range counts {
		if n > 0 {
			used, last = used+1, max(s, 1)
		}
	}
	if used >= 2 {
		entropy.CodeLengths(h.lengths[:], counts, limit)
	} else {
		clear(h.lengths[:])
		h.lengths[0], h.lengths[last] = 1, 1
	}
	h.assign(len(counts))
}

// assign gives the first n symbols the codes that their lengths imply (3.2.2).
func (h *huffmanCode) assign(n int) {
	var count, next [maxCodeBits + 1]int
	for _, length := range h.lengths[:n] {
		count[length]++
	}
	for length := 1; length < maxCodeBits; length++ {
		next[length+1] = 2 * (next[length] + count[length])
	}
	for s, length := range h.lengths[:n] {
		h.codes[s] = uint16(reversed(next[length], int(length)))
		next[length]++
	}
}

func (h *huffmanCode) add(w bitWriter, symbol int) bitWriter {
	return w.add(uint64(h.codes[symbol]), uint(h.lengths[symbol]))
}

// A bitWriter writes bits from low to high at b[at:], which must have eight bytes
// of room. It is a value, so that a block can be begun in more than one form.
type bitWriter struct {
	b   []byte
	at  int
	acc uint64
	n   uint // bits in acc: at most 63, and at most 7 after a flush
}

func (w bitWriter) add(v uint64, n uint) bitWriter {
	w.acc |= v << w.n
	w.n += n
	return w
}

func (w bitWriter) flush() bitWriter {
	le.Store64(w.b, w.at, w.acc)
	return bitWriter{w.b, w.at + int(w.n>>3), w.acc >> (w.n & 56), w.n & 7}
}

// pad fills the last byte with zeros.
func (w bitWriter) pad() bitWriter { return w.add(0, -w.n&7).flush() }
