package scan

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/engine/filter"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// A Part is one file of a table, with the table's schema.
type Part interface {
	format.File
	Name() string
	// Acquire returns the file's bytes, until Release. Reads of a local source
	// are cheap enough to be made a page at a time.
	Acquire(context.Context) (src fetch.Source, local bool, err error)
	Release()
	// CheckUnchanged fails if the metadata is no longer that of the file.
	CheckUnchanged() error
}

// A Table is what a scan reads.
type Table struct {
	Schema        column.Schema
	Parts         []Part
	MemoryLimit   int64
	Concurrency   int // at least 1
	SkipChecksums bool
	// SlowBytes is the size of the parts that are not local.
	SlowBytes int64
	// Unreadable has the error of each leaf that no query may use.
	Unreadable map[int]error
}

// A GroupID names a group of a part.
type GroupID struct{ Part, Group int }

// A Query says what to read.
type Query struct {
	Columns       []string // nil means all
	Where         *filter.Condition
	Offset, Limit int64          // a Limit of 0 means none
	Groups        []GroupID      // nil means all
	BatchRows     int            // 0 means the default
	Budget        *memory.Budget // if the caller shares one with the scan
	// Prepare, if not nil, is called for each batch before it is yielded, on any worker.
	Prepare func(worker int, b *Batch)
}

// Stats count a scan's work.
type Stats struct {
	fetch.Counters
	Groups, RowsScanned, RowsReturned atomic.Int64
}

const (
	batchRows     = 4096    // the most rows in a batch
	batchBytes    = 1 << 20 // about the most bytes in one column of a batch
	bytesPerValue = 16      // a guess, for sizing batches to a memory limit
)

// A plan is a query resolved against a table.
type plan struct {
	*Table
	budget  *memory.Budget
	stats   *Stats
	schema  column.Schema // of the result
	columns []format.Projection

	progress *Progress // nil if nobody watches

	filter    *filter.Filter      // nil if there is none
	tested    []format.Projection // for each of the filter's columns
	leaves    []int               // for each of them too; -1 if it is not a leaf
	twins     []int               // for each of columns, its twin in tested, or -1
	testedToo []int               // the columns that have one
	limited   bool                // by a limit that only the filter can locate

	batchRows, batchBytes int
}

// Project returns the schema of the batches that a scan of those columns gives.
func (t *Table) Project(columns []string) (column.Schema, error) {
	p := plan{Table: t}
	err := p.project(columns)
	return p.schema, cmp.Or(err, t.checkReadable(p.columns))
}

func (t *Table) checkReadable(columns []format.Projection) (err error) {
	for i := 0; len(t.Unreadable) > 0 && i < len(columns) && err == nil; i++ {
		err = t.checkReadable(columns[i].Children)
		if len(columns[i].Children) == 0 {
			err = t.Unreadable[columns[i].Leaf]
		}
	}
	return err
}

func newPlan(t *Table, q *Query, stats *Stats) (*plan, error) {
	if q.Offset < 0 || q.Limit < 0 {
		return nil, fault.Schema("the offset and the limit cannot be negative")
	}
	p := &plan{Table: t, budget: cmp.Or(q.Budget, memory.NewBudget(t.MemoryLimit)), stats: stats, limited: q.Where != nil && q.Limit > 0}
	if err := p.project(q.Columns); err != nil {
		return nil, err
	}
	if err := p.bind(q.Where); err != nil {
		return nil, err
	}

	if err := cmp.Or(t.checkReadable(p.columns), t.checkReadable(p.tested)); err != nil {
		return nil, err
	}

	// A batch may take a sixteenth of the budget.
	lanes := int64(max(1, len(p.columns)+len(p.tested)))
	p.batchBytes = int(max(1, min(batchBytes, p.budget.Limit()/16/lanes)))
	p.batchRows = max(1, min(batchRows, p.batchBytes/bytesPerValue))
	switch {
	case q.BatchRows > 0:
		p.batchRows = q.BatchRows
	case len(p.columns)+len(p.tested) == 0:
		p.batchRows = math.MaxInt
	}
	return p, nil
}

func (p *plan) project(paths []string) error {
	if paths == nil {
		p.schema = p.Schema
		p.columns, _ = format.Whole(p.Schema.Fields, 0)
		return nil
	}
	var order []int
	routes := map[int][][]int{}
	for _, path := range paths {
		route, err := colpath.Find(p.Schema, path)
		if err != nil {
			return err
		}
		if routes[route[0]] == nil {
			order = append(order, route[0])
		}
		routes[route[0]] = append(routes[route[0]], route[1:])
	}
	firstLeaf := p.firstLeaves(order)
	for _, i := range order {
		field := p.Schema.Fields[i]
		c := project(&p.Schema.Fields[i].Type, i, firstLeaf[i], routes[i])
		field.Type = *c.Type
		p.columns, p.schema.Fields = append(p.columns, c), append(p.schema.Fields, field)
	}
	return nil
}

// firstLeaves returns the number of the first leaf of each listed top-level field.
func (p *plan) firstLeaves(fields []int) map[int]int {
	first := make(map[int]int, len(fields))
	i, leaf := 0, 0
	for _, field := range slices.Sorted(slices.Values(fields)) {
		for ; i < field; i++ {
			leaf += format.Leaves(&p.Schema.Fields[i].Type)
		}
		first[field] = leaf
	}
	return first
}

// project chooses the descendants of t that routes lead to.
func project(t *column.Type, index, leaf int, routes [][]int) format.Projection {
	p := format.Projection{Index: index, Leaf: leaf, Type: t}
	if slices.ContainsFunc(routes, func(r []int) bool { return len(r) == 0 }) {
		if vec.Nested(t) {
			p.Children, _ = format.Whole(t.Fields, leaf)
		}
		return p
	}
	p.Type = &column.Type{Kind: t.Kind}
	for i, field := range t.Fields {
		var below [][]int
		for _, r := range routes {
			if r[0] == i {
				below = append(below, r[1:])
			}
		}
		if t.Kind == column.Map && i == 0 && slices.ContainsFunc(routes, func(r []int) bool { return r[0] == 1 }) {
			below = [][]int{{}} // values need their keys
		}
		if below != nil {
			child := project(&t.Fields[i].Type, i, leaf, below)
			field.Type = *child.Type
			p.Children, p.Type.Fields = append(p.Children, child), append(p.Type.Fields, field)
		}
		leaf += format.Leaves(&t.Fields[i].Type)
	}
	if t.Kind == column.Map && len(p.Children) == 1 {
		p.Type.Kind, p.Type.Fields[0].Name = column.List, "element"
	}
	return p
}

func (p *plan) bind(cond *filter.Condition) (err error) {
	p.twins = slices.Repeat([]int{-1}, len(p.columns))
	if cond == nil {
		return nil
	}
	p.filter, err = cond.Bind(p.Schema)
	if err != nil {
		return err
	}
	var tops []int
	for _, route := range p.filter.Columns {
		tops = append(tops, route[0])
	}
	firstLeaf := p.firstLeaves(tops)
	for c, route := range p.filter.Columns {
		top := route[0]
		tested := project(&p.Schema.Fields[top].Type, top, firstLeaf[top], [][]int{route[1:]})
		end := &tested
		for range route[1:] {
			end = &end.Children[0]
		}
		leaf := end.Leaf
		if vec.Nested(end.Type) || end.Type.Kind == column.Null {
			leaf = -1
		}
		p.tested, p.leaves = append(p.tested, tested), append(p.leaves, leaf)
		for i := range p.columns {
			if p.columns[i].Type == tested.Type && p.twins[i] < 0 {
				p.twins[i] = c
				p.testedToo = append(p.testedToo, i)
			}
		}
	}
	return nil
}

// newEnv returns the environment of one group, and its planner if it has one.
func (t *Table) newEnv(ctx context.Context, part Part, budget *memory.Budget, counters *fetch.Counters) (*format.Env, *fetch.Planner, error) {
	src, local, err := part.Acquire(ctx)
	if err != nil {
		return nil, nil, err
	}
	direct := fetch.Direct{Ctx: ctx, Source: src, Counters: counters}
	env := &format.Env{Input: &direct, Budget: budget, SkipChecksums: t.SkipChecksums}
	if local {
		return env, nil, nil
	}
	planner := fetch.NewPlanner(direct, budget)
	env.Input = planner
	return env, planner, nil
}
