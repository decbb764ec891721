package read

import (
	"sync"

	"github.com/colophon/colophon/internal/sys/memory"
)

const (
	smallChunk  = 16 << 10  // up to this size, a copy costs less than a system call
	maxAdjacent = 128 << 10 // the most that is read at once
	maxGap      = 512       // some writers put a copy of its metadata after each chunk
)

// adjacentChunks are small chunks that lie together and are wanted whole. The first of
// their readers to begin reads them all.
type adjacentChunks struct {
	start, end int64

	mu      sync.Mutex // guards the rest
	waiting int        // readers that have not begun
	buf     memory.Buffer
}

// joinAdjacent counts a reader of c among those that share a read, and returns them.
func (g *group) joinAdjacent(c *chunk) *adjacentChunks {
	if last := len(g.adjacent) - 1; last >= 0 {
		a := g.adjacent[last]
		if a.end <= c.start && c.start <= a.end+maxGap && c.end <= a.start+maxAdjacent {
			a.end = c.end
			a.waiting++
			return a
		}
	}
	a := &adjacentChunks{start: c.start, end: c.end, waiting: 1}
	g.adjacent = append(g.adjacent, a)
	return a
}

// fill gives the empty w the bytes of c. It leaves w empty if a read of c alone would do
// as well, or memory is short.
func (a *adjacentChunks) fill(w *window, c *chunk) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.waiting--
	if a.buf.B == nil {
		size := a.end - a.start
		if a.waiting == 0 || size > (w.env.Limit()-w.env.Used())/8 {
			return nil
		}
		if err := w.env.Alloc(&a.buf, size); err != nil {
			return nil // another reader has just taken the memory
		}
		if err := w.env.ReadAt(a.buf.B, a.start); err != nil {
			w.env.Free(&a.buf)
			return err
		}
	}
	err := w.env.Alloc(&w.buf, c.end-c.start)
	copy(w.buf.B, a.buf.B[c.start-a.start:])
	w.start = c.start
	if a.waiting == 0 {
		w.env.Free(&a.buf)
	}
	return err
}
