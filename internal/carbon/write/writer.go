// Package write writes CarbonData files and their index.
package write

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/parallel"
	"github.com/colophon/colophon/internal/vec"
)

// A Writer makes the data files of one folder, and their index. It is a
// [format.Writer].
//
// Page k of every column has the same rows, since Java reads a blocklet's pages in step.
// So rows are gathered for all the columns, and encoded when the page is full. The stored
// types are settled by the first page, and do not change after it. No worker runs between
// calls, and the encoded pages are held until their blocklet ends.
type Writer struct {
	Options
	schema   column.Schema
	fields   []*target // as the caller has them
	targets  []*target // all nodes in storage order; nil until settle
	order    sortOrder
	encoders *parallel.Pool[encoder]
	out      fileWriter

	rows          int64   // before the page being gathered
	pageRows      int     // gathered
	pageBytes     int64   // gathered
	pages         []int32 // the rows of each page of the blocklet
	blockletRows  int64
	blockletBytes int64 // of its pages, as they were gathered

	settleStrings func() // for Another
}

// NewWriter returns a writer that calls create for each file that it makes. s has
// passed vec.CheckSchema.
func NewWriter(create format.Creator, s column.Schema, o Options) (*Writer, error) {
	o.settle()
	w := &Writer{Options: o, schema: s}
	w.out = fileWriter{create: create, compressor: o.Codec.String(), sorted: len(o.SortBy) > 0, metadata: o.Metadata, stamp: time.Now().UnixMilli()}
	w.out.task = fmt.Sprintf("%016x", rand.Uint64()) // writers that race for a store's folder must not share a name
	if err := w.plan(s); err != nil {
		return nil, err
	}
	w.SetConcurrency(o.Concurrency)
	w.settleStrings = sync.OnceFunc(func() {
		for _, t := range w.fields {
			t.varies = false
		}
	})
	return w, nil
}

// Another implements [format.FileWriter], as does SetConcurrency. All the files have the same
// stored types, since Java reads a folder by one schema.
func (w *Writer) Another(create format.Creator, tag string) (format.FileWriter, error) {
	w.settleStrings()
	o := w.Options
	o.Notice = nil
	o.FileBytes = math.MaxInt64
	other, err := NewWriter(create, w.schema, o)
	if err != nil {
		return nil, err
	}
	other.out.task = tag
	other.takeTypes(w)
	return other, nil
}

// takeTypes makes the same columns long strings as another writer of the table has.
func (w *Writer) takeTypes(model *Writer) {
	for i, t := range w.fields {
		t.stored = model.fields[i].stored
		t.varies = model.fields[i].varies
	}
}

func (w *Writer) SetConcurrency(n int) {
	leaves := format.Leaves(&column.Type{Kind: column.Struct, Fields: w.schema.Fields})
	w.encoders = parallel.NewPool(min(n, leaves), func() *encoder { return newEncoder(w.Codec) })
	for _, t := range w.targets {
		t.data = nil
		t.counts = nil
		if t.children == nil {
			t.values = column.Vector{}
			t.values.Reset(&t.typ)
		}
		if t.dict != nil {
			t.dict = newDictionaryBuilder(t.dict.maxValues, t.dict.maxBytes)
		}
	}
}

// Size implements [format.Writer].
func (w *Writer) Size() (stored, open int64) { return w.out.total, w.blockletBytes + w.pageBytes }

// NullOrder says that nulls come first, but for a null string, which sorts as its marker.
func (*Writer) NullOrder() (first bool, text string) { return true, encoding.NullMarker }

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
		if err := w.checkSize(size); err != nil {
			return fault.AtRow(err, w.rows)
		}
		for i, t := range w.fields {
			if r := t.gather(&b.Columns[i], from, from+n, w.Lossy); r != nil {
				return fault.AtRow(r.err, w.rows+int64(w.pageRows+r.slot-from))
			}
		}
		from += n
		w.pageRows += n
		w.pageBytes += size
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
	w.blockletBytes += w.pageBytes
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
	return stored >= w.RowGroupBytes || stored+plain+headers >= min(w.MemoryLimit/3, maxBlockletBytes)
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
	w.pages, w.blockletRows = nil, 0
	w.blockletBytes = 0
	if w.out.offset >= w.FileBytes && !w.SingleFile {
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

// Abort has nothing to stop. It leaves open a file that is not complete.
func (*Writer) Abort() {}
