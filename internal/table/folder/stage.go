package folder

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/table/spill"
	"github.com/colophon/colophon/internal/vec"
)

// Each partition that a batch has rows for costs some cache misses in every column. If they are
// more than manyPartitions, it pays to join batches first, so that each gets several rows at once.
const manyPartitions = 512

// scatterBytes is the memory that dividing takes for a row: its size, key, code and slot.
const scatterBytes = 32

// A stage is rows that have not been divided yet, with all the table's columns.
type stage struct {
	isWanted bool
	rows     *column.Batch // nil if there are none
	bytes    int64
	sizes    []int64
}

// addToStage takes some rows of so many bytes.
func (w *Writer) addToStage(b *column.Batch, from, to int, bytes int64) {
	s := &w.stage
	if s.rows == nil {
		s.rows = column.NewBatch(w.whole)
	}
	for c := range b.Columns {
		vec.AppendRange(&s.rows.Columns[c], &b.Columns[c], from, to, vec.Own)
	}
	for _, k := range w.keys {
		bytes += vec.RangeSize(&b.Columns[k.column], from, to, vec.Own)
	}
	s.rows.Len += to - from
	s.bytes += bytes + int64(to-from)*scatterBytes
}

// clearStage gives its rows to their partitions.
func (w *Writer) clearStage() error {
	s := &w.stage
	if s.bytes == 0 {
		return nil
	}
	s.bytes = 0
	s.sizes = spill.RowSizes(s.sizes, w.project(&w.scatter.stored, s.rows))
	err := w.hold(s.rows, 0, s.rows.Len, s.sizes)
	s.rows.Reset()
	if !s.isWanted {
		s.rows = nil
	}
	return err
}
