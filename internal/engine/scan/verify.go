package scan

import (
	"context"

	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
)

// verifyAhead is how many groups of a slow table may wait for their bytes while the workers decode others.
const verifyAhead = 16

// Verify checks every group, and returns the error of the first that fails.
func (t *Table) Verify(ctx context.Context) error {
	q := Query{Columns: []string{}}
	p, err := newPlan(t, &q, new(Stats))
	if err != nil {
		return err
	}
	p.announce(ctx, q)
	tasks, ahead := p.tasks(q), 0
	if t.SlowBytes > 0 {
		tasks, ahead = nil, verifyAhead
		for _, id := range t.Groups() {
			tasks = append(tasks, Task{groups: []GroupID{id}})
		}
	}
	budget := memory.NewBudget(t.MemoryLimit)
	return Job[struct{}]{Work: func(_ *struct{}, k Task) error {
		for _, id := range k.groups {
			part := t.Parts[id.Part]
			if err := t.verify(k, part, id.Group, budget); err != nil {
				return fault.InFile(err, part.Name())
			}
			p.noteDone(part.Rows(id.Group))
		}
		return nil
	}}.run(ctx, tasks, t.Concurrency, p.maxTasks(), ahead)
}

// A yieldingInput gives up its task's turn to decode for the length of each read.
type yieldingInput struct {
	format.Input
	turns chan struct{}
}

func (in yieldingInput) ReadAt(p []byte, off int64) error {
	<-in.turns
	defer func() { in.turns <- struct{}{} }()
	return in.Input.ReadAt(p, off)
}

func (t *Table) verify(k Task, part Part, index int, budget *memory.Budget) error {
	env, planner, err := t.newEnv(k.ctx, part, budget, new(fetch.Counters))
	if err != nil {
		return err
	}
	defer part.Release()
	if planner != nil {
		defer planner.Close()
	}
	if k.turns != nil {
		k.turns <- struct{}{}
		defer func() { <-k.turns }()
		env.Input = yieldingInput{env.Input, k.turns}
	}
	group, err := part.Open(index, env)
	if err != nil {
		return err
	}
	defer group.Close()
	return group.Verify()
}

// Groups lists the table's groups in order.
func (t *Table) Groups() (all []GroupID) {
	for i, part := range t.Parts {
		for group := range part.Groups() {
			all = append(all, GroupID{i, group})
		}
	}
	return all
}
