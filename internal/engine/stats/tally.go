package stats

import (
	"math/bits"
	"math/rand/v2"
)

// A tally counts how often each key comes. It is a hash table that is at most half full.
type tally struct {
	table []cell // a power of two of them
	len   int
}

type cell struct {
	key   uint64
	count int64 // 0 if the cell is free
}

// multiplier is random, so that no file can be made to collide. No result depends on it.
var multiplier = rand.Uint64() | 1

// find returns the cell of a key, or the free one that it would take.
func find(table []cell, key uint64) *cell {
	hi, lo := bits.Mul64(key, multiplier)
	at := (hi ^ lo) * 0x9e3779b97f4a7c15 >> 40
	for {
		c := &table[at&uint64(len(table)-1)]
		if c.key == key || c.count == 0 {
			return c
		}
		at++
	}
}

// add stops at a key that would be one more than limit, and returns how many it has done.
func (t *tally) add(keys []uint64, weights []int64, limit int) int {
	if t.table == nil {
		t.table = make([]cell, 64)
	}
	table := t.table
	weights = weights[:len(keys)]
	for i, key := range keys {
		c := find(table, key)
		if c.count == 0 {
			if t.len == limit {
				return i
			}
			c = t.insert(key, limit)
			table = t.table
		}
		c.count += weights[i]
	}
	return len(keys)
}

// insert keeps a small table sparse, so that a key is seldom away from its first cell.
func (t *tally) insert(key uint64, limit int) *cell {
	if 16*t.len >= len(t.table) && len(t.table) < 2*limit {
		old := t.table
		t.table = make([]cell, min(4*len(old), 1<<bits.Len(uint(2*limit-1))))
		for _, c := range old {
			if c.count != 0 {
				*find(t.table, c.key) = c
			}
		}
	}
	t.len++
	c := find(t.table, key)
	c.key = key
	return c
}

// entries returns the keys and their counts, in no order.
func (t *tally) entries() (keys []uint64, counts []int64) {
	keys, counts = make([]uint64, 0, t.len), make([]int64, 0, t.len)
	for _, c := range t.table {
		if c.count != 0 {
			keys = append(keys, c.key)
			counts = append(counts, c.count)
		}
	}
	return keys, counts
}
