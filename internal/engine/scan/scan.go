package scan

import (
	"context"
	"errors"
	"math"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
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
	at := &position{picker: picker{plan: p, listed: q.Groups, take: -1}, skip: q.Offset, take: math.MaxInt64}
	if q.Limit > 0 {
		at.take = q.Limit
	}
	if p.filter == nil { // the metadata tells which rows those are
		at.picker.skip, at.picker.take = at.skip, at.take
		at.skip = 0
	}
	for {
		s := &scan{plan: p, budget: budget, stats: stats, picker: at.picker, limited: p.filter != nil && q.Limit > 0}
		if err := s.run(ctx, at, yield); !errors.Is(err, format.ErrWrongIndex) {
			return err
		}
		budget = memory.NewBudget(t.MemoryLimit)
	}
}

// A position is how far the caller has got, so that another scan can go on from there.
type position struct {
	picker     picker // which gives the rows that are still to come
	skip, take int64  // of those that pass the filter
}

func (s *scan) run(ctx context.Context, at *position, yield func(*Batch) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	s.ctx = ctx
	s.changed.L = &s.mu
	defer s.stop(cancel)
	return s.deliver(at, yield)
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

// deliver yields the rows from at on, and advances it.
func (s *scan) deliver(at *position, yield func(*Batch) bool) error {
	var (
		out     Batch
		copies  []column.Vector
		n, done int // rows of out.step: in the last round, and in all rounds
	)
	for at.take > 0 {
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
		from := int(min(at.skip, int64(n)))
		rows := int(min(at.take, int64(n-from)))
		at.skip -= int64(from)
		at.take -= int64(rows)
		at.picker = u.picker
		at.picker.resumeAt = st.row(done+n-1) + 1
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
