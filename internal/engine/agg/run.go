package agg

import (
	"cmp"
	"context"
	"runtime"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/sys/parallel"
)

// A Query says what to total, and how to group it.
type Query struct {
	By     []string // column paths
	Totals []Total
	Where  columnar.Filter
	Stats  *columnar.Stats

	Threads     int   // 0 means GOMAXPROCS
	MemoryLimit int64 // for the groups; 0 means the default
}

// taskRows is the fewest rows in a task, but for the last. Tests lower it.
var taskRows int64 = 100_000

// tasks joins neighbouring splits.
func tasks(splits []columnar.Split) (all [][]columnar.Split) {
	start, rows := 0, int64(0)
	for i, s := range splits {
		rows += s.Rows
		if rows >= taskRows || i == len(splits)-1 {
			all = append(all, splits[start:i+1])
			start = i + 1
			rows = 0
		}
	}
	return all
}

// Run totals the rows of t.
func Run(ctx context.Context, t *columnar.Table, q Query) (*Result, error) {
	p, err := newPlan(t, &q)
	if err != nil {
		return nil, err
	}
	left := tasks(t.Splits())
	if len(left) == 0 {
		left = [][]columnar.Split{{}} // a mistake in the filter is still reported
	}
	threads := cmp.Or(q.Threads, runtime.GOMAXPROCS(0))
	workers := min(threads, len(left))
	budget := memory.NewBudget(q.MemoryLimit)
	total := newState(p, budget, false)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	type task struct {
		splits []columnar.Split
		*state
	}
	start := func(k *task) bool {
		if len(left) == 0 {
			return false
		}
		k.splits, left = left[0], left[1:]
		return true
	}
	work := func(k *task) {
		if k.state == nil {
			k.state = newState(p, budget, true)
		}
		k.reset()
		k.err = nil
		for b, err := range t.Batches(ctx, columnar.Query{Columns: p.columns, Where: q.Where, Stats: q.Stats, Concurrency: threads / workers, Splits: k.splits}) {
			if err == nil {
				err = k.add(b)
			}
			if err != nil {
				k.err = err
				return
			}
		}
	}
	parallel.Ordered(make([]task, 2*workers-1), workers, start, work, func(k *task) bool {
		err = k.err
		if err == nil {
			err = total.merge(k.state)
		}
		if err != nil {
			cancel()
		}
		return err == nil
	})
	if err != nil {
		return nil, err
	}
	return newResult(total), nil
}
