package message

import (
	"errors"
	"math"
	"net"
	"sync"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/wire"
)

// A Budget bounds the buffers of many streams. A stream that needs more than is
// left waits. One at a time may overdraw, or all could wait for each other with
// half a message read.
//
// mu guards the other fields, and freed is nil unless a stream is waiting.
type Budget struct {
	mu        sync.Mutex
	used      int64
	overdrawn *Stream
	freed     chan struct{}
}

// An account is a stream's part in a budget.
type account struct {
	budget  *Budget
	limit   int64
	closed  <-chan struct{}
	charged int64
}

// Share counts the stream's buffers, beyond the idle one, in a budget of limit
// bytes. A wait for the budget ends when closed is.
func (s *Stream) Share(b *Budget, limit int64, closed <-chan struct{}) {
	s.account = account{budget: b, limit: limit, closed: closed}
}

// charge raises the stream's share of the budget to size.
func (s *Stream) charge(size int) error {
	a := &s.account
	more := int64(size) - a.charged
	if a.budget == nil || more <= 0 {
		return nil
	}
	for {
		freed := a.budget.take(s, more)
		if freed == nil {
			a.charged += more
			return nil
		}
		select {
		case <-freed:
			s.ReadWithin(s.readTimeout) // the delay was not the peer's
		case <-a.closed:
			return net.ErrClosed
		}
	}
}

// chargeSpare is charge for what can be done without: it neither waits nor overdraws,
// and takes nothing that another stream is waiting for.
func (s *Stream) chargeSpare(size int) bool {
	a := &s.account
	more := int64(size) - a.charged
	if a.budget == nil || more <= 0 {
		return true
	}
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.freed != nil || b.used+more > a.limit {
		return false
	}
	b.used += more
	a.charged += more
	return true
}

// unmarshalWithinBudget is d.Unmarshal under the default limit on memory. What a sparse
// message takes beyond its size's share counts in the budget, in steps of four times.
func (s *Stream) unmarshalWithinBudget(d *compact.Decoder, body []byte, v compact.Struct) error {
	dense := wire.DenseMemory(len(body))
	d.MaxMemory = dense
	for extra := int64(4 << 20); ; extra *= 4 {
		err := d.Unmarshal(body, v)
		if d.MaxMemory == 0 || !errors.Is(err, compact.ErrLimit) || errors.Is(err, wire.ErrDepth) {
			return err
		}
		if err := s.charge(int(min(int64(s.bufferSize())+extra, math.MaxInt32))); err != nil {
			return err
		}
		d.MaxMemory = dense + extra
		if extra >= wire.SparseMemory {
			d.MaxMemory = 0
		}
	}
}

// take returns nil if it gave s n bytes, and else a channel to wait on.
func (b *Budget) take(s *Stream, n int64) <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.used+n > s.account.limit {
		if b.overdrawn != nil && b.overdrawn != s {
			if b.freed == nil {
				b.freed = make(chan struct{})
			}
			return b.freed
		}
		b.overdrawn = s
	}
	b.used += n
	return nil
}

// Settle returns the stream's share to the budget, unless it still needs it.
func (s *Stream) Settle() {
	a := &s.account
	if a.charged == 0 || s.InFrame() || s.bufferSize() > s.idleSize {
		return
	}
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used -= a.charged
	a.charged = 0
	if b.overdrawn == s {
		b.overdrawn = nil
	}
	if b.freed != nil {
		close(b.freed)
		b.freed = nil
	}
}
