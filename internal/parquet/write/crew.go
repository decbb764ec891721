package write

import (
	"sync"
	"sync/atomic"
)

// A crew limits how many goroutines work at once: the caller's, and one for each
// idle scratch. None outlives its job, so a writer that is dropped leaks nothing.
type crew struct {
	own  scratch
	idle chan *scratch
	jobs sync.WaitGroup // those that nobody has waited for
}

func newCrew(size int) *crew {
	c := &crew{idle: make(chan *scratch, size-1)}
	for range size - 1 {
		c.idle <- new(scratch)
	}
	return c
}

// hire returns the scratch of an idle member, to be passed to start, or nil.
func (c *crew) hire() *scratch {
	select {
	case s := <-c.idle:
		return s
	default:
		return nil
	}
}

func (c *crew) start(s *scratch, job func()) {
	c.jobs.Go(func() {
		job()
		c.idle <- s
	})
}

// wait returns when every job that was started has ended.
func (c *crew) wait() { c.jobs.Wait() }

// each calls do for the numbers below n, and shares them with members that are or
// become idle if share is set.
func (c *crew) each(n int, share bool, do func(i int, s *scratch)) {
	if !share {
		for i := range n {
			do(i, &c.own)
		}
		return
	}
	var next atomic.Int64
	var left sync.WaitGroup
	left.Add(n)
	var work func(s *scratch)
	work = func(s *scratch) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if i+1 < n {
				if other := c.hire(); other != nil {
					c.start(other, func() { work(other) })
				}
			}
			do(i, s)
			left.Done()
		}
	}
	work(&c.own)
	left.Wait()
}
