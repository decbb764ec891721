package zstd

import "github.com/colophon/colophon/internal/kernel/le"

const (
	minFSELog = 5
	maxFSELog = 9
	maxStates = 1 << maxFSELog
	maxCodes  = 64 // above the largest alphabet, and a power of two
)

// A distribution shares 1<<log states among an FSE table's symbols (4.1.1).
// A share of -1 is one state, set apart for a very rare symbol.
type distribution struct {
	log     int
	symbols int
	share   [maxCodes]int16
}

func newDistribution(log int, shares ...int16) *distribution {
	d := &distribution{log: log, symbols: len(shares)}
	copy(d.share[:], shares)
	return d
}

// read parses the description at b[at:] and returns the offset after it.
func (d *distribution) read(b []byte, at, maxLog, maxSymbols int) (int, error) {
	pos := 8 * at
	peek := func() int { // 17 bits or more; zeros past the end
		i := pos >> 3
		if i+3 <= len(b) {
			return (int(b[i]) | int(b[i+1])<<8 | int(b[i+2])<<16) >> (pos & 7)
		}
		return int(littleEndian(b[min(i, len(b)):])) >> (pos & 7)
	}
	*d = distribution{log: minFSELog + peek()&15}
	pos += 4
	if d.log > maxLog {
		return 0, errFSE
	}
	for left := 1 << d.log; left > 0; {
		if d.symbols >= maxSymbols {
			return 0, errFSE
		}
		// Values run from 0 to left+1, and the smallest take a bit less.
		width := highBit(uint32(left + 1))
		half := 1 << width
		small := 2*half - (left + 2)
		v := peek() & (2*half - 1)
		if v&(half-1) < small {
			v &= half - 1
			pos += width
		} else {
			if v >= half {
				v -= small
			}
			pos += width + 1
		}
		share := v - 1
		d.share[d.symbols] = int16(share)
		d.symbols++
		left -= max(share, -share)
		for more := share == 0; more; pos += 2 {
			zeros := peek() & 3
			d.symbols += zeros
			more = zeros == 3
		}
	}
	at = (pos + 7) >> 3
	if at > len(b) {
		return 0, errFSE
	}
	return at, nil
}

// write is the inverse of read.
func (d *distribution) write(b []byte, at int) int {
	w := bitWriter{b: b, at: at}
	w.add(uint64(d.log-minFSELog), 4)
	for s, left := 0, 1<<d.log; left > 0; {
		share := int(d.share[s])
		s++
		width := highBit(uint32(left + 1))
		half := 1 << width
		small := 2*half - (left + 2)
		switch v := share + 1; {
		case v < small:
			w.add(uint64(v), uint(width))
		case v < half:
			w.add(uint64(v), uint(width+1))
		default:
			w.add(uint64(v+small), uint(width+1))
		}
		left -= max(share, -share)
		for more := share == 0; more; {
			zeros := 0
			for ; zeros < 3 && d.share[s] == 0; s++ {
				zeros++
			}
			w.add(uint64(zeros), 2)
			more = zeros == 3
		}
		w.flush()
	}
	return w.pad()
}

// spread gives each state its symbol, and sets states to each symbol's number of them.
func (d *distribution) spread(symbol *[maxStates]uint8, states *[maxCodes]uint16) {
	size := 1 << d.log
	top := size
	var sorted [maxStates + 8]uint8
	n := 0
	for s, share := range d.share[:d.symbols] {
		states[s] = uint16(max(share, -share))
		if share < 0 {
			top--
			symbol[top] = uint8(s)
			continue
		}
		for i := 0; i < int(share); i += 8 {
			le.Store64(sorted[:], n+i, uint64(s)*0x0101010101010101)
		}
		n += int(share)
	}
	step, at := size>>1+size>>3+3, 0
	for _, s := range sorted[:n] {
		for at >= top {
			at = (at + step) & (size - 1)
		}
		symbol[at&(maxStates-1)] = s
		at = (at + step) & (size - 1)
	}
}

// An fseEntry is a state of a decoding table, with what its symbol stands for.
// The assembly reads its parts by their offsets. From the low byte up:
//
//	0    total: stateBits + extraBits, or tooWide more for a very long length
//	1    stateBits: how many bits are added to next
//	2    extraBits: how many bits are added to the symbol's base value
//	3    symbol
//	4-5  next: the lowest state that may follow
//	6-7  the low 16 bits of a length's base value
type fseEntry uint64

// tooWide makes an entry's total exceed what the fast loops take in one load.
const tooWide = 48

func (e fseEntry) total() uint8     { return uint8(e) }
func (e fseEntry) stateBits() uint8 { return uint8(e >> 8) }
func (e fseEntry) extraBits() uint8 { return uint8(e >> 16) }
func (e fseEntry) symbol() uint8    { return uint8(e >> 24) }
func (e fseEntry) next() uint32     { return uint32(uint16(e >> 32)) }
func (e fseEntry) base() uint32     { return uint32(e >> 48) }

// symbolEntry returns the parts of an entry that depend only on its symbol.
func symbolEntry(symbol int, base uint32, extraBits uint8) fseEntry {
	return fseEntry(extraBits)*0x10001 | fseEntry(symbol)<<24 | fseEntry(uint16(base))<<48
}

// highBits is highBit as a table, for the instruction is slow on some processors.
var highBits = func() (t [2 * maxStates]uint8) {
	for x := range t {
		t[x] = uint8(highBit(uint32(x | 1)))
	}
	return t
}()

// decodingTable fills the first 1<<d.log entries of table.
func (d *distribution) decodingTable(table []fseEntry, symbols *[maxCodes]fseEntry) {
	var symbol [maxStates]uint8
	var next [maxCodes]uint16
	d.spread(&symbol, &next)
	table = table[:1<<d.log]
	log := uint8(d.log)
	for i, s := range symbol[:len(table)] {
		x := uint32(next[s%maxCodes])
		next[s%maxCodes]++
		width := uint(log-highBits[x%(2*maxStates)]) & 31
		table[i] = symbols[s%maxCodes] + fseEntry(width)*0x101 + fseEntry(x<<width-uint32(len(table)))<<32
	}
}
