package columnar

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table"
	"github.com/colophon/colophon/internal/table/extsort"
	"github.com/colophon/colophon/internal/table/metadata"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/arrow"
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
	out      format.Writer // nil once the writer has ended
	metadata *metadata.Merger
	sorter   *extsort.Sorter // holds the rows until Close; nil without SortBy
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

// NewWriter returns a writer of one Parquet file, or one CarbonData data file
// with no index file, to w. It does not close w. If w has a Name method, as an
// *os.File does, errors give that name. Only the goroutine that calls the writer
// uses w, and only during those calls.
func NewWriter(w io.Writer, s column.Schema, o *WriterOptions) (*Writer, error) {
	if o != nil && o.FileBytes > 0 {
		return nil, fault.Unsupported("FileBytes needs Create, since NewWriter makes one file")
	}
	out := sink{stream: w}
	if named, ok := w.(interface{ Name() string }); ok {
		out.name = named.Name()
	}
	return newWriter(out, s, o)
}

// Create returns a writer of a Parquet file, or of a folder of CarbonData files.
// Either appears whole when [Writer.Close] succeeds, or not at all: until then,
// what was at path is untouched. An existing folder is replaced only if it
// holds nothing but CarbonData files. What is replaced keeps its mode and owner.
// Symbolic links are followed, and a pipe, a device or /dev/stdout is written through.
func Create(path string, s column.Schema, o *WriterOptions) (*Writer, error) {
	return newWriter(sink{name: path, isPath: true, exclusive: o != nil && o.Exclusive}, s, o)
}

func newWriter(out sink, s column.Schema, o *WriterOptions) (*Writer, error) {
	if o == nil {
		o = new(WriterOptions)
	}
	if err := cmp.Or(o.check(), vec.CheckSchema(s)); err != nil {
		return nil, err
	}
	s = metadata.MarkDurations(column.Schema{Fields: vec.CloneFields(s.Fields)}, o.Metadata[arrow.Key])
	w := &Writer{schema: s, lossy: o.Lossy, decrypt: o.Decrypt, checker: vec.NewChecker(s), sink: out, timeUnit: column.Nanos}
	if o.Format == CarbonData {
		w.timeUnit = column.Millis
	}
	if err := w.start(o); err != nil {
		return nil, w.fail(err)
	}
	return w, nil
}

// start makes the format's writer, and what stands before it.
func (w *Writer) start(o *WriterOptions) (err error) {
	options := o.forDriver()
	options.Metadata = func(stored format.Storage) ([]format.KeyValue, error) { return w.metadata.Pairs(w.written, stored) }
	w.out, err = table.Drivers[o.Format].NewWriter(&w.sink, w.schema, options)
	if err != nil {
		return err
	}
	_, rewrites := w.out.(format.Rewriter)
	sorted := len(o.SortBy) > 0
	w.metadata = metadata.NewMerger(metadata.Output{Schema: w.schema, Given: o.Metadata, Sorted: sorted, Bare: !rewrites, Lossy: o.Lossy})
	if sorted {
		w.sorter, err = extsort.New(w.schema, o.forSort(w.out, w.sink.dir()))
	}
	return err
}

// fail ends the writer with err, unless that is nil, and returns the final error.
func (w *Writer) fail(err error) error {
	if err == nil || w.err != nil {
		return w.err
	}
	if w.out != nil {
		w.out.Abort()
	}
	w.sink.discard()
	w.end(fault.InFile(err, w.sink.name))
	return w.err
}

// end lets go of all that the writer holds.
func (w *Writer) end(final error) {
	if w.sorter != nil {
		w.sorter.Reset()
	}
	w.err = final
	w.out = nil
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
	if w.err == nil {
		w.metadata.Set(key, value)
	}
	return w.err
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
	if err := w.check(b, w.lossy); err != nil {
		return w.refuse(err)
	}
	return w.fail(w.take(b))
}

// refuse returns an error that leaves the writer usable.
func (w *Writer) refuse(err error) error { return fault.InFile(err, w.sink.name) }

// check reports what keeps b from being the next rows.
func (w *Writer) check(b *column.Batch, lenient bool) error {
	w.checker.Lenient = lenient
	if err := w.checker.Check(b, w.written); err != nil || w.vet == nil {
		return err
	}
	row, err := w.vet(b, 0)
	return fault.AtRow(err, w.written+int64(row))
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
	w.written += int64(b.Len)
	if w.sorter != nil {
		return w.sorter.Add(b)
	}
	return w.out.Write(b)
}

// Flush ends the current row group or blocklet, and writes it. Under SortBy it does nothing,
// since no row can be placed before the last has come.
func (w *Writer) Flush() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.drain() != nil || w.sorter != nil {
		return w.err
	}
	return w.fail(w.out.Flush())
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
	if w.sorter != nil {
		if err := w.sorter.Finish(ctx, w.out.Write); err != nil {
			return err
		}
	}
	if err := w.out.Close(); err != nil {
		return err
	}
	w.out = nil
	return w.sink.commit(ctx)
}

// Abort stops writing, and removes all temporary files. After Close it does
// nothing, so it can be deferred.
func (w *Writer) Abort() {
	w.mu.Lock()
	defer w.mu.Unlock()
	_ = w.fail(errAborted)
}
