package brotli

import "github.com/colophon/colophon/internal/kernel/compress/lz77"

// cells gives the first insert code and copy code of each 64 commands (5). The
// first two cells use the last distance.
var cells = [...]struct{ insert, copy uint8 }{
	{0, 0}, {0, 8}, {0, 0}, {0, 8}, {8, 0}, {8, 8}, {0, 16}, {16, 0}, {8, 16}, {16, 8}, {16, 16},
}

// commands fills dst[at:] (9.3).
func (d *decoder) commands(dst []byte, at int) (err error) {
	for at < len(dst) && !d.overrun() {
		command := d.readSymbol(d.commandCodes[d.blockType(&d.commandBlocks)])
		cell := cells[command>>6]
		s := insertLengths[int(cell.insert)+command>>3&7]
		insert := s.base + d.take(s.extra)
		s = copyLengths[int(cell.copy)+command&7]
		n := s.base + d.read(s.extra)
		if insert > len(dst)-at {
			return errCommand
		}
		d.literals(dst[:at+insert], at)
		at += insert
		if at == len(dst) {
			break
		}
		distance, remember := d.distances[0], false
		if command >= 128 {
			distance, remember = d.readDistance(n)
		}
		switch reach := min(at, d.window); {
		case distance <= 0:
			return errDistance
		case distance > reach:
			n, err = d.dictionaryWord(dst[at:], n, distance-reach-1)
			if err != nil {
				return err
			}
			remember = false
		case n > len(dst)-at:
			return errCommand
		case n <= 32 && len(dst)-at >= 48:
			lz77.RepeatShort(dst, at, n, distance)
		default:
			lz77.Repeat(dst, at, at+n, distance)
		}
		if remember {
			d.distances = [4]int{distance, d.distances[0], d.distances[1], d.distances[2]}
		}
		at += n
	}
	return nil
}

// blockType returns the block type of the next symbol of b.
func (d *decoder) blockType(b *blocks) int {
	if b.left == 0 {
		d.switchBlock(b)
	}
	b.left--
	return b.current
}

// literals fills dst[at:]. The two bytes before a literal choose its code (7.1).
func (d *decoder) literals(dst []byte, at int) {
	var last, beforeLast byte
	if at > 0 {
		last = dst[at-1]
	}
	if at > 1 {
		beforeLast = dst[at-2]
	}
	for b := &d.literalBlocks; at < len(dst); {
		if b.left == 0 {
			d.switchBlock(b)
		}
		run := dst[at : at+min(b.left, len(dst)-at)]
		context := &contexts[d.modes[b.current]]
		trees := d.literalMap[b.current*literalContexts:]
		c, several := d.literalCodes[0], len(d.literalCodes) > 1
		for i := range run {
			if d.n < maxCodeLength {
				d.fill()
			}
			if several {
				c = d.literalCodes[trees[context[0][last]|context[1][beforeLast]]]
			}
			last, beforeLast = byte(d.symbol(c)), last
			run[i] = last
		}
		at += len(run)
		b.left -= len(run)
	}
}

// recentCodes is the number of distance codes that refer to recent distances.
const recentCodes = 16

// readDistance reads the distance of a copy of n bytes, and says whether it
// joins the recent ones (4). The length n chooses its code (7.2).
func (d *decoder) readDistance(n int) (distance int, remember bool) {
	context := distanceContexts*d.blockType(&d.distanceBlocks) + min(n-2, 3)
	symbol := d.readSymbol(d.distanceCodes[d.distanceMap[context]])
	switch {
	case symbol < len(d.distances):
		return d.distances[symbol], symbol != 0
	case symbol < recentCodes:
		return d.distances[(symbol-4)/6] + [6]int{-1, 1, -2, 2, -3, 3}[(symbol-4)%6], true
	case symbol < recentCodes+d.direct:
		return symbol - recentCodes + 1, true
	}
	symbol -= recentCodes + d.direct
	high, low := symbol>>d.postfix, symbol&(1<<d.postfix-1)
	extra := uint(1 + high>>1)
	return ((2+high&1)<<extra-4+d.take(extra))<<d.postfix + low + d.direct + 1, true
}
