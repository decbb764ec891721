package agg

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/sys/memory"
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
		if rows += s.Rows; rows >= taskRows || i == len(splits)-1 {
			all, start, rows = append(all, splits[start:i+1]), i+1, 0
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
	r := &run{table: t, tasks: tasks(t.Splits()), plan: p, budget: memory.NewBudget(q.MemoryLimit), done: map[int]*state{}}
	if len(r.tasks) == 0 {
		r.tasks = [][]columnar.Split{{}} // a mistake in the filter is still reported
	}
	threads := cmp.Or(q.Threads, runtime.GOMAXPROCS(0))
	r.workers = min(threads, len(r.tasks))
	r.query = columnar.Query{Columns: p.columns, Where: q.Where, Stats: q.Stats, Concurrency: threads / r.workers}
	r.total, r.changed.L = newState(p, r.budget, false), &r.mu
	ctx, r.cancel = context.WithCancel(ctx)
	defer r.cancel()

	var wg sync.WaitGroup
	for range r.workers - 1 {
		wg.Go(func() { r.work(ctx) })
	}
	r.work(ctx)
	if wg.Wait(); r.err != nil {
		return nil, r.err
	}
	return newResult(r.total), nil
}

// A run is the work that the threads share.
type run struct {
	table   *columnar.Table
	query   columnar.Query
	tasks   [][]columnar.Split
	plan    *plan
	budget  *memory.Budget
	workers int
	cancel  context.CancelFunc

	mu      sync.Mutex
	changed sync.Cond
	started int            // tasks
	merged  int            // tasks that are in total
	done    map[int]*state // tasks that wait their turn to be merged
	free    []*state
	total   *state
	err     error // of the first task that fails
}

func (r *run) work(ctx context.Context) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.err == nil && r.started < len(r.tasks) {
		if r.started-r.merged >= 2*r.workers {
			r.changed.Wait()
			continue
		}
		task := r.started
		if r.started++; len(r.free) == 0 {
			r.free = append(r.free, newState(r.plan, r.budget, true))
		}
		s := r.free[len(r.free)-1]
		r.free = r.free[:len(r.free)-1]
		r.mu.Unlock()
		s.err = r.scan(ctx, s, task)
		r.mu.Lock()
		r.done[task] = s
		r.mergeDone()
	}
}

func (r *run) scan(ctx context.Context, s *state, task int) error {
	q := r.query
	q.Splits = r.tasks[task]
	s.reset()
	for b, err := range r.table.Batches(ctx, q) {
		if err == nil {
			err = s.add(b)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// mergeDone merges the tasks whose turn has come. It lets go of r.mu meanwhile:
// nobody else finds anything to merge until r.merged moves on.
func (r *run) mergeDone() {
	for s := r.done[r.merged]; s != nil && r.err == nil; s = r.done[r.merged] {
		delete(r.done, r.merged)
		r.mu.Unlock()
		err := s.err
		if err == nil {
			err = r.total.merge(s)
		}
		r.mu.Lock()
		if r.err = err; err != nil {
			r.cancel()
		}
		r.merged, r.free = r.merged+1, append(r.free, s)
		r.changed.Broadcast()
	}
}
