package agg

import (
	"cmp"
	"context"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/sys/memory"
)

// Run is columnar's Table.Aggregate. The table's MemoryLimit also bounds the groups.
func Run(ctx context.Context, t *scan.Table, q scan.Query, stats *scan.Stats, by, exprs []string) (*column.Batch, error) {
	p, err := newPlan(t, by, exprs)
	if err != nil {
		return nil, err
	}
	q.Columns = p.columns
	extremes := extremesOf(t, q, p)
	if extremes != nil {
		q.Columns = []string{}
	}
	q.Budget = memory.NewBudget(t.MemoryLimit)
	total := newState(p, q.Budget, false)
	err = scan.EachTask(ctx, t, q, stats, scan.Job[partial]{
		Work: func(s *partial, k scan.Task) error {
			if s.state == nil {
				s.state = newState(p, q.Budget, true)
			}
			return s.aggregate(k)
		},
		Finish: func(s *partial) error { return total.merge(s.state) },
		Drop: func(s *partial) {
			if s.state != nil {
				q.Budget.Release(s.charged)
			}
		},
	})
	if err == nil {
		err = total.fit()
	}
	if err != nil {
		return nil, err
	}
	total.addExtremes(extremes)
	if err := total.fit(); err != nil {
		return nil, err
	}
	return total.result(), nil
}

// A partial is the aggregates of one task.
type partial struct{ *state }

func (s partial) aggregate(k scan.Task) error {
	s.reset()
	var failure error
	err := k.Run(func(b *scan.Batch) bool {
		failure = s.add(&b.Batch)
		return failure == nil
	})
	return cmp.Or(failure, err)
}
