package gzip

// How many bits index the first level of each table.
const (
	literalBits  = 11
	distanceBits = 8
	lengthBits   = 7 // the longest code for code lengths
)

// An entry says what the next bits of the stream mean: up to two literals, a
// literal and a length, a length, or a distance. The assembly reads its parts by
// their offsets. From the low byte up:
//
//	0    total: how many bits it takes, with the extra ones
//	1    codeBits: how many of them come before the extra ones
//	2    count: of literals
//	3    flags
//	4-5  base: of the length or distance, or where the subtable starts
//	6-7  literals
type entry uint64

// The flags of an entry.
const (
	onlyLiterals = 1 << (24 + iota)
	subtable     // the code is longer than the first level's index
	ends         // the block
	invalid

	exceptional = subtable | ends | invalid
	oneLiteral  = 1 << 16
	oneCodeBit  = 1<<8 | 1
)

func (e entry) total() uint      { return uint(e & 63) }
func (e entry) codeBits() uint   { return uint(e >> 8 & 63) }
func (e entry) count() int       { return int(uint8(e >> 16)) }
func (e entry) base() int        { return int(uint16(e >> 32)) }
func (e entry) literals() uint16 { return uint16(e >> 48) }

// value returns the length or distance, given the bits that e was found by.
func (e entry) value(v uint64) int { return e.base() + int(v&(1<<e.total()-1)>>e.codeBits()) }

// What each symbol's entry holds apart from its code.
var (
	literalEntries = func() (entries []entry) {
		for c := range entry(endOfBlock) {
			entries = append(entries, c<<48|onlyLiterals|oneLiteral)
		}
		return append(append(entries, ends), spanEntries(lengthSpans)...)
	}()
	distanceEntries = spanEntries(distanceSpans)
)

func spanEntries(spans []span) (entries []entry) {
	for _, s := range spans {
		entries = append(entries, entry(s.base)<<32|entry(s.extraBits))
	}
	return append(entries, invalid, invalid)
}

// A table decodes a Huffman code. Its first level is followed by subtables for
// the rest of the longest code's bits. Each of those serves at least two symbols.
type table [1<<literalBits + literalSymbols/2<<(maxCodeBits-literalBits)]entry

// lookup returns the entry for the bits v, in a table whose first level takes width of them.
func (t *table) lookup(v uint64, width uint) entry {
	e := t[v&(1<<width-1)]
	if e&subtable != 0 {
		e = t[e.base()+int(v&(1<<maxCodeBits-1)>>width)]
	}
	return e
}

// A code is a symbol's entry and the bits that lead to it.
type code struct {
	entry entry
	bits  int
}

// codesByLength holds the codes of a block's alphabet (3.2.2).
type codesByLength struct {
	of   [maxCodeBits + 1][]code
	room [literalSymbols + 2]code
}

// assign makes the codes with the given lengths. Like zlib, it refuses an
// incomplete set, unless that is empty or has just one code of one bit.
func (c *codesByLength) assign(lengths []uint8, symbols []entry) bool {
	var count, at, next [maxCodeBits + 1]int
	for _, n := range lengths {
		if n > 0 {
			count[n&15]++
		}
	}
	used, taken := 0, 0
	for n := 1; n <= maxCodeBits; n++ {
		c.of[n] = c.room[used:][:count[n]]
		at[n], next[n] = used, 2*taken
		used += count[n]
		taken = 2*taken + count[n]
	}
	if taken != 1<<maxCodeBits && (used > 1 || used != count[1]) {
		return false
	}
	for s, n := range lengths {
		if n > 0 {
			c.room[at[n&15]] = code{symbols[s] + entry(n)*oneCodeBit, reversed(next[n&15], int(n))}
			at[n&15]++
			next[n&15]++
		}
	}
	return true
}

// build fills the table. Its first level doubles with each length, so that an
// entry is written only once.
func (t *table) build(codes *codesByLength, width int, paired bool) {
	t[0] = invalid
	for n := 1; n <= width; n++ {
		copy(t[1<<(n-1):], t[:1<<(n-1)])
		for _, c := range codes.of[n] {
			t[c.bits] = c.entry
		}
		for first := 1; paired && first < n; first++ {
			t.pair(codes.of[first], codes.of[n-first])
		}
	}
	var sub []entry
	end, prefix := 1<<width, -1
	for n := width + 1; n <= maxCodeBits; n++ {
		for _, c := range codes.of[n] {
			if first := c.bits & (1<<width - 1); first != prefix {
				prefix = first
				t[prefix] = subtable | entry(end)<<32
				sub = t[end:][:1<<(maxCodeBits-width)]
				end += len(sub)
			}
			for i := c.bits >> width; i < len(sub); i += 1 << (n - width) {
				sub[i] = c.entry
			}
		}
	}
}

// pair writes an entry for each literal of firsts followed by each literal or
// length of seconds.
func (t *table) pair(firsts, seconds []code) {
	if len(firsts) == 0 {
		return
	}
	shift := firsts[0].entry.codeBits()
	for _, second := range seconds {
		if second.entry&exceptional != 0 {
			continue
		}
		moved := second.entry&(1<<48-1) + second.entry>>48<<56 - onlyLiterals
		for _, first := range firsts {
			if first.entry&onlyLiterals == 0 {
				break // the literals come first
			}
			t[(first.bits|second.bits<<shift)&(1<<literalBits-1)] = first.entry + moved
		}
	}
}
