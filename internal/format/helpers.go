package format

import (
	"sync"
	"sync/atomic"
)

// Helpers are a scan's workers, which can load pages for a reader that is behind.
type Helpers interface {
	// Workers returns how many there are now, the reader's own among them.
	Workers() int
	// Offer lets any of them run the job, soon, late or never.
	Offer(*Job)
}

// A Job runs at most once, on the goroutine that claims it first.
type Job struct {
	page    Page
	claimed atomic.Bool
	running sync.WaitGroup // until it has run, or been withdrawn
	ended   atomic.Bool
}

// A Page can be read and decompressed apart from its neighbours.
type Page interface{ Load() }

// Claimed reports whether Run would do nothing.
func (j *Job) Claimed() bool { return j.claimed.Load() }

// Run does the job, unless it has been claimed.
func (j *Job) Run() {
	if !j.claimed.Swap(true) {
		j.page.Load()
		j.ended.Store(true)
		j.running.Done()
	}
}

// A Lookahead is the pages that one reader has offered, in the order that it needs them.
type Lookahead struct{ jobs []*Job }

// Len returns the number of pages.
func (a *Lookahead) Len() int { return len(a.jobs) }

// LookaheadDepth returns how many pages are worth offering by a reader that has this
// share of its group's work. It is none if the reader can keep up by itself.
func LookaheadDepth(h Helpers, share float64) int {
	if h == nil || h.Workers() == 1 || share*float64(h.Workers()) < 0.5 {
		return 0
	}
	return 1 + int(share*float64(2*h.Workers()))
}

// Add offers the next page.
func (a *Lookahead) Add(h Helpers, p Page) {
	j := &Job{page: p}
	j.running.Add(1)
	a.jobs = append(a.jobs, j)
	h.Offer(j)
}

// Take removes the first page, once it is loaded. Rather than wait, it loads a later one.
func (a *Lookahead) Take() Page {
	first := a.jobs[0]
	for i := 0; i < len(a.jobs) && !first.ended.Load(); i++ {
		a.jobs[i].Run()
	}
	return a.Withdraw()
}

// Withdraw removes the first page, loaded or not. Nobody else is using it.
func (a *Lookahead) Withdraw() Page {
	first := a.jobs[0]
	a.jobs = a.jobs[1:]
	if first.claimed.Swap(true) {
		first.running.Wait()
	}
	return first.page
}
