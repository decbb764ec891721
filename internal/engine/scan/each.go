package scan

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"github.com/colophon/colophon/internal/sys/parallel"
)

// TaskRows is the fewest rows in a task, but for the last. Tests lower it.
var TaskRows int64 = 100_000

// A Task is some neighbouring groups, which one worker reads. Tasks are cut by row counts
// alone, so they do not depend on the number of workers.
type Task struct {
	ctx     context.Context
	groups  []GroupID
	at      *position
	workers int           // that decode for it
	turns   chan struct{} // see position
}

// Run is [Table.Run] for the task's rows.
func (k Task) Run(yield func(*Batch) bool) error {
	at := *k.at
	at.turns = k.turns
	return at.run(k.ctx, k.workers, nil, yield)
}

// A Job is what is done with each task. Its state S is reused from task to task.
type Job[S any] struct {
	// Work runs on any worker. After a shortage of memory or files it is called again.
	Work func(*S, Task) error
	// Finish, which may be nil, is called in the order of the tasks, on one goroutine.
	Finish func(*S) error
	// Drop, which may be nil, gives back the memory of a state.
	Drop func(*S)
}

// EachTask does a job for the query's rows, and returns the error of the first task that fails.
func EachTask[S any](ctx context.Context, t *Table, q Query, stats *Stats, job Job[S]) error {
	p, err := newPlan(t, &q, stats)
	if err != nil {
		return err
	}
	p.announce(ctx, q)
	tasks := p.tasks(q)
	return job.run(ctx, tasks, t.Concurrency, p.maxTasks(), p.tasksAhead(len(tasks)))
}

// tasksAhead returns how many of a table's tasks may be fetched before a worker is free for them.
func (p *plan) tasksAhead(tasks int) int {
	if p.SlowBytes == 0 || len(p.columns)+len(p.tested) == 0 {
		return 0
	}
	const most = 16
	bytesEach := p.SlowBytes / int64(max(1, len(p.Schema.Fields))) * int64(len(p.columns)+len(p.tested)) / int64(max(1, tasks))
	return int(min(most, min(2*prefetchBytes, p.budget.Limit()/8)/max(1, bytesEach)))
}

func (p *plan) tasks(q Query) (all []Task) {
	if q.Offset != 0 || q.Limit != 0 { // those count across groups
		return []Task{{at: p.start(q)}}
	}
	groups := q.Groups
	if groups == nil {
		groups = p.Groups()
	}
	start, rows := 0, int64(0)
	for i, id := range groups {
		rows += p.Parts[id.Part].Rows(id.Group)
		if rows >= TaskRows || i == len(groups)-1 {
			q.Groups = groups[start : i+1]
			all = append(all, Task{groups: q.Groups, at: p.start(q)})
			start, rows = i+1, 0
		}
	}
	return all
}

// maxTasks returns how many can hold a usual page of each column within the window.
func (p *plan) maxTasks() int {
	const pageBytes = 1 << 20
	return int(max(1, windowOf(p.Concurrency, p.budget)/pageBytes/int64(max(1, len(p.columns)+len(p.tested)))))
}

// run works on up to most tasks at once, which share the workers. After a shortage it goes
// on with half as many, and at last with one worker: what the others read ahead may be
// just what the job's own state lacks.
func (j Job[S]) run(ctx context.Context, tasks []Task, workers, most, ahead int) error {
	workers = min(workers, maxWorkers)
	n := min(workers, most, len(tasks))
	for n > 0 {
		done, err := j.attempt(ctx, tasks, n, workers/n, min(ahead, len(tasks)-n))
		if workers == 1 && ahead == 0 || !isShortage(err) {
			return err
		}
		tasks = tasks[done:]
		switch {
		case ahead > 0:
			ahead = 0
		case n > 1:
			n /= 2
		default:
			workers = 1
		}
	}
	return nil
}

func (j Job[S]) attempt(ctx context.Context, tasks []Task, n, workersEach, ahead int) (done int, err error) {
	type slot struct {
		state S
		task  Task
		err   error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var turns chan struct{}
	if ahead > 0 {
		turns = make(chan struct{}, n)
	}
	start := func(s *slot) bool {
		if len(tasks) == 0 {
			return false
		}
		s.task, tasks = tasks[0], tasks[1:]
		s.task.ctx, s.task.workers = ctx, workersEach
		s.task.turns = turns
		return true
	}
	finish := func(s *slot) bool {
		err = s.err
		if err == nil && j.Finish != nil {
			err = j.Finish(&s.state)
		}
		if err != nil {
			cancel()
			return false
		}
		done++
		return true
	}
	slots := make([]slot, 2*n-1+max(0, ahead))
	parallel.Ordered(slots, n+max(0, ahead), start, func(s *slot) { s.err = j.Work(&s.state, s.task) }, finish)
	for i := 0; i < len(slots) && j.Drop != nil; i++ {
		j.Drop(&slots[i].state)
	}
	return done, err
}

// errAborted stops the other workers while a panic makes its way to the caller.
var errAborted = errors.New("a call did not return")

// Each calls f for the query's batches, in no order, until it fails. Calls that have the
// same worker, which is below the table's Concurrency, do not overlap.
func (t *Table) Each(ctx context.Context, q Query, stats *Stats, f func(worker int, b *Batch) error) error {
	p, err := newPlan(t, &q, stats)
	if err != nil {
		return err
	}
	// A task keeps a batch in the cache that decoded it. But a few tasks would leave workers
	// idle at the end, so then, or if they are wide, all the workers share one scan. So they do
	// if the table is slow, since one scan fetches far ahead.
	workers := min(t.Concurrency, maxWorkers)
	tasks := p.tasks(q)
	most := workers
	if len(tasks) < 4*workers || p.maxTasks() < workers || t.SlowBytes > 0 {
		tasks, most = []Task{{at: p.start(q)}}, 1
	}
	firstIDs := make(chan int, most)
	for id := range most {
		firstIDs <- id
	}
	var failure atomic.Pointer[error]
	err = Job[struct{}]{Work: func(_ *struct{}, k Task) error {
		if err := failure.Load(); err != nil {
			return *err
		}
		first := <-firstIDs
		defer func() { firstIDs <- first }()
		visit := func(worker int, b *Batch) {
			if failure.Load() != nil {
				return
			}
			err := errAborted // unless f returns
			defer func() {
				if err != nil {
					failure.CompareAndSwap(nil, new(err))
				}
			}()
			err = f(first+worker, b)
		}
		// This advances the task, so that after a shortage no row is given twice. Nor may one
		// be lost, so another task's shortage must not cancel it.
		err := k.at.run(ctx, workers/most, visit, func(*Batch) bool { return failure.Load() == nil })
		if err != nil && !isShortage(err) {
			failure.CompareAndSwap(nil, &err)
		}
		return *cmp.Or(failure.Load(), &err)
	}}.run(ctx, tasks, workers, most, 0)
	return *cmp.Or(failure.Load(), &err)
}
