package zstd

import (
	"encoding/binary"
	"math/bits"

	"github.com/colophon/colophon/internal/kernel/le"
)

const (
	maxCodeBits  = 11 // of a Huffman code
	maxWeightLog = 6  // of the FSE table that codes weights

	// perLoad is how many codes surely fit in one load of a bitstream.
	perLoad = 56 / maxCodeBits
)

// A huffmanTable maps the next maxCodeBits bits to two bytes: a code's length and its symbol.
type huffmanTable [2 << maxCodeBits]byte

// lookup returns symbol<<8 | length for the code in the highest bits of v.
func (t *huffmanTable) lookup(v uint64) uint16 {
	i := v >> (64 - maxCodeBits)
	return uint16(t[2*i]) | uint16(t[2*i+1])<<8
}

// A huffmanDecoder decodes literals (4.2).
type huffmanDecoder struct {
	table huffmanTable
	ready bool
}

var weightEntries = func() (entries [maxCodes]fseEntry) {
	for w := range entries {
		entries[w] = symbolEntry(w, 0, 0)
	}
	return entries
}()

// readWeights reads the tree description at b[at:] (4.2.1). It returns the
// number of weights that it gives and the offset after it.
func readWeights(weights *[256]uint8, b []byte, at int) (n, end int, err error) {
	if at >= len(b) {
		return 0, 0, errHuffman
	}
	size := int(b[at])
	at++
	if size >= 128 {
		n = size - 127
		end = at + (n+1)/2
		if end > len(b) {
			return 0, 0, errHuffman
		}
		for i := range n {
			weights[i] = b[at+i/2] >> (4 - i&1*4) & 15
		}
		return n, end, nil
	}
	end = at + size
	if end > len(b) {
		return 0, 0, errHuffman
	}
	var d distribution
	at, err = d.read(b[:end], at, maxWeightLog, maxCodeBits+1)
	if err != nil {
		return 0, 0, errHuffman
	}
	var table [1 << maxWeightLog]fseEntry
	d.decodingTable(table[:], &weightEntries)
	r, ok := newBackReader(b, at, end)
	if !ok {
		return 0, 0, errHuffman
	}
	// Two states take turns until one asks for more bits than are left (4.2.1.2).
	this, other := table[r.read(uint8(d.log))], table[r.read(uint8(d.log))]
	for ; n < 254 && !r.overrun(); n++ {
		weights[n] = this.symbol()
		this, other = other, table[this.next()+r.read(this.stateBits())]
	}
	if n == 0 || !r.overrun() {
		return 0, 0, errHuffman
	}
	weights[n] = this.symbol()
	return n + 1, end, nil
}

// readTable reads the tree description at b[at:] and returns the offset after it.
func (h *huffmanDecoder) readTable(b []byte, at int) (int, error) {
	var weights [256]uint8
	n, end, err := readWeights(&weights, b, at)
	if err != nil {
		return 0, err
	}
	var count [16]int
	for _, w := range weights[:n] {
		count[w&15]++
	}
	sum := 0
	for w, c := range count {
		sum += c * (1 << w >> 1)
	}
	// The last weight is the one that brings the sum to a power of two.
	log := highBit(uint32(sum)) + 1
	rest := 1<<log - sum
	if sum == 0 || log > maxCodeBits || rest&(rest-1) != 0 {
		return 0, errHuffman
	}
	weights[n] = uint8(highBit(uint32(rest)) + 1)
	count[weights[n]]++
	if count[1] == 0 {
		return 0, errHuffman
	}

	// Codes go by weight, lowest first, and then by symbol (4.2.1.3).
	var start [16]int
	for w := 1; w < len(start); w++ {
		start[w] = start[w-1] + count[w-1]
	}
	var sorted [256]uint8
	for s, w := range weights[:n+1] {
		sorted[start[w&15]&255] = uint8(s)
		start[w&15]++
	}
	table := h.table[:]
	for w := 1; w <= log; w++ {
		table = fillEntries(table, sorted[start[w-1]:start[w]], log+1-w)
	}
	h.ready = true
	return end, nil
}

// fillEntries writes the entries of symbols whose codes have one length, and
// returns the rest of the table.
func fillEntries(table, symbols []byte, length int) []byte {
	size := 2 << (maxCodeBits - length)
	for _, s := range symbols {
		four := (uint64(s)<<8 | uint64(length)) * 0x0001000100010001
		switch size {
		case 2:
			binary.LittleEndian.PutUint16(table, uint16(four))
		case 4:
			binary.LittleEndian.PutUint32(table, uint32(four))
		default:
			for i := 0; i < size; i += 8 {
				le.Store64(table, i, four)
			}
		}
		table = table[size:]
	}
	return table
}

// decode1 fills dst from the one stream b[at:].
func (h *huffmanDecoder) decode1(dst, b []byte, at int) error {
	r, ok := newBackReader(b, at, len(b))
	if !ok || !h.finish(dst, r) {
		return errLiterals
	}
	return nil
}

// decode4 fills dst from the jump table and four streams at b[at:] (3.1.1.3.1.6).
func (h *huffmanDecoder) decode4(dst, b []byte, at int) error {
	quarter := (len(dst) + 3) / 4
	if len(b)-at < 6 || 3*quarter > len(dst) {
		return errLiterals
	}
	var streams [4]backReader
	var pos [4]int
	start := at + 6
	for i := range streams {
		end := len(b)
		if i < 3 {
			end = start + int(b[at+2*i]) + int(b[at+2*i+1])<<8
		}
		r, ok := newBackReader(b, start, end)
		if !ok {
			return errLiterals
		}
		streams[i], pos[i] = r, r.pos
		start = end
	}
	if suits, ok := h.decodeSplit(dst, &streams); suits {
		if !ok {
			return errLiterals
		}
		return nil
	}
	// Streams that overrun into each other are harmless until the final check,
	// so the rounds need only stay inside b.
	done, shortest := 0, len(dst)-3*quarter
	for {
		room := min(pos[0], pos[1], pos[2], pos[3]) - 8*lead
		rounds := min((shortest-done)/perLoad, room/(perLoad*maxCodeBits))
		if rounds <= 0 {
			break
		}
		huffmanRounds(&h.table, dst[done:], quarter, b, &pos, rounds)
		done += rounds * perLoad
	}
	for i, r := range streams {
		r.pos = pos[i]
		if !h.finish(dst[i*quarter+done:min((i+1)*quarter, len(dst))], r) {
			return errLiterals
		}
	}
	return nil
}

// finish fills dst from r and reports whether that used up exactly the stream.
func (h *huffmanDecoder) finish(dst []byte, r backReader) bool {
	for len(dst) > 0 && !r.overrun() {
		v, n := peekBack(r.b, r.pos), min(len(dst), perLoad)
		for i := range dst[:n] {
			e := h.table.lookup(v)
			dst[i] = byte(e >> 8)
			v <<= e & 63
			r.pos -= int(e & 63)
		}
		dst = dst[n:]
	}
	return r.pos == r.floor
}

// huffmanRoundsGeneric decodes rounds*perLoad symbols from each of four streams
// of b. Stream i is at bit pos[i], which is updated, and goes to dst[i*stride:].
func huffmanRoundsGeneric(table *huffmanTable, dst []byte, stride int, b []byte, pos *[4]int, rounds int) {
	for at := 0; at < rounds*perLoad; at += perLoad {
		for i := range pos {
			// The low bit marks how far v has been shifted.
			v := peekBack(b, pos[i]) | 1
			out := (*[perLoad]byte)(dst[at+i*stride:])
			next := func() byte {
				e := table.lookup(v)
				v <<= e & 63
				return byte(e >> 8)
			}
			out[0] = next()
			out[1] = next()
			out[2] = next()
			out[3] = next()
			out[4] = next()
			pos[i] -= bits.TrailingZeros64(v)
		}
	}
}
