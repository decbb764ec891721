package scan

import "github.com/colophon/colophon/internal/format"

const (
	maxPrefetched = 32       // units of a slow source that are opened ahead of their turn
	prefetchBytes = 64 << 20 // about the most that they fetch

	// A unit may fetch a few bytes before it knows that any row needs them. Units may fetch
	// this many so at first, and as many more for each unit that had rows.
	freeSpeculation = 4 << 20
	requestBytes    = 64 << 10 // the least that a unit's speculation counts as
)

// An opening is the result of a unit's open, on another goroutine.
type opening struct {
	done  chan struct{}
	lanes []lane
	err   error
}

// prefetch opens the units that follow u, which has just been opened on a slow
// source, so that their requests overlap. Nothing more is done with them until
// their turn. It is called with s.mu held.
func (s *scan) prefetch(u *unit) {
	s.opens++
	ahead := min(maxPrefetched, min(prefetchBytes, s.budget.Limit()/8)/max(1, u.planner.Bytes()))
	if s.limited { // the scan may end at any moment
		ahead = min(ahead, s.opens-1)
	}
	s.openAhead(ahead)
	if s.filter == nil || s.limited || 2*s.hits.Load() < s.opens {
		return
	}
	// Most units have had rows. Those that were opened before that was known need not wait to see.
	for _, next := range s.prefetched {
		if next.isOpenedEarly() && next.planner != nil {
			next.planner.Speculate()
		}
	}
}

func (u *unit) isOpenedEarly() bool {
	if u.opening == nil {
		return false
	}
	select {
	case <-u.opening.done:
		return u.opening.err == nil
	default:
		return false
	}
}

// maySpeculate counts extents that may be fetched in vain, and reports whether the scan can afford that.
func (s *scan) maySpeculate(extents []format.Extent) bool {
	var size int64
	for _, e := range extents {
		size += min(max(e.Length, 0), freeSpeculation)
	}
	return s.speculated.Add(max(size, requestBytes)) <= freeSpeculation*(1+s.hits.Load())
}

// awaitTurn has a task's first units fetched while other tasks are decoded.
func (s *scan) awaitTurn() error {
	const firstUnits = 4
	s.mu.Lock()
	s.openAhead(firstUnits)
	s.mu.Unlock()
	select {
	case s.at.turns <- struct{}{}:
		return nil
	case <-s.ctx.Done():
		return s.ctx.Err()
	}
}

func (s *scan) openAhead(ahead int64) {
	for !s.stopped && int64(len(s.prefetched)) < ahead {
		next := s.picker.next()
		if next == nil {
			return
		}
		s.prefetched = append(s.prefetched, next)
		if next.err == nil {
			next.opening = &opening{done: make(chan struct{})}
			s.running.Go(func() { s.openEarly(next) }, s.abort)
		}
	}
}

// openEarly opens a prefetched unit, without s.mu.
func (s *scan) openEarly(u *unit) {
	defer close(u.opening.done)
	u.opening.err = errAborted // unless open returns
	u.opening.lanes, u.opening.err = s.open(u)
}

// nextUnit returns the unit whose turn has come, or nil at the end. It is called
// with s.mu held.
func (s *scan) nextUnit() (u *unit) {
	if len(s.prefetched) == 0 {
		return s.picker.next()
	}
	u, s.prefetched = s.prefetched[0], s.prefetched[1:]
	return u
}

// openOnce opens u, or waits for its prefetch.
func (s *scan) openOnce(u *unit) (lanes []lane, err error) {
	if u.opening == nil {
		lanes, err = s.open(u)
	} else {
		<-u.opening.done
		lanes, err = u.opening.lanes, u.opening.err
	}
	if err == nil && u.planner != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.prefetch(u)
	}
	return lanes, err
}
