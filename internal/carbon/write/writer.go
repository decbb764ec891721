// Package write writes CarbonData files and their index.
package write

import (
	"cmp"
	"io"
	"math"
	"runtime"
	"strings"
	"time"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/sys/parallel"
	"github.com/colophon/colophon/internal/vec"
)

// Defaults and ceilings of the writer's limits.
const (
	defaultPageBytes     = 32 << 20
	defaultBlockletBytes = 64 << 20
	defaultFileBytes     = 1 << 30
	defaultDictionary    = 10_000
	maxBlockletBytes     = 512 << 20 // a page's offset has 32 bits
	maxRowBytes          = 256 << 20

	// A lookup decompresses one page of each column and, the first time, reads the
	// headers of all the pages in its blocklet. So a table that is laid out for
	// lookups gets small ones of both. Smaller pages than these compress worse, but
	// the page of a column group holds many columns.
	sortedPageRows, sortedBlockletRows   = 10_000, 160_000
	groupedPageRows, groupedBlockletRows = 2000, 64_000
)

// A Writer makes the data files of one folder, and their index. It is a
// [format.Writer].
type Writer struct {
	WriterOptions
	fields   []*target // as the caller has them
	targets  []*target // all nodes in storage order; nil until settle
	order    sortOrder
	encoders *parallel.Pool[encoder]
	out      fileWriter

	rows         int64   // before the page being gathered
	pageRows     int     // gathered
	pageBytes    int64   // gathered
	pages        []int32 // the rows of each page of the blocklet
	blockletRows int64
}

// NewWriter returns a writer that calls create for each file that it makes. s has
// passed vec.CheckSchema.
func NewWriter(create func(name string) (io.WriteCloser, error), s column.Schema, o WriterOptions) (*Writer, error) {
	if err := o.complete(); err != nil {
		return nil, err
	}
	w := &Writer{WriterOptions: o}
	w.out = fileWriter{create: create, compressor: o.Compressor, sorted: len(o.SortBy) > 0, metadata: o.Metadata, stamp: time.Now().UnixMilli()}
	if err := w.plan(s); err != nil {
		return nil, err
	}
	leaves := format.Leaves(&column.Type{Kind: column.Struct, Fields: s.Fields})
	w.encoders = parallel.NewPool(min(o.Concurrency, leaves), func() *encoder { return newEncoder(o.Compressor) })
	return w, nil
}

// complete checks the options, and fills in the defaults.
func (o *WriterOptions) complete() error {
	o.Compressor = cmp.Or(o.Compressor, "snappy")
	if _, ok := encoding.CodecOf(o.Compressor); !ok {
		return fault.Unsupported("CarbonData is compressed with snappy, zstd or gzip, not %s", o.Compressor)
	}
	if o.PageRows > encoding.MaxPageRows {
		return fault.Limit("a CarbonData page holds at most %d rows", encoding.MaxPageRows)
	}
	if len(o.SortBy)+len(o.Groups) > 0 && o.PageRows <= 0 {
		pageRows, blockletRows := sortedPageRows, sortedBlockletRows
		if len(o.Groups) > 0 {
			pageRows, blockletRows = groupedPageRows, groupedBlockletRows
		}
		if o.PageRows = pageRows; o.BlockletBytes <= 0 && o.BlockletRows <= 0 {
			o.BlockletRows = int64(blockletRows)
		}
	}
	o.MemoryLimit = positiveOr(o.MemoryLimit, memory.DefaultLimit)
	o.FileBytes = positiveOr(o.FileBytes, defaultFileBytes)
	o.BlockletBytes = min(positiveOr(o.BlockletBytes, defaultBlockletBytes), maxBlockletBytes, o.MemoryLimit/4, o.FileBytes)
	o.BlockletRows = min(positiveOr(o.BlockletRows, math.MaxInt32), math.MaxInt32)
	o.PageRows = positiveOr(o.PageRows, encoding.MaxPageRows)
	o.PageBytes = int(min(positiveOr(int64(o.PageBytes), defaultPageBytes), o.MemoryLimit/16, o.BlockletBytes))
	o.DictionaryLimit = min(cmp.Or(o.DictionaryLimit, defaultDictionary), 1<<(8*encoding.CodeBytes-1))
	o.Concurrency = positiveOr(o.Concurrency, runtime.GOMAXPROCS(0))
	return nil
}

func positiveOr[T int | int64](n, otherwise T) T {
	if n > 0 {
		return n
	}
	return otherwise
}

// Write adds the rows of b.
func (w *Writer) Write(b *column.Batch) error {
	for from := 0; from < b.Len; {
		most := int(min(int64(w.PageRows), w.BlockletRows-w.blockletRows))
		n, room := min(b.Len-from, most-w.pageRows), int64(w.PageBytes)-w.pageBytes
		size := rowBytes(b, from, from+n)
		for ; size > room && n > 1; size = rowBytes(b, from, from+n) {
			n = int(max(1, min(int64(n-1), int64(n)*max(room, 0)/size)))
		}
		if size > room && w.pageRows > 0 {
			if err := w.endPage(); err != nil {
				return err
			}
			continue
		}
		if limit := min(maxRowBytes, w.MemoryLimit/2); size > limit {
			return fault.AtRow(fault.Limit("the row takes %d bytes, and the most under this memory limit is %d", size, limit), w.rows)
		}
		for i, t := range w.fields {
			if r := t.gather(&b.Columns[i], from, from+n, w.Lossy); r != nil {
				return fault.AtRow(r.err, w.rows+int64(w.pageRows+r.slot-from))
			}
		}
		from, w.pageRows, w.pageBytes = from+n, w.pageRows+n, w.pageBytes+size
		if w.pageRows == most {
			if err := w.endPage(); err != nil {
				return err
			}
		}
	}
	return nil
}

func rowBytes(b *column.Batch, from, to int) (size int64) {
	for i := range b.Columns {
		size += vec.RangeSize(&b.Columns[i], from, to, vec.Own)
	}
	return size
}

// endPage encodes the gathered rows, and ends the blocklet if that fills it.
func (w *Writer) endPage() error {
	if w.targets == nil {
		w.settle()
	}
	if w.pageRows == 0 {
		return nil
	}
	if len(w.order.columns) > 0 {
		if row := w.order.check(w.pageRows, w.Lossy); row >= 0 {
			return fault.AtRow(fault.Schema("the rows do not ascend by %s", strings.Join(w.SortBy, ", ")), w.rows+int64(row))
		}
	}
	if err := w.encodeAll(); err != nil {
		return err
	}
	w.pages = append(w.pages, int32(w.pageRows))
	w.rows, w.blockletRows = w.rows+int64(w.pageRows), w.blockletRows+int64(w.pageRows)
	w.pageRows, w.pageBytes = 0, 0
	if w.blockletRows == w.BlockletRows || w.blockletIsFull() {
		return w.endBlocklet()
	}
	return nil
}

// blockletIsFull also counts what dropping the dictionaries could take.
func (w *Writer) blockletIsFull() bool {
	stored, plain := int64(0), int64(0)
	for _, t := range w.targets {
		stored, plain = stored+int64(len(t.data)), plain+t.codedBytes
	}
	headers := int64(len(w.pages)) * int64(len(w.targets)) * pageHeaderBytes
	return stored >= w.BlockletBytes || stored+plain+headers >= min(w.MemoryLimit/3, maxBlockletBytes)
}

// encodeAll encodes the page of each target, on several goroutines if it is large.
func (w *Writer) encodeAll() error {
	const worthSharing = 64 << 10
	return w.encoders.Each(len(w.targets), w.pageBytes >= worthSharing, func(i int, e *encoder) error {
		return e.encodePage(w.targets[i])
	})
}

func (w *Writer) endBlocklet() error {
	if len(w.pages) == 0 {
		return nil
	}
	for _, t := range w.targets {
		if t.dict != nil {
			t.header.LocalDictionary = w.encoders.Own.storedDictionary(t)
			t.dict.reset()
		}
	}
	if err := w.out.writeBlocklet(w.targets, w.pages); err != nil {
		return err
	}
	for _, t := range w.targets {
		if cap(t.data) > 4*len(t.data) {
			t.data = nil // or each column would keep the most that it ever took
		}
		t.chunkWriter = chunkWriter{data: t.data[:0], dict: t.dict}
	}
	if w.pages, w.blockletRows = nil, 0; w.out.offset >= w.FileBytes && !w.SingleFile {
		return w.out.endData()
	}
	return nil
}

// Flush ends the current blocklet.
func (w *Writer) Flush() error {
	if w.pageRows > 0 {
		if err := w.endPage(); err != nil {
			return err
		}
	}
	return w.endBlocklet()
}

// Close writes the last blocklet, its file's footer, and the index. A table with
// no rows gets a data file with no blocklets, to hold its schema.
func (w *Writer) Close() error {
	err := w.endPage()
	if err == nil {
		err = w.endBlocklet()
	}
	if err == nil && w.out.files == 0 {
		err = w.out.startData()
	}
	if err == nil {
		err = w.out.endData()
	}
	if err != nil || w.SingleFile {
		return err
	}
	return w.out.writeIndex()
}

// Abort closes the file being written, if there is one.
func (w *Writer) Abort() {
	if w.out.file != nil {
		w.out.file.Close() // it is about to be thrown away
		w.out.file = nil
	}
}
