package scan

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
)

// A unit is one group being read.
type unit struct {
	part   Part
	index  int
	picker picker // as it was just before it gave this unit

	opening *opening // nil unless it is prefetched

	// These belong to whoever runs the lead lane.
	rows    format.Ranges // still to be put into steps
	opened  bool          // the part is acquired
	group   format.Group
	planner *fetch.Planner
	tester  *tester
	scanned int64

	// These are guarded by the scan's mutex.
	lead     lane
	lanes    []lane  // one for each column that the lead does not fill
	steps    []*step // a ring, indexed by step number
	made     int     // steps that the lead has made
	taken    int     // steps that the caller has finished with
	finished bool    // the lead will make no more
	warm     bool    // it has taken most of the memory that it needs
	err      error   // the lead's, which follows its steps
}

// A lane is work that only one goroutine does at a time.
type lane struct {
	unit   *unit
	column int  // of the result; -1 for the lead
	busy   bool // queued or running
	step   int  // the number of the step to fill next
	done   int  // rows of that step already filled
	cursor
}

// A step is some rows of a unit, in order, and the result's columns for them.
type step struct {
	start   int64
	n       int
	slots   []int32 // the rows are start+slots[i]; if empty, start+i
	batch   column.Batch
	cells   []cell
	pending int // cells that are not ready
}

// A cell is the state of one of a step's vectors. Large values can make a lane
// fill it several times, each time with the rows that follow.
type cell struct {
	ready   bool
	used    int // slots that the caller has had
	err     error
	charged int64
}

// row returns the number in its group of the step's row i.
func (s *step) row(i int) int64 {
	if len(s.slots) > 0 {
		i = int(s.slots[i])
	}
	return s.start + int64(i)
}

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
func charge(budget *memory.Budget, v *column.Vector, charged *int64) error {
	size := vec.Size(v)
	if size <= *charged {
		return nil
	}
	if err := budget.Take(size - *charged); err != nil {
		return err
	}
	*charged = size
	return nil
}

// open narrows the unit's rows by the file's indexes, and opens its readers.
func (s *scan) open(u *unit) (lanes []lane, err error) {
	if len(s.columns)+len(s.tested) == 0 {
		return nil, nil
	}
	env, planner, err := s.newEnv(s.ctx, u.part, s.budget, &s.stats.Counters)
	if err != nil {
		return nil, err
	}
	u.opened, u.planner = true, planner
	group, err := u.part.Open(u.index, env)
	if err != nil {
		return nil, err
	}
	u.group = group
	if s.filter != nil {
		u.rows, err = s.filter.Narrow(u.rows, func(c int, p format.Predicate, rows format.Ranges) (format.Ranges, error) {
			return group.Narrow(s.leaves[c], p, rows)
		})
		if err != nil || len(u.rows) == 0 {
			return nil, err
		}
		u.tester = s.newTester()
	}

	var extents []format.Extent
	rows := u.rows
	if planner != nil {
		planner.Prepare(s.headers(group, rows))
	}
	u.rows = append(format.Ranges(nil), rows...) // the lead consumes its copy
	open := func(p *format.Projection, c *cursor) {
		if err == nil && planner != nil {
			extents, err = group.Extents(extents, p, rows)
		}
		if err == nil {
			c.reader, err = group.Column(p, rows)
		}
	}
	for c := range s.tested {
		open(&s.tested[c], &u.tester.columns[c].cursor)
	}
	tested := len(extents)
	lanes = make([]lane, 0, len(s.columns))
	for c := range s.columns {
		if s.shared[c] < 0 {
			lanes = append(lanes, lane{unit: u, column: c})
			open(&s.columns[c], &lanes[len(lanes)-1].cursor)
		}
	}
	if err != nil {
		return nil, err
	}
	switch {
	case planner == nil:
	case s.filter == nil && rows.Count() > u.part.Rows(u.index)/2:
		planner.Plan(extents, nil)
	default:
		planner.Thrifty = s.speculations.Add(1) > freeSpeculations*(1+s.hits.Load())
		planner.Plan(extents[:tested], extents[tested:])
	}
	return lanes, nil
}

// headers returns what the group has to read before it can locate those rows.
func (p *plan) headers(g format.Group, rows format.Ranges) (all []format.Extent) {
	for _, columns := range [...][]format.Projection{p.tested, p.columns} {
		for c := range columns {
			all = g.Headers(all, &columns[c], rows)
		}
	}
	return all
}

// close frees a unit that no lane is running on.
func (s *scan) close(u *unit) {
	if u.group != nil {
		u.group.Close()
		s.stats.Groups++
	}
	if u.planner != nil {
		u.planner.Close()
	}
	if u.opened {
		u.part.Release()
	}
	for i := range u.lanes {
		s.budget.Release(u.lanes[i].charged)
	}
	if u.tester != nil {
		u.tester.release(s.budget)
	}
	s.stats.RowsScanned += u.scanned
}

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

// choose is the lead lane's work: it gives st its rows, which may be none. It
// reports whether there can be more.
func (s *scan) choose(u *unit, st *step) (more bool, err error) {
	st.n, st.slots = 0, st.slots[:0]
	switch {
	case u.tester != nil:
		err = s.chooseFiltered(u, st)
		return len(u.rows) > 0 || len(u.tester.passed) > 0, err
	case len(u.rows) > 0:
		st.start, st.n = s.nextRows(u)
		u.takeRows(st.n)
	}
	return len(u.rows) > 0, nil
}

// fill is any other lane's work: it decodes the step's next rows.
func (s *scan) fill(l *lane, st *step) (err error) {
	v, first := &st.batch.Columns[l.column], st.row(l.done)
	span := int(st.row(st.n-1)-first) + 1
	if span == st.n-l.done {
		err = l.read(v, first, span, s.batchBytes)
	} else {
		err = s.gather(l, v, st.slots[l.done:], first, span)
	}
	if err == nil {
		err = charge(s.budget, v, &st.cells[l.column].charged)
	}
	if err != nil {
		return fault.InFile(fault.InColumn(err, s.schema.Fields[l.column].Name), l.unit.part.Name())
	}
	l.done += v.Len
	return nil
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
	return charge(s.budget, &l.scratch, &l.charged)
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
