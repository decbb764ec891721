package message

import (
	"math"
	"math/bits"
	"sync"
	"time"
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

// Expect readies the buffer for a message like the last, so that one read can take
// it whole. It reports whether that took a larger buffer, for which it never waits.
func (s *Stream) Expect() bool {
	if s.lastSize < s.idleSize || len(s.in) > 0 {
		return false
	}
	size := roundUp(min(s.lastSize+1, maxPooled))
	if !s.chargeSpare(size) {
		return false
	}
	s.resize(size)
	return true
}

// busyTime is how long after a large message another is expected.
const busyTime = 10 * time.Millisecond

// WaitWithin is Wait for d at most, or for ever if d is negative. It does not wait
// for long with a share of the budget.
func (s *Stream) WaitWithin(d time.Duration) error {
	s.Settle() // for what was no call: a negotiation, or white space
	if s.deadlines != nil && s.Expect() {
		s.ReadWithin(busyTime)
		if err := s.Wait(); !Interrupted(err) {
			return err
		}
		s.consume(0)
		s.Settle()
	}
	s.ReadWithin(d)
	return s.Wait()
}

// consume drops the first n bytes of the input, and a buffer that they needed.
func (s *Stream) consume(n int) {
	s.in = s.in[n:]
	if s.bufferSize() > s.idleSize && len(s.in) < s.idleSize {
		s.resize(s.idleSize)
	}
}
