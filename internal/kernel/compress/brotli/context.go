package brotli

import (
	"slices"
	"strings"
)

const (
	literalContexts  = 64
	distanceContexts = 4
)

// The context modes (7.1).
const (
	modeLSB6 = iota
	modeMSB6
	modeUTF8
	modeSigned
)

// contexts gives, for each mode, the bits that the last byte and the byte
// before it add to a literal's context.
var contexts = func() (t [4][2][256]uint8) {
	for i := range 256 {
		c := uint8(i)
		t[modeLSB6][0][c] = c & 63
		t[modeMSB6][0][c] = c >> 2
		t[modeUTF8][0][c], t[modeUTF8][1][c] = textClasses(c)
		class, _ := slices.BinarySearch([]uint8{0, 15, 63, 127, 191, 239, 254}, c)
		t[modeSigned][0][c], t[modeSigned][1][c] = uint8(class)<<3, uint8(class)
	}
	return t
}()

// textClasses computes the tables that the RFC calls Lut0 and Lut1.
func textClasses(c uint8) (last, beforeLast uint8) {
	consonant := uint8(4)
	if strings.IndexByte("aeiou", c|0x20) >= 0 {
		consonant = 0
	}
	switch {
	case c >= 0xe0:
		return 2 | c&1, 2
	case c >= 0x80:
		return c>>5&2 | c&1, 0
	case c == '\t' || c == '\n' || c == '\r':
		return 4, 0
	case c == ' ':
		return 8, 0
	case c < ' ' || c == 0x7f:
		return 0, 0
	case '0' <= c && c <= '9':
		return 44, 2
	case 'A' <= c && c <= 'Z':
		return 48 + consonant, 2
	case 'a' <= c && c <= 'z':
		return 56 + consonant, 3
	}
	for i, marks := range [...]string{`"'`, "%", "(<[{", ")>]}", ",:;", ".", "="} {
		if strings.IndexByte(marks, c) >= 0 {
			return 16 + 4*uint8(i), 1
		}
	}
	return 12, 1
}

// readContextMap reads the number of trees, and the tree of each of size
// contexts into m (7.3).
func (d *decoder) readContextMap(m *[]uint8, size int) (trees int, err error) {
	*m = slices.Grow((*m)[:0], size)[:size]
	clear(*m)
	trees = d.count()
	if trees == 1 {
		return 1, nil
	}
	runCodes := 0
	if d.read(1) == 1 {
		runCodes = 1 + d.read(4)
	}
	if err := d.readCode(&d.mapCode, trees+runCodes); err != nil {
		return 0, err
	}
	for i := 0; i < size; {
		symbol := d.readSymbol(d.mapCode)
		if symbol > runCodes {
			(*m)[i] = uint8(symbol - runCodes)
			i++
			continue
		}
		i += 1<<symbol + d.take(uint(symbol)) // a run of zeros
		if i > size {
			return 0, errContextMap
		}
	}
	if d.read(1) == 1 {
		undoMoveToFront(*m)
	}
	return trees, nil
}

func undoMoveToFront(m []uint8) {
	var order [256]uint8
	for i := range order {
		order[i] = uint8(i)
	}
	for i, place := range m {
		m[i] = order[place]
		copy(order[1:], order[:place])
		order[0] = m[i]
	}
}

// blocks follows the block switches of literals, commands or distances (6).
type blocks struct {
	types               int
	current, previous   int // types
	left                int // symbols in the current block
	typeCode, countCode code
}

func (d *decoder) readBlocks(b *blocks) error {
	b.types = d.count()
	b.current, b.previous = 0, 1
	b.left = 1 << 30
	if b.types == 1 {
		return nil
	}
	if err := d.readCode(&b.typeCode, b.types+2); err != nil {
		return err
	}
	if err := d.readCode(&b.countCode, len(blockCounts)); err != nil {
		return err
	}
	d.readBlockCount(b)
	return nil
}

func (d *decoder) readBlockCount(b *blocks) {
	s := blockCounts[d.readSymbol(b.countCode)]
	b.left = s.base + d.take(s.extra)
}

func (d *decoder) switchBlock(b *blocks) {
	if b.types == 1 {
		b.left = 1 << 30
		return
	}
	next := d.readSymbol(b.typeCode) - 2
	switch next {
	case -2:
		next = b.previous
	case -1:
		next = (b.current + 1) % b.types
	}
	b.current, b.previous = next, b.current
	d.readBlockCount(b)
}
