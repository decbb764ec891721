package zstd

import (
	"github.com/colophon/colophon/internal/kernel/compress/lz77"
	"github.com/colophon/colophon/internal/kernel/le"
)

// A seqDecoder decodes a block's sequences and executes them (3.1.1.3.2,
// 3.1.1.4). A fast loop does the usual ones, and leaves to step and execute
// those that are very wide, near the end of the output, or corrupt.
type seqDecoder struct {
	// Kept from block to block.
	tables [fields][maxStates]fseEntry
	logs   [fields]int8 // -1 before a frame's first table
	recent recentOffsets

	// The progress of one block.
	state    [fields]uint32
	r        backReader
	left     int    // sequences not yet decoded
	dst      []byte // the frame's content, and room for at most one more block
	n        int    // bytes of dst that are final
	literals []byte // its capacity is maxBlock+slack
	used     int    // literals consumed; a fast loop may take it past their end
	pending  sequence
}

// A sequence is some literals and then a match.
type sequence struct{ literals, match, offset uint32 }

func (s *seqDecoder) reset() {
	s.logs = [fields]int8{-1, -1, -1}
	s.recent = initialOffsets
}

// parseSequenceCount reads the count at b[at:], which is not empty, and returns
// the offset after it (3.1.1.3.2.1).
func parseSequenceCount(b []byte, at int) (count, end int, err error) {
	switch first := int(b[at]); {
	case first < 128:
		return first, at + 1, nil
	case first < 255 && len(b)-at >= 2:
		return (first-128)<<8 + int(b[at+1]), at + 2, nil
	case len(b)-at >= 3:
		return 0x7f00 + int(littleEndian(b[at+1:at+3])), at + 3, nil
	}
	return 0, 0, errSequences
}

// readTables reads the modes and tables at b[at:] and returns the offset after them.
func (s *seqDecoder) readTables(b []byte, at int) (int, error) {
	if at >= len(b) || b[at]&3 != 0 {
		return 0, errSequences
	}
	modes := b[at]
	at++
	for f, a := range alphabets {
		table := s.tables[f][:]
		switch modes >> (6 - 2*f) & 3 {
		case modePredefined:
			copy(table, a.decoder)
			s.logs[f] = int8(a.predefined.log)
		case modeRLE:
			if at >= len(b) || int(b[at]) >= len(a.extraBits) {
				return 0, errFSE
			}
			table[0], s.logs[f] = a.entries[b[at]], 0
			at++
		case modeFSE:
			var d distribution
			var err error
			at, err = d.read(b, at, a.maxLog, len(a.extraBits))
			if err != nil {
				return 0, err
			}
			d.decodingTable(table, &a.entries)
			s.logs[f] = int8(d.log)
		case modeRepeat:
			if s.logs[f] < 0 {
				return 0, errFSE
			}
		}
	}
	return at, nil
}

// run executes the count sequences in b[at:] at dst[n:] and returns the new n.
func (s *seqDecoder) run(dst []byte, n int, literals, b []byte, at, count int) (int, error) {
	var ok bool
	s.r, ok = newBackReader(b, at, len(b))
	if !ok {
		return 0, errSequences
	}
	for f, log := range s.logs {
		s.state[f] = s.r.read(uint8(log))
	}
	s.dst, s.n = dst, n
	s.literals, s.used = literals, 0
	s.left = count
	err := s.loop()
	s.dst, s.r.b = nil, nil
	return s.n, err
}

func (s *seqDecoder) loop() error {
	for s.left > 0 {
		s.pending.match = 0
		if s.left > 1 && len(s.dst)-s.n >= slack {
			s.fast()
		}
		if s.pending.match == 0 {
			s.step()
		}
		if err := s.execute(s.pending); err != nil {
			return err
		}
	}
	if s.r.pos != s.r.floor {
		return errSequences
	}
	rest := s.literals[s.used:]
	if len(rest) > len(s.dst)-s.n {
		return ErrTooLong
	}
	s.n += copy(s.dst[s.n:], rest)
	return nil
}

// step decodes any one sequence into s.pending.
func (s *seqDecoder) step() {
	var entry [fields]fseEntry
	var value [fields]uint32
	for _, f := range [...]int{offset, matchLength, literalLength} {
		entry[f] = s.tables[f][s.state[f]]
		value[f] = alphabets[f].base[entry[f].symbol()] + s.r.read(entry[f].extraBits())
	}
	s.left--
	if s.left > 0 {
		for _, f := range [...]int{literalLength, matchLength, offset} {
			s.state[f] = entry[f].next() + s.r.read(entry[f].stateBits())
		}
	}
	s.pending = sequence{value[literalLength], value[matchLength], s.recent.resolve(value[offset], value[literalLength] == 0)}
}

// execute checks any one sequence and copies exactly its bytes.
func (s *seqDecoder) execute(q sequence) error {
	literals, match := int(q.literals), int(q.match)
	if s.r.overrun() || literals > len(s.literals)-s.used {
		return errSequences
	}
	if literals+match > len(s.dst)-s.n {
		return ErrTooLong
	}
	s.n += copy(s.dst[s.n:], s.literals[s.used:s.used+literals])
	s.used += literals
	if q.offset == 0 || uint64(q.offset) > uint64(s.n) {
		return errOffset
	}
	repeat(s.dst[s.n-int(q.offset):s.n+match], int(q.offset))
	s.n += match
	return nil
}

// fastGeneric runs sequences while more than one is left, each fits in one load
// of the bitstream, and slack remains in dst. If it decodes one that it cannot
// execute, it leaves that in s.pending.
//
// It does not check the literals' end: it cannot take more of them than a block
// has room for, and their buffer is that long.
func (s *seqDecoder) fastGeneric() {
	const mask = maxStates - 1
	for ; s.left > 1; s.left-- {
		ll := s.tables[literalLength][s.state[literalLength]&mask]
		of := s.tables[offset][s.state[offset]&mask]
		ml := s.tables[matchLength][s.state[matchLength]&mask]
		pos, total := s.r.pos, int((ll + of + ml).total())
		if total > 56 || pos < s.r.floor {
			return
		}
		v := le.Load64(s.r.b, pos>>3-7) >> (uint(pos|56-total) & 63)
		s.r.pos = pos - total
		take := func(n uint8) uint32 {
			x := uint32(v) & masks[n]
			v >>= n & 63
			return x
		}
		s.state[offset] = of.next() + take(of.stateBits())
		s.state[matchLength] = ml.next() + take(ml.stateBits())
		s.state[literalLength] = ll.next() + take(ll.stateBits())
		length := int(ll.base() + take(ll.extraBits()))
		match := int(ml.base() + take(ml.extraBits()))
		value := masks[of.extraBits()] + 1 + take(of.extraBits())

		back := value - 3
		if value > 3 {
			s.recent[2] = s.recent[1]
			s.recent[1] = s.recent[0]
			s.recent[0] = back
		} else {
			back = s.recent.resolve(value, length == 0)
		}
		dst, n := s.dst, s.n
		if length+match > len(dst)-slack-n || uint(back)-1 >= uint(n+length) {
			s.pending = sequence{uint32(length), uint32(match), back}
			s.left--
			return
		}
		le.Copy16(dst, n, s.literals, s.used)
		for i := 16; i < length; i += 16 {
			le.Copy16(dst, n+i, s.literals, s.used+i)
		}
		n += length
		s.used += length
		s.n = n + match
		from := n - int(back)
		switch {
		case match <= 16 && match <= int(back):
			le.Copy16(dst, n, dst, from)
		case match <= 128:
			lz77.RepeatShort(dst, n, match, int(back))
		default:
			repeat(dst[from:n+match], int(back))
		}
	}
}

// masks keep so many low bits. A load is cheaper than a shift by a variable.
var masks = func() (t [256]uint32) {
	for n := range t {
		t[n] = 1<<n - 1
	}
	return t
}()
