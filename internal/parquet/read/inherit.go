package read

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/vec"
)

// SharedDictionary returns the dictionary that holds all of a leaf's values in every
// row group, or nil if there is no such. Damage is left for a scan to report.
func (f *File) SharedDictionary(leaf int, env *format.Env) (shared *column.Vector) {
	for group := range f.Groups() {
		if f.Rows(group) == 0 {
			continue
		}
		entries := f.wholeDictionary(group, leaf, env)
		if entries == nil || shared != nil && !sameValues(shared, entries) {
			return nil
		}
		shared = entries
	}
	return shared
}

func (f *File) wholeDictionary(group, leaf int, env *format.Env) *column.Vector {
	c, err := f.newChunk(group, leaf)
	if err != nil || !c.allCoded {
		return nil
	}
	defer c.freeDictionaries(env.Budget)
	d, err := c.loadDictionary(env, c.end, allEntries)
	if err != nil || d == nil {
		return nil
	}
	entries := new(column.Vector)
	entries.Reset(c.typ)
	vec.AppendRange(entries, &d.Vector, 0, d.Len, vec.Own)
	return entries
}

func sameValues(a, b *column.Vector) bool {
	compare, same := vec.Comparer(a.Type), a.Len == b.Len
	for i := 0; same && i < a.Len; i++ {
		same = compare(a, i, b, i) == 0
	}
	return same
}
