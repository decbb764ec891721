package message

import (
	"math"
	"math/bits"
	"net"
	"sync"
)

const (
	minBufferBits = 12
	maxPooledBits = 20
	minBuffer     = 1 << minBufferBits
	maxPooled     = 1 << maxPooledBits
	// MaxDatagram is at least the size of any UDP datagram.
	MaxDatagram = 64 << 10
)

type buffer struct{ bytes []byte }

// inputs has a pool for each power of two from minBuffer to maxPooled. A stream
// borrows from them for one message, so an idle one holds only its idleSize.
var inputs [maxPooledBits + 1]sync.Pool

// roundUp returns the size of the smallest buffer that holds n bytes.
func roundUp(n int) int {
	if n > maxPooled {
		return n
	}
	return max(minBuffer, 1<<bits.Len(uint(n-1)))
}

func (s *Stream) bufferSize() int {
	if s.buffer == nil {
		return 0
	}
	return len(s.buffer.bytes)
}

// resize moves the input to a buffer whose size is 0 or from roundUp.
func (s *Stream) resize(size int) {
	old, oldSize := s.buffer, s.bufferSize()
	s.buffer = nil
	if 0 < size && size <= maxPooled {
		s.buffer, _ = inputs[bits.TrailingZeros(uint(size))].Get().(*buffer)
	}
	if size == 0 {
		s.in = nil
	} else {
		if s.buffer == nil {
			s.buffer = &buffer{make([]byte, size)}
		}
		s.in = s.buffer.bytes[:copy(s.buffer.bytes, s.in)]
	}
	if 0 < oldSize && oldSize <= maxPooled {
		inputs[bits.TrailingZeros(uint(oldSize))].Put(old)
	}
}

// makeRoom leaves spare capacity after the input. The buffer grows with what has
// arrived, in this message or the last, and never with what is claimed.
func (s *Stream) makeRoom(want int) error {
	held := len(s.in)
	if 0 < held && held < cap(s.in) {
		return nil
	}
	if held < s.bufferSize()/2 {
		s.in = s.buffer.bytes[:copy(s.buffer.bytes, s.in)]
		return nil
	}
	size := int(min(8*int64(held), max(2*int64(held), int64(want)), math.MaxInt32))
	size = roundUp(max(size, s.idleSize))
	if want > 0 && held > 0 {
		size = max(size, roundUp(min(s.lastSize+1, maxPooled)))
		if err := s.charge(size); err != nil {
			return err
		}
	}
	s.resize(size)
	return nil
}

// Expect readies the buffer for a message like the last, which is sure to come.
func (s *Stream) Expect() {
	if s.lastSize >= s.bufferSize() && len(s.in) == 0 {
		s.resize(roundUp(max(s.idleSize, min(s.lastSize+1, maxPooled))))
	}
}

// consume drops the first n bytes of the input, and a buffer that they needed.
func (s *Stream) consume(n int) {
	s.in = s.in[n:]
	if s.bufferSize() > s.idleSize && len(s.in) < s.idleSize {
		s.resize(s.idleSize)
	}
}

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
