package columnar

import (
	"context"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table/extsort"
	"github.com/colophon/colophon/internal/table/folder"
	"github.com/colophon/colophon/internal/table/metadata"
	"github.com/colophon/colophon/internal/vec"
)

// A Writer writes one table, in one pass. It is safe for concurrent use: its calls take turns.
//
// A call that is refused for its rows adds none of them, and the writer goes on. An error in
// storing rows is final: the writer aborts itself, and every later call returns that error.
type Writer struct {
	mu       sync.Mutex
	timeUnit column.Unit // the finest that the format stores of a timestamp
	// vet, unless it is nil, finds the first row from a given one on that fits the schema
	// but not the output. The error has no row number.
	vet func(b *column.Batch, from int) (row int, err error)

	schema   column.Schema
	lossy    bool
	decrypt  bool
	checker  *vec.Checker
	out      format.Writer     // nil once the writer has ended
	model    format.FileWriter // out, or what the writers of its files are like
	folder   *folder.Writer    // out, if it is one
	layout   *folder.Layout
	metadata *metadata.Merger
	sorter   *extsort.Sorter // holds the rows until Close; nil without SortBy
	runs     []sortedTable   // whose rows are to be merged; if there are any, sorter has none
	sink     sink
	values   collector // of the last call of Write
	taken    atomic.Int64
	written  int64 // rows given to out or sorter
	err      error
}

var (
	errClosed  = fmt.Errorf("the writer is closed: %w", fs.ErrClosed)
	errAborted = fmt.Errorf("the writer was aborted: %w", fs.ErrClosed)
)

// fail ends the writer with err, unless that is nil, and returns the final error.
func (w *Writer) fail(err error) error {
	if err == nil || w.err != nil {
		return w.err
	}
	if w.out != nil {
		w.out.Abort()
	}
	w.end(w.sink.discard(fault.InFile(err, w.sink.name)))
	return w.err
}

// end lets go of all that the writer holds.
func (w *Writer) end(final error) {
	if w.sorter != nil {
		w.sorter.Reset()
	}
	w.releaseRuns()
	w.err = final
	w.out = nil
	w.model = nil
	w.folder = nil
	w.sorter = nil
	w.checker = nil
	w.values = nil
	w.metadata = nil
}

// NumRows returns the number of rows that the writer has taken. It does not wait
// for other calls, so it can show progress.
func (w *Writer) NumRows() int64 { return w.taken.Load() }

// Schema returns a copy of the writer's columns.
func (w *Writer) Schema() column.Schema {
	w.mu.Lock()
	defer w.mu.Unlock()
	return column.Schema{Fields: vec.CloneFields(w.schema.Fields)}
}

// SetMetadata adds a pair to [WriterOptions].Metadata, or replaces one, for all the
// footers that are yet to be written.
func (w *Writer) SetMetadata(key, value string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err != nil {
		return w.err
	}
	if !w.lossy && !(utf8.ValidString(key) && utf8.ValidString(value)) {
		return w.refuse(fault.Schema("the pair %q is not UTF-8, and other programs would refuse the file", key))
	}
	w.metadata.Set(key, value)
	return nil
}

// WriteBatch appends the rows of b, whose columns have the types of the schema,
// in order. It keeps no reference to b. A batch that does not fit is an error
// that matches [ErrSchema], and names the column and the row of the output.
func (w *Writer) WriteBatch(b *column.Batch) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.drain() != nil {
		return w.err
	}
	if err := w.check(b, w.written, false); err != nil {
		return w.refuse(err)
	}
	return w.fail(w.take(b))
}

// refuse returns an error that leaves the writer usable.
func (w *Writer) refuse(err error) error { return fault.InFile(err, w.sink.name) }

// check reports what keeps b from being written. It numbers b's rows from first.
func (w *Writer) check(b *column.Batch, first int64, isOfTable bool) error {
	w.checker.Lenient = w.lossy
	w.checker.AnyTime = isOfTable
	if err := w.checker.Check(b, first); err != nil || w.vet == nil {
		return err
	}
	row, err := w.vet(b, 0)
	return fault.AtRow(err, first+int64(row))
}

func (w *Writer) take(b *column.Batch) error {
	err := w.write(b)
	w.taken.Store(w.written)
	return err
}

// write passes on rows that have been checked.
func (w *Writer) write(b *column.Batch) error {
	if b.Len == 0 {
		return nil
	}
	if w.sorter != nil {
		return w.sort(b)
	}
	w.written += int64(b.Len)
	return w.out.Write(b)
}

// Size returns about the bytes that are not yet published: those that are stored, and those of
// the rows that wait, before they are encoded. For [Append] it is what a crash would lose.
func (w *Writer) Size() int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err != nil {
		return 0
	}
	stored, open := w.out.Size()
	if w.values != nil && w.taken.Load() > w.written {
		open += w.values.Size()
	}
	if w.sorter != nil {
		open += w.sorter.Size()
	}
	for _, t := range w.runs {
		stored += t.bytes
	}
	return stored + open
}

// Flush ends the current row group or blocklet, of each partition, and writes it. Under SortBy
// it does nothing, since no row can be placed before the last has come.
//
// For [Append] it publishes all the rows so far, sorted if SortBy says so, and makes them durable.
func (w *Writer) Flush() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.drain() != nil || w.sorter != nil && !w.sink.appends {
		return w.err
	}
	return w.fail(w.flush())
}

func (w *Writer) flush() error {
	if err := w.emitSorted(context.Background()); err != nil {
		return err
	}
	if err := w.out.Flush(); err != nil {
		return err
	}
	return w.sink.sync()
}

// Close writes the remaining rows and the footer and, for [Create], puts the
// result in its place. Calling it again returns the same result.
func (w *Writer) Close() error { return w.CloseContext(context.Background()) }

// CloseContext is [Writer.Close], but aborts if ctx ends first. Under SortBy,
// closing is most of the work.
func (w *Writer) CloseContext(ctx context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err == errClosed {
		return nil
	}
	if w.drain() != nil || w.fail(w.finish(ctx)) != nil {
		return w.err
	}
	w.end(errClosed)
	return nil
}

func (w *Writer) finish(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := w.emitSorted(ctx); err != nil {
		return err
	}
	if w.folder != nil {
		w.folder.Stop = ctx.Err
	}
	if err := w.out.Close(); err != nil {
		return err
	}
	w.out = nil
	return w.sink.commit(ctx)
}

// Abort stops writing, and removes all temporary files. What [Append] has published stays. After
// Close it does nothing, so it can be deferred.
func (w *Writer) Abort() {
	w.mu.Lock()
	defer w.mu.Unlock()
	_ = w.fail(errAborted)
}
