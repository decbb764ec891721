package diff

import (
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/text"
)

// matchMaps is [pair.match] for maps, whose entries may be in any order. Most are in the
// same one, so keys are sorted only from the first pair of maps that is not.
func (p *pair) matchMaps(a *column.Vector, i int, b *column.Vector, j, n int) int {
	for k := p.matchLists(a, i, b, j, n); k < n; k++ {
		if length(a, i+k) != length(b, j+k) {
			return k
		}
		if p.matchLists(a, i+k, b, j+k, 1) == 1 {
			continue
		}
		if _, _, found := p.unequalEntries(a, i+k, b, j+k); found {
			return k
		}
	}
	return n
}

// unequalEntries pairs the entries of two maps of one length by key, and returns the first pair that differs.
func (p *pair) unequalEntries(a *column.Vector, i int, b *column.Vector, j int) (x, y int, found bool) {
	inA, inB := entriesByKey(a, i), entriesByKey(b, j)
	for k := range inA {
		if p.matchMembers(a, inA[k].slot, b, inB[k].slot, 1) == 0 {
			return inA[k].slot, inB[k].slot, true
		}
	}
	return 0, 0, false
}

type entry struct {
	key  string // as it prints
	slot int
}

// entriesByKey keeps the order of entries that share a key, since that decides which one counts.
func entriesByKey(v *column.Vector, i int) []entry {
	keys := &v.Children[0]
	format := text.Plain(keys)
	entries := make([]entry, length(v, i))
	for k := range entries {
		slot := int(v.Offsets[i]) + k
		entries[k].slot = slot
		if !isNull(keys, slot) {
			entries[k].key = string(format(nil, slot))
		}
	}
	slices.SortStableFunc(entries, func(x, y entry) int { return strings.Compare(x.key, y.key) })
	return entries
}
