package scan

import (
	"container/heap"
	"context"
	"sync"
	"sync/atomic"

	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/parallel"
)

const (
	// soloBytes is how much the caller decodes alone. Workers would cost a
	// lookup more than they save.
	soloBytes  = 256 << 10
	maxWorkers = 1024
	// nearBytes is about how much each worker decodes ahead while it stays in the caches.
	nearBytes = 2 << 20
)

// A scan is a running query. The caller's goroutine is worker 0.
//
// Whenever mu is free:
//   - A lane is busy exactly if it is in the heap or being run, so one goroutine at a
//     time uses its reader. Whoever gives a lane work calls wake.
//   - out, units and prefetched are in the table's order. Batches are cut only from the
//     first unit, so an error comes after the rows before it, and at is exact.
//   - A lane that the next batch lacks is at the top of the heap unless it is running, and
//     no window holds it back. So the caller alone can finish the scan.
//
// Nobody decodes or reads with mu held.
type scan struct {
	*plan
	ctx     context.Context
	cancel  context.CancelFunc
	prepare func(worker int, b *Batch)
	workers int
	shared  atomic.Bool // other workers may start
	reached int64       // the rows of the caller's group that count as done

	// Workers run ahead by near bytes of pieces, and by far if the caller is starved. They
	// take no further memory for pages and units beyond the window.
	near, far, window int64

	speculated, hits atomic.Int64 // bytes that were fetched before any row had passed the filter, and units that had rows

	mu         sync.Mutex
	at         *position
	picker     picker
	picked     bool          // the picker has no more
	units      queue[*unit]  // open, and not yet cut into batches
	prefetched []*unit       // being opened ahead of their turn
	numbered   int           // units so far
	opens      int64         // of units on a slow source
	cold       int64         // units that have not yet taken their memory
	unitBytes  int64         // what the first one took
	lanes      laneHeap      // that can run
	out        queue[*Batch] // cut, and not yet retired
	maxOut     int
	unprepared queue[*Batch]
	ended      bool // no batch will follow those in out
	err        error
	buffered   int64   // bytes in pieces and steps
	decoded    int64   // bytes so far
	rowBytes   float64 // in the pieces of the latest batches, for each row of their group

	free        []pieces // for each column
	freeSteps   *step
	freeBatches []*Batch

	wakeCaller, wakeWorker sync.Cond
	callerWaits            bool
	started, idle          int // of the other workers
	stopped                bool
	running                parallel.Group
}

func newScan(at *position, workers int, prepare func(int, *Batch)) *scan {
	s := &scan{plan: at.picker.plan, prepare: prepare, workers: min(workers, maxWorkers), at: at, picker: at.picker, maxOut: 1}
	s.window = windowOf(s.Concurrency, s.budget)
	s.far = s.window / 8 * 7
	s.free = make([]pieces, len(s.columns))
	s.wakeCaller.L, s.wakeWorker.L = &s.mu, &s.mu
	s.ended = at.take == 0
	return s
}

// await retires the batch that the caller has had, if any, and works until the next is
// ready. It returns nil at the end.
func (s *scan) await(had *Batch) (*Batch, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if had != nil {
		s.retire()
	}
	for {
		s.assemble()
		switch err := s.ctx.Err(); {
		case s.ended && s.out.len() == 0:
			return nil, s.err
		case err != nil:
			return nil, err
		case s.out.len() > 0 && s.out.first().isReady:
			s.recruit()
			return s.out.first(), nil
		case !s.work(0):
			s.callerWaits = true
			s.wakeCaller.Wait()
		}
	}
}

func (s *scan) serve(worker int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !s.stopped {
		s.assemble()
		if !s.work(worker) {
			s.recruit()
			s.idle++
			s.wakeWorker.Wait()
		}
	}
}

// abort ends the caller's wait for a worker that has panicked.
func (s *scan) abort() {
	s.cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = true
	s.wakeCaller.Signal()
}

// A unit's helpers are the scan's workers.
type helpers struct {
	*scan
	unit *unit
}

func (h helpers) Spare() (workers int, bytes int64) {
	if !h.shared.Load() {
		return 1, 0
	}
	return h.workers, h.window - h.budget.Used()
}

func (h helpers) Offer(j *format.Job) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.unit.hasPages() // which drops those that are done
	h.unit.pages.push(j)
	h.recruit()
}

// The methods below are called with s.mu held.

// A task is a kind of work, in order of urgency.
type task int

const (
	noTask task = iota
	prepareBatch
	runLane
	loadPage
	openUnit
)

// nextTask returns what a free worker should do and, for a page, in which unit.
func (s *scan) nextTask() (task, *unit) {
	switch {
	case s.unprepared.len() > 0:
		return prepareBatch, nil
	case s.ended:
		return noTask, nil
	case len(s.lanes) > 0 && s.isUrgent(s.lanes[0]):
		return runLane, nil
	case s.units.len() == 0 && s.out.len() == 0:
		return openUnit, nil
	case !s.shared.Load():
		return noTask, nil
	}
	room := s.window - s.budget.Used()
	for i, u := range s.units.all() {
		if u.hasPages() && (room > s.window/16 || i == 0 && room > 0) {
			return loadPage, u
		}
	}
	isStarved := s.units.len() == 0 || !s.units.first().canCut()
	switch {
	case s.buffered >= s.near && !isStarved, s.buffered >= s.far:
	case len(s.lanes) > 0:
		return runLane, nil
	case s.mayOpen(room):
		return openUnit, nil
	}
	return noTask, nil
}

// mayOpen reports whether there is room for one more unit. Those after the first should fit
// whole, or they would share the window and all stall early.
func (s *scan) mayOpen(room int64) bool {
	n := s.units.len()
	if s.picked || s.unitBytes == 0 || n >= 2*s.workers || (s.cold+1)*s.unitBytes >= room {
		return false
	}
	if n < 2 {
		return true
	}
	last := s.units.all()[n-1]
	return float64(n-1)*float64(last.part.Rows(last.index))*s.rowBytes < float64(s.far)
}

// isUrgent reports whether l goes before the loading of pages. It does if the next batch lacks
// it, or its rows are soon due. It does too where many units are open: they were opened because
// one unit's decoding, which cannot be shared, held the scan back.
func (s *scan) isUrgent(l *lane) bool {
	const manyUnits = 2
	switch u := l.unit; {
	case u == s.units.first():
		return u.buffered < s.near || l.filled == u.assembled
	case s.units.len() > manyUnits:
		return s.buffered < s.far/2
	}
	return s.buffered < s.near
}

// recruit finds a goroutine for a batch that is ready, and one for the next task. Each
// that takes a task does the same, so as many wake as there are tasks.
func (s *scan) recruit() {
	if !s.shared.Load() {
		return
	}
	needsCaller := s.out.len() > 0 && s.out.first().isReady || s.ended && s.out.len() == 0
	switch next, _ := s.nextTask(); {
	case next == noTask || s.stopped:
	case s.idle > 0:
		s.idle--
		s.wakeWorker.Signal()
	case s.started < s.workers-1:
		s.started++
		worker := s.started
		s.running.Go(func() { s.serve(worker) }, s.abort)
	default:
		needsCaller = true
	}
	if needsCaller && s.callerWaits {
		s.callerWaits = false
		s.wakeCaller.Signal()
	}
}

// unlocked lets others go on while this goroutine does the task that it has taken. The task
// may panic, in Prepare or in a source.
func (s *scan) unlocked(task func()) {
	s.recruit()
	s.mu.Unlock()
	defer s.mu.Lock()
	task()
}

// work does the next task, and reports whether there was one.
func (s *scan) work(worker int) bool {
	next, u := s.nextTask()
	switch next {
	case prepareBatch:
		s.prepareBatch(worker, s.unprepared.pop())
	case runLane:
		s.runLane(heap.Pop(&s.lanes).(*lane))
	case loadPage:
		s.unlocked(u.pages.pop().Run)
	case openUnit:
		s.addUnit()
	}
	if s.decoded > soloBytes && s.workers > 1 && !s.shared.Load() {
		s.share()
	}
	return next != noTask
}

// share lets the other workers start.
func (s *scan) share() {
	s.shared.Store(true)
	s.near = min(nearBytes*int64(s.workers), s.window/8)
	if s.prepare != nil {
		s.maxOut = 2 * s.workers
	}
}

func (s *scan) prepareBatch(worker int, b *Batch) {
	b.IsDue = worker == 0 && b == s.out.first()
	b.Room = s.window / 2 / int64(s.maxOut)
	s.unlocked(func() {
		b.build()
		s.prepare(worker, b)
	})
	b.isReady = true
}

// addUnit adds the next unit, if there is one. Its lead opens it.
func (s *scan) addUnit() {
	u := s.nextUnit()
	s.picked = u == nil
	if s.picked {
		return
	}
	u.number = s.numbered
	u.lead = lane{unit: u, column: -1}
	u.finished = u.err != nil
	s.numbered++
	s.cold++
	s.units.push(u)
	s.wake(&u.lead)
}

// warm notes that u has taken most of the memory that it needs.
func (s *scan) warm(u *unit) {
	if u.isWarm {
		return
	}
	u.isWarm = true
	s.cold--
	if s.unitBytes == 0 {
		s.unitBytes = max(1, s.budget.Used()*int64(s.workers)/int64(s.Concurrency)) // other scans may share the budget
	}
}

// hasPages reports whether some page that u's readers have offered is yet to be loaded.
func (u *unit) hasPages() bool {
	for u.pages.len() > 0 && u.pages.first().Claimed() {
		u.pages.pop()
	}
	return u.pages.len() > 0
}
