package scan

const (
	maxScouts  = 8        // units of a slow source that are opened ahead of their turn
	scoutBytes = 64 << 20 // about the most that they fetch

	// A unit may fetch a few bytes before it knows that any row needs them. This many
	// units may do so at first, and as many more for each unit that had rows.
	freeBets = 3
)

// An opening is the result of a unit's open, on another goroutine.
type opening struct {
	done  chan struct{}
	lanes []lane
	err   error
}

// scout opens the units that follow u, which has just been opened on a slow
// source, so that their requests overlap. Nothing more is done with them until
// their turn. It is called with s.mu held.
func (s *scan) scout(u *unit) {
	s.opens++
	ahead := min(maxScouts, min(scoutBytes, s.budget.Limit()/8)/max(1, u.planner.Bytes()))
	if s.limited { // the scan may end at any moment
		ahead = min(ahead, s.opens-1)
	}
	for !s.stopped && int64(len(s.scouted)) < ahead {
		next := s.picker.next()
		if next == nil {
			return
		}
		s.scouted = append(s.scouted, next)
		if next.err == nil {
			next.opening = &opening{done: make(chan struct{})}
			s.workers.Go(func() {
				defer close(next.opening.done)
				next.opening.lanes, next.opening.err = s.open(next)
			})
		}
	}
}

// nextUnit returns the unit whose turn has come, or nil at the end. It is called
// with s.mu held.
func (s *scan) nextUnit() (u *unit) {
	if len(s.scouted) == 0 {
		return s.picker.next()
	}
	u, s.scouted = s.scouted[0], s.scouted[1:]
	return u
}

// openOnce opens u, or waits for its scout to have done so.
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
		s.scout(u)
	}
	return lanes, err
}
