package scan

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// A Batch is rows of the result, and where they came from.
type Batch struct {
	column.Batch
	// Prepared is for [Query.Prepare]. A later batch finds it as it was left.
	Prepared any
	// IsDue tells Prepare that the caller is about to take this batch on the same goroutine.
	IsDue bool
	// Room is the batch's share of the window, for what Prepare makes of its dictionary codes.
	Room int64

	unit     *unit
	step     *step // nil if the batch only marks the unit's end
	first    int   // of the step's rows
	endsStep bool
	parts    []part // for each column
	copies   []column.Vector
	isReady  bool
}

// A part is a batch's rows of a piece.
type part struct {
	*piece
	from   int
	isLast bool
}

// Locate returns the file that row i came from, and its number there.
func (b *Batch) Locate(i int) (file string, row int64) {
	for group := range b.unit.index {
		row += b.unit.part.Rows(group)
	}
	return b.unit.part.Name(), row + b.step.row(b.first+i)
}

// build gives b its vectors. It copies only where a piece has other rows too.
func (b *Batch) build() {
	b.Columns = vec.Resize(b.Columns, len(b.parts))
	for c, p := range b.parts {
		v := &p.Vector
		if p.Len != b.Len {
			b.copies = vec.Resize(b.copies, len(b.parts))
			v = &b.copies[c]
			v.Reset(p.Type)
			vec.AppendRange(v, &p.Vector, p.from, p.from+b.Len, vec.Share)
		}
		b.Columns[c] = *v
	}
}

// Exchange swaps the vector of column c, and so its memory, with v, which the scan goes on to
// fill. Its dictionaries stay the scan's. Only [Query.Prepare] may call it, and once.
func (b *Batch) Exchange(c int, v *column.Vector) {
	own := &b.parts[c].Vector
	if own.Len != b.Len {
		own = &b.copies[c]
	}
	*own, *v = *v, *own
}

// The methods below are called with s.mu held.

// assemble cuts batches from the first unit, until there are enough or a lane is behind.
func (s *scan) assemble() {
	for !s.ended && s.out.len() < s.maxOut {
		if s.units.len() == 0 {
			s.ended = s.picked
			return
		}
		switch u := s.units.first(); {
		case u.canCut():
			s.cut(u)
		case u.step != nil || !u.finished:
			return
		case u.err != nil:
			s.end(u.err)
		default:
			s.newBatch(s.units.pop()).isReady = true
		}
	}
}

func (u *unit) canCut() bool { return u.step != nil && u.missing == 0 }

func (s *scan) end(err error) { s.ended, s.err = true, err }

func (s *scan) newBatch(u *unit) (b *Batch) {
	if last := len(s.freeBatches) - 1; last >= 0 {
		b, s.freeBatches = s.freeBatches[last], s.freeBatches[:last]
	} else {
		b = new(Batch)
	}
	b.unit = u
	b.step = nil
	b.parts = b.parts[:0]
	s.out.push(b)
	return b
}

// cut makes a batch of the rows that all of u's lanes have ready.
func (s *scan) cut(u *unit) {
	st, at := u.step, s.at
	n := st.n - u.used
	for i := range u.lanes {
		l := &u.lanes[i]
		if err := l.ready.first.err; err != nil {
			s.end(err)
			return
		}
		n = min(n, l.ready.first.Len-l.used)
	}
	skipped := int(min(at.skip, int64(n)))
	b := s.newBatch(u)
	b.Len = int(min(at.take, int64(n-skipped)))
	b.step, b.first = st, u.used+skipped
	for i := range u.lanes {
		p := u.lanes[i].take(skipped, n)
		b.parts = append(b.parts, p)
		if p.isLast {
			u.cutBytes += p.size
		}
	}
	u.used += n
	u.assembled += int64(n)

	at.skip -= int64(skipped)
	at.take -= int64(b.Len)
	at.picker = u.picker
	at.picker.resumeAt = st.row(u.used-1) + 1
	s.ended = at.take == 0
	s.rowBytes = float64(u.cutBytes) / float64(at.picker.resumeAt)

	b.endsStep = u.used == st.n
	if b.endsStep {
		u.step, u.used = st.next, 0
	}
	b.isReady = s.prepare == nil || b.Len == 0
	if !b.isReady {
		s.unprepared.push(b)
	}
}

// take moves past n rows of the first piece, and returns those after the skipped ones.
func (l *lane) take(skipped, n int) part {
	p := part{piece: l.ready.first, from: l.used + skipped, isLast: l.used+n == l.ready.first.Len}
	l.used += n
	if p.isLast {
		l.used = 0
		l.ready.pop()
	}
	if l.ready.first == nil {
		l.unit.missing++
	}
	return p
}

// retire takes back the first batch. Batches retire in order, so one that has the end of a
// piece or a step is the last to use it.
func (s *scan) retire() {
	b := s.out.pop()
	isShort := s.budget.Used() > s.window
	for c, p := range b.parts {
		if !p.isLast {
			continue
		}
		s.buffered -= p.size
		b.unit.buffered -= p.size
		if isShort && s.free[c].first != nil {
			s.budget.Release(p.charged)
		} else {
			s.free[c].pushFront(p.piece)
		}
	}
	if b.step != nil && b.endsStep {
		s.buffered -= b.step.size()
		b.unit.buffered -= b.step.size()
		b.step.next, s.freeSteps = s.freeSteps, b.step
	}
	s.freeBatches = append(s.freeBatches, b)
}
