package scan

import "github.com/colophon/colophon/internal/sys/fault"

// runLead opens the unit in its first turn, and makes steps. It is called with s.mu held.
func (s *scan) runLead(u *unit) {
	turns, _ := s.turn()
	lanes, isFirst := u.lanes, !u.isBegun
	u.isBegun = true
	for range turns - len(u.spareSteps) {
		u.spareSteps = append(u.spareSteps, s.newStep())
	}
	for _, c := range s.testedToo {
		if !isFirst {
			s.lend(&lanes[c], turns)
		}
	}
	var err error
	scanned, made := u.scanned, 0
	s.unlocked(func() {
		if isFirst {
			lanes, err = s.openOnce(u)
		}
		for ; turns > 0 && err == nil && u.hasRows(); turns-- {
			st := u.spareSteps[made]
			err = s.choose(u, lanes, st)
			if err == nil && st.n > 0 {
				made++
			}
		}
	})

	if isFirst {
		u.lanes, u.missing = lanes, len(lanes)
		s.decoded += openBytes
	}
	if u.planner != nil {
		s.decoded += soloBytes // waiting for the source is work too
	}
	s.decoded += (u.scanned - scanned) * int64(len(s.tested)) * 4
	u.finished = err != nil || !u.hasRows()
	u.err = fault.InFile(err, u.part.Name())
	s.addSteps(u, made)
	if made == 0 || len(lanes) == 0 {
		s.warm(u)
	}
}

// openBytes is about what could be decoded in the time that opening a group takes.
const openBytes = 16 << 10

func (s *scan) newStep() *step {
	st := s.freeSteps
	if st == nil {
		return new(step)
	}
	s.freeSteps = st.next
	return st
}

// addSteps gives the lanes the first n of the unit's spare steps.
func (s *scan) addSteps(u *unit, n int) {
	if n > 0 && u.lead.filled == 0 {
		s.hits.Add(1)
	}
	for _, st := range u.spareSteps[:n] {
		st.next = nil
		st.pending = len(u.lanes) - len(s.testedToo)
		if st.pending > 0 {
			u.unfilled++
		}
		if u.step == nil {
			u.step = st
		} else {
			u.lastStep.next = st
		}
		u.lastStep = st
		u.lead.filled += int64(st.n)
		u.buffered += st.size()
		s.buffered += st.size()
	}
	for i := range u.lanes {
		switch l := &u.lanes[i]; {
		case l.reader == nil:
			s.collect(l)
		case n > 0 && l.step == nil && !l.failed:
			l.step = u.spareSteps[0]
			s.wake(l)
		}
	}
	u.spareSteps = u.spareSteps[:copy(u.spareSteps, u.spareSteps[n:])]
}

func (u *unit) hasRows() bool { return len(u.rows) > 0 || u.tester != nil && len(u.tester.passed) > 0 }

// takeRows removes up to n rows from the front of the unit's first range.
func (u *unit) takeRows(n int) {
	u.rows[0].Start += int64(n)
	if u.rows[0].Start == u.rows[0].End {
		u.rows = u.rows[1:]
	}
	u.scanned += int64(n)
}

// nextRows returns the rows that the lead looks at next.
func (s *scan) nextRows(u *unit) (start int64, n int) {
	r := u.rows[0]
	return r.Start, int(min(r.End-r.Start, int64(s.batchRows)))
}

// choose gives st its rows, which may be none.
func (s *scan) choose(u *unit, lanes []lane, st *step) error {
	st.n, st.slots = 0, st.slots[:0]
	if u.tester != nil {
		return s.chooseFiltered(u, lanes, st)
	}
	st.start, st.n = s.nextRows(u)
	u.takeRows(st.n)
	return nil
}
