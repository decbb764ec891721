package columnar

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"sync/atomic"

	"github.com/colophon/colophon/columnar/column"
	carbonread "github.com/colophon/colophon/internal/carbon/read"
	carbonwrite "github.com/colophon/colophon/internal/carbon/write"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/write"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/publish"
	"github.com/colophon/colophon/internal/table/extsort"
	"github.com/colophon/colophon/internal/table/metadata"
	"github.com/colophon/colophon/internal/vec"
)

// A Writer writes one table, in one pass. It is not safe for concurrent use.
//
// Its first error is final: the writer aborts itself, and every later call
// returns that error. So it is enough to check the result of [Writer.Close].
type Writer struct {
	schema   column.Schema
	lossy    bool
	decrypt  bool
	checker  *vec.Checker
	out      format.Writer // nil once the writer has ended
	parquet  *write.Writer // out, if that is its format
	metadata *metadata.Merger
	sorter   *extsort.Sorter // holds the rows until Close; nil without SortBy
	name     string
	sink     sink      // unused for a folder
	place    place     // nil for NewWriter
	values   collector // of the last call of Write
	taken    atomic.Int64
	written  int64 // rows given to out or sorter
	err      error
}

// A place is a file or a folder that is yet to appear.
type place interface {
	Commit() error
	Discard()
}

var (
	errClosed  = fmt.Errorf("the writer is closed: %w", fs.ErrClosed)
	errAborted = fmt.Errorf("the writer was aborted: %w", fs.ErrClosed)
)

// NewWriter returns a writer of one Parquet file, or one CarbonData data file
// with no index file, to w. It does not close w. If w has a Name method, as an
// *os.File does, errors give that name.
func NewWriter(w io.Writer, s column.Schema, o *WriterOptions) (*Writer, error) {
	out, options, err := newWriter(s, o)
	if err == nil && options.FileBytes > 0 {
		err = fault.Unsupported("FileBytes needs Create, since NewWriter makes one file")
	}
	if err != nil {
		return nil, err
	}
	if named, ok := w.(interface{ Name() string }); ok {
		out.name = named.Name()
	}
	if err := out.start(&options, w, nil); err != nil {
		return nil, out.fail(err)
	}
	return out, nil
}

// Create returns a writer of a Parquet file, or of a folder of CarbonData files.
// Either appears whole when [Writer.Close] succeeds, or not at all: until then,
// what was at path is untouched. An existing folder is replaced only if it
// holds nothing but CarbonData files. What is replaced keeps its mode and owner.
// Symbolic links are followed, and a pipe, a device or /dev/stdout is written through.
func Create(path string, s column.Schema, o *WriterOptions) (*Writer, error) {
	w, options, err := newWriter(s, o)
	if err != nil {
		return nil, err
	}
	w.name = path
	if options.Format == Parquet {
		var f *publish.File
		if f, err = publish.NewFile(path, options.Exclusive); err == nil {
			w.place, options.TempDir = f, cmp.Or(options.TempDir, f.Dir())
			err = w.start(&options, f, nil)
		}
	} else {
		var d *publish.Folder
		if d, err = publish.NewFolder(path, options.Exclusive, carbonread.IsTableFile); err == nil {
			w.place, options.TempDir = d, cmp.Or(options.TempDir, d.Dir())
			err = w.start(&options, nil, d)
		}
	}
	if err != nil {
		return nil, w.fail(err)
	}
	return w, nil
}

func newWriter(s column.Schema, o *WriterOptions) (w *Writer, options WriterOptions, err error) {
	if o != nil {
		options = *o
	}
	if err = options.check(); err == nil {
		err = vec.CheckSchema(s)
	}
	if err != nil {
		return nil, options, err
	}
	s.Fields = vec.CloneFields(s.Fields)
	merger := metadata.NewMerger(metadata.Output{
		Schema: s, Given: options.Metadata, Sorted: len(options.SortBy) > 0, Bare: options.Format == CarbonData, Lossy: options.Lossy,
	})
	return &Writer{schema: s, lossy: options.Lossy, decrypt: options.Decrypt, checker: vec.NewChecker(s), metadata: merger}, options, nil
}

// start makes the format's writer, of one file or else of a folder.
func (w *Writer) start(o *WriterOptions, file io.Writer, folder *publish.Folder) (err error) {
	w.sink.w = file
	if len(o.SortBy) > 0 {
		if w.sorter, err = extsort.New(w.schema, o.sort()); err != nil {
			return err
		}
	}
	if o.Format == Parquet {
		p, err := write.NewWriter(&w.sink, w.schema, o.parquet())
		if err != nil {
			return err
		}
		w.out, w.parquet = p, p
	} else {
		create := func(string) (io.WriteCloser, error) { return &w.sink, nil }
		if folder != nil {
			create = folder.Create
		}
		options := o.carbon(folder == nil)
		options.Metadata = func() ([]format.KeyValue, error) { return w.metadata.Pairs(w.written, nil) }
		c, err := carbonwrite.NewWriter(create, w.schema, options)
		if err != nil {
			return err
		}
		w.out = c
	}
	return nil
}

// A sink is the output file, held to the contract of io.Writer.
type sink struct {
	w   io.Writer
	err error // of a failed write
}

func (s *sink) Write(p []byte) (int, error) {
	n, err := s.w.Write(p)
	if err == nil && n != len(p) {
		n, err = 0, io.ErrShortWrite
	}
	s.err = cmp.Or(s.err, err)
	return n, err
}

func (*sink) Close() error { return nil }

// fail ends the writer with err, unless that is nil, and returns the final error.
func (w *Writer) fail(err error) error {
	if err == nil || w.err != nil {
		return w.err
	}
	if w.out != nil {
		w.out.Abort()
	}
	if w.place != nil {
		w.place.Discard()
	}
	w.end(fault.InFile(err, w.name))
	return w.err
}

// end lets go of all that the writer holds.
func (w *Writer) end(final error) {
	if w.sorter != nil {
		w.sorter.Close()
	}
	w.err = final
	w.out, w.parquet, w.sorter, w.place = nil, nil, nil, nil
	w.checker, w.values, w.metadata = nil, nil, nil
}

// NumRows returns the number of rows that the writer has taken. Unlike its other
// methods, it may be called from any goroutine, to show progress.
func (w *Writer) NumRows() int64 { return w.taken.Load() }

// WriteBatch appends the rows of b, whose columns have the types of the schema,
// in order. It keeps no reference to b. A batch that does not fit is an error
// that matches [ErrSchema], and names the column and the row of the output.
func (w *Writer) WriteBatch(b *column.Batch) error {
	if w.drain() != nil {
		return w.err
	}
	return w.fail(w.take(b, w.lossy))
}

func (w *Writer) take(b *column.Batch, lenient bool) error {
	err := w.write(b, lenient)
	w.taken.Store(w.written)
	return err
}

func (w *Writer) write(b *column.Batch, lenient bool) error {
	w.checker.Lenient = lenient
	if err := w.checker.Check(b, w.written); err != nil || b.Len == 0 {
		return err
	}
	if w.written += int64(b.Len); w.sorter != nil {
		return w.sorter.Add(b)
	}
	return w.out.Write(b)
}

// Flush ends the current row group or blocklet. Under SortBy it does nothing,
// since no row can be placed before the last has come.
func (w *Writer) Flush() error {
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
	if w.parquet != nil {
		if err := w.parquet.Flush(); err != nil {
			return err
		}
		pairs, err := w.metadata.Pairs(w.written, w.parquet)
		if err != nil {
			return err
		}
		w.parquet.SetMetadata(pairs)
	}
	if err := w.out.Close(); err != nil || w.place == nil {
		return err
	}
	if w.out = nil; ctx.Err() != nil {
		return ctx.Err()
	}
	return w.place.Commit()
}

// Abort stops writing, and removes all temporary files. After Close it does
// nothing, so it can be deferred.
func (w *Writer) Abort() { _ = w.fail(errAborted) }
