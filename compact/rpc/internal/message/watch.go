package message

import (
	"sync"
	"time"
)

const (
	// watchDelay is how long a stream is left alone before it is watched, to
	// within a factor of two. Quick calls never pay for a second goroutine.
	watchDelay = 10 * time.Millisecond
	// maxReadAhead ends a watch on a peer that keeps sending.
	maxReadAhead = 64 << 10
)

// A watcher reads ahead while the stream's owner is not reading, which is the
// only way to learn that the peer has gone.
//
// A watch is off while gone is nil, waiting while only gone is set, and reading
// while done is set too. Invariants:
//   - mu guards the other fields.
//   - While it is reading, the timer's goroutine owns the stream's input. Unwatch
//     takes that back by interrupting the read and receiving from done.
//   - ticking says that a tick is still to come. The timer is left running between
//     watches, so that most calls need not reset it.
type watcher struct {
	mu      sync.Mutex
	gone    func() // nil unless a watch is on
	fresh   bool   // the watch began after the last tick
	timer   *time.Timer
	ticking bool
	done    chan error // the outcome of the read, once that has begun
}

// Watch calls gone if the peer leaves before Unwatch, which must be the
// stream's next call. It does nothing on a stream that has no deadlines.
func (s *Stream) Watch(gone func()) {
	if s.deadlines == nil {
		return
	}
	w := &s.watcher
	w.mu.Lock()
	defer w.mu.Unlock()
	w.gone, w.fresh = gone, true
	if w.timer == nil {
		w.timer = time.AfterFunc(watchDelay, s.tick)
	} else if !w.ticking {
		w.timer.Reset(watchDelay)
	}
	w.ticking = true
}

// Unwatch ends a watch, and reports whether the peer seems to be there still.
func (s *Stream) Unwatch() bool {
	w := &s.watcher
	w.mu.Lock()
	done := w.done
	w.gone, w.done = nil, nil
	w.mu.Unlock()
	if done == nil {
		return true
	}
	s.deadlines.SetReadDeadline(longAgo)
	err := <-done
	s.deadlines.SetReadDeadline(time.Time{})
	return err == nil
}

func (s *Stream) tick() {
	w := &s.watcher
	w.mu.Lock()
	gone := w.gone
	w.ticking = w.fresh
	if w.ticking {
		w.fresh = false
		w.timer.Reset(watchDelay)
	}
	if w.ticking || gone == nil {
		w.mu.Unlock()
		return
	}
	done := make(chan error, 1)
	w.done, s.setDeadline = done, false
	s.deadlines.SetReadDeadline(time.Time{})
	w.mu.Unlock()

	var err error
	for err == nil && len(s.in) < maxReadAhead {
		err = s.fill(0)
	}
	if Interrupted(err) {
		err = nil
	}
	s.readErr = err
	if err != nil {
		gone()
	}
	done <- err
}
