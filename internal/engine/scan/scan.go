package scan

import (
	"context"
	"math"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
)

// A Batch is rows of the result, and where they came from.
type Batch struct {
	column.Batch
	unit  *unit
	step  *step
	first int // of the step's rows
}

// Locate returns the file that row i came from, and its number there.
func (b *Batch) Locate(i int) (file string, row int64) {
	for group := range b.unit.index {
		row += b.unit.part.Rows(group)
	}
	return b.unit.part.Name(), row + b.step.row(b.first+i)
}

// Run passes the query's rows to yield in order, until yield returns false. A
// batch has at least one row, and is lent until yield returns. By the time Run
// returns, its goroutines have ended and stats is complete.
func (t *Table) Run(ctx context.Context, q Query, stats *Stats, yield func(*Batch) bool) error {
	budget := memory.NewBudget(t.MemoryLimit)
	p, err := newPlan(t, &q, budget)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	s := &scan{plan: p, ctx: ctx, budget: budget, stats: stats, picker: picker{plan: p, listed: q.Groups, take: -1}}
	s.changed.L = &s.mu
	defer s.stop(cancel)

	skip, take := q.Offset, int64(math.MaxInt64)
	if q.Limit > 0 {
		take = q.Limit
	}
	s.limited = p.filter != nil && q.Limit > 0
	if p.filter == nil { // the metadata tells which rows those are
		s.picker.skip = skip
		s.picker.take = take
		skip = 0
	}
	return s.deliver(skip, take, yield)
}

func (s *scan) stop(cancel context.CancelFunc) {
	cancel()
	s.mu.Lock()
	s.stopped = true
	s.changed.Broadcast()
	s.mu.Unlock()
	s.workers.Wait()
	for _, u := range append(s.units, s.prefetched...) {
		s.close(u)
	}
}

// deliver passes over skip rows, and then yields up to take.
func (s *scan) deliver(skip, take int64, yield func(*Batch) bool) error {
	var (
		out     Batch
		copies  []column.Vector
		n, done int // rows of out.step: in the last round, and in all rounds
	)
	for take > 0 {
		s.mu.Lock()
		if out.step != nil {
			done = s.advance(out.unit, out.step, done, n)
		}
		u, st, err := s.await()
		s.mu.Unlock()
		if st == nil {
			return err
		}
		var whole bool
		n, whole, err = st.available(done)
		if err != nil {
			return err
		}
		from := int(min(skip, int64(n)))
		rows := int(min(take, int64(n-from)))
		skip, take = skip-int64(from), take-int64(rows)
		out = Batch{Batch: column.Batch{Len: rows, Columns: st.batch.Columns}, unit: u, step: st, first: done + from}
		if rows == 0 {
			continue
		}
		if !whole || rows < n {
			copies = st.copyRows(copies, from, rows)
			out.Columns = copies
		}
		s.stats.RowsReturned += int64(rows)
		if !yield(&out) {
			break
		}
	}
	return nil
}

// available returns how many rows after the first done every column has ready,
// and whether those are all that the vectors hold.
func (st *step) available(done int) (n int, whole bool, err error) {
	n, longest := st.n-done, 0
	for c := range st.cells {
		if err := st.cells[c].err; err != nil {
			return 0, false, err
		}
		length := st.batch.Columns[c].Len
		n, longest = min(n, length-st.cells[c].used), max(longest, length)
	}
	return n, longest <= n, nil
}

// copyRows returns vectors of n of the available rows, in the memory of dst.
func (st *step) copyRows(dst []column.Vector, from, n int) []column.Vector {
	dst = vec.Resize(dst, len(st.cells))
	for c := range dst {
		v, start := &st.batch.Columns[c], st.cells[c].used+from
		dst[c].Reset(v.Type)
		vec.AppendRange(&dst[c], v, start, start+n, vec.Share)
	}
	return dst
}
