// Package extsort sorts rows of any number, stably, within a memory limit.
//
// Rows are held as they came, in chunks, and only references to them are sorted,
// by radix. At the limit they are written in order to a temporary file as a run,
// and the runs are merged at the end. Rows that come in a few sorted runs can be merged
// from where they are.
package extsort

import (
	"context"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/table/spill"
	"github.com/colophon/colophon/internal/vec"
)

// Options say how to sort.
type Options struct {
	// By has the paths of the columns to sort by, most significant first. The order is that
	// of vec.Comparer, or for the paths in Descending its reverse, with nulls last.
	By         []string
	Descending map[string]bool
	// In a column that ascends, NullsFirst puts nulls first. NullText, if not empty, is what
	// a null compares as in such a column of text.
	NullsFirst bool
	NullText   string

	MemoryLimit int64
	Concurrency int    // at least 1
	Dir         string // for temporary files; "" means the system's
	Encrypt     bool   // temporary files, under a key that is never stored
}

const (
	leastMemory = 64 << 10
	chunkRows   = 1 << 16
	blockRows   = 4096 // in a batch of sorted rows
	mostFanIn   = 64
)

// A Sorter takes all of a table's rows, and then gives them in order. After an
// error, only Reset may be called.
type Sorter struct {
	Options
	schema     column.Schema
	keys       []key
	blockBytes int64 // about the most in a batch of sorted rows

	chunks []*chunk
	spare  []*chunk
	held   int64 // bytes of chunks, and of the means to sort them
	sizes  []int64
	added  int64 // bytes of all the rows

	radix radix
	out   *column.Batch
	picks []pick

	file *spill.File
	runs []run
}

// A chunk is some rows, and their keys.
type chunk struct {
	*column.Batch
	sizes []int64 // of each row, in bytes
	bytes int64   // their sum
	keys  []keyColumn
	order []pick // its own rows, sorted
}

// A pick is a row of a chunk.
type pick struct{ chunk, slot int32 }

// New returns a sorter of rows of s, which has passed vec.CheckSchema.
func New(s column.Schema, o Options) (*Sorter, error) {
	keys, err := resolveKeys(s, &o)
	if err != nil {
		return nil, err
	}
	o.MemoryLimit = max(o.MemoryLimit, leastMemory)
	blockBytes := min(max(o.MemoryLimit/(4*mostFanIn), 4<<10), 1<<20)
	return &Sorter{Options: o, schema: s, keys: keys, blockBytes: blockBytes, out: column.NewBatch(s)}, nil
}

// Add copies the rows of b, which has passed a vec.Checker.
func (s *Sorter) Add(b *column.Batch) error {
	// Besides its values a row has a size, a pick, two entries and a word for each key.
	overhead := int64(8 + 8 + 2*16 + 9*len(s.keys))
	// Chunks grow by appending, so they hold more memory than they use.
	limit, chunkBytes := s.MemoryLimit/4*3, 4*s.blockBytes
	s.sizes = spill.RowSizes(s.sizes, b)
	for from, to := 0, 0; from < b.Len; from = to {
		if s.held > 0 && s.held+s.sizes[from]+overhead > limit {
			if err := s.writeRun(); err != nil {
				return err
			}
		}
		c := s.chunkFor(s.sizes[from], chunkBytes)
		for ; to < b.Len && c.Len < chunkRows && (to == from || s.held < limit && c.bytes+s.sizes[to] <= chunkBytes); to++ {
			c.Len++
			c.bytes += s.sizes[to]
			s.added += s.sizes[to]
			s.held += s.sizes[to] + overhead
		}
		c.sizes = append(c.sizes, s.sizes[from:to]...)
		for i := range c.Columns {
			vec.AppendRange(&c.Columns[i], &b.Columns[i], from, to, vec.Own)
		}
	}
	return nil
}

// Size returns the bytes of the rows that have been added.
func (s *Sorter) Size() int64 { return s.added }

// chunkFor returns the last chunk, or a new one if that has no room for a row.
func (s *Sorter) chunkFor(rowBytes, chunkBytes int64) *chunk {
	var last *chunk
	if n := len(s.chunks); n > 0 {
		last = s.chunks[n-1]
		if last.Len < chunkRows && last.bytes+rowBytes <= chunkBytes {
			return last
		}
	}
	c := new(chunk)
	if n := len(s.spare); n > 0 {
		c, s.spare[n-1], s.spare = s.spare[n-1], nil, s.spare[:n-1]
		c.Reset()
		c.sizes, c.bytes = c.sizes[:0], 0
	} else if c.Batch = column.NewBatch(s.schema); last != nil && last.bytes <= chunkBytes {
		c.sizes = make([]int64, 0, last.Len+last.Len/64)
		for i := range c.Columns {
			spill.Reserve(&c.Columns[i], &last.Columns[i], 1)
		}
	}
	s.chunks = append(s.chunks, c)
	return c
}

// drain emits the chunks' rows in order.
func (s *Sorter) drain(emit func(*column.Batch) error) error {
	entries := s.radix.sort(s.keys, s.chunks)
	s.arrange(entries)
	var size int64
	for _, e := range entries {
		n := s.chunks[e.chunk].sizes[e.slot]
		if s.full(size + n) {
			if err := s.emitPicks(s.chunks, emit); err != nil {
				return err
			}
			size = 0
		}
		s.picks, size = append(s.picks, e.pick), size+n
	}
	return s.emitPicks(s.chunks, emit)
}

// arrange puts each chunk's own rows in order, and changes entries to match. A
// chunk's column fits the processor's cache, and all the chunks are then read
// from front to back, so copying twice is faster than once at random.
func (s *Sorter) arrange(entries []entry) {
	for _, c := range s.chunks {
		c.order = slices.Grow(c.order[:0], c.Len)
	}
	for i := range entries {
		e := &entries[i]
		c := s.chunks[e.chunk]
		c.order, e.slot = append(c.order, pick{slot: e.slot}), int32(len(c.order))
	}
	arranged, sizes := column.NewBatch(s.schema), []int64(nil)
	for i, c := range s.chunks {
		if slices.IsSortedFunc(c.order, func(a, b pick) int { return int(a.slot - b.slot) }) {
			continue
		}
		arranged.Reset()
		for k := range c.Columns {
			spill.Reserve(&arranged.Columns[k], &c.Columns[k], 1)
		}
		s.gather(arranged, s.chunks[i:i+1], c.order)
		sizes = vec.Resize(sizes, c.Len)
		for k, p := range c.order {
			sizes[k] = c.sizes[p.slot]
		}
		copy(c.sizes, sizes)
		c.Batch, arranged = arranged, c.Batch
	}
}

// full reports whether the picks must be emitted before a row that would bring
// them to that size.
func (s *Sorter) full(size int64) bool { return len(s.picks) == blockRows || size > s.blockBytes }

// writeRun writes the chunks as a run.
func (s *Sorter) writeRun() (err error) {
	if s.file == nil {
		s.file, err = spill.Create(s.Dir, s.Encrypt)
		if err != nil {
			return err
		}
	}
	start := s.file.Size()
	err = s.drain(s.file.Write)
	s.runs = append(s.runs, run{start, s.file.Size()})
	s.spare = s.spare[:0]
	for _, c := range s.chunks {
		// Memory is kept only where it was well used, so that it cannot pile up.
		if spill.Capacity(c.Columns) <= c.bytes+c.bytes/4 && c.bytes <= 4*s.blockBytes {
			s.spare = append(s.spare, c)
		}
	}
	clear(s.chunks)
	s.chunks, s.held = s.chunks[:0], 0
	return err
}

// Finish lends emit all the rows, in order.
func (s *Sorter) Finish(ctx context.Context, emit func(*column.Batch) error) error {
	emit = cancellable(ctx, emit)
	if s.file == nil {
		return s.drain(emit)
	}
	if err := s.writeRun(); err != nil {
		return err
	}
	s.chunks = nil
	s.spare = nil
	s.radix = radix{}
	// Each run that is being merged holds a block, its keys and its sizes.
	fanIn := int(min(max(s.MemoryLimit/(3*s.file.Largest()), 2), mostFanIn))
	for len(s.runs) > fanIn {
		if err := s.mergePass(ctx, fanIn); err != nil {
			return err
		}
	}
	return s.mergeRuns(s.runs, emit)
}

// mergePass merges each fanIn runs into one, in a new file.
func (s *Sorter) mergePass(ctx context.Context, fanIn int) error {
	next, err := spill.Create(s.Dir, s.Encrypt)
	if err != nil {
		return err
	}
	var merged []run
	for rest := s.runs; len(rest) > 0 && err == nil; rest = rest[min(fanIn, len(rest)):] {
		start := next.Size()
		err = s.mergeRuns(rest[:min(fanIn, len(rest))], cancellable(ctx, next.Write))
		merged = append(merged, run{start, next.Size()})
	}
	s.file.Remove()
	s.file, s.runs = next, merged
	return err
}

func cancellable(ctx context.Context, emit func(*column.Batch) error) func(*column.Batch) error {
	return func(b *column.Batch) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return emit(b)
	}
}

// Reset removes the temporary file, and lets go of the rows.
func (s *Sorter) Reset() {
	s.file.Remove()
	*s = Sorter{Options: s.Options, schema: s.schema, keys: s.keys, blockBytes: s.blockBytes, out: column.NewBatch(s.schema)}
}
