package bind

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// A batch is small however often its rows repeat a dictionary's entry, but Go values may
// have a copy for each. So rows are counted by what their codes stand for.

const (
	// maxRunExpansion is the most that the codes of a run of several rows stand for.
	maxRunExpansion = 4 << 20
	// smallDictionary is the largest of which every reader that fills rows ahead keeps a copy.
	smallDictionary = 64 << 10
)

// expansion returns the bytes that the codes in some slots of the vectors stand for.
func expansion(vectors []column.Vector, from, to int) (size int64) {
	for i := range vectors {
		size += vec.ExpandedSize(&vectors[i], from, to)
	}
	return size
}

// mostExpansion is quicker than expansion, and at least as large as that of all the slots.
func mostExpansion(vectors []column.Vector) (size int64) {
	for i := range vectors {
		v := &vectors[i]
		if v.Dict != nil {
			size += min(int64(v.Len)*int64(len(v.Dict.Data)), 1<<40)
		}
		size += mostExpansion(v.Children)
	}
	return size
}

// dictionarySize returns the bytes that d takes as Go strings.
func dictionarySize(d *column.Vector) int64 {
	const header = 16
	return int64(len(d.Data)) + header*int64(d.Len)
}
