package write

import (
	"bytes"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/read"
	"github.com/colophon/colophon/internal/vec"
)

// categories are the state of a leaf that pandas or Arrow reads as categorical. To
// them a dictionary is data: its order ranks the categories, and an entry counts
// though no row uses it.
type categories struct {
	entries values // that each chunk's dictionary starts with; nil once some chunk has another
}

// ExpectCategories announces the rows of a file in which the leaf is categorical.
// The output keeps its dictionary, if all its chunks share one.
func (w *Writer) ExpectCategories(leaf int, file format.File, from int, env *format.Env) {
	var entries *column.Vector
	if source, ok := file.(*read.File); ok {
		entries = source.SharedDictionary(from, env)
	}
	l, c := w.layout.leaves[leaf], w.chunks[leaf]
	var stored values
	if entries != nil && entries.Len > 0 && l.physical != parquet.TypeBoolean && (l.encoding == format.Auto || l.encoding == format.Dictionary) {
		stored = l.newValues()
		limit := maxDictionaryBytes
		if l.forms == anyForm {
			limit = w.options.DictionaryBytes
		}
		if stored.add(entries, selection{to: entries.Len}) != nil || stored.size(0, stored.len()) > limit {
			stored = nil
		}
	}
	switch {
	case l.categories == nil && w.rows+w.footer.NumRows == 0:
		l.categories = &categories{stored}
		c.reset()
	case l.categories == nil || !sameValues(stored, l.categories.entries):
		l.categories = new(categories)
	}
}

// inheritCategories starts the dictionaries of a new writer as those of its model.
func (w *Writer) inheritCategories() {
	for i, l := range w.model.layout.leaves {
		if l.categories != nil {
			w.layout.leaves[i].categories = new(*l.categories)
			w.chunks[i].reset()
		}
	}
}

func sameValues(a, b values) bool {
	plain := func(v values) []byte { return v.encode(nil, parquet.EncodingPlain, 0, v.len(), new(scratch)) }
	return a != nil && b != nil && bytes.Equal(plain(a), plain(b))
}

// startWithCategories fills the empty dictionary with the leaf's categories, if it has any.
func (c *chunk) startWithCategories() {
	if c.w.KeptCategories(c.leaf.number) {
		entries := c.leaf.categories.entries
		c.codes = vec.Resize(c.codes, entries.len())
		c.dictionary.code(c.codes, entries)
		c.codes = c.codes[:0]
		c.mode = coding
		c.leaf.forms |= inDictionary
	}
}

// checkCategories notes whether a finished chunk has needed a value beyond them.
func (c *chunk) checkCategories() {
	if c.w.KeptCategories(c.leaf.number) && (c.mode != coding || c.entries.len() != c.leaf.categories.entries.len()) {
		c.leaf.categories.entries = nil
	}
}

// KeptCategories implements [format.Storage], as do HasNulls, HasDeltas and Hides. They
// tell of the row groups that have been flushed.
func (w *Writer) KeptCategories(leaf int) bool {
	c := w.layout.leaves[leaf].categories
	return c != nil && c.entries != nil && (w.model == nil || w.model.KeptCategories(leaf))
}

func (w *Writer) HasNulls(leaf int) bool { return w.layout.leaves[leaf].hasNulls }

func (w *Writer) HasDeltas(leaf int) bool { return w.layout.leaves[leaf].hasDeltas }

func (w *Writer) Hides(leaf int) bool { return w.Encrypts(leaf) && !w.EncryptsFooter() }

// Encrypts reports whether a leaf is encrypted.
func (w *Writer) Encrypts(leaf int) bool { return w.layout.leaves[leaf].key != nil }

// EncryptsFooter reports whether the schema and the key-value pairs are encrypted.
func (w *Writer) EncryptsFooter() bool { return w.encryptor != nil && !w.encryptor.plaintextFooter }

func isDelta(e parquet.Encoding) bool {
	return slices.Contains([]parquet.Encoding{parquet.EncodingDeltaBinaryPacked, parquet.EncodingDeltaLengthByteArray, parquet.EncodingDeltaByteArray}, e)
}

// Orders returns the sorting columns of a file's row groups, as far as they are true.
func (w *Writer) Orders(file format.File, env *format.Env) [][]format.SortKey {
	source, ok := file.(*read.File)
	if !ok || !source.ClaimsOrder() {
		return nil
	}
	return source.Orders(w.layout.schema, env)
}

func sortingColumns(order []format.SortKey) (columns []parquet.SortingColumn) {
	for _, key := range order {
		columns = append(columns, parquet.SortingColumn{ColumnIdx: int32(key.Leaf), Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	return columns
}

// StartRun says that the next rows are in that order, or for nil in none that is
// known. A row group records the order if all its rows are of one run. Unless the
// options set a size, a sorted run gets row groups of its own, as a copy would.
func (w *Writer) StartRun(order []format.SortKey) error {
	if !w.sized && len(order)+len(w.run) > 0 {
		if err := w.nextGroup(); err != nil {
			return err
		}
	}
	w.run = w.encryptor.publicOrder(sortingColumns(order), w.layout)
	w.runStart = w.rows
	return nil
}
