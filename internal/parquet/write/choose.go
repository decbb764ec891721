package write

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/parquet/encoding"
	"github.com/colophon/colophon/internal/vec"
)

const (
	// trialBytes is how much of the first page each encoding is tried on.
	trialBytes = 16 << 10
	// maxExpected keeps the products of guesses within an int64.
	maxExpected = 1 << 24
	// A dictionary has a price as a candidate does. Readers filter and group by codes.
	smallDictionaryPrice  = 90
	mediumDictionaryPrice = 125
	largeDictionaryPrice  = 250
)

// A candidate is an encoding, and what it is charged for each 100 bytes that it
// takes. The surcharges favour what is quicker to read.
type candidate struct {
	encoding parquet.Encoding
	price    int64
}

// candidates returns the encodings that the chunk may get unasked, besides a
// dictionary. Only PLAIN is read rightly by every engine. The modern ones are read
// by current releases of pyarrow, Polars and DuckDB, which rules out
// BYTE_STREAM_SPLIT for all but floats, and deltas for bytes of fixed length.
func (c *chunk) candidates() []candidate {
	l := c.leaf
	plain := candidate{parquet.EncodingPlain, 100}
	switch {
	case !c.w.options.Modern || l.categories != nil:
	case l.isInteger():
		return []candidate{plain, {parquet.EncodingDeltaBinaryPacked, 100}}
	case l.physical == parquet.TypeFloat, l.physical == parquet.TypeDouble:
		return []candidate{plain, {parquet.EncodingByteStreamSplit, 110}}
	case l.physical == parquet.TypeByteArray && l.heldAsStored():
		return []candidate{plain, {parquet.EncodingDeltaLengthByteArray, 100}, {parquet.EncodingDeltaByteArray, 115}}
	}
	return []candidate{plain}
}

// expectedValues guesses from the open page how many values the chunk will hold.
func (c *chunk) expectedValues() int64 {
	rows := c.w.options.RowGroupBytes / max(1, c.w.bytes/c.w.rows)
	return max(1, min(rows/int64(c.rows), maxExpected/int64(c.values.len()))) * int64(c.values.len())
}

// choose settles the mode and encoding of a chunk that is to hold about total
// values, by trials on those of the open page. All sums are of integers, so every
// machine chooses alike.
func (c *chunk) choose(total int64, s *scratch) {
	c.mode = direct
	if c.leaf.forms == inPlace {
		return
	}
	needed := c.leaf.forms == inDictionary || c.leaf.forms == 0 && total < fewValues
	if !needed && c.seldomRepeats(total, s) {
		if len(c.candidates()) > 1 {
			c.tryCandidates(total, s)
		}
		c.leaf.forms |= inPlace
		return
	}
	c.codes, _ = extend(c.codes[:0], c.values.len())
	c.dictionary.code(c.codes, c.values)
	if needed || c.dictionaryWins(total, s) {
		c.mode, c.payload = coding, payloadOf(c.values)
		c.dropCoded()
		c.leaf.forms |= inDictionary
	} else {
		c.codes = c.codes[:0]
		c.dictionary.reset()
		c.leaf.forms |= inPlace
	}
}

// seldomRepeats reports whether a small sample of the open page shows that no dictionary
// can pay, which spares the making of one.
//
// A dictionary has at most so many entries. Among m values drawn at random from that
// many, m*m/(2*entries) pairs are equal on average, and more if some values are common.
// The sample is sized for 32 pairs, so chance alone next to never gives fewer than 8.
func (c *chunk) seldomRepeats(total int64, s *scratch) bool {
	const expectedPairs, fewestPairs = 32, 8
	n := c.values.len()
	width := max(1, c.values.size(0, n)/n)
	entries := min(total, int64(c.w.options.DictionaryBytes/width)+1)
	m := int(math.Sqrt(float64(2 * expectedPairs * entries))) // which IEEE 754 rounds alike everywhere
	if m > n/2 {
		return false
	}
	size := bits.Len(uint(2 * m))
	s.sample = vec.Resize(s.sample, m+1<<size)
	sample, slots := s.sample[:m], s.sample[m:]
	random := uint64(1)
	for k := range sample {
		random = random*6364136223846793005 + 1 // Knuth's multiplier
		sample[k] = random >> 32 * uint64(n) >> 32
	}
	c.values.fingerprints(sample)
	clear(slots)
	pairs := 0
	for _, drawn := range sample {
		slot := &slots[drawn>>(64-size)]
		if *slot>>32 == drawn>>32 && *slot != drawn { // the same position is no pair
			pairs++
		}
		*slot = drawn
	}
	return pairs < fewestPairs
}

// tryCandidates sets the chunk's encoding to the best of the candidates, and guesses
// what total values would cost in it.
func (c *chunk) tryCandidates(total int64, s *scratch) int64 {
	n := c.values.len()
	tried, _ := fit(n, trialBytes, func(n int) int64 { return int64(c.values.size(0, n)) })
	from := (n - tried) / 2
	cheapest := int64(-1)
	for _, option := range c.candidates() {
		s.page = c.values.encode(s.page[:0], option.encoding, from, from+tried, s)
		if cost := c.packedSize(s) * option.price; cheapest < 0 || cost < cheapest {
			c.encoding, cheapest = option.encoding, cost
		}
	}
	return cheapest * total / int64(tried)
}

// dictionaryWins calls tryCandidates, and reports whether the dictionary is better still.
func (c *chunk) dictionaryWins(total int64, s *scratch) bool {
	cheapest := c.tryCandidates(total, s)
	cost, ok := c.dictionaryCost(total, s)
	return ok && cost <= cheapest
}

// packedSize returns what s.page takes once compressed.
func (c *chunk) packedSize(s *scratch) int64 {
	s.compressed = compress.Encode(c.w.options.Codec, compress.Fast, s.compressed[:0], s.page)
	return int64(len(s.compressed))
}

// dictionaryCost guesses what total values would cost with a dictionary
// that starts as the present one, and reports whether it would stay in its limit.
func (c *chunk) dictionaryCost(total int64, s *scratch) (cost int64, ok bool) {
	n, found := int64(len(c.codes)), int64(c.entries.len())
	entries := c.expectedEntries(total, s)
	size, limit := int64(c.dictionaryBytes()), int64(c.w.options.DictionaryBytes)
	if entries > limit {
		return 0, false
	}
	size = size * entries / found
	if size > limit {
		return 0, false
	}

	tried, _ := fit(int(found), trialBytes, func(n int) int64 { return int64(c.entries.size(0, n)) })
	s.page = c.entries.encode(s.page[:0], parquet.EncodingPlain, 0, tried, s)
	cost = c.packedSize(s) * entries / int64(tried)
	codes := c.codes[max(0, n-trialBytes/4):]
	s.page = encoding.AppendCodes(s.page[:0], codes, int(found))
	widthNow, widthThen := int64(bits.Len64(uint64(found))), int64(bits.Len64(uint64(entries)))
	cost += c.packedSize(s) * total / int64(len(codes)) * widthThen / widthNow
	switch {
	case size > c.w.tuning.mediumDictionary:
		return cost * largeDictionaryPrice, true
	case size > c.w.tuning.smallDictionary:
		return cost * mediumDictionaryPrice, true
	}
	return cost * smallDictionaryPrice, true
}

// expectedEntries guesses from the open page's codes how many of total values are
// distinct. Each of two estimates is too low for some data, so it takes the higher.
func (c *chunk) expectedEntries(total int64, s *scratch) int64 {
	n, found := int64(len(c.codes)), int64(c.entries.len())
	most := max(found, found*total/n)

	// Codes rise in order of first appearance. The more of the first half's
	// entries come again in the second, the fewer are left. This sees through runs.
	early := int64(slices.Max(c.codes[:(n+1)/2])) + 1
	again := 2*early - found
	if again <= 0 {
		return most
	}

	// Chao's estimate, from the entries seen once and twice, sees a long tail.
	s.seen = vec.Resize(s.seen, int(found))
	clear(s.seen)
	for _, code := range c.codes {
		s.seen[code] = min(s.seen[code]+1, 3)
	}
	once, twice := int64(bytes.Count(s.seen, []byte{1})), int64(bytes.Count(s.seen, []byte{2}))
	return min(most, max(found, early*early/again, found+once*once/(2*twice+2)))
}
