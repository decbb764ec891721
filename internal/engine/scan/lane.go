package scan

import (
	"container/heap"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
)

const (
	// When there are several workers, a lane's turn lasts this many pieces or bytes, so
	// that they seldom meet at the lock.
	turnPieces = 8
	turnBytes  = 256 << 10
	// stepsAhead is how far the lead, and so any lane, may be ahead of the slowest lane.
	stepsAhead = 4 * turnPieces
)

// A lane is work that only one goroutine does at a time.
type lane struct {
	unit   *unit
	column int // of the result; -1 for the lead

	// These are guarded by the scan's mutex.
	busy   bool  // in the heap, or running
	step   *step // to fill next; nil if it has filled all, or has failed
	failed bool
	filled int64  // rows of the result in this unit
	ready  pieces // that are not yet in batches
	used   int    // rows of the first that are

	// These belong to whoever runs the lane, or the lead if the filter reads its column.
	done        int // rows of step that it has filled
	spare, made pieces
	cursor
	expansion
}

// A step is some rows of a unit, in order.
type step struct {
	start   int64
	n       int
	slots   []int32 // the rows are start+slots[i]; if empty, start+i
	pending int     // lanes that have not filled it
	next    *step
}

// row returns the number in its group of the step's row i.
func (s *step) row(i int) int64 {
	if len(s.slots) > 0 {
		i = int(s.slots[i])
	}
	return s.start + int64(i)
}

func (s *step) size() int64 { return 64 + 4*int64(len(s.slots)) }

// A cursor is a column's reader, and the row that it has reached.
type cursor struct {
	reader  format.Reader
	row     int64
	scratch column.Vector
	charged int64
}

// read fills v with up to n rows from start on.
func (c *cursor) read(v *column.Vector, start int64, n, maxBytes int) error {
	if start > c.row {
		if err := c.reader.Skip(start - c.row); err != nil {
			return err
		}
	}
	err := c.reader.Read(v, n, maxBytes)
	c.row = start + int64(v.Len)
	return err
}

// charge counts the growth of a reused vector against the budget.
func charge(budget *memory.Budget, size int64, charged *int64) error {
	if size <= *charged {
		return nil
	}
	if err := budget.Take(size - *charged); err != nil {
		return err
	}
	*charged = size
	return nil
}

// newPiece adds an empty piece to those that the lane has made in this turn.
func (s *scan) newPiece(l *lane) *piece {
	p := l.spare.pop()
	if p == nil {
		p = newPiece(s.columns[l.column].Type)
	}
	p.size = 0
	l.made.pushBack(p)
	return p
}

// finish counts a piece's memory, or gives it the error that filling it met.
func (s *scan) finish(l *lane, p *piece, err error) {
	if err == nil {
		p.size = vec.Size(&p.Vector)
		err = charge(s.budget, p.size, &p.charged)
	}
	if err == nil {
		err = l.checkRows(&p.Vector, s.budget)
	}
	if err != nil {
		p.err = fault.InFile(fault.InColumn(err, s.schema.Fields[l.column].Name), l.unit.part.Name())
	}
}

// fill decodes the rows of st that follow those done.
func (s *scan) fill(l *lane, st *step) *piece {
	p, first := s.newPiece(l), st.row(l.done)
	span := int(st.row(st.n-1)-first) + 1
	if span == st.n-l.done {
		s.finish(l, p, l.read(&p.Vector, first, span, s.batchBytes))
	} else {
		s.finish(l, p, s.gather(l, &p.Vector, st.slots[l.done:], first, span))
	}
	l.done += p.Len
	return p
}

// fillSteps makes up to so many pieces and bytes of the steps from st to last, and returns
// how many steps it has completed.
func (s *scan) fillSteps(l *lane, st, last *step, pieces int, bytes int64) (steps int) {
	for ; pieces > 0 && bytes > 0; pieces-- {
		p := s.fill(l, st)
		bytes -= p.size
		if p.err != nil {
			break
		}
		if l.done == st.n {
			l.done = 0
			steps++
			if st == last {
				break
			}
			st = st.next
		}
	}
	return steps
}

// gather decodes up to span rows from first on, and gives v those of them that are among slots.
func (s *scan) gather(l *lane, v *column.Vector, slots []int32, first int64, span int) error {
	if err := l.read(&l.scratch, first, span, s.batchBytes); err != nil {
		return err
	}
	if l.scratch.Len < span || slots[0] > 0 {
		slots = shifted(slots, slots[0], l.scratch.Len)
	}
	v.Reset(l.scratch.Type)
	vec.Gather(v, &l.scratch, slots, vec.Share)
	return charge(s.budget, vec.Size(&l.scratch), &l.charged)
}

// shifted returns those of slots that are below n once shift is taken off.
func shifted(slots []int32, shift int32, n int) (out []int32) {
	for _, i := range slots {
		if int(i-shift) >= n {
			break
		}
		out = append(out, i-shift)
	}
	return out
}

// The methods below are called with s.mu held.

// wake puts l in the heap if it has work and nobody is doing it.
func (s *scan) wake(l *lane) {
	hasWork := l.step != nil
	if l.column < 0 {
		hasWork = !l.unit.finished && l.unit.unfilled < stepsAhead
	}
	if hasWork && !l.busy {
		l.busy = true
		heap.Push(&s.lanes, l)
	}
}

// turn returns the most pieces and bytes that a lane makes before it takes the lock again.
func (s *scan) turn() (pieces int, bytes int64) {
	if !s.shared.Load() {
		return 1, 1
	}
	return turnPieces, max(1, min(turnBytes, s.near/int64(1+len(s.columns))))
}

func (s *scan) runLane(l *lane) {
	if l.column < 0 {
		s.runLead(l.unit)
	} else {
		s.runColumn(l)
	}
	l.busy = false
	s.wake(l)
}

func (s *scan) runColumn(l *lane) {
	u := l.unit
	st, last := l.step, u.lastStep
	pieces, bytes := s.turn()
	s.lend(l, pieces)
	steps := 0
	s.unlocked(func() { steps = s.fillSteps(l, st, last, pieces, bytes) })
	for range steps {
		l.step.pending--
		if l.step.pending == 0 {
			u.unfilled--
			s.wake(&u.lead)
		}
		l.step = l.step.next
	}
	s.collect(l)
}

// lend gives l free pieces for its turn.
func (s *scan) lend(l *lane, n int) {
	for free := &s.free[l.column]; n > 0 && free.first != nil; n-- {
		l.spare.pushBack(free.pop())
	}
}

// collect takes what l has made in its turn, and what it has left over.
func (s *scan) collect(l *lane) {
	u := l.unit
	for l.spare.first != nil {
		s.free[l.column].pushBack(l.spare.pop())
	}
	if l.ready.first == nil && l.made.first != nil {
		u.missing--
	}
	if u.missing == 0 {
		s.warm(u)
	}
	for l.made.first != nil {
		p := l.made.pop()
		l.ready.pushBack(p)
		l.filled += int64(p.Len)
		u.buffered += p.size
		s.buffered += p.size
		s.decoded += p.size
		if p.err != nil {
			l.step, l.failed = nil, true
		}
	}
}
