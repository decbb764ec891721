package extsort

import (
	"math/bits"
	"slices"

	"github.com/colophon/colophon/internal/vec"
)

// An entry is a row, and the word of its key that is being sorted by.
type entry struct {
	word uint64
	pick
}

// A radix sorts by one word at a time, going on to the next only among ties.
type radix struct {
	keys         []key
	chunks       []*chunk
	firstDepth   []int // of each key: 1 if it has no nulls to tell apart
	entries, tmp []entry
	counts       []int // a stack of histograms
}

// sort returns the rows of chunks in order.
func (r *radix) sort(keys []key, chunks []*chunk) []entry {
	r.keys = keys
	r.chunks = chunks
	r.firstDepth = r.firstDepth[:0]
	n := 0
	for _, c := range chunks {
		c.prepare(keys)
		n += c.Len
	}
	for k := range keys {
		depth := 1
		if slices.ContainsFunc(chunks, func(c *chunk) bool { return len(c.keys[k].valid) > 0 }) {
			depth = 0
		}
		r.firstDepth = append(r.firstDepth, depth)
	}
	r.entries, r.tmp = slices.Grow(r.entries[:0], n), vec.Resize(r.tmp, n)
	for i, c := range chunks {
		for slot := range c.Len {
			r.entries = append(r.entries, entry{pick: pick{int32(i), int32(slot)}})
		}
	}
	r.refine(r.entries, 0, r.firstDepth[0])
	return r.entries
}

// refine sorts entries that agree up to that depth of key k.
func (r *radix) refine(entries []entry, k, depth int) {
	for len(entries) > 1 && k < len(r.keys) {
		key := &r.keys[k]
		for i := range entries {
			e := &entries[i]
			e.word = key.word(&r.chunks[e.chunk].keys[k], e.slot, depth)
		}
		r.byWord(entries)
		if k == len(r.keys)-1 && depth > 0 && key.storage != vec.Bytes {
			return
		}
		// The last set of ties is left for the loop, so that a long common prefix
		// does not deepen the stack.
		start := 0
		for i := 1; i < len(entries); i++ {
			if w := entries[start].word; entries[i].word != w {
				if i-start > 1 {
					nextKey, nextDepth := r.after(k, depth, w)
					r.refine(entries[start:i], nextKey, nextDepth)
				}
				start = i
			}
		}
		entries = entries[start:]
		k, depth = r.after(k, depth, entries[0].word)
	}
}

// after returns the place of the word that follows w.
func (r *radix) after(k, depth int, w uint64) (int, int) {
	switch {
	case !r.keys[k].last(w, depth):
		return k, depth + 1
	case k+1 < len(r.keys):
		return k + 1, r.firstDepth[k+1]
	}
	return k + 1, 0
}

// byWord is a stable sort, from the most significant digit in which words differ.
func (r *radix) byWord(entries []entry) {
	const fewEntries, mostDigitBits = 32, 12
	if len(entries) <= fewEntries {
		for i := 1; i < len(entries); i++ {
			e, j := entries[i], i
			for ; j > 0 && entries[j-1].word > e.word; j-- {
				entries[j] = entries[j-1]
			}
			entries[j] = e
		}
		return
	}
	sorted := 1
	for sorted < len(entries) && entries[sorted-1].word <= entries[sorted].word {
		sorted++
	}
	if sorted == len(entries) {
		return
	}
	least, most := entries[0].word, entries[sorted-1].word
	for _, e := range entries[sorted:] {
		least, most = min(least, e.word), max(most, e.word)
	}
	shift := uint(max(0, bits.Len64(most-least)-min(mostDigitBits, bits.Len(uint(len(entries)))-1))) & 63
	base, buckets := len(r.counts), int((most-least)>>shift)+1
	r.counts = slices.Grow(r.counts, buckets)[:base+buckets]
	next := r.counts[base:]
	clear(next)
	for _, e := range entries {
		next[(e.word-least)>>shift]++
	}
	sum := 0
	for i, n := range next {
		next[i], sum = sum, sum+n
	}
	tmp := r.tmp[:len(entries)]
	for _, e := range entries {
		at := &next[(e.word-least)>>shift]
		tmp[*at] = e
		*at++
	}
	copy(entries, tmp)
	if start := 0; shift > 0 {
		for _, end := range next {
			if end-start > 1 {
				r.byWord(entries[start:end])
			}
			start = end
		}
	}
	r.counts = r.counts[:base]
}
