// Package folder writes a table as a folder of files: one folder for each partition, as Hive
// has them, and in each a new file whenever the last is large enough.
//
// Rows are not encoded as they come, since a format's writer needs too much memory to have one
// at work for every partition. Each partition holds its rows, and they are encoded a whole row
// group at a time:
//
//	rows ── held in blocks ──────────────── a group's worth ──> the partition's file
//	             │ memory is short, and                ^
//	             │ they are too few for a group        │
//	             └────────> one temporary file ────────┘
//
// Between groups a file has no descriptor, and its writer next to no memory. So a partition gets
// one file, in whatever order its rows arrive, unless even that little runs out.
package folder

import (
	"cmp"
	"io"
	"io/fs"
	"runtime"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/parallel"
	"github.com/colophon/colophon/internal/sys/publish"
	"github.com/colophon/colophon/internal/table/spill"
	"github.com/colophon/colophon/internal/vec/codes"
)

// Options say how to write a folder. The paths that they name may be partition keys.
type Options struct {
	format.WriteOptions // with a MemoryLimit

	Driver format.Driver
	// Append publishes each file as it ends, and Flush ends them all.
	Append  bool
	TempDir string // "" means beside the output
}

// A Place is where the files go.
type Place interface {
	Dir() string
	Create(name string) (publish.Part, error)
}

// A Writer is a [format.Writer] of batches that have all the table's columns.
//
// Invariants, between calls:
//   - Each row is in one place. From the oldest: a partition's file, its spilled blocks, its held
//     ones, or the stage.
//   - No file has an open group, except that of a table with no partitions.
//   - total is the sum of the partitions' usage, and open lists those that have a file.
type Writer struct {
	Options
	*Layout
	// Model writes nothing. It has checked the options, and the files' writers are like it.
	Model format.FileWriter
	// Stop, if not nil, is asked before each group, and its error ends the call.
	Stop func() error

	sizes       sizes
	replaceable func(name string) bool
	place       Place
	tags        tagger

	spelled    codes.Bytes  // the keys that have been seen
	byCode     []*partition // several may be the same one
	byFolder   map[string]*partition
	partitions []*partition
	open       []*partition // the least recently used first
	total      usage
	ratio      float64 // of stored bytes to those of rows, in the last group
	hasRows    bool

	epoch, epochBytes int64 // see drainIdle
	revisits          bool

	rowSizes []int64 // of the stored columns of the batch in hand
	stage    stage
	scatter  scatter
	spare    []*column.Batch // full blocks whose rows have been written
	spill    *spill.File
	workers  *parallel.Pool[loader]
}

// NewWriter checks the options, and touches no file. Start comes next.
func NewWriter(l *Layout, o Options) (*Writer, error) {
	w := &Writer{Options: o, Layout: l, ratio: 1, byFolder: map[string]*partition{}, tags: newTagger(o.Append)}
	w.Concurrency = cmp.Or(o.Concurrency, runtime.GOMAXPROCS(0))
	w.sizes = newSizes(&w.Options, l)
	w.replaceable = isOf(o.Driver)
	w.spelled.Reset()
	w.workers = parallel.NewPool(min(w.Concurrency, w.sizes.filesAtOnce), func() *loader { return new(loader) })

	forFiles := o.WriteOptions
	forFiles.FileBytes = 0
	forFiles.MemoryLimit = w.sizes.fileMemory
	forFiles.SortBy = slices.DeleteFunc(slices.Clone(o.SortBy), l.IsKey)
	if err := l.checkOptions(&forFiles); err != nil {
		return nil, err
	}
	var err error
	w.Model, err = o.Driver.NewWriter(modelSink{w}, l.Stored, &forFiles)
	return w, err
}

// checkOptions gives a better message than the format could, which does not know of the keys.
func (l *Layout) checkOptions(o *format.WriteOptions) error {
	named := slices.Concat(o.Bloom, o.Inverted, o.LongStrings, slices.Concat(o.Groups...))
	for path := range o.Encodings {
		named = append(named, path)
	}
	if e := o.Encryption; e != nil {
		for path := range e.Keys.Columns {
			named = append(named, path)
		}
		for path := range e.ColumnKeyMetadata {
			named = append(named, path)
		}
	}
	if i := slices.IndexFunc(named, l.IsKey); i >= 0 {
		return fault.InColumn(fault.Schema("a partition key is only in the names of folders, so it cannot be indexed, encoded or encrypted"), named[i])
	}
	return nil
}

// A modelSink drops its bytes, and learns which files are the format's.
type modelSink struct{ w *Writer }

func (modelSink) File() (io.Writer, error) { return io.Discard, nil }

func (s modelSink) Folder(replaceable func(string) bool) (format.Creator, bool, error) {
	s.w.replaceable = replaceable
	return nil, false, nil
}

// Replaceable reports whether the output may take the place of a folder that has this entry.
func (w *Writer) Replaceable(e fs.DirEntry) bool {
	if e.IsDir() {
		return len(w.keys) > 0 && isPartition(e.Name())
	}
	return w.replaceable(e.Name())
}

// Start says where the files go.
func (w *Writer) Start(p Place) { w.place = p }

// NullOrder implements [format.Writer], as do the methods below.
func (w *Writer) NullOrder() (first bool, text string) { return w.Model.NullOrder() }

func (w *Writer) RowCheck() format.RowCheck {
	ofFormat := w.Model.RowCheck()
	if len(w.keys) == 0 {
		return ofFormat
	}
	stored := new(column.Batch)
	return func(b *column.Batch, from int) (int, error) {
		row, err := w.check(b, from, w.Lossy)
		if err != nil || ofFormat == nil {
			return row, err
		}
		return ofFormat(w.project(stored, b), from)
	}
}

// Size leaves out the files that have been published.
func (w *Writer) Size() (stored, open int64) { return w.total.stored, w.total.pending + w.stage.bytes }

// FileRoom returns the bytes of rows that nearly fill a file.
func (w *Writer) FileRoom() int64 { return w.sizes.room(0, w.ratio) / 8 * 7 }

func (w *Writer) Write(b *column.Batch) error {
	w.hasRows = true
	w.rowSizes = spill.RowSizes(w.rowSizes, w.project(&w.scatter.stored, b))
	for from := 0; from < b.Len; {
		n, err := w.writeSome(b, from)
		if err != nil {
			return err
		}
		from += n
	}
	return nil
}

// writeSome returns how many of b's rows, from one on, it has taken.
func (w *Writer) writeSome(b *column.Batch, from int) (int, error) {
	if len(w.keys) == 0 {
		n, bytes := prefix(w.rowSizes[from:], w.sizes.step)
		return n, w.stream(b, from, from+n, bytes)
	}
	n, bytes := prefix(w.rowSizes[from:], w.sizes.staged/8)
	if !w.stage.isWanted {
		return n, w.hold(b, from, from+n, w.rowSizes)
	}
	w.addToStage(b, from, from+n, bytes)
	if w.stage.bytes < w.sizes.staged {
		return n, nil
	}
	return n, w.clearStage()
}

// prefix returns how many of some rows fit in so many bytes, but at least one, and their bytes.
func prefix(sizes []int64, most int64) (n int, bytes int64) {
	const mostRows = 32768
	for _, size := range sizes[:min(len(sizes), mostRows)] {
		if n > 0 && bytes+size > most {
			break
		}
		n++
		bytes += size
	}
	return n, bytes
}

func (w *Writer) Flush() error {
	if err := w.clearStage(); err != nil {
		return err
	}
	if w.Append {
		return w.endAll()
	}
	return w.drain(w.partitions, endGroup)
}

// Close gives a table with no rows one file, for its schema, unless it appends.
func (w *Writer) Close() error {
	defer w.Abort()
	if err := w.clearStage(); err != nil {
		return err
	}
	if !w.hasRows && !w.Append {
		if err := w.startFile(w.partitionAt(w.folderOf(nil, 0))); err != nil {
			return err
		}
	}
	return w.endAll()
}

// endAll ends every file, and forgets the partitions.
func (w *Writer) endAll() error {
	if err := w.drain(w.partitions, endFile); err != nil {
		return err
	}
	for _, p := range w.partitions {
		w.tags.first = max(w.tags.first, p.nextFile)
	}
	w.spelled = codes.Bytes{}
	w.spelled.Reset()
	w.byCode = nil
	w.byFolder = map[string]*partition{}
	w.partitions = nil
	w.total.index = 0
	return nil
}

func (w *Writer) Abort() {
	for _, p := range w.partitions {
		if p.out != nil {
			p.out.Abort()
		}
	}
	w.partitions = nil
	w.Model.Abort()
	w.spill.Remove()
	w.spill = nil
}
