package scan

import (
	"context"

	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
)

// Verify checks every group, and returns the error of the first that fails.
func (t *Table) Verify(ctx context.Context) error {
	budget := memory.NewBudget(t.MemoryLimit)
	return EachTask(ctx, t, Query{Columns: []string{}}, new(Stats), Job[struct{}]{Work: func(_ *struct{}, k Task) error {
		for _, id := range k.groups {
			part := t.Parts[id.Part]
			if err := t.verify(k.ctx, part, id.Group, budget); err != nil {
				return fault.InFile(err, part.Name())
			}
			k.at.picker.noteDone(part.Rows(id.Group))
		}
		return nil
	}})
}

func (t *Table) verify(ctx context.Context, part Part, index int, budget *memory.Budget) error {
	env, planner, err := t.newEnv(ctx, part, budget, new(fetch.Counters))
	if err != nil {
		return err
	}
	defer part.Release()
	if planner != nil {
		defer planner.Close()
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
