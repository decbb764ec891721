package brotli

import (
	"math/bits"
	"slices"
)

const (
	maxCodeLength = 15
	rootBits      = 8
	rootSize      = 1 << rootBits
	maxAlphabet   = 704
)

// A code is the lookup table of a prefix code (3). Its first rootSize entries
// go by the next bits of input. An entry is symbol<<8 | length or, for longer
// codes, start<<8 | link | index bits of a second table.
type code []uint32

const link = 0x80

// symbol decodes one symbol from bits that are ready.
func (r *bitReader) symbol(c code) int {
	e := c[r.acc&(rootSize-1)]
	if e&link != 0 {
		e = c[e>>8+uint32(r.acc>>rootBits)&(1<<(e&15)-1)]
	}
	r.acc >>= e & 63
	r.n -= uint(e & 63)
	return int(e >> 8)
}

func (r *bitReader) readSymbol(c code) int {
	r.fill()
	return r.symbol(c)
}

// build makes c the canonical code with these lengths (3.2). They are complete,
// or else only one is not zero, and that symbol takes no bits.
func (c *code) build(lengths []uint8) {
	var end [maxCodeLength + 1]uint16 // of each length's symbols in sorted
	for _, n := range lengths {
		end[n]++
	}
	used := uint16(0)
	for n := 1; n <= maxCodeLength; n++ {
		end[n], used = used, used+end[n]
	}
	var sorted [maxAlphabet]uint16
	for symbol, n := range lengths {
		if n != 0 {
			sorted[end[n]] = uint16(symbol)
			end[n]++
		}
	}
	t := slices.Grow((*c)[:0], rootSize)[:rootSize]
	if used == 1 {
		fillEvery(t, 0, 1, uint32(sorted[0])<<8)
		*c = t
		return
	}
	// Going down from the last code meets the longest under each root first.
	word, lastRoot := uint16(0), -1 // word is aligned to the top bit
	for _, symbol := range slices.Backward(sorted[:used]) {
		n := uint32(lengths[symbol])
		word -= 1 << (16 - n)
		index, entry := int(bits.Reverse16(word)), uint32(symbol)<<8|n
		if n <= rootBits {
			fillEvery(t[:rootSize], index, 1<<n, entry)
			continue
		}
		root, size := index%rootSize, 1<<(n-rootBits)
		if root != lastRoot {
			t[root], lastRoot = uint32(len(t))<<8|link|(n-rootBits), root
			t = slices.Grow(t, size)[:len(t)+size]
		}
		fillEvery(t[t[root]>>8:], index>>rootBits, size, entry)
	}
	*c = t
}

func fillEvery(t []uint32, from, step int, entry uint32) {
	for i := from; i < len(t); i += step {
		t[i] = entry
	}
}

// readCode reads the description of a prefix code into c.
func (d *decoder) readCode(c *code, alphabet int) (err error) {
	lengths := d.lengths[:alphabet]
	clear(lengths)
	if skip := d.read(2); skip == 1 {
		err = d.readSimpleLengths(lengths)
	} else {
		err = d.readComplexLengths(lengths, skip)
	}
	if err == nil {
		c.build(lengths)
	}
	return err
}

// readCodes reads n codes, reusing the memory of codes.
func (d *decoder) readCodes(codes *[]code, n, alphabet int) error {
	*codes = slices.Grow((*codes)[:0], n)[:n]
	for i := range n {
		if err := d.readCode(&(*codes)[i], alphabet); err != nil {
			return err
		}
	}
	return nil
}

var simpleLengths = [][]uint8{{1}, {1, 1}, {1, 2, 2}, {2, 2, 2, 2}, {1, 2, 3, 3}}

// readSimpleLengths reads a code of up to four symbols (3.4).
func (d *decoder) readSimpleLengths(lengths []uint8) error {
	var symbols [4]int
	shape := d.read(2)
	for i := range shape + 1 {
		symbols[i] = d.read(uint(bits.Len(uint(len(lengths) - 1))))
	}
	if shape == 3 {
		shape += d.read(1)
	}
	for i, n := range simpleLengths[shape] {
		if symbols[i] >= len(lengths) || lengths[symbols[i]] != 0 {
			return errCode
		}
		lengths[symbols[i]] = n
	}
	return nil
}

var (
	lengthOrder = [...]uint8{1, 2, 3, 4, 0, 5, 17, 6, 16, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	fixedCode   = func() (c code) { c.build([]uint8{2, 4, 3, 2, 2, 4}); return c }()
)

// readLengthCode reads the code in which a complex code's lengths are written (3.5).
func (d *decoder) readLengthCode(skip int) error {
	var lengths [len(lengthOrder)]uint8
	space, used := 32, 0
	for i := skip; i < len(lengthOrder) && space > 0; i++ {
		if n := d.readSymbol(fixedCode); n != 0 {
			lengths[lengthOrder[i]] = uint8(n)
			space -= 32 >> n
			used++
		}
	}
	if space != 0 && used != 1 {
		return errCode
	}
	d.lengthCode.build(lengths[:])
	return nil
}

// readComplexLengths reads a code whose lengths are themselves coded (3.5).
func (d *decoder) readComplexLengths(lengths []uint8, skip int) error {
	if err := d.readLengthCode(skip); err != nil {
		return err
	}
	const repeatLast, repeatZero, whole = 16, 17, 1 << maxCodeLength
	space, last := whole, 8
	previous, run := 0, 0 // the symbol before, and how many lengths its run has made
	for i := 0; i < len(lengths) && space > 0; {
		symbol := d.readSymbol(d.lengthCode)
		length, n := symbol, 1
		if symbol >= repeatLast {
			length = 0
			extra := uint(3)
			if symbol == repeatLast {
				length, extra = last, 2
			}
			n = 3 + d.take(extra)
			if symbol == previous {
				n += (run-2)<<extra - run
			} else {
				run = 0
			}
			run += n
		}
		if n > len(lengths)-i {
			return errCode
		}
		if length != 0 {
			for j := range n {
				lengths[i+j] = uint8(length)
			}
			space -= n * (whole >> length)
			last = length
		}
		i, previous = i+n, symbol
	}
	if space != 0 {
		return errCode
	}
	return nil
}
