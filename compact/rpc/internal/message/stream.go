package message

import (
	"errors"
	"io"
	"math"
	"os"
	"time"
)

const (
	minBuffer = 4 << 10
	// maxKept is the largest buffer that a stream keeps between messages.
	maxKept = 1 << 20
	// maxEmptyReads is how often in a row a reader may return nothing.
	maxEmptyReads = 100
)

type deadliner interface {
	SetDeadline(time.Time) error
	SetReadDeadline(time.Time) error
	SetWriteDeadline(time.Time) error
}

// longAgo is a deadline that stops whatever is waiting.
var longAgo = time.Unix(1, 0)

// A Stream carries messages in both directions for one goroutine at a time.
// Only Interrupt and Close may be called alongside the other methods.
type Stream struct {
	rw        io.ReadWriter
	deadlines deadliner // nil if rw has none
	limit     int

	buf         []byte
	in          []byte        // the end of what has been read into buf, not yet consumed
	readErr     error         // came with the last bytes of in
	readTimeout time.Duration // becomes the deadline at the next read; negative for none
	parser      parser

	out     []byte // the message to send
	scratch []byte // the compact form of a binary body

	watcher watcher
}

// NewStream returns a stream on rw whose messages have at most limit bytes. A
// limit below 1 means [DefaultLimit].
func NewStream(rw io.ReadWriter, limit int) *Stream {
	if limit <= 0 {
		limit = DefaultLimit
	}
	s := &Stream{rw: rw, limit: min(limit, math.MaxInt32-frameSize)}
	if d, ok := rw.(deadliner); ok && d.SetDeadline(time.Time{}) == nil {
		s.deadlines = d
	}
	return s
}

// Close closes what the stream is on, if that can be closed.
func (s *Stream) Close() error {
	if c, ok := s.rw.(io.Closer); ok {
		return c.Close()
	}
	return nil
}

// Interrupt makes reads and writes fail until Resume. Without deadlines the
// only way is to close the stream.
func (s *Stream) Interrupt() {
	if s.deadlines == nil || s.deadlines.SetDeadline(longAgo) != nil {
		s.Close()
	}
}

// Interrupted reports whether err is from Interrupt, or from another deadline.
func Interrupted(err error) bool { return errors.Is(err, os.ErrDeadlineExceeded) }

// Resume undoes Interrupt, and reports whether it could.
func (s *Stream) Resume() bool {
	return s.deadlines != nil && s.deadlines.SetDeadline(time.Time{}) == nil
}

// ReadWithin gives the reads that follow d in all, or for ever if d is negative.
func (s *Stream) ReadWithin(d time.Duration) { s.readTimeout = d }

// WriteWithin is ReadWithin for writes.
func (s *Stream) WriteWithin(d time.Duration) {
	if s.deadlines != nil {
		s.deadlines.SetWriteDeadline(deadline(d))
	}
}

func deadline(d time.Duration) time.Time {
	if d < 0 {
		return time.Time{}
	}
	return time.Now().Add(d)
}

// Flush sends the message that Encode made, and returns how many bytes went.
func (s *Stream) Flush() (int, error) {
	n, err := s.rw.Write(s.out)
	if max(cap(s.out), cap(s.scratch)) > maxKept {
		s.out, s.scratch = nil, nil
	}
	return n, err
}

// Buffered returns the number of bytes that have been read ahead.
func (s *Stream) Buffered() int { return len(s.in) }

// Wait returns when the next message has begun to arrive.
func (s *Stream) Wait() error {
	if len(s.in) > 0 {
		return nil
	}
	return s.fill(1)
}

// window returns as much of the input as one message may have.
func (s *Stream) window() []byte { return s.in[:min(len(s.in), s.limit)] }

// need reads until the input has n bytes, all of one message.
func (s *Stream) need(n int) error {
	for len(s.in) < n {
		if err := s.fill(n); err == io.EOF {
			return io.ErrUnexpectedEOF
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (s *Stream) consume(n int) {
	s.in, s.parser = s.in[n:], parser{}
	if len(s.in) == 0 && len(s.buf) > maxKept {
		s.buf, s.in = nil, nil
	}
	if cap(s.scratch) > maxKept {
		s.scratch = nil
	}
}

// fill reads once, towards an input of want bytes. The buffer grows with what
// has arrived, never with what is claimed.
func (s *Stream) fill(want int) error {
	if err := s.readErr; err != nil {
		s.readErr = nil
		return err
	}
	if held := len(s.in); held == 0 || held == cap(s.in) {
		if held >= len(s.buf)/2 {
			s.buf = make([]byte, max(minBuffer, min(8*int64(held), max(2*int64(held), int64(want)), math.MaxInt)))
		}
		s.in = s.buf[:copy(s.buf, s.in)]
	}
	if s.readTimeout != 0 && s.deadlines != nil {
		s.deadlines.SetReadDeadline(deadline(s.readTimeout))
		s.readTimeout = 0
	}
	for range maxEmptyReads {
		n, err := s.rw.Read(s.in[len(s.in):cap(s.in)])
		if n > 0 {
			s.in, s.readErr = s.in[:len(s.in)+n], err
			return nil
		}
		if err != nil {
			return err
		}
	}
	return io.ErrNoProgress
}
