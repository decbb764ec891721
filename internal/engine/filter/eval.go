package filter

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/vec"
)

// A Filter is a condition bound to a schema. It is immutable.
type Filter struct {
	// Columns lists what the filter reads, each as the field indexes that lead
	// to it through structs. The methods below name them by position here.
	Columns [][]int
	root    *node
	tests   int
}

// A node is an "and" or "or" of its parts, or else a test.
type node struct {
	op    op
	parts []*node

	column int
	id     int                                  // numbers the tests
	set    valueSet                             // nil if the test cannot prune
	match  func(out []uint64, v *column.Vector) // may ignore nulls, which pass if null is set
	null   bool

	other   int // a second column, if compare is set
	compare func(a, b *column.Vector, i int) bool
}

// MayMatch reports whether part i can hold a row that passes. bounds has an
// entry for each column, nil where nothing is known.
func (f *Filter) MayMatch(bounds []*format.Bounds, i int) bool { return f.root.mayMatch(bounds, i) }

func (n *node) mayMatch(bounds []*format.Bounds, i int) bool {
	if n.parts == nil {
		return n.set == nil || bounds[n.column] == nil || n.set.MayMatch(bounds[n.column], i)
	}
	for _, part := range n.parts {
		if part.mayMatch(bounds, i) == (n.op == opOr) {
			return n.op == opOr
		}
	}
	return n.op == opAnd
}

// A Narrower is format.Group.Narrow for one of the filter's columns.
type Narrower func(column int, p format.Predicate, rows format.Ranges) (format.Ranges, error)

// Narrow returns a subset of rows that holds all that pass.
func (f *Filter) Narrow(rows format.Ranges, narrow Narrower) (format.Ranges, error) {
	return f.root.narrow(rows, narrow)
}

func (n *node) narrow(rows format.Ranges, narrow Narrower) (format.Ranges, error) {
	switch {
	case len(rows) == 0 || n.parts == nil && n.set == nil:
		return rows, nil
	case n.parts == nil:
		return narrow(n.column, n.set, rows)
	}
	var union format.Ranges
	for _, part := range n.parts {
		kept, err := part.narrow(rows, narrow)
		if err != nil {
			return nil, err
		}
		if n.op == opAnd {
			rows, union = kept, kept
		} else {
			union = union.Union(kept)
		}
	}
	return union, nil
}

// A Loader returns one of the filter's columns for the rows being tested. It
// returns nil to stop the test.
type Loader interface {
	Load(column int) *column.Vector
}

// An Evaluator is the scratch memory for testing rows on one goroutine.
type Evaluator struct {
	filter  *Filter
	bitmaps [][]uint64 // by depth
	tables  []table    // by test
	entries []uint64
}

// A table holds a test's result for each entry of a dictionary.
type table struct {
	dict *column.Vector
	rows int // tested with this dictionary so far
	pass []uint8
}

// NewEvaluator returns an evaluator of f.
func (f *Filter) NewEvaluator() *Evaluator {
	return &Evaluator{filter: f, tables: make([]table, f.tests)}
}

// Test returns a bit for each of n rows, set if the row passes. It loads only
// the columns it needs, and returns nil if a load does. The result lasts until
// the next call.
func (e *Evaluator) Test(n int, from Loader) []uint64 { return e.test(e.filter.root, 0, n, from) }

func (e *Evaluator) test(n *node, depth, rows int, from Loader) []uint64 {
	if depth == len(e.bitmaps) {
		e.bitmaps = append(e.bitmaps, nil)
	}
	if n.parts == nil {
		e.bitmaps[depth] = vec.Resize(e.bitmaps[depth], vec.Words(rows))
		return e.testColumn(n, e.bitmaps[depth], from)
	}
	out := e.test(n.parts[0], depth, rows, from)
	for _, part := range n.parts[1:] {
		if out == nil || n.op == opAnd && !anySet(out) {
			break
		}
		more := e.test(part, depth+1, rows, from)
		if more == nil {
			return nil
		}
		for i, w := range more {
			if n.op == opAnd {
				out[i] &= w
			} else {
				out[i] |= w
			}
		}
	}
	return out
}

func (e *Evaluator) testColumn(n *node, out []uint64, from Loader) []uint64 {
	v := from.Load(n.column)
	switch {
	case v == nil:
		return nil
	case n.compare != nil:
		other := from.Load(n.other)
		if other == nil {
			return nil
		}
		clear(out)
		for i := range v.Len {
			out[i>>6] |= bit(!other.IsNull(i) && !v.IsNull(i) && n.compare(v, other, i)) << (i & 63)
		}
	case v.Dict != nil && e.tabulate(n, v):
		matchCodes(out, v.Codes[:v.Len], e.tables[n.id].pass)
	default:
		n.match(out, v)
	}
	applyNulls(out, v, n.null)
	return out
}

// tabulate tests the entries of v's dictionary, once enough rows have used it
// to repay that. It reports whether the table is ready.
func (e *Evaluator) tabulate(n *node, v *column.Vector) bool {
	t := &e.tables[n.id]
	if t.dict != v.Dict {
		*t = table{dict: v.Dict, pass: t.pass[:0]}
	}
	if len(t.pass) == 0 {
		t.rows += v.Len
		if t.rows < v.Dict.Len {
			return false
		}
		e.entries, t.pass = vec.Resize(e.entries, vec.Words(v.Dict.Len)), vec.Resize(t.pass, v.Dict.Len)
		n.match(e.entries, v.Dict)
		for i := range t.pass {
			t.pass[i] = uint8(e.entries[i>>6] >> (i & 63) & 1)
		}
	}
	return true
}
