package scan

import (
	"context"
	"sync/atomic"
)

// A Progress tells how far some scans have got. A row is done once it is delivered or ruled
// out. A scan that starts afresh counts some rows twice, so Done can pass Total.
type Progress struct{ Done, Total atomic.Int64 }

type progressKey struct{}

// WithProgress returns a context whose scans are counted in p.
func WithProgress(ctx context.Context, p *Progress) context.Context {
	return context.WithValue(ctx, progressKey{}, p)
}

// announce adds the query's rows to the context's Progress, if it has one.
func (p *plan) announce(ctx context.Context, q Query) {
	p.progress, _ = ctx.Value(progressKey{}).(*Progress)
	if p.progress == nil {
		return
	}
	groups := q.Groups
	if groups == nil {
		groups = p.Groups()
	}
	var rows int64
	for _, id := range groups {
		rows += p.Parts[id.Part].Rows(id.Group)
	}
	if p.filter == nil {
		rows -= min(rows, q.Offset)
	}
	if p.filter == nil && q.Limit > 0 {
		rows = min(rows, q.Limit)
	}
	p.progress.Total.Add(rows)
}

func (p *plan) noteDone(rows int64) {
	if p.progress != nil {
		p.progress.Done.Add(rows)
	}
}

// noteBatch counts a batch's rows or, under a filter, those of its group up to its last.
// At the group's end it counts the rest.
func (s *scan) noteBatch(b *Batch) {
	switch {
	case s.progress == nil:
	case s.filter == nil && b.step != nil:
		s.noteDone(int64(b.Len))
	case s.filter != nil && b.step == nil:
		s.noteDone(b.unit.part.Rows(b.unit.index) - s.reached)
		s.reached = 0
	case s.filter != nil && b.Len > 0:
		reached := b.step.row(b.first+b.Len-1) + 1
		s.noteDone(reached - s.reached)
		s.reached = reached
	}
}
