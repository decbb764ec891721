package scan

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
)

const (
	// soloValues is how much the caller decodes alone. Workers would cost a
	// lookup more than they save.
	soloValues = 1 << 16
	maxWorkers = 1024
	// aheadBytes is the memory in use past which no further unit is opened early.
	aheadBytes = 28 << 20
)

// A scan is a running query. The caller's goroutine is one of its workers.
//
// Whenever mu is free:
//   - A lane is busy exactly if it is in the queue or being run, so one goroutine at a
//     time uses its reader. Whoever makes a lane runnable calls wake.
//   - In each unit, taken <= made <= taken+len(steps). The steps between the two are
//     under way, which bounds the memory, and only the caller advances taken.
//   - A step's pending counts its cells that are not ready. A lane writes a vector only
//     while its cell is not ready, and the caller reads it only while pending is 0.
//   - units and then prefetched are in the table's order. The caller takes only from
//     units[0], and meets an error where it lies among the rows.
//
// Nobody decodes or reads with mu held. A goroutine waits only if the queue is empty,
// and each change that could give it work broadcasts, so the caller alone can finish
// the scan.
type scan struct {
	*plan
	ctx    context.Context
	budget *memory.Budget
	stats  *Stats

	limited bool // by a limit that only the filter can locate

	speculations, hits atomic.Int64 // units that were fetched before any row had passed the filter, and units that had rows

	mu         sync.Mutex
	changed    sync.Cond // there is a lane to run, a step to take, or a stop
	picker     picker
	picked     bool    // the picker has no more
	units      []*unit // open, in order
	prefetched []*unit // being opened ahead of their turn
	opens      int64   // of units on a slow source
	queue      queue   // lanes that can run
	free       []*step
	values     int64 // decoded so far
	started    bool  // the other workers
	stopped    bool
	workers    sync.WaitGroup
}

// A queue is lanes, first in and first out.
type queue struct {
	lanes []*lane
	head  int
}

func (q *queue) push(l *lane) {
	if q.head > 0 && len(q.lanes) == cap(q.lanes) {
		q.lanes, q.head = q.lanes[:copy(q.lanes, q.lanes[q.head:])], 0
	}
	q.lanes = append(q.lanes, l)
}

func (q *queue) pop() *lane {
	if q.head == len(q.lanes) {
		return nil
	}
	q.head++
	return q.lanes[q.head-1]
}

// The methods below are called with s.mu held.

func (u *unit) stepAt(i int) *step { return u.steps[i%len(u.steps)] }

// runnable reports whether l has work.
func (l *lane) runnable() bool {
	u := l.unit
	if l.column < 0 {
		return !u.finished && u.made-u.taken < len(u.steps)
	}
	return l.step < u.made && !u.stepAt(l.step).cells[l.column].ready
}

// wake queues l if it has work and nobody is doing it.
func (s *scan) wake(l *lane) {
	if !l.busy && l.runnable() {
		l.busy = true
		s.queue.push(l)
		s.changed.Broadcast()
	}
}

// addUnit opens the next unit, if there is one.
func (s *scan) addUnit() bool {
	u := s.nextUnit()
	s.picked = u == nil
	if s.picked {
		return false
	}
	u.lead = lane{unit: u, column: -1}
	u.steps = make([]*step, s.stepsAhead)
	u.finished = u.err != nil
	s.units = append(s.units, u)
	s.wake(&u.lead)
	return true
}

// mayOpenEarly reports whether an idle worker should start on a further unit.
func (s *scan) mayOpenEarly() bool {
	n := len(s.units)
	return s.started && !s.picked && n > 0 && n < 2*s.Concurrency && s.units[n-1].warm &&
		s.budget.Used() < min(aheadBytes, s.budget.Limit()/4)
}

// work runs one lane until it has nothing to do, or else waits for a change.
func (s *scan) work() {
	l := s.queue.pop()
	if l == nil {
		if !s.mayOpenEarly() {
			s.changed.Wait()
		} else {
			s.addUnit()
		}
		return
	}
	for range s.stepsAhead {
		if l.column < 0 {
			s.runLead(l.unit)
		} else {
			s.runLane(l)
		}
		if s.stopped || !l.runnable() {
			break
		}
	}
	l.busy = false
	s.wake(l)
	if !s.started && s.Concurrency > 1 && s.values > soloValues {
		s.started = true
		for range min(s.Concurrency, maxWorkers) - 1 {
			s.workers.Go(s.serve)
		}
	}
}

func (s *scan) serve() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !s.stopped {
		s.work()
	}
}

func (s *scan) newStep() *step {
	if n := len(s.free) - 1; n >= 0 {
		st := s.free[n]
		s.free = s.free[:n]
		return st
	}
	return &step{batch: column.Batch{Columns: make([]column.Vector, len(s.columns))}, cells: make([]cell, len(s.columns))}
}

func (s *scan) runLead(u *unit) {
	st := s.newStep()
	first := u.lead.step == 0
	lanes := u.lanes
	u.lead.step++
	s.mu.Unlock()
	var err error
	if first {
		lanes, err = s.openOnce(u)
	}
	more, scanned := false, u.scanned
	if err == nil {
		err = s.ctx.Err()
	}
	if err == nil {
		more, err = s.choose(u, st)
	}
	s.mu.Lock()

	s.values += (u.scanned - scanned) * int64(len(s.tested))
	if u.planner != nil {
		s.values += soloValues // waiting for the source is work too
	}
	u.lanes = lanes
	u.finished = !more || err != nil
	u.err = fault.InFile(err, u.part.Name())
	if err != nil || st.n == 0 {
		s.free, u.warm = append(s.free, st), u.warm || u.made == 0
		s.changed.Broadcast()
		return
	}
	for c := range st.cells {
		st.cells[c].ready, st.cells[c].used = s.shared[c] >= 0, 0
	}
	u.steps[u.made%len(u.steps)] = st
	u.made++
	if u.made == 1 {
		s.hits.Add(1)
	}
	st.pending = len(lanes)
	if st.pending == 0 {
		u.warm = true
		s.changed.Broadcast()
	}
	for i := range lanes {
		s.wake(&lanes[i])
	}
}

func (s *scan) runLane(l *lane) {
	u := l.unit
	st := u.stepAt(l.step)
	s.mu.Unlock()
	err := s.fill(l, st)
	s.mu.Lock()

	c := &st.cells[l.column]
	c.ready = true
	c.used = 0
	c.err = err
	s.values += int64(st.n)
	if err == nil && l.done == st.n {
		l.step, l.done = l.step+1, 0
	}
	st.pending--
	if st.pending == 0 {
		u.warm = true
		s.changed.Broadcast()
	}
}

// await returns the first step that the caller has not finished with, once all
// its cells are ready. It returns nil at the end.
func (s *scan) await() (*unit, *step, error) {
	for {
		if err := s.ctx.Err(); err != nil {
			return nil, nil, err
		}
		if len(s.units) == 0 && (s.picked || !s.addUnit()) {
			return nil, nil, nil
		}
		switch u := s.units[0]; {
		case u.taken < u.made && u.stepAt(u.taken).pending == 0:
			return u, u.stepAt(u.taken), nil
		case u.taken < u.made || !u.finished:
			s.work()
		case u.err != nil:
			return nil, nil, u.err
		default:
			s.units = s.units[:copy(s.units, s.units[1:])]
			s.mu.Unlock()
			s.close(u)
			s.mu.Lock()
			s.changed.Broadcast()
		}
	}
}

// advance records that the caller has had n rows of st after the first done. It
// returns how many rows the caller has had of the step that comes up next.
func (s *scan) advance(u *unit, st *step, done, n int) int {
	if done+n == st.n {
		u.taken++
		s.free = append(s.free, st)
		s.wake(&u.lead)
		return 0
	}
	for c := range st.cells {
		st.cells[c].used += n
	}
	for i := range u.lanes {
		l := &u.lanes[i]
		if c := &st.cells[l.column]; c.used == st.batch.Columns[l.column].Len {
			c.ready = false
			st.pending++
			s.wake(l)
		}
	}
	return done + n
}
