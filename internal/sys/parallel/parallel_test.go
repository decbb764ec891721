package parallel

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

// A gauge fails a test if more than limit calls are inside it at once.
type gauge struct {
	limit  int
	inside atomic.Int64
}

func (g *gauge) pass(t *testing.T) {
	if n := g.inside.Add(1); n > int64(g.limit) {
		t.Errorf("%d at once, and the limit is %d", n, g.limit)
	}
	runtime.Gosched()
	g.inside.Add(-1)
}

func TestEachCallsEveryNumberOnce(t *testing.T) {
	for _, workers := range []int{1, 2, 7} {
		for _, n := range []int{0, 1, 5, 300} {
			calls, g := make([]int, n), gauge{limit: workers}
			pool := NewPool(workers, func() *int { return new(int) })
			err := pool.Each(n, true, func(i int, scratch *int) error {
				*scratch = i
				g.pass(t)
				calls[*scratch]++
				return nil
			})
			if err != nil || !slices.Equal(calls, slices.Repeat([]int{1}, n)) {
				t.Errorf("%d workers: %v, calls %v", workers, err, calls)
			}
		}
	}
}

func TestDeferredJobsAreDoneByWait(t *testing.T) {
	for _, workers := range []int{1, 2, 7, 64} {
		var done atomic.Int64
		g := gauge{limit: workers}
		pool := NewPool(workers, func() *int { return new(int) })
		for range 50 {
			_ = pool.Each(5, true, func(i int, scratch *int) error {
				if i == 0 && scratch != pool.Own {
					t.Error("the caller did not make the first call")
				}
				g.pass(t)
				pool.Defer(1, func(scratch *int) {
					*scratch++
					g.pass(t)
					done.Add(1)
				})
				return nil
			})
		}
		pool.Wait()
		if done.Load() != 250 || pool.Backlog() != 0 {
			t.Errorf("%d workers did %d jobs, and left %d", workers, done.Load(), pool.Backlog())
		}
	}
}

func TestDeferredJobsKeepEveryWorkerBusy(t *testing.T) {
	const workers = 32
	var started sync.WaitGroup
	started.Add(workers)
	pool := NewPool(workers, func() *int { return new(int) })
	for range workers {
		pool.Defer(1, func(*int) {
			started.Done()
			started.Wait()
		})
	}
	pool.Wait()
}

func TestEachReturnsTheErrorOfTheLowestNumber(t *testing.T) {
	second := make(chan struct{})
	var calls atomic.Int64
	err := Each(100, 2, func(i int) error {
		calls.Add(1)
		if i == 0 {
			<-second
		} else {
			close(second)
		}
		return fmt.Errorf("job %d", i)
	})
	if fmt.Sprint(err) != "job 0" || calls.Load() != 2 {
		t.Errorf("%v, after %d calls", err, calls.Load())
	}
}

func TestOrderedFinishesInOrderAndStops(t *testing.T) {
	type job struct{ in, out int }
	for _, workers := range []int{1, 2, 7} {
		for _, c := range []struct{ jobs, wanted int }{{0, 0}, {1, 1}, {200, 200}, {200, 9}} {
			slots, g := make([]job, 2*workers-1), gauge{limit: workers}
			started, finished := 0, 0
			start := func(j *job) bool {
				if started == c.jobs {
					return false
				}
				j.in = started
				started++
				return true
			}
			work := func(j *job) {
				g.pass(t)
				j.out = j.in * j.in
			}
			Ordered(slots, workers, start, work, func(j *job) bool {
				if j.out != finished*finished || started > finished+len(slots) {
					t.Errorf("job %d gives %d, with %d started", finished, j.out, started)
				}
				finished++
				return finished < c.wanted
			})
			if finished != c.wanted || g.inside.Load() != 0 {
				t.Errorf("%d workers, %+v: %d finished, %d running", workers, c, finished, g.inside.Load())
			}
		}
	}
}
