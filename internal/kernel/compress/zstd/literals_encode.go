package zstd

import "github.com/colophon/colophon/internal/kernel/le"

// writeLiterals writes a literals section at b[at:] and returns the offset after
// it (3.1.1.3.1).
func (e *encoder) writeLiterals(b []byte, at int, literals []byte) int {
	n := len(literals)
	if n < 8 || looksRandom(literals) {
		return writePlainLiterals(b, at, typeRaw, n, literals)
	}
	var counts [256]uint32
	countBytes(&counts, literals)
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
	appendLittleEndian(b[:at], uint64(kind|format<<2|n<<4)|uint64(end-start)<<(4+width), start-at)
	return end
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
