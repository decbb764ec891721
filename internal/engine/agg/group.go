package agg

import (
	"math/bits"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// A grouper numbers the distinct combinations of its keys, in the order that
// they come. It does so a key at a time: the id of the keys so far and the id of
// the next one make a pair, which is numbered in turn. Group 0 may have no rows.
type grouper struct {
	keys  []key
	pairs []pairSet // one fewer than keys

	ids, right, spare []uint32
	words             []uint64
}

// A pairSet numbers pairs of ids, each packed into a word.
type pairSet struct {
	wordSet
	width uint // bits of the right id
}

func (p *pairSet) split(id uint32) (left, right uint32) {
	word := p.words[id]
	return uint32(word >> p.width), uint32(word & (1<<p.width - 1))
}

// fit repacks the pairs, if need be, so that a right id can be below n.
func (p *pairSet) fit(n int) {
	width := uint(bits.Len(uint(n - 1)))
	if width <= p.width {
		return
	}
	for id := range p.words {
		left, right := p.split(uint32(id))
		p.words[id] = uint64(left)<<width | uint64(right)
	}
	p.width = width
	p.dense = p.dense[:0]
	p.hashed = p.hashed[:0] // the next word rebuilds them
}

func newGrouper(keys []source) *grouper {
	g := &grouper{pairs: make([]pairSet, max(0, len(keys)-1))}
	for i := range keys {
		g.keys = append(g.keys, newKey(&keys[i].field.Type))
	}
	g.reset()
	return g
}

func (g *grouper) reset() {
	for _, k := range g.keys {
		k.reset()
	}
	for i := range g.pairs {
		g.pairs[i].reset()
	}
}

// len counts the groups.
func (g *grouper) len() int {
	switch len(g.keys) {
	case 0:
		return 1
	case 1:
		return g.keys[0].len()
	}
	return len(g.pairs[len(g.pairs)-1].words)
}

func (g *grouper) size() (n int64) {
	for _, k := range g.keys {
		n += k.size()
	}
	for i := range g.pairs {
		n += g.pairs[i].size()
	}
	return n
}

// group returns the groups of n rows. The caller may change the result.
func (g *grouper) group(keys []*column.Vector, n int) []uint32 {
	g.ids = vec.Resize(g.ids, n)
	if len(keys) == 0 {
		clear(g.ids)
		return g.ids
	}
	g.keys[0].number(g.ids, keys[0])
	for i := range g.pairs {
		g.right, g.words = vec.Resize(g.right, n), vec.Resize(g.words, n)
		g.keys[i+1].number(g.right, keys[i+1])
		p := &g.pairs[i]
		p.fit(g.keys[i+1].len())
		pack(g.words, g.ids, g.right, p.width)
		p.number(g.ids, g.words)
	}
	return g.ids
}

func pack(words []uint64, left, right []uint32, width uint) {
	left, right = left[:len(words)], right[:len(words)]
	for i := range words {
		words[i] = uint64(left[i])<<(width&63) | uint64(right[i])
	}
}

// absorb returns the group here of each group of other.
func (g *grouper) absorb(other *grouper) []uint32 {
	if len(g.keys) == 0 {
		return []uint32{0}
	}
	g.ids = vec.Resize(g.ids, other.keys[0].len())
	g.keys[0].absorb(g.ids, other.keys[0])
	for i := range g.pairs {
		g.right = vec.Resize(g.right, other.keys[i+1].len())
		g.keys[i+1].absorb(g.right, other.keys[i+1])
		p, from := &g.pairs[i], &other.pairs[i]
		p.fit(g.keys[i+1].len())
		g.words = vec.Resize(g.words, len(from.words)-1)
		for j := range g.words {
			left, right := from.split(uint32(j + 1))
			g.words[j] = uint64(g.ids[left])<<p.width | uint64(g.right[right])
		}
		g.ids, g.spare = vec.Resize(g.spare, len(from.words)), g.ids
		g.ids[0] = 0
		p.number(g.ids[1:], g.words)
	}
	return g.ids
}

// keyIDs returns, for each key, its id in each group.
func (g *grouper) keyIDs() [][]uint32 {
	if len(g.keys) == 0 {
		return nil
	}
	all, left := make([][]uint32, len(g.keys)), make([]uint32, g.len())
	for i := range left {
		left[i] = uint32(i)
	}
	for k := len(g.pairs); k > 0; k-- {
		all[k] = make([]uint32, len(left))
		for i, id := range left {
			left[i], all[k][i] = g.pairs[k-1].split(id)
		}
	}
	all[0] = left
	return all
}

// sort orders groups by their keys, with nulls last: a counting sort for each
// key, from the last to the first.
func (g *grouper) sort(groups []int32, keyIDs [][]uint32) []int32 {
	spare := make([]int32, len(groups))
	for k := len(g.keys) - 1; k >= 0; k-- {
		ids, next := keyIDs[k], make([]int32, g.keys[k].len())
		for _, group := range groups {
			next[ids[group]]++
		}
		at := int32(0)
		for _, id := range append(g.keys[k].sorted(), 0) {
			next[id], at = at, at+next[id]
		}
		for _, group := range groups {
			spare[next[ids[group]]] = group
			next[ids[group]]++
		}
		groups, spare = spare, groups
	}
	return groups
}
