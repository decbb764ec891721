package folder

import (
	"cmp"
	"slices"

	"github.com/colophon/colophon/internal/table/spill"
)

// drainIdle starts a new epoch, and writes the partitions that got no rows in the last. Rows often
// come in the order of their keys, and those are then finished. One that proves not to be ends this.
func (w *Writer) drainIdle() error {
	var idle []*partition
	for _, p := range w.partitions {
		if p.lastUse < w.epoch && p.pending >= w.sizes.useful/16 && !w.revisits {
			p.wasIdle = true
			idle = append(idle, p)
		}
	}
	w.epoch++
	w.epochBytes = 0
	return w.drain(idle, endGroup)
}

// freeBlocks brings the blocks and the temporary file back within their limits.
func (w *Writer) freeBlocks() error {
	if w.total.memory <= w.sizes.held {
		return nil
	}
	// Taking the largest first makes the fewest groups and blocks.
	bySize := slices.Clone(w.partitions)
	slices.SortStableFunc(bySize, func(p, q *partition) int { return cmp.Compare(q.memory, p.memory) })
	var useful []*partition
	left := w.total.memory
	for _, p := range bySize {
		if left <= w.sizes.held-w.sizes.held/8 {
			break
		}
		left -= p.memory
		if p.pending >= w.sizes.useful {
			useful = append(useful, p)
		} else if err := w.spillBlocks(p); err != nil {
			return err
		}
	}
	// The file only grows, so once most of it has been read the rest is written too.
	if w.spill != nil && w.spill.Size() > 1<<30+4*w.total.spilledBytes {
		useful = w.partitions
	}
	return w.drain(useful, endGroup)
}

func (w *Writer) spillBlocks(p *partition) (err error) {
	if w.spill == nil {
		w.spill, err = spill.Create(cmp.Or(w.TempDir, w.place.Dir()), w.Encryption != nil)
		if err != nil {
			return err
		}
	}
	for _, b := range p.blocks {
		p.spilled = append(p.spilled, w.spill.Size())
		if err := w.spill.Write(b); err != nil {
			return err
		}
	}
	w.total.add(p.usage, -1)
	p.index += offsetBytes * int64(len(p.blocks))
	p.spilledBytes = p.pending
	w.dropBlocks(p)
	w.total.add(p.usage, 1)
	return nil
}

// offsetBytes is the place of a spilled block, in a slice that may be half empty.
const offsetBytes = 16
