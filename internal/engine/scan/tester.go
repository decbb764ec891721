package scan

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/filter"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
)

// maxGap is the most rows in a row that fail the filter within one step. The
// other columns skip a longer gap, and decode a shorter one.
const maxGap = 1024

// A tester evaluates the filter on one window of a unit's rows after another.
type tester struct {
	*scan
	evaluator *filter.Evaluator
	columns   []testedColumn

	start int64 // the window
	n     int
	err   error

	indexes []int32
	passed  []int32 // the end of indexes: rows of the window that no step has yet
}

// A testedColumn's scratch vector holds the rows just before its cursor.
type testedColumn struct {
	cursor
	view column.Vector // the window's rows, when scratch has more than those
}

func (s *scan) newTester() *tester {
	return &tester{scan: s, evaluator: s.filter.NewEvaluator(), columns: make([]testedColumn, len(s.tested))}
}

func (t *tester) release(budget *memory.Budget) {
	for i := range t.columns {
		budget.Release(t.columns[i].charged)
	}
}

// window returns the window's rows of a column. If it has not got them all, it
// shrinks the window and returns nil, as it does after an error.
func (t *tester) window(c int) *column.Vector {
	col := &t.columns[c]
	if t.start >= col.row {
		err := col.read(&col.scratch, t.start, t.n, t.batchBytes)
		if err == nil {
			err = charge(t.budget, vec.Size(&col.scratch), &col.charged)
		}
		if err != nil {
			t.err = fault.InColumn(err, t.Schema.Fields[t.tested[c].Index].Name)
			return nil
		}
	}
	have := int(col.row - t.start)
	switch {
	case have < t.n:
		t.n = have
		return nil
	case col.scratch.Len == t.n:
		return &col.scratch
	}
	from := col.scratch.Len - have
	col.view.Reset(col.scratch.Type)
	vec.AppendRange(&col.view, &col.scratch, from, from+t.n, vec.Share)
	return &col.view
}

// Load implements filter.Loader.
func (t *tester) Load(c int) *column.Vector {
	v := t.window(c)
	for depth := len(t.filter.Columns[c]); v != nil && depth > 1; depth-- {
		v = &v.Children[0]
	}
	return v
}

// test evaluates the window, and reports false if it must be tried again.
func (t *tester) test() bool {
	bits := t.evaluator.Test(t.n, t)
	if bits == nil {
		return false
	}
	t.indexes = vec.Indexes(t.indexes[:0], bits)
	for _, c := range t.twins {
		if c >= 0 && len(t.indexes) > 0 && t.window(c) == nil {
			return false
		}
	}
	t.passed = t.indexes
	return true
}

// chooseFiltered gives st the next rows that pass, and the columns that the
// filter has decoded already.
func (s *scan) chooseFiltered(u *unit, lanes []lane, st *step) error {
	t := u.tester
	if err := s.ctx.Err(); err != nil {
		return err
	}
	if len(t.passed) == 0 {
		for t.start, t.n = s.nextRows(u); !t.test(); {
			if t.err != nil {
				return t.err
			}
		}
		u.takeRows(t.n)
		if len(t.passed) == 0 {
			return nil
		}
	}
	n := len(t.passed)
	if t.n-n > maxGap {
		for n = 1; n < len(t.passed) && t.passed[n]-t.passed[n-1] <= maxGap; {
			n++
		}
	}
	slots := t.passed[:n]
	t.passed = t.passed[n:]

	for _, c := range s.testedToo {
		p, from := s.newPiece(&lanes[c]), t.window(s.twins[c])
		p.Reset(from.Type)
		if n == t.n {
			vec.AppendRange(&p.Vector, from, 0, n, vec.Share)
		} else {
			vec.Gather(&p.Vector, from, slots, vec.Share)
		}
		s.finish(&lanes[c], p, nil)
	}
	first := slots[0]
	st.start, st.n = t.start+int64(first), n
	if int(slots[n-1]-first) >= n {
		st.slots = vec.Resize(st.slots, n)
		for i, slot := range slots {
			st.slots[i] = slot - first
		}
	}
	return nil
}
