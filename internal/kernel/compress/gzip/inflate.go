package gzip

import (
	"encoding/binary"
	"sync"

	"github.com/colophon/colophon/internal/kernel/compress/lz77"
	"github.com/colophon/colophon/internal/kernel/le"
)

const (
	// The room that the fast loops need in each buffer.
	srcMargin = 32
	dstMargin = 2 + maxMatch + 32
)

// A decoder inflates the blocks of one member.
type decoder struct {
	dst, src []byte
	n        int   // bytes of dst that are final
	pos      int64 // bits of src that are read; zeros follow its end

	// fewMatches says that a branch on an entry's kind would mostly be predicted.
	fewMatches bool
	fixed      bool // the tables hold the fixed codes

	literals, distances table
	codes               codesByLength
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

func (d *decoder) release() {
	d.dst, d.src = nil, nil
	decoders.Put(d)
}

// peek returns the next 57 bits or more.
func (d *decoder) peek() uint64 {
	rest := d.src[min(d.pos>>3, int64(len(d.src))):]
	if len(rest) >= 8 {
		return binary.LittleEndian.Uint64(rest) >> (d.pos & 7)
	}
	var padded [8]byte
	copy(padded[:], rest)
	return binary.LittleEndian.Uint64(padded[:]) >> (d.pos & 7)
}

func (d *decoder) read(n int) int {
	v := d.peek() & (1<<n - 1)
	d.pos += int64(n)
	return int(v)
}

func (d *decoder) overrun() bool { return d.pos > 8*int64(len(d.src)) }

// inflate decodes the blocks at the front of src (3.2.3). It returns the front
// of dst that they fill, and what follows them.
func (d *decoder) inflate(dst, src []byte) (data, rest []byte, err error) {
	d.dst, d.n = dst, 0
	d.src, d.pos = src, 0
	for last := false; !last; {
		last = d.read(1) == 1
		err := d.block()
		if d.overrun() {
			return nil, nil, errTruncated
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return dst[:d.n], src[(d.pos+7)>>3:], nil
}

func (d *decoder) block() error {
	switch d.read(2) {
	case typeStored:
		return d.stored()
	case typeFixed:
		if !d.fixed {
			d.fixed = d.buildTables(fixedLiterals, fixedDistances)
		}
	case typeDynamic:
		d.fixed = false
		if !d.readTables() {
			return errCode
		}
	default:
		return errBlock
	}
	return d.compressed()
}

// stored copies a block that is not compressed (3.2.4).
func (d *decoder) stored() error {
	d.pos = (d.pos + 7) &^ 7
	size := d.read(16)
	if d.read(16) != size^0xffff {
		return errBlock
	}
	start := d.pos >> 3
	d.pos += 8 * int64(size)
	if d.overrun() {
		return errTruncated
	}
	if size > len(d.dst)-d.n {
		return errSize
	}
	d.n += copy(d.dst[d.n:], d.src[start:][:size])
	return nil
}

// readTables reads the codes of a dynamic block (3.2.7).
func (d *decoder) readTables() bool {
	literals := firstLength + d.read(5)
	distances := 1 + d.read(5)
	if literals > literalSymbols || distances > distanceSymbols {
		return false
	}
	var header [lengthSymbols]uint8
	for _, s := range lengthOrder[:4+d.read(4)] {
		header[s] = uint8(d.read(3))
	}
	if !d.codes.assign(header[:], literalEntries) {
		return false
	}
	t := &d.distances // free until the lengths are read
	t.build(&d.codes, lengthBits, false)
	var room [literalSymbols + distanceSymbols]uint8
	lengths := room[:literals+distances]
	for i := 0; i < len(lengths); {
		e := t[d.peek()%(1<<lengthBits)]
		if e&invalid != 0 {
			return false
		}
		d.pos += int64(e.total())
		s := uint8(e.literals())
		if s < repeatLast {
			lengths[i] = s
			i++
			continue
		}
		end := i + runSpans[s].base + d.read(runSpans[s].extraBits)
		if end > len(lengths) || s == repeatLast && i == 0 {
			return false
		}
		for ; s == repeatLast && i < end; i++ {
			lengths[i] = lengths[i-1]
		}
		i = end
	}
	return d.buildTables(lengths[:literals], lengths[literals:])
}

func (d *decoder) buildTables(literals, distances []uint8) bool {
	if !d.codes.assign(distances, distanceEntries) {
		return false
	}
	d.distances.build(&d.codes, distanceBits, false)
	if !d.codes.assign(literals, literalEntries) {
		return false
	}
	d.literals.build(&d.codes, literalBits, true)
	// A code of n bits stands for about one symbol in 1<<n.
	share := 0
	for _, n := range literals[firstLength:] {
		if n > 0 {
			share += 1 << maxCodeBits >> n
		}
	}
	d.fewMatches = share < 1<<maxCodeBits/6
	return true
}

// compressed decodes a block's symbols (3.2.5). It takes one entry at a time, with
// every check, wherever the fast loop stops.
func (d *decoder) compressed() error {
	for !d.overrun() {
		if d.n < len(d.dst)-dstMargin {
			d.fast()
		}
		v := d.peek()
		e := d.literals.lookup(v, literalBits)
		d.pos += int64(e.total())
		if e&invalid != 0 {
			return errCode
		}
		if e&ends != 0 {
			return nil
		}
		length := e.value(v)
		if e.count()+length > len(d.dst)-d.n {
			return errSize
		}
		for i := range e.count() {
			d.dst[d.n] = byte(e.literals() >> (8 * i))
			d.n++
		}
		if length == 0 {
			continue
		}
		v >>= e.total()
		e = d.distances.lookup(v, distanceBits)
		d.pos += int64(e.total())
		if e&invalid != 0 {
			return errCode
		}
		distance := e.value(v)
		if distance > d.n {
			return errDistance
		}
		lz77.Repeat(d.dst, d.n, d.n+length, distance)
		d.n += length
	}
	return errTruncated
}

// fastGeneric decodes until it nears the end of either buffer, or the next entry
// ends the block or is wrong.
func (d *decoder) fastGeneric() {
	dst, src := d.dst, d.src
	n, pos := d.n, d.pos
	limit := 8 * int64(len(src)-srcMargin)
	// Each entry is looked up with the bits that the last one left, so that the
	// lookup need not wait for the next load.
	e := d.literals[d.peek()%(1<<literalBits)]
	for n < len(dst)-dstMargin && pos < limit {
		v := le.Load64(src, int(pos>>3)) >> (pos & 7)
		if e&exceptional != 0 {
			e = d.literals.lookup(v, literalBits)
			if e&exceptional != 0 {
				break
			}
		}
		le.Store16(dst, n, e.literals())
		rest := v >> e.total()
		if e&onlyLiterals != 0 {
			n += e.count()
			pos += int64(e.total())
			e = d.literals[rest%(1<<literalBits)]
			continue
		}
		far := d.distances[rest%(1<<distanceBits)]
		next := rest >> far.total()
		if far&exceptional != 0 {
			far = d.distances.lookup(rest, distanceBits)
			if far&exceptional != 0 {
				break
			}
			end := pos + int64(e.total()+far.total())
			next = le.Load64(src, int(end>>3)) >> (end & 7)
		}
		to := n + e.count()
		length, distance := e.value(v), far.value(rest)
		if distance > to {
			break
		}
		pos += int64(e.total() + far.total())
		e = d.literals[next%(1<<literalBits)]
		n = to + length
		if length <= 16 && length <= distance {
			le.Copy16(dst, to, dst, to-distance)
		} else {
			lz77.RepeatShort(dst, to, length, distance)
		}
	}
	d.n, d.pos = n, pos
}
