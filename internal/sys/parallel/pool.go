// Package parallel has the loops that share work among goroutines. In each, the
// caller is one of the workers, so a limit of one starts no goroutine.
package parallel

import "sync"

// A Pool limits how many goroutines work at once, and lends each its own scratch
// space of type S. No goroutine outlives its job, so a pool that is dropped leaks
// nothing.
//
// A scratch is always in one place: Own with the caller, and each other one either
// in idle or with the one goroutine that took it from there.
type Pool[S any] struct {
	Own  *S
	idle chan *S
	jobs sync.WaitGroup
}

// NewPool returns a pool of that many workers, the caller included.
func NewPool[S any](workers int, newScratch func() *S) *Pool[S] {
	p := &Pool[S]{Own: newScratch(), idle: make(chan *S, max(workers-1, 0))}
	for range cap(p.idle) {
		p.idle <- newScratch()
	}
	return p
}

// Idle reserves a worker, and returns its scratch for [Pool.Go], or nil if all are busy.
func (p *Pool[S]) Idle() *S {
	select {
	case s := <-p.idle:
		return s
	default:
		return nil
	}
}

// Go runs job on the reserved worker whose scratch is s.
func (p *Pool[S]) Go(s *S, job func()) {
	p.jobs.Go(func() {
		job()
		p.idle <- s
	})
}

// Wait returns when every job has ended.
func (p *Pool[S]) Wait() { p.jobs.Wait() }

// Each calls do for the numbers below n. If share is set, workers that are or become
// idle take some. After a failure it starts no more, and returns the error of the
// lowest number. It does not wait for the jobs that do starts with [Pool.Go].
func (p *Pool[S]) Each(n int, share bool, do func(i int, s *S) error) error {
	if share && n > 1 && cap(p.idle) > 0 {
		l := &loop[S]{pool: p, do: do, end: n}
		l.work(p.Own)
		l.running.Wait()
		return l.err
	}
	for i := range n {
		if err := do(i, p.Own); err != nil {
			return err
		}
	}
	return nil
}

// Each is [Pool.Each] for work that needs no scratch.
func Each(n, workers int, do func(i int) error) error {
	pool := NewPool(min(n, workers), func() *struct{} { return new(struct{}) })
	return pool.Each(n, true, func(i int, _ *struct{}) error { return do(i) })
}

// A loop is one call of Each.
type loop[S any] struct {
	pool *Pool[S]
	do   func(int, *S) error
	// running counts the calls of do. It grows only while next < end, which is over
	// by the time that the caller waits.
	running sync.WaitGroup

	mu        sync.Mutex
	next, end int   // the numbers yet to be taken; a failure lowers end to its own
	err       error // of the number end
}

func (l *loop[S]) work(s *S) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.next < l.end {
		i := l.next
		l.next++
		l.running.Add(1)
		more := l.next < l.end
		l.mu.Unlock()
		if more {
			l.recruit()
		}
		err := l.do(i, s)
		l.mu.Lock()
		if err != nil && i < l.end {
			l.end, l.err = i, err
		}
		l.running.Done()
	}
}

func (l *loop[S]) recruit() {
	if s := l.pool.Idle(); s != nil {
		l.pool.Go(s, func() { l.work(s) })
	}
}
