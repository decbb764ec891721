package agg

import (
	"cmp"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// A wordSet numbers distinct words from 1, in the order that they come. While
// they lie close together it is an array indexed by word, and otherwise a hash
// table.
type wordSet struct {
	words []uint64 // by id; the first is no word

	base  uint64 // the word of dense[0]
	dense []uint32

	hashed []entry // a power of two of them; empty while dense is in use
	shift  uint
}

type entry struct {
	word uint64
	id   uint32 // 0 if the entry is free
}

// The array may span denseFloor words, or denseRatio times as many as the set has.
const (
	denseFloor = 1 << 18
	denseRatio = 16
)

// multiplier is random, so that no file can be made to collide. Ids do not depend on it.
var multiplier = rand.Uint64() | 1

func (s *wordSet) reset() {
	s.words = append(s.words[:0], 0)
	s.dense = s.dense[:0]
	s.hashed = s.hashed[:0]
}

func (s *wordSet) size() int64 {
	return 8*int64(len(s.words)) + 4*int64(len(s.dense)) + 16*int64(len(s.hashed))
}

// number gives each word its id.
func (s *wordSet) number(ids []uint32, words []uint64) {
	for len(words) > 0 {
		var n int
		if len(s.hashed) == 0 {
			n = s.numberDense(ids, words)
		} else {
			n = s.numberHashed(ids, words)
		}
		ids, words = ids[n:], words[n:]
		if len(words) > 0 {
			s.rebuild(words)
		}
	}
}

// numberDense stops at a word outside the array, and returns how many it has done.
func (s *wordSet) numberDense(ids []uint32, words []uint64) int {
	dense, base := s.dense, s.base
	ids = ids[:len(words)]
	for i, word := range words {
		at := word - base
		if at >= uint64(len(dense)) {
			return i
		}
		id := dense[at]
		if id == 0 {
			id = s.insert(word)
			dense[at] = id
		}
		ids[i] = id
	}
	return len(words)
}

func (s *wordSet) insert(word uint64) uint32 {
	if len(s.words) == cap(s.words) {
		s.words = slices.Grow(s.words, len(s.words))
	}
	s.words = append(s.words, word)
	return uint32(len(s.words) - 1)
}

func (s *wordSet) home(word uint64) int {
	hi, lo := bits.Mul64(word, multiplier)
	return int((hi ^ lo) * 0x9e3779b97f4a7c15 >> (s.shift & 63))
}

// numberHashed stops when the table is half full.
func (s *wordSet) numberHashed(ids []uint32, words []uint64) int {
	table := s.hashed
	ids = ids[:len(words)]
	for i, word := range words {
		at := s.home(word)
		for table[at].id != 0 && table[at].word != word {
			at = (at + 1) & (len(table) - 1)
		}
		if table[at].id == 0 {
			if 2*len(s.words) > len(table) {
				return i
			}
			table[at] = entry{word, s.insert(word)}
		}
		ids[i] = table[at].id
	}
	return len(words)
}

// rebuild makes room for some of the words to come, and enters the old ones anew.
func (s *wordSet) rebuild(coming []uint64) {
	old := s.words[1:]
	low, top := slices.Min(coming), slices.Max(coming)
	if len(old) > 0 {
		low, top = min(low, slices.Min(old)), max(top, slices.Max(old))
	}
	if span := top - low; span < max(denseFloor, min(denseRatio*uint64(len(old)), 1<<27)) {
		spare := span/8 + 16 // keys rise more often than they fall
		s.base, s.hashed = low-min(low, spare), s.hashed[:0]
		s.dense = resized(s.dense[:0], int(min(2*span+2*spare, ^s.base)+1))
		for i, word := range old {
			s.dense[word-s.base] = uint32(i + 1)
		}
		return
	}
	size := max(8, bits.Len(uint(len(s.words)))+2)
	s.dense = s.dense[:0]
	s.hashed = resized(s.hashed[:0], 1<<size)
	s.shift = uint(64 - size)
	for i, word := range old {
		at := s.home(word)
		for s.hashed[at].id != 0 {
			at = (at + 1) & (len(s.hashed) - 1)
		}
		s.hashed[at] = entry{word, uint32(i + 1)}
	}
}

// sorted returns the ids in the order of their words.
func (s *wordSet) sorted() []uint32 {
	ids := make([]uint32, 0, len(s.words))
	for _, id := range s.dense {
		if id != 0 {
			ids = append(ids, id)
		}
	}
	if len(s.hashed) == 0 {
		return ids
	}
	entries := make([]entry, len(s.words)-1)
	for i, word := range s.words[1:] {
		entries[i] = entry{word, uint32(i + 1)}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.word, b.word) })
	for _, e := range entries {
		ids = append(ids, e.id)
	}
	return ids
}
