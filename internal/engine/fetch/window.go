package fetch

import (
	"slices"
	"sync"

	"github.com/colophon/colophon/internal/sys/memory"
)

const (
	margin     = 16 << 10 // read on each side of a small read, for the indexes beside it
	maxWindows = 8
)

// windows serve reads that nobody announced. They keep what lies around the
// latest few, and read further ahead each time that one is read to its end.
type windows struct {
	mu   sync.Mutex
	kept []window // the latest last
}

type window struct {
	memory.Buffer
	start, ahead int64
}

func (w *windows) readAt(p *Planner, dst []byte, off int64) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	next := window{start: max(0, off-margin), ahead: margin}
	for i := len(w.kept) - 1; i >= 0; i-- {
		old := w.kept[i]
		if off < old.start || off > old.start+int64(len(old.B)) {
			continue
		}
		n := copy(dst, old.B[off-old.start:])
		dst, off = dst[n:], off+int64(n)
		if len(dst) == 0 {
			return nil
		}
		next.start, next.ahead = off, min(4*old.ahead, largeBlock, p.allowance/maxWindows)
		w.drop(p.budget, i)
		break
	}
	if len(w.kept) == maxWindows {
		w.drop(p.budget, 0)
	}
	end := off + int64(len(dst))
	size := end + min(next.ahead, p.Size()-end) - next.start
	if size > p.allowance/4 || !p.alloc(&next.Buffer, size) {
		return p.Direct.ReadAt(dst, off)
	}
	if err := p.Direct.ReadAt(next.B, next.start); err != nil {
		p.budget.Free(&next.Buffer)
		return err
	}
	copy(dst, next.B[off-next.start:])
	w.kept = append(w.kept, next)
	return nil
}

func (w *windows) drop(budget *memory.Budget, i int) {
	budget.Free(&w.kept[i].Buffer)
	w.kept = slices.Delete(w.kept, i, i+1)
}

func (w *windows) free(budget *memory.Budget) {
	for len(w.kept) > 0 {
		w.drop(budget, 0)
	}
}
