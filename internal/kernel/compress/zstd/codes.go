package zstd

// The three fields of a sequence, in the order of their tables in a block.
const (
	literalLength = iota
	offset
	matchLength
	fields
)

// How a block gives each field's table (3.1.1.3.2.1).
const (
	modePredefined = iota
	modeRLE
	modeFSE
	modeRepeat
)

const minMatch = 3

// An alphabet is the codes of one field (3.1.1.3.2.1.1). A code stands for its
// base plus a number of extraBits bits.
type alphabet struct {
	maxLog     int
	extraBits  []uint8
	base       [maxCodes]uint32
	predefined *distribution

	entries [maxCodes]fseEntry
	decoder []fseEntry // of the predefined distribution
}

var alphabets = [fields]*alphabet{
	literalLength: newAlphabet(9, 0, 15,
		append(make([]uint8, 16), 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16),
		newDistribution(6, 4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1,
			-1, -1, -1, -1)),
	offset: newAlphabet(8, 1, 32,
		[]uint8{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31},
		newDistribution(5, 1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1)),
	matchLength: newAlphabet(9, minMatch, 15,
		append(make([]uint8, 32), 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16),
		newDistribution(6, 1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
			1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1)),
}

// newAlphabet numbers the values from first up. Codes of wideBits extra bits or
// more are kept out of the fast decoding loops, whose arithmetic they overflow.
func newAlphabet(maxLog int, first uint32, wideBits uint8, extraBits []uint8, predefined *distribution) *alphabet {
	a := &alphabet{maxLog: maxLog, extraBits: extraBits, predefined: predefined}
	for code, n := range extraBits {
		a.base[code] = first
		a.entries[code] = symbolEntry(code, first, n)
		if n >= wideBits {
			a.entries[code] += tooWide
		}
		first += 1 << n
	}
	a.decoder = make([]fseEntry, 1<<predefined.log)
	predefined.decodingTable(a.decoder, &a.entries)
	return a
}

// recentOffsets are the last three offsets used, newest first (3.1.1.5).
type recentOffsets [3]uint32

var initialOffsets = recentOffsets{1, 4, 8}

// resolve returns the offset that a sequence's offset value means, and records
// it. The result is 0 if the value is corrupt.
func (r *recentOffsets) resolve(value uint32, noLiterals bool) uint32 {
	if value > 3 {
		*r = recentOffsets{value - 3, r[0], r[1]}
		return r[0]
	}
	if noLiterals {
		value++
	}
	switch value {
	case 2:
		r[0], r[1] = r[1], r[0]
	case 3:
		*r = recentOffsets{r[2], r[0], r[1]}
	case 4:
		*r = recentOffsets{r[0] - 1, r[0], r[1]}
	}
	return r[0]
}

// value is the inverse of resolve.
func (r *recentOffsets) value(offset uint32, noLiterals bool) uint32 {
	value := offset + 3
	switch {
	case offset == r[0] && !noLiterals:
		return 1
	case offset == r[1]:
		value = 2
	case offset == r[2]:
		value = 3
	}
	if value <= 3 && noLiterals {
		value--
	}
	r.resolve(value, noLiterals)
	return value
}
