package columnar

import (
	"context"
	"iter"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/table"
	"github.com/colophon/colophon/internal/table/extsort"
)

// A sortedTable is an input whose rows come in a few sorted runs. They stay in its files until
// the writer merges them, or until something else has to be sorted, or the table is closed.
type sortedTable struct {
	table   *Table
	runs    []int64 // their lengths
	bytes   int64
	release func()
}

// sort gives rows to the sorter, after any that came earlier.
func (w *Writer) sort(b *column.Batch) error {
	if err := w.sortRuns(context.Background()); err != nil {
		return err
	}
	w.written += int64(b.Len)
	if err := w.sorter.Add(b); err != nil {
		return err
	}
	if w.sink.appends && w.sorter.Size() >= w.folder.FileRoom() {
		return w.flush()
	}
	return nil
}

// keepRuns reports whether data, which is t with the writer's columns, is left to be merged. It
// believes no claim of the files, and reads their keys. Rows in no order show that at once.
func (w *Writer) keepRuns(ctx context.Context, t *Table, data *table.Dataset) (bool, error) {
	if w.sorter == nil || w.sorter.Size() > 0 || w.sink.appends {
		return false, nil
	}
	// The scan of a run holds a page and a dictionary of each column.
	const bytesPerLeaf, fewestRuns, mostRuns = 1 << 20, 8, 256
	leaves := format.Leaves(&column.Type{Kind: column.Struct, Fields: w.schema.Fields})
	most := int(min(max(w.sorter.MemoryLimit/bytesPerLeaf/int64(leaves), fewestRuns), mostRuns))
	for _, earlier := range w.runs {
		most -= len(earlier.runs)
	}
	kept := sortedTable{table: (*Table)(data.Handle())}
	keys, err := kept.table.Select(w.sorter.By)
	if err != nil {
		return false, err
	}
	source, stop := pull(kept.table.Batches(ctx, Query{Columns: w.sorter.By}))
	defer stop()
	kept.runs, err = extsort.FindRuns(keys, w.sorter.Options, source, most)
	if err != nil || kept.runs == nil || data.Rows == 0 {
		return false, err
	}
	kept.release = t.data().Borrow(func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		_ = w.fail(w.sortRuns(context.Background())) // the writer's next call returns it
	})
	if kept.release == nil {
		return false, nil
	}
	for _, f := range data.Files {
		kept.bytes += f.Size()
	}
	w.runs = append(w.runs, kept)
	w.written = w.taken.Add(data.Rows)
	return true, nil
}

func pull(batches iter.Seq2[*column.Batch, error]) (source extsort.Source, stop func()) {
	next, stop := iter.Pull2(batches)
	return func() (*column.Batch, error) {
		b, err, _ := next()
		return b, err
	}, stop
}

// checked returns the batches of a query, as far as they can be written. Their rows are numbered
// from first.
func (w *Writer) checked(ctx context.Context, t *Table, q Query, first int64) iter.Seq2[*column.Batch, error] {
	return func(yield func(*column.Batch, error) bool) {
		for b, err := range t.Batches(ctx, q) {
			if err == nil {
				err = w.check(b, first, true)
				first += int64(b.Len)
			}
			if !yield(b, err) || err != nil {
				return
			}
		}
	}
}

// sortRuns gives the sorter the rows that were left in their tables.
func (w *Writer) sortRuns(ctx context.Context) error {
	defer w.releaseRuns()
	first := int64(0)
	for _, t := range w.runs {
		for b, err := range w.checked(ctx, t.table, Query{}, first) {
			if err == nil {
				err = w.sorter.Add(b)
			}
			if err != nil {
				return err
			}
		}
		first += t.table.NumRows()
	}
	return nil
}

func (w *Writer) releaseRuns() {
	for _, t := range w.runs {
		t.release()
	}
	w.runs = nil
}

// emitSorted gives the output all the rows that have been held back for SortBy.
func (w *Writer) emitSorted(ctx context.Context) error {
	if w.sorter == nil {
		return nil
	}
	defer w.sorter.Reset()
	if len(w.runs) == 0 {
		return w.sorter.Finish(ctx, w.out.Write)
	}
	var sources []extsort.Source
	first := int64(0)
	for _, t := range w.runs {
		q := Query{Concurrency: 1}
		for _, q.Limit = range t.runs {
			source, stop := pull(w.checked(ctx, t.table, q, first))
			defer stop()
			sources = append(sources, source)
			q.Offset += q.Limit
			first += q.Limit
		}
	}
	return w.sorter.Merge(sources, w.out.Write)
}
