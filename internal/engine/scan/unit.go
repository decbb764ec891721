package scan

import (
	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/format"
)

// A unit is one group being read.
type unit struct {
	part   Part
	index  int
	picker picker // as it was just before it gave this unit

	opening *opening // nil unless it is prefetched

	// These belong to whoever runs the lead lane.
	rows       format.Ranges // still to be put into steps
	opened     bool          // the part is acquired
	group      format.Group
	planner    *fetch.Planner
	tester     *tester
	scanned    int64
	spareSteps []*step

	// These are guarded by the scan's mutex.
	number    int // in the scan
	lead      lane
	lanes     []lane // for each column; one that the lead fills has no reader
	missing   int    // lanes that have no piece ready
	step      *step  // the first that is not all in batches, or nil
	used      int    // rows of it that are
	lastStep  *step
	unfilled  int   // steps that some lane has yet to fill
	assembled int64 // rows in batches
	cutBytes  int64 // in those
	buffered  int64 // bytes in pieces and steps
	pages     queue[*format.Job]
	isBegun   bool
	isWarm    bool
	finished  bool  // the lead will make no more steps
	err       error // the lead's, which follows its steps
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
	if planner == nil {
		env.Helpers = helpers{s, u}
	}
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
	lanes = make([]lane, len(s.columns))
	for c := range lanes {
		lanes[c].unit, lanes[c].column = u, c
		if s.twins[c] < 0 {
			open(&s.columns[c], &lanes[c].cursor)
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
		planner.Thrifty = !s.maySpeculate(extents[tested:])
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
		s.stats.Groups.Add(1)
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
	s.stats.RowsScanned.Add(u.scanned)
}
