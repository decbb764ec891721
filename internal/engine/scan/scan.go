// Package scan runs queries on the files of a table, whatever their format.
//
// A unit is one group of one file that the filter's bounds could not rule out. A step is
// up to a batch of a unit's rows. A lane is one column of a unit, which decodes the steps
// into pieces; the lead lane goes first, and chooses each step's rows by evaluating the
// filter. A batch is cut from the first piece of each lane.
//
//	lead      step 0 | step 1 | step 2 | step 3
//	lane a    piece  | piece  | piece
//	lane b    p.| p. | piece                     pages of b, loaded ahead: [ ] [ ] [ ]
//	batches   0 | 1  | 2
//
// Workers take the lane that is furthest behind. A lane is one goroutine's work at a time,
// so a slow one offers its next pages to the others. When those are taken too, workers go
// on to later units, as far as a window of bytes allows.
package scan

import (
	"context"
	"errors"
	"math"

	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
)

// Run passes the query's rows to yield in order, until yield returns false. A
// batch has at least one row, and is lent until yield returns. By the time Run
// returns, its goroutines have ended and stats is complete.
func (t *Table) Run(ctx context.Context, q Query, stats *Stats, yield func(*Batch) bool) error {
	p, err := newPlan(t, &q, stats)
	if err != nil {
		return err
	}
	p.announce(ctx, q)
	return p.start(q).run(ctx, t.Concurrency, q.Prepare, yield)
}

// A position is how far the batches have got, so that another scan can go on from there.
type position struct {
	picker     picker // which gives the rows that are still to come
	skip, take int64  // of those that pass the filter

	turns chan struct{} // if not nil, a scan needs a place in it to decode
}

func (p *plan) start(q Query) *position {
	at := &position{picker: picker{plan: p, listed: q.Groups, take: -1}, skip: q.Offset, take: math.MaxInt64}
	if q.Limit > 0 {
		at.take = q.Limit
	}
	if p.filter == nil { // the metadata tells which rows those are
		at.picker.skip, at.picker.take = at.skip, at.take
		at.skip = 0
	}
	return at
}

// run yields the rows from at on, and advances it. It starts afresh where an index was
// wrong, and with fewer workers where they may have taken too much.
func (at *position) run(ctx context.Context, workers int, prepare func(int, *Batch), yield func(*Batch) bool) error {
	for {
		s := newScan(at, workers, prepare)
		err := s.run(ctx, yield)
		switch {
		case errors.Is(err, format.ErrWrongIndex):
		case isShortage(err) && s.shared.Load():
			workers /= 2
		default:
			return err
		}
	}
}

// isShortage reports whether fewer workers might not have met err.
func isShortage(err error) bool {
	return errors.Is(err, fault.ErrLimit) || fault.IsOutOfFiles(err)
}

// windowOf returns the memory within which that many workers run ahead.
func windowOf(workers int, budget *memory.Budget) int64 {
	return min(32<<20+16<<20*int64(min(workers, maxWorkers)), budget.Limit()/2)
}

func (s *scan) run(ctx context.Context, yield func(*Batch) bool) error {
	s.ctx, s.cancel = context.WithCancel(ctx)
	defer s.stop()
	if s.at.turns != nil {
		if err := s.awaitTurn(); err != nil {
			return err
		}
		defer func() { <-s.at.turns }()
	}
	var b *Batch
	for {
		var err error
		b, err = s.await(b)
		if b == nil {
			return err
		}
		s.noteBatch(b)
		switch {
		case b.step == nil:
			s.close(b.unit)
			b.unit = nil
		case b.Len > 0:
			s.stats.RowsReturned.Add(int64(b.Len))
			if s.prepare == nil {
				b.build()
			}
			if !yield(b) {
				return nil
			}
		}
	}
}

// stop ends the workers, and gives back all that the scan holds.
func (s *scan) stop() {
	s.cancel()
	s.mu.Lock()
	s.stopped = true
	s.wakeWorker.Broadcast()
	s.mu.Unlock()
	defer s.release() // even if Wait passes on a worker's panic
	s.running.Wait()
}

func (s *scan) release() {
	for s.out.len() > 0 {
		if b := s.out.first(); b.step == nil && b.unit != nil {
			s.close(b.unit)
		}
		s.retire()
	}
	for _, u := range append(s.units.all(), s.prefetched...) {
		s.close(u)
		for i := range u.lanes {
			s.discard(&u.lanes[i].ready)
		}
	}
	for c := range s.free {
		s.discard(&s.free[c])
	}
}

func (s *scan) discard(l *pieces) {
	for l.first != nil {
		p := l.pop()
		s.budget.Release(p.charged)
		p.recycle()
	}
}
