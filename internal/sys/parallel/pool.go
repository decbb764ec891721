// Package parallel has the loops that share work among goroutines. In each, the
// caller is one of the workers, so a limit of one starts no goroutine.
package parallel

import "sync"

// A Pool limits how many goroutines work at once, and lends each its own scratch
// space of type S. It has two kinds of work: the calls of a loop, which the caller
// waits for and which therefore go first, and deferred jobs, which fill the gaps.
// One goroutine, the caller, uses Each and Wait.
//
// Invariants, under mu:
//   - A scratch is in one place: Own with the caller, and each other one either in idle or
//     with one goroutine.
//   - A goroutine ends when it finds no work, so a pool that is dropped leaks nothing.
//   - While jobs are queued, some goroutine is at work, unless the caller is the only worker.
type Pool[S any] struct {
	Own *S

	mu       sync.Mutex
	progress sync.Cond // tells the caller that its wait may be over, or that it can help
	idle     []*S
	others   int // workers besides the caller
	loop     loop[S]
	queue    []job[S]
	backlog  int64 // the sum of the queue's sizes
}

// A loop is one call of Each.
type loop[S any] struct {
	do        func(int, *S) error
	next, end int   // the numbers yet to be taken; a failure lowers end to its own
	running   int   // calls of do
	err       error // of the number end
}

type job[S any] struct {
	size int64
	do   func(*S)
}

// NewPool returns a pool of that many workers, the caller included.
func NewPool[S any](workers int, newScratch func() *S) *Pool[S] {
	p := &Pool[S]{Own: newScratch(), others: max(workers-1, 0)}
	p.progress.L = &p.mu
	for range p.others {
		p.idle = append(p.idle, newScratch())
	}
	return p
}

// Each is [Pool.Each] for work that needs no scratch.
func Each(n, workers int, do func(i int) error) error {
	pool := NewPool(min(n, workers), func() *struct{} { return new(struct{}) })
	return pool.Each(n, true, func(i int, _ *struct{}) error { return do(i) })
}

// Each calls do for the numbers below n, and for 0 on the caller's goroutine. If share is
// set, other workers take some. After a failure it starts no more, and returns the error
// of the lowest number. It does not wait for deferred jobs.
func (p *Pool[S]) Each(n int, share bool, do func(i int, s *S) error) error {
	if !share || n <= 1 || p.others == 0 {
		for i := range n {
			if err := do(i, p.Own); err != nil {
				return err
			}
		}
		return nil
	}
	p.mu.Lock()
	p.loop = loop[S]{do: do, end: n}
	for p.loop.next < p.loop.end || p.loop.running > 0 {
		if p.loop.next >= p.loop.end && len(p.idle) > 0 {
			// The others keep up, and a job would delay the loop that gives them more.
			p.progress.Wait()
		} else {
			p.help()
		}
	}
	err := p.loop.err
	p.loop = loop[S]{}
	p.mu.Unlock()
	return err
}

// Defer queues a job, which is done by the time that Wait returns. Any worker may call it.
func (p *Pool[S]) Defer(size int64, do func(*S)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.queue = append(p.queue, job[S]{size, do})
	p.backlog += size
	p.recruit()
	p.progress.Signal()
}

// Backlog returns the sum of the sizes of the jobs that have not started.
func (p *Pool[S]) Backlog() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.backlog
}

// Wait helps with the deferred jobs, and returns when all have ended.
func (p *Pool[S]) Wait() {
	p.mu.Lock()
	for len(p.queue) > 0 || len(p.idle) < p.others {
		p.help()
	}
	p.mu.Unlock()
}

// The methods below are called with mu held.

// help has the caller do one piece of work, or else wait for news.
func (p *Pool[S]) help() {
	if !p.step(p.Own) {
		p.progress.Wait()
	}
}

// step does one piece of work, with mu released, and reports whether there was any.
func (p *Pool[S]) step(s *S) bool {
	l := &p.loop
	switch {
	case l.next < l.end:
		i, do := l.next, l.do
		l.next++
		l.running++
		if l.next < l.end {
			p.recruit()
		}
		p.mu.Unlock()
		err := do(i, s)
		p.mu.Lock()
		if err != nil && i < l.end {
			l.end, l.err = i, err
		}
		l.running--
		if l.running == 0 {
			p.progress.Signal()
		}
	case len(p.queue) > 0:
		j := p.queue[0]
		p.queue[0] = job[S]{}
		p.queue = p.queue[1:]
		p.backlog -= j.size
		p.mu.Unlock()
		j.do(s)
		p.mu.Lock()
	default:
		return false
	}
	return true
}

// recruit sets an idle worker going, if there is one.
func (p *Pool[S]) recruit() {
	if len(p.idle) == 0 {
		return
	}
	s := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	go func() {
		p.mu.Lock()
		for p.step(s) {
		}
		p.idle = append(p.idle, s)
		p.progress.Signal()
		p.mu.Unlock()
	}()
}
