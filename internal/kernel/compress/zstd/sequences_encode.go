package zstd

import (
	"slices"

	"github.com/colophon/colophon/internal/kernel/compress/lz77"
	"github.com/colophon/colophon/internal/kernel/le"
)

// A coded sequence is ready for the bitstream.
type coded struct {
	extra uint64 // the three fields' extra bits, the literal length's lowest
	width uint8  // of extra
	code  [fields]uint8
}

// smallCodes gives the codes of the lengths below 128. Each longer one's code
// follows from its highest bit.
var smallCodes = func() (t [fields][128]uint8) {
	for _, f := range []int{literalLength, matchLength} {
		a, code := alphabets[f], 0
		for v := range t[f] {
			if uint32(v)+a.base[0] == a.base[code+1] {
				code++
			}
			t[f][v] = uint8(code)
		}
	}
	return t
}()

func literalsCode(n uint32) uint8 {
	if n < 128 {
		return smallCodes[literalLength][n]
	}
	return uint8(highBit(n) + 19)
}

func matchCode(n uint32) uint8 {
	n -= minMatch
	if n < 128 {
		return smallCodes[matchLength][n]
	}
	return uint8(highBit(n) + 36)
}

// code returns the sequence of the two lengths and an offset value.
func code(literals, match, value uint32) coded {
	l := literalsCode(literals)
	o := uint8(highBit(value))
	m := matchCode(match)
	lBits, mBits := alphabets[literalLength].extraBits[l], alphabets[matchLength].extraBits[m]
	extra := uint64(value&^(1<<o))<<mBits | uint64(match-alphabets[matchLength].base[m])
	extra = extra<<lBits | uint64(literals-alphabets[literalLength].base[l])
	return coded{extra, lBits + mBits + o, [fields]uint8{l, o, m}}
}

// Lengths up to these are short.
const (
	shortLiterals = 127
	shortMatch    = 255
)

// lengthTables hold what short lengths add to a coded sequence: in the low half
// to its width and codes, and in the high half their extra bits.
type lengthTables struct {
	literals [shortLiterals + 1]uint64
	match    [shortMatch + 1]uint64
}

var shortLengths = func() (t lengthTables) {
	pack := func(q coded) uint64 {
		return uint64(q.width) | littleEndian(q.code[:])<<8 | q.extra<<32
	}
	for n := range t.literals {
		t.literals[n] = pack(code(uint32(n), minMatch, 1))
	}
	for n := minMatch; n <= shortMatch; n++ {
		t.match[n] = pack(code(0, uint32(n), 1))
	}
	return t
}()

// addShortGeneric is add for matches from the front of the list, while they are
// short, follow few literals and end in the block. It returns how many it took. It
// neither uses nor keeps any recent offset but the latest.
func (e *encoder) addShortGeneric(matches []lz77.Match) int {
	for i, m := range matches {
		pos := uint32(e.pos)
		start := max(m.Start, pos)
		literals, match := start-pos, m.End-start
		if literals > shortLiterals || match > shortMatch || m.End > uint32(e.end) {
			return i
		}
		le.Copy16(e.literals[:], e.used, e.src, e.pos)
		if literals > 16 {
			copy(e.literals[e.used:], e.src[pos:start])
		}
		value := m.Offset + 3
		if m.Offset == e.recent[0] && literals > 0 {
			value = 1
		}
		o := uint64(highBit(value)) & 31
		l, n := shortLengths.literals[literals], shortLengths.match[match]
		sum := l + n + o
		q := &e.sequences[e.count]
		q.extra = (uint64(value&^(1<<o))<<(n&63)|n>>32)<<(l&63) | l>>32
		q.width, q.code = uint8(sum), [fields]uint8{uint8(sum >> 8), uint8(o), uint8(sum >> 24)}
		e.counts[literalLength][sum>>8%maxCodes]++
		e.counts[offset][o]++
		e.counts[matchLength][sum>>24%maxCodes]++
		e.pos = int(m.End)
		e.used += int(literals)
		e.count++
		e.recent[0] = m.Offset
	}
	return len(matches)
}

// writeSequences writes a sequences section at b[at:] and returns the offset
// after it (3.1.1.3.2).
func (e *encoder) writeSequences(b []byte, at int) int {
	seqs := e.sequences[:e.count]
	switch n := len(seqs); {
	case n == 0:
		b[at] = 0
		return at + 1
	case n < 128:
		at = len(append(b[:at], byte(n)))
	case n < 0x7f00:
		at = len(append(b[:at], byte(n>>8+128), byte(n)))
	default:
		at = len(appendLittleEndian(b[:at], uint64(n-0x7f00)<<8|255, 3))
	}
	modes, end := 0, at+1
	var state [fields]uint32
	last := seqs[len(seqs)-1]
	for f := range e.tables {
		var mode int
		mode, end = e.chooseTable(b, end, f)
		modes |= mode << (6 - 2*f)
		state[f] = e.tables[f].start(last.code[f])
	}
	b[at] = byte(modes)
	w := bitWriter{b: b, at: end}
	w.add(last.extra, uint(last.width))
	w.flush()
	if len(seqs) > 1 {
		writeCoded(&w, &e.tables, &state, seqs[:len(seqs)-1])
	}
	for _, f := range [...]int{matchLength, offset, literalLength} {
		e.tables[f].finish(&w, state[f])
	}
	return w.close()
}

// chooseTable gives field f its cheapest table. It writes the description, if
// the mode has one, at b[at:], and returns the offset after it.
func (e *encoder) chooseTable(b []byte, at, f int) (mode, end int) {
	a := alphabets[f]
	counts := &e.counts[f]
	table := &e.tables[f]
	var d distribution
	if first := e.sequences[0].code[f]; int(counts[first]) == e.count {
		d.share[first], d.symbols = 1, int(first)+1
		table.build(&d)
		b[at] = first
		return modeRLE, at + 1
	}
	log := min(max(highBit(uint32(e.count))-1, minFSELog), a.maxLog)
	if e.count > 1<<minFSELog {
		log = max(log, 6) // a state for every code
	}
	d.fit(counts, e.count, log)
	end = d.write(b, at)
	fresh := d.cost(counts) + 8*(end-at)
	predefined := a.predefined.cost(counts)
	repeat := table.distribution.cost(counts)
	switch min(fresh, predefined, repeat) {
	case repeat:
		return modeRepeat, at
	case predefined:
		table.build(a.predefined)
		return modePredefined, at
	}
	table.build(&d)
	return modeFSE, end
}

// writeCodedGeneric writes seqs, last first, and updates the states.
func writeCodedGeneric(out *bitWriter, tables *[fields]fseEncoder, state *[fields]uint32, seqs []coded) {
	w := *out
	l := state[literalLength]
	o := state[offset]
	m := state[matchLength]
	for _, q := range slices.Backward(seqs) {
		o = tables[offset].encode(&w, o, q.code[offset])
		m = tables[matchLength].encode(&w, m, q.code[matchLength])
		l = tables[literalLength].encode(&w, l, q.code[literalLength])
		w.flush()
		w.add(q.extra, uint(q.width))
		w.flush()
	}
	*out, *state = w, [fields]uint32{l, o, m}
}
