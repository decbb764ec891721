package gzip

import (
	"bytes"
	"math/bits"
	"slices"
)

// Block types (3.2.3).
const (
	typeStored = iota
	typeFixed
	typeDynamic
)

// The alphabets (3.2.5). The fixed codes have two more symbols each, which never occur.
const (
	endOfBlock      = 256
	firstLength     = 257
	literalSymbols  = 286 // literals, the end of a block, and lengths
	distanceSymbols = 30

	minMatch    = 3
	maxMatch    = 258
	maxCodeBits = 15
)

// The symbols that code runs of code lengths (3.2.7).
const (
	repeatLast = 16 + iota
	fewZeros
	manyZeros
	lengthSymbols
)

// A span is the values of a symbol: its base plus a number of so many extra bits.
type span struct{ base, extraBits int }

func (s span) last() int { return s.base + 1<<s.extraBits - 1 }

var (
	lengthSpans   = append(spans(28, minMatch, 4), span{maxMatch, 0})
	distanceSpans = spans(distanceSymbols, 1, 2)
	runSpans      = [lengthSymbols]span{repeatLast: {3, 2}, fewZeros: {3, 3}, manyZeros: {11, 7}}

	// lengthOrder is the order in which a header lists the code for code lengths.
	lengthOrder = [lengthSymbols]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}

	// The lengths of the fixed codes (3.2.6).
	fixedLiterals = slices.Concat(
		bytes.Repeat([]byte{8}, 144), bytes.Repeat([]byte{9}, 112), bytes.Repeat([]byte{7}, 24), bytes.Repeat([]byte{8}, 8))
	fixedDistances = bytes.Repeat([]byte{5}, 32)
)

// spans returns n spans in a row. After the first two groups, each has one more extra bit.
func spans(n, base, group int) []span {
	all := make([]span, n)
	for i := range all {
		all[i] = span{base, max(i/group-1, 0)}
		base += 1 << all[i].extraBits
	}
	return all
}

// reversed returns a code of n bits as the stream has it, first bit lowest (3.1.1).
func reversed(code, n int) int { return int(bits.Reverse16(uint16(code)) >> (uint(16-n) & 15)) }
