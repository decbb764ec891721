package zstd

import (
	"github.com/colophon/colophon/internal/kernel/compress/entropy"
	"github.com/colophon/colophon/internal/kernel/le"
)

// writeLiterals writes a literals section at b[at:] and returns the offset after
// it (3.1.1.3.1).
func (e *encoder) writeLiterals(b []byte, at int, literals []byte) int {
	n := len(literals)
	var counts [256]uint32
	if n < 8 || !countLiterals(&counts, literals) {
		return writePlainLiterals(b, at, typeRaw, n, literals)
	}
	if int(counts[literals[0]]) == n {
		return writePlainLiterals(b, at, typeRLE, n, literals[:1])
	}
	format, width := 0, 10
	switch {
	case n >= 1<<14:
		format, width = 3, 18
	case n >= 1<<10:
		format, width = 2, 14
	case n >= 1<<8:
		format = 1
	}
	start := at + (4+2*width)/8
	var fresh huffmanEncoder
	fresh.build(&counts)
	kind := typeTreeless
	streams := start
	size := e.huffman.cost(&counts) / 8
	if end, ok := fresh.writeTable(b, start); ok {
		if freshSize := end - start + fresh.cost(&counts)/8; freshSize < size {
			kind = typeCompressed
			streams = end
			size = freshSize
		}
	}
	// Beyond the jump table and padding, the gain must be worth the decoder's time.
	if size+min(format, 1)*9+3 >= n-n>>5 {
		return writePlainLiterals(b, at, typeRaw, n, literals)
	}
	if kind == typeCompressed {
		e.huffman = fresh
	}
	var end int
	if format == 0 {
		end = e.huffman.encode1(b, streams, literals)
	} else {
		end = e.huffman.encode4(b, streams, literals)
	}
	if end-start >= n { // the counts were an estimate, and wrong
		e.huffman = huffmanEncoder{}
		return writePlainLiterals(b, at, typeRaw, n, literals)
	}
	appendLittleEndian(b[:at], uint64(kind|format<<2|n<<4)|uint64(end-start)<<(4+width), start-at)
	return end
}

// countLiterals sets counts to how often each byte occurs in b, unless a sample
// shows that no code would gain much. Where a code gains little, as with floats,
// nearly all bytes occur, and the counts are estimated from the sample.
func countLiterals(counts *[256]uint32, b []byte) (compressible bool) {
	const piece, leastSample = 128, 4096
	if len(b) >= 2*leastSample {
		step := min(len(b)/leastSample, 8)
		entropy.CountBytes(counts, b, piece, step*piece)
		sample, cost := 0, 0
		for _, c := range counts {
			sample += int(c)
			cost -= int(c) * log2(max(c, 1))
		}
		// In hundredths of a bit a byte. The least sample understates it by about 4.
		rate := (log2(uint32(sample)) + cost/sample) * 100 / 256
		if rate > 775 {
			return false
		}
		if rate > 700 {
			// Every byte gets a code, for the sample may have missed some.
			for s, c := range counts {
				counts[s] = max(c*uint32(len(b))/uint32(sample), 1)
			}
			return true
		}
		clear(counts[:])
	}
	entropy.CountBytes(counts, b, len(b), len(b))
	return true
}

// writePlainLiterals writes a raw or RLE section, which stands for n literals.
func writePlainLiterals(b []byte, at, kind, n int, stored []byte) int {
	header, size := n<<3, 1
	switch {
	case n >= 1<<12:
		header, size = n<<4|3<<2, 3
	case n >= 1<<5:
		header, size = n<<4|1<<2, 2
	}
	le.Store32(b, at, uint32(header|kind))
	return at + size + copy(b[at+size:], stored)
}
