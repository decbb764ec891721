package format

import (
	"sync"
	"sync/atomic"
)

// Helpers are a scan's workers, which can load pages for a reader that is behind.
type Helpers interface {
	// Spare returns how many there are now, the reader's own among them, and the bytes
	// that are left for loading pages early.
	Spare() (workers int, bytes int64)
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
		defer j.running.Done() // a source may panic
		j.page.Load()
		j.ended.Store(true)
	}
}

// A Lookahead is the pages that one reader has offered, in the order that it needs them.
type Lookahead struct {
	jobs []*Job
	late int // pages that were not loaded when they were needed
}

// Len returns the number of pages.
func (a *Lookahead) Len() int { return len(a.jobs) }

// Weights are the stored sizes of the columns that a group is reading.
type Weights struct{ total, heaviest int64 }

// Add counts a column. All are added before any is read.
func (w *Weights) Add(size int64) {
	w.total += size
	w.heaviest = max(w.heaviest, size)
}

// Share returns a column's share of the work, or 0 if another holds the group back even
// when that has help.
func (w *Weights) Share(size int64) float64 {
	if size <= w.heaviest/4 {
		return 0
	}
	return float64(size) / float64(w.total)
}

// Wanted returns how many more pages, each taking so many bytes, are worth offering by a
// reader that has this share of its group's work. One that can keep up by itself offers none.
func (a *Lookahead) Wanted(h Helpers, share float64, pageBytes int64) int {
	workers, room := h.Spare()
	fair := share * float64(workers)
	if workers == 1 || fair < 0.5 {
		return 0
	}
	// The reader's own decoding sets the pace, and pages beyond that only take memory.
	depth := min(4+a.late, 2+int(2*fair))
	return max(0, min(depth-a.Len(), int(share*float64(room/pageBytes))))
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
	if !first.ended.Load() {
		a.late++
	}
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
