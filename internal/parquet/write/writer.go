// Package write writes Parquet files.
//
// Each leaf column has a chunk, which turns rows into levels and values, cuts
// them into pages, and holds the compressed pages until the row group ends.
// Where pages and groups end and how they are encoded depends on the rows alone,
// so the goroutines that do the work leave no trace in the file.
package write

import (
	"bufio"
	"cmp"
	"io"
	"math"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/sys/parallel"
)

// A Writer is a [format.Rewriter] and a [format.Encrypter] for Parquet.
//
// Invariants:
//   - Between calls, every chunk holds the same rows, which are those of the open row group.
//   - During a call a chunk belongs to one worker. A page that has ended may belong to a
//     deferred job, also between calls, until endGroup or Abort has waited for the workers.
//   - Only the caller's goroutine uses out, and so the io.Writer.
//
// A chunk's pages lie side by side (README.md, "File format"), so all of a group stays in
// memory until it ends. Its pages then leave at the rate at which the next group fills.
type Writer struct {
	given     format.WriteOptions
	options   format.WriteOptions // with the defaults
	tuning    tuning
	layout    *layout
	encryptor *encryptor // nil unless the file is encrypted
	workers   *parallel.Pool[scratch]
	buffers   *memory.Budget // for its pools; RowGroupBytes is the limit

	takesCopies bool
	sized       bool // the options set RowGroupBytes

	// run is the order of the rows that are being written, and runStart the row of the
	// open group at which it starts. order is that of the whole open group.
	run, order []parquet.SortingColumn
	runStart   int64

	chunks      []*chunk
	queue       []*chunk // the same, with the most work first
	rows, bytes int64    // of the open row group

	out        output
	footer     parquet.FileMetaData // but for the row groups
	groups     []groupRecord
	kept       int64 // bytes that stay until the file ends
	indexBytes int64 // of all the groups

	// These are set by Another.
	model *Writer
	file  io.Closer
}

// NewWriter starts a file. s has passed vec.CheckSchema.
func NewWriter(dst io.Writer, s column.Schema, o format.WriteOptions) (*Writer, error) {
	given := withinMemory(o)
	o = settle(given)
	y := newLayout(s)
	if err := y.configure(&o); err != nil {
		return nil, err
	}
	sorting, err := y.sortingColumns(&o)
	if err != nil {
		return nil, err
	}
	encryptor, err := newEncryptor(o.Encryption, y)
	if err != nil {
		return nil, err
	}
	w := &Writer{
		given: given, options: o, tuning: tuningFor(&o), layout: y, run: encryptor.publicOrder(sorting, y), encryptor: encryptor, takesCopies: takesCopies(&given), sized: given.RowGroupBytes > 0,
		buffers: memory.NewBudget(math.MaxInt64),
		footer:  newFooter(y, o.Lossy),
	}
	w.SetConcurrency(o.Concurrency)
	w.out = output{w: bufio.NewWriterSize(dst, outputBytes), buffers: w.buffers}
	if err := w.keep(int64(len(y.leaves)) * columnBytes); err != nil {
		return nil, err
	}
	for _, l := range y.leaves {
		l.forms = l.firstForms(&given)
		w.chunks = append(w.chunks, newChunk(w, l))
	}
	w.queue = slices.Clone(w.chunks)
	w.out.write([]byte(encryptor.magic()))
	return w, nil
}

// Extension ends the names of files.
const Extension = ".parquet"

// Another implements [format.FileWriter], as does SetConcurrency.
func (w *Writer) Another(create format.Creator, tag string) (format.FileWriter, error) {
	file, err := create("part-" + tag + Extension)
	if err != nil {
		return nil, err
	}
	other, err := NewWriter(file, w.layout.schema, w.given)
	if err != nil {
		return nil, err
	}
	other.model = w
	other.file = file
	other.inheritCategories()
	return other, nil
}

func (w *Writer) SetConcurrency(n int) {
	w.options.Concurrency = workersWithin(n, w.options.MemoryLimit)
	w.workers = parallel.NewPool(w.options.Concurrency, func() *scratch { return new(scratch) })
}

// Size implements [format.Writer].
func (w *Writer) Size() (stored, open int64) {
	const chunkRecordBytes = 100 // about, in the footer
	return w.out.offset + w.indexBytes + int64(len(w.groups))*int64(len(w.layout.leaves))*chunkRecordBytes, w.bytes
}

// NullOrder says that nulls come last.
func (*Writer) NullOrder() (first bool, text string) { return false, "" }

// Write adds the rows of b, which has passed vec.Check, and keeps no reference
// to it.
func (w *Writer) Write(b *column.Batch) error {
	// A large batch goes in steps, so that a dictionary is seen soon after it is full.
	step := max(4<<20, int64(len(w.chunks))*(64<<10))
	for from := 0; from < b.Len; {
		room := w.options.RowGroupBytes - w.bytes
		n, size := fit(b.Len-from, min(room, step), func(n int) (size int64) {
			for _, c := range w.chunks {
				c.load = c.leaf.extent(b, from, from+n)
				size += c.load
			}
			return size
		})
		if size <= room || w.rows == 0 {
			w.order = w.run
			if w.runStart > 0 {
				w.order = nil
			}
			w.rows, w.bytes = w.rows+int64(n), w.bytes+size
			unwritten := int64(float64(w.out.queued) * (1 - float64(size)/float64(max(room, size, 1))))
			err := w.eachChunk(size, unwritten, func(c *chunk, s *scratch) error { return c.write(b, from, from+n, s) })
			if err != nil {
				return err
			}
			from += n
		}
		full := from < b.Len && (room <= step || size > room)
		if full || w.dictionariesAreFull() {
			if err := w.nextGroup(); err != nil {
				return err
			}
		}
	}
	return nil
}

// eachChunk calls do for every chunk, in parallel if the job's size in bytes repays that,
// and returns the error of the first that fails. Meanwhile it writes the last row group,
// until so many bytes of it are unwritten.
func (w *Writer) eachChunk(size, unwritten int64, do func(*chunk, *scratch) error) error {
	const worthSharing = 64 << 10
	share := size >= worthSharing && w.options.Concurrency > 1
	if share {
		slices.SortFunc(w.queue, func(a, b *chunk) int { return cmp.Compare(b.load, a.load) })
	}
	first := 0 // the number of the first chunk's call; the caller takes call 0
	if w.out.queued > unwritten {
		first = 1
	}
	// The queue's order depends on the goroutines, and the error must not.
	_ = w.workers.Each(first+len(w.queue), share, func(i int, s *scratch) error {
		if i < first {
			w.out.drain(unwritten)
		} else {
			c := w.queue[i-first]
			c.err = do(c, s)
		}
		return nil
	})
	for _, c := range w.chunks {
		if c.err != nil {
			return fault.InColumn(c.err, c.leaf.name())
		}
	}
	return w.out.err
}

// nextGroup ends the row group. If there are workers to encode the next meanwhile, it
// leaves the writing for later.
func (w *Writer) nextGroup() error {
	if w.options.Concurrency == 1 {
		return w.Flush()
	}
	return w.endGroup()
}

// Flush ends the row group, if it has any rows, and writes all groups.
func (w *Writer) Flush() error {
	if err := w.endGroup(); err != nil {
		return err
	}
	return w.out.flush()
}

// Close writes the last row group, the page indexes and the footer.
func (w *Writer) Close() error {
	defer w.Abort()
	if err := w.Flush(); err != nil {
		return err
	}
	if err := w.setMetadata(); err != nil {
		return err
	}
	if err := w.writeFooter(); err != nil {
		return err
	}
	if err := w.out.flush(); err != nil || w.file == nil {
		return err
	}
	return w.file.Close()
}

// Abort waits for the writer's goroutines, and drops what is buffered.
func (w *Writer) Abort() {
	w.workers.Wait()
	for _, c := range w.chunks {
		c.freePages()
	}
	w.out.discard()
	w.chunks = nil
	w.queue = nil
	w.rows = 0
}
