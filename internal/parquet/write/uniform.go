package write

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
)

// forms is the set of ways in which a leaf's values are stored in the file so far.
//
// fastparquet 2026.11 reads nulls in place of PLAIN strings if their column has
// dictionary pages anywhere in the file, or is a list or a map. So by default a
// leaf of strings keeps the form of its first values, and a full dictionary ends
// its row group in place of falling back to PLAIN.
type forms uint8

const (
	inDictionary forms = 1 << iota
	inPlace
	// anyForm leaves each chunk to choose.
	anyForm = inDictionary | inPlace
)

// fewValues are too few to show that a dictionary will not pay. Of the two wrong
// guesses, a needless dictionary costs the less.
const fewValues = 100

// firstForms returns what l starts from, under the options as they were given.
func (l *leaf) firstForms(o *format.WriteOptions) forms {
	switch {
	case o.Modern, o.DictionaryBytes > 0, l.encoding != format.Auto, l.typ.Kind != column.String, l.maxRep > 1: // fastparquet reads no deeper
		return anyForm
	case l.maxRep == 1:
		return inDictionary
	}
	return 0
}

// dictionaryLimit returns the size at which the chunk's dictionary gives way to
// plain values.
func (c *chunk) dictionaryLimit() int {
	if c.leaf.forms == inDictionary {
		return maxDictionaryBytes
	}
	return c.w.options.DictionaryBytes
}

// outgrown reports whether the row group should end because the chunk's dictionary,
// which cannot give way, is too large for a reader to hold or to look a row up in.
func (c *chunk) outgrown() bool {
	if c.leaf.forms != inDictionary || c.w.KeptCategories(c.leaf.number) && c.entries.len() == c.leaf.categories.entries.len() {
		return false
	}
	return c.dictionaryBytes() > c.w.tuning.largestDictionary
}

// formsOfCopy returns each leaf's forms once those row groups are copied, or nil if
// that would mix the two where they may not be.
func (y *layout) formsOfCopy(groups []parquet.RowGroup) []forms {
	joined := make([]forms, len(y.leaves))
	for i, l := range y.leaves {
		joined[i] = l.forms
		for _, g := range groups {
			joined[i] |= formsOf(g.Columns[i].MetaData)
		}
		if joined[i] == anyForm && l.forms != anyForm {
			return nil
		}
	}
	return joined
}

func formsOf(m *parquet.ColumnMetaData) (f forms) {
	formOf := func(e parquet.Encoding) forms {
		if e == parquet.EncodingRLEDictionary || e == parquet.EncodingPlainDictionary {
			return inDictionary
		}
		return inPlace
	}
	for _, s := range m.EncodingStats {
		if s.PageType != parquet.PageTypeDictionaryPage {
			f |= formOf(s.Encoding)
		}
	}
	if f == 0 {
		f = inPlace
		if slices.ContainsFunc(m.Encodings, func(e parquet.Encoding) bool { return formOf(e) == inDictionary }) {
			f = inDictionary
		}
	}
	if s := m.Statistics; f == inPlace && s != nil && s.NullCount.Value == m.NumValues {
		return 0 // there is nothing to misread
	}
	return f
}
