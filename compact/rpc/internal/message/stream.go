package message

import (
	"cmp"
	"errors"
	"io"
	"math"
	"os"
	"sync"
	"time"

	"github.com/colophon/colophon/compact/internal/protocol"
)

// maxEmptyReads is how often in a row a reader may return nothing.
const maxEmptyReads = 100

type deadliner interface {
	SetDeadline(time.Time) error
	SetReadDeadline(time.Time) error
	SetWriteDeadline(time.Time) error
}

// longAgo is a deadline that stops whatever is waiting.
var longAgo = time.Unix(1, 0)

// Limits bound what a stream accepts. Zero means the default.
type Limits struct {
	MaxFrame  int   // the bytes of a message
	MaxDepth  int   // as in compact.Decoder
	MaxMemory int64 // as in compact.Decoder
}

// A Stream carries messages in both directions for one goroutine at a time.
// Only Interrupt and Close may be called alongside the other methods.
//
// From the bottom up there are the connection, perhaps SASL's frames, perhaps
// zlib, perhaps frames or the header transport, and messages. SASL and zlib are
// layers: each replaces rw, and can be read again after a timeout.
type Stream struct {
	conn      io.ReadWriter
	rw        io.ReadWriter // conn, or the top layer on it
	deadlines deadliner     // nil if conn has none
	limits    Limits
	inflater  inflater

	// DetectZlib makes the next Read add the layers that compressed input needs.
	DetectZlib bool

	buffer      *buffer       // nil while nothing is being read
	in          []byte        // the end of what has been read into buffer, not yet consumed
	idleSize    int           // of the buffer that waits for a message
	lastSize    int           // of the last message, since the next is often like it
	readErr     error         // came with the last bytes of in
	readTimeout time.Duration // of the reads to come; negative for none
	setDeadline bool          // readTimeout has yet to become a deadline
	afterJSON   bool          // white space may follow
	frame       frame
	parser      parser
	scanner     protocol.Scanner

	out *buffer // the message to send

	account account
	watcher watcher
}

// NewStream returns a stream on rw.
func NewStream(rw io.ReadWriter, limits Limits) *Stream {
	limits.MaxFrame = min(cmp.Or(max(limits.MaxFrame, 0), DefaultLimit), math.MaxInt32-2*frameSize)
	s := &Stream{conn: rw, rw: rw, limits: limits, idleSize: minBuffer}
	if d, ok := rw.(deadliner); ok && d.SetDeadline(time.Time{}) == nil {
		s.deadlines = d
	}
	return s
}

// ReadWide makes the first read of a message large enough for any datagram.
func (s *Stream) ReadWide() { s.idleSize = MaxDatagram }

// Close closes what the stream is on, if that can be closed.
func (s *Stream) Close() error {
	s.inflater.close()
	if c, ok := s.conn.(io.Closer); ok {
		return c.Close()
	}
	return nil
}

// Free gives up the stream's memory and whatever input it holds.
func (s *Stream) Free() {
	s.inflater.close()
	s.frame = frame{}
	s.in = nil
	s.resize(0)
	s.Settle()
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
func (s *Stream) ReadWithin(d time.Duration) {
	s.readTimeout = d
	s.setDeadline = s.deadlines != nil
}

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

var outputs = sync.Pool{New: func() any { return new(buffer) }}

// Flush sends the message that Encode made. If it fails and returns 0, the
// stream is as it was before Encode.
func (s *Stream) Flush() (int, error) {
	n, err := s.rw.Write(s.out.bytes)
	recycleOutput(s.out)
	s.out = nil
	return n, err
}

func recycleOutput(b *buffer) {
	if cap(b.bytes) <= maxPooled {
		outputs.Put(b)
	}
}

// Buffered returns the number of bytes that have been read ahead.
func (s *Stream) Buffered() int { return len(s.in) + len(s.frame.inflated) }

// InFrame reports whether the last message's frame has more in it.
func (s *Stream) InFrame() bool { return s.frame.left > 0 }

// Begun reports whether the next message has begun to arrive.
func (s *Stream) Begun() bool {
	if s.afterJSON && len(s.in) > 0 && protocol.IsSpace(s.in[0]) {
		s.consume(skipSpace(s.in, 0))
	}
	return len(s.in) > 0 || s.InFrame()
}

// Wait returns when the next message has begun to arrive.
func (s *Stream) Wait() error {
	for !s.Begun() {
		if err := s.fill(0); err != nil {
			return err
		}
	}
	return nil
}

// window returns as much of the input as one message may have.
func (s *Stream) window() []byte { return s.in[:min(len(s.in), s.limits.MaxFrame)] }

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

// fill reads once: towards an input of want bytes, or with 0 whatever comes.
func (s *Stream) fill(want int) error {
	if err := s.readErr; err != nil {
		s.readErr = nil
		return err
	}
	if err := s.makeRoom(want); err != nil {
		return err
	}
	if s.setDeadline {
		s.deadlines.SetReadDeadline(deadline(s.readTimeout))
		s.setDeadline = false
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

// A base is what a new layer reads and writes: first the input that the stream
// had read ahead, and then what the stream was on.
type base struct {
	io.ReadWriter
	ahead []byte
	err   error // came with the last bytes of ahead
}

// detach hands the stream's input over to a new layer.
func (s *Stream) detach() *base {
	b := &base{s.rw, append([]byte(nil), s.in...), s.readErr}
	s.in, s.readErr = s.in[len(s.in):], nil
	return b
}

func (b *base) Read(p []byte) (int, error) {
	if len(b.ahead) > 0 {
		n := copy(p, b.ahead)
		b.ahead = b.ahead[n:]
		return n, nil
	}
	b.ahead = nil
	if err := b.err; err != nil {
		b.err = nil
		return 0, err
	}
	return b.ReadWriter.Read(p)
}
