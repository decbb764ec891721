package scan

import (
	"context"
	"sync"

	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
)

// Verify checks every group, and returns the error of the first that fails.
func (t *Table) Verify(ctx context.Context) error {
	groups := t.Groups()
	budget := memory.NewBudget(t.MemoryLimit)
	return Each(len(groups), t.Concurrency, func(i int) error {
		part := t.Parts[groups[i].Part]
		return fault.InFile(t.verify(ctx, part, groups[i].Group, budget), part.Name())
	})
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

// Each calls do for the numbers below n on up to that many goroutines. After a
// failure it starts no more, and returns the error of the lowest number.
func Each(n, goroutines int, do func(i int) error) (first error) {
	var mu sync.Mutex
	next := 0
	work := func() {
		mu.Lock()
		defer mu.Unlock()
		for next < n {
			i := next
			next++
			mu.Unlock()
			err := do(i)
			mu.Lock()
			if err != nil && i < n {
				n, first = i, err
			}
		}
	}
	var wg sync.WaitGroup
	for range min(n, goroutines) - 1 {
		wg.Go(work)
	}
	work()
	wg.Wait()
	return first
}
