package extsort

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
)

// A run is the bytes of a spill file that hold some rows in order.
type run struct{ start, end int64 }

// A cursor is a place in a run.
type cursor struct {
	chunk
	index int32
	rest  run
	slot  int
	words []uint64 // all the keys of each row of the chunk
	ends  []int    // of each row's words
	key   []uint64 // of the row at slot
}

// before breaks ties by the order of the runs, which keeps the sort stable.
func (c *cursor) before(d *cursor) bool {
	order := slices.Compare(c.key, d.key)
	return order < 0 || order == 0 && c.index < d.index
}

// load reads the next block of c's run.
func (s *Sorter) load(c *cursor) (err error) {
	c.rest.start, err = s.file.read(c.Batch, c.rest.start)
	if err != nil {
		return err
	}
	c.prepare(s.keys)
	c.sizes = rowSizes(c.sizes, c.Batch)
	c.words = c.words[:0]
	c.ends = c.ends[:0]
	for slot := range int32(c.Len) {
		for i := range s.keys {
			k := &s.keys[i]
			for depth, last := 0, false; !last; depth++ {
				w := k.word(&c.keys[i], slot, depth)
				c.words, last = append(c.words, w), k.last(w, depth)
			}
		}
		c.ends = append(c.ends, len(c.words))
	}
	c.slot, c.key = 0, c.words[:c.ends[0]]
	return nil
}

// merge emits the rows of runs, none of which is empty, in order.
func (s *Sorter) merge(runs []run, emit func(*column.Batch) error) error {
	heap, chunks := make([]*cursor, len(runs)), make([]*chunk, len(runs))
	for i, r := range runs {
		c := &cursor{chunk: chunk{Batch: column.NewBatch(s.schema)}, index: int32(i), rest: r}
		if err := s.load(c); err != nil {
			return err
		}
		heap[i], chunks[i] = c, &c.chunk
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
		c.slot++
		if c.slot < c.Len {
			c.key = c.words[c.ends[c.slot-1]:c.ends[c.slot]]
			continue
		}
		// The block is about to be overwritten.
		err := s.emitPicks(chunks, emit)
		size = 0
		switch {
		case err != nil:
		case c.rest.start < c.rest.end:
			err = s.load(c)
		default:
			heap[0], heap = heap[len(heap)-1], heap[:len(heap)-1]
		}
		if err != nil {
			return err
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
