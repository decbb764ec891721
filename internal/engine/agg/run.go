package agg

import (
	"cmp"
	"context"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/sys/parallel"
)

// taskRows is the fewest rows in a task, but for the last. Tests lower it.
var taskRows int64 = 100_000

// tasks joins the query's neighbouring groups. There is always one, so that a mistake
// in the filter is reported.
func tasks(t *scan.Table, q scan.Query) (all [][]scan.GroupID) {
	groups := q.Groups
	if groups == nil {
		groups = t.Groups()
	}
	if len(groups) == 0 || q.Offset != 0 || q.Limit != 0 { // those count across groups
		return [][]scan.GroupID{q.Groups}
	}
	start, rows := 0, int64(0)
	for i, id := range groups {
		rows += t.Parts[id.Part].Rows(id.Group)
		if rows >= taskRows || i == len(groups)-1 {
			all = append(all, groups[start:i+1])
			start, rows = i+1, 0
		}
	}
	return all
}

// A task aggregates some groups into a state of its own.
type task struct {
	groups []scan.GroupID
	*state
}

func (k *task) run(ctx context.Context, t *scan.Table, q scan.Query, stats *scan.Stats) {
	k.reset()
	q.Groups = k.groups
	var own scan.Stats
	var failure error
	err := t.Run(ctx, q, &own, func(b *scan.Batch) bool {
		failure = k.add(&b.Batch)
		return failure == nil
	})
	k.err = cmp.Or(failure, err)
	stats.Add(&own)
}

// Run is columnar's Table.Aggregate. The table's MemoryLimit also bounds the groups.
func Run(ctx context.Context, t *scan.Table, q scan.Query, stats *scan.Stats, by, exprs []string) (*column.Batch, error) {
	p, err := newPlan(t, by, exprs)
	if err != nil {
		return nil, err
	}
	q.Columns = p.columns
	left := tasks(t, q)
	workers := min(t.Concurrency, len(left))
	share := *t
	share.Concurrency /= workers
	budget := memory.NewBudget(t.MemoryLimit)
	total := newState(p, budget, false)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	start := func(k *task) bool {
		if len(left) == 0 {
			return false
		}
		k.groups, left = left[0], left[1:]
		return true
	}
	work := func(k *task) {
		if k.state == nil {
			k.state = newState(p, budget, true)
		}
		k.err = nil
		k.run(ctx, &share, q, stats)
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
	return total.result(), nil
}
