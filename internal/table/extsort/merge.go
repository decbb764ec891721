package extsort

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/table/spill"
	"github.com/colophon/colophon/internal/vec"
)

// A run is the bytes of a spill file that hold some rows in order.
type run struct{ start, end int64 }

// A Source lends the next batch of some rows, which is not empty, until it is called again. At
// their end it returns nil.
type Source func() (*column.Batch, error)

// A cursor is a place in a source.
type cursor struct {
	chunk
	source   Source
	expanded *column.Batch // has the chunk's columns that the source gave with a dictionary
	index    int32
	slot     int
	words    []uint64 // all the keys of each row of the chunk
	ends     []int    // of each row's words
	key      []uint64 // of the row at slot
}

func newCursor(s column.Schema, source Source) *cursor {
	return &cursor{chunk: chunk{Batch: column.NewBatch(s)}, source: source, expanded: column.NewBatch(s)}
}

// before breaks ties by the order of the runs, which keeps the sort stable.
func (c *cursor) before(d *cursor) bool {
	order := slices.Compare(c.key, d.key)
	return order < 0 || order == 0 && c.index < d.index
}

// load moves to the first row of the next batch, and reports whether there is one.
func (c *cursor) load(keys []key) (bool, error) {
	b, err := c.source()
	if b == nil || err != nil {
		return false, err
	}
	c.expanded.Reset()
	c.Len = b.Len
	for i, v := range b.Columns {
		c.Columns[i] = v
		if hasDictionary(v) {
			vec.AppendRange(&c.expanded.Columns[i], &b.Columns[i], 0, b.Len, vec.Own)
			c.Columns[i] = c.expanded.Columns[i]
		}
	}
	c.prepare(keys)
	c.sizes = spill.RowSizes(c.sizes, c.Batch)
	c.words = c.words[:0]
	c.ends = c.ends[:0]
	for slot := range int32(c.Len) {
		for i := range keys {
			k := &keys[i]
			for depth, last := 0, false; !last; depth++ {
				w := k.word(&c.keys[i], slot, depth)
				c.words, last = append(c.words, w), k.last(w, depth)
			}
		}
		c.ends = append(c.ends, len(c.words))
	}
	c.slot, c.key = 0, c.words[:c.ends[0]]
	return true, nil
}

func hasDictionary(v column.Vector) bool {
	return v.Dict != nil || slices.ContainsFunc(v.Children, hasDictionary)
}

// advance moves to the next row of the batch, and reports whether there is one.
func (c *cursor) advance() bool {
	c.slot++
	if c.slot == c.Len {
		return false
	}
	c.key = c.words[c.ends[c.slot-1]:c.ends[c.slot]]
	return true
}

// FindRuns returns the lengths of the longest stretches of a source's rows that are in order. It
// stops reading, and returns nil, once there are more than most. s need have only the keys.
func FindRuns(s column.Schema, o Options, source Source, most int) ([]int64, error) {
	keys, err := resolveKeys(s, &o)
	if err != nil {
		return nil, err
	}
	c := newCursor(s, source)
	lengths := []int64{0}
	var last []uint64
	for {
		more, err := c.load(keys)
		if !more {
			return lengths, err
		}
		for ; more; more = c.advance() {
			if slices.Compare(c.key, last) < 0 {
				lengths = append(lengths, 0)
			}
			lengths[len(lengths)-1]++
			last = c.key
		}
		if len(lengths) > most {
			return nil, nil
		}
		last = slices.Clone(last)
	}
}

// mergeRuns emits the rows of some runs of the temporary file in order.
func (s *Sorter) mergeRuns(runs []run, emit func(*column.Batch) error) error {
	var reader spill.Reader
	sources := make([]Source, len(runs))
	for i, r := range runs {
		b := column.NewBatch(s.schema)
		sources[i] = func() (_ *column.Batch, err error) {
			if r.start == r.end {
				return nil, nil
			}
			r.start, err = reader.Read(s.file, b, r.start)
			return b, err
		}
	}
	return s.Merge(sources, emit)
}

// Merge lends emit the rows of sources, each of which is in order, and not those that were added.
// Rows that tie come in the order of the sources.
func (s *Sorter) Merge(sources []Source, emit func(*column.Batch) error) error {
	var heap []*cursor
	var chunks []*chunk
	for _, source := range sources {
		c := newCursor(s.schema, source)
		more, err := c.load(s.keys)
		if err != nil {
			return err
		}
		if more {
			c.index = int32(len(heap))
			heap, chunks = append(heap, c), append(chunks, &c.chunk)
		}
	}
	for i := len(heap)/2 - 1; i >= 0; i-- {
		siftDown(heap, i)
	}
	for size := int64(0); len(heap) > 0; siftDown(heap, 0) {
		c := heap[0]
		size += c.sizes[c.slot]
		if s.full(size) {
			if err := s.emitPicks(chunks, emit); err != nil {
				return err
			}
			size = c.sizes[c.slot]
		}
		s.picks = append(s.picks, pick{c.index, int32(c.slot)})
		if c.advance() {
			continue
		}
		// The batch is about to be overwritten.
		if err := s.emitPicks(chunks, emit); err != nil {
			return err
		}
		size = 0
		more, err := c.load(s.keys)
		if err != nil {
			return err
		}
		if !more {
			c.Batch = column.NewBatch(s.schema) // the source has taken its memory back
			heap[0], heap = heap[len(heap)-1], heap[:len(heap)-1]
		}
	}
	return nil
}

func siftDown(heap []*cursor, i int) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(heap[i]) {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}
