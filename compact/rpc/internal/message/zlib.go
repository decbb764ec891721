package message

import (
	"bytes"
	"compress/flate"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/adler32"
	"io"
	"net"
	"sync"
)

// zlibHeader says DEFLATE with a 32 KiB window, at its fastest: RFC 1950, 2.2.
const zlibHeader = "\x78\x01"

func isZlib(b []byte) bool { return b[0] == zlibHeader[0] && binary.BigEndian.Uint16(b)%31 == 0 }

// A compressor takes a megabyte, so streams borrow one for each message, and
// no message refers back to another.
type compressor struct {
	flate *flate.Writer
	out   bytes.Buffer
}

var compressors = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.BestSpeed) // fails only for a bad level
	return &compressor{flate: w}
}}

// compress returns a compressor that has written prefix and been given b.
func compress(prefix string, b []byte) *compressor {
	c := compressors.Get().(*compressor)
	c.out.Reset()
	c.out.WriteString(prefix)
	c.flate.Reset(&c.out)
	c.flate.Write(b)
	return c
}

func (c *compressor) recycle() {
	if c.out.Cap() <= maxPooled {
		compressors.Put(c)
	}
}

// deflateTail replaces out[start:] with a whole zlib stream of it.
func deflateTail(out []byte, start int) []byte {
	sum := adler32.Checksum(out[start:])
	c := compress(zlibHeader, out[start:])
	defer c.recycle()
	c.flate.Close()
	return binary.BigEndian.AppendUint32(append(out[:start], c.out.Bytes()...), sum)
}

// UseZlib adds the zlib transport: each direction is one endless zlib stream,
// flushed after every message.
func (s *Stream) UseZlib() {
	under := s.detach()
	s.inflater.source = under
	s.rw = &zlibLayer{inflater: &s.inflater, sink: under, header: zlibHeader}
}

type zlibLayer struct {
	*inflater
	sink   io.Writer
	header string // until it has been written
}

func (z *zlibLayer) Write(b []byte) (int, error) {
	c := compress(z.header, b)
	defer c.recycle()
	c.flate.Flush()
	if n, err := z.sink.Write(c.out.Bytes()); err != nil {
		return min(n, len(b)), err
	}
	z.header = ""
	return len(b), nil
}

// An inflater reads a zlib stream, and survives timeouts of its source. Package
// zlib does not, so it runs in a coroutine that pauses when it needs input, and
// the source is read outside it. The coroutine is a goroutine, since one of iter.Pull
// is fatal to resume from both a locked thread and another.
//
// mu is held while the coroutine runs, which never blocks. It guards closed and
// the channels. The rest belongs to the stream's reader, and the coroutine on its behalf.
type inflater struct {
	source io.Reader
	buffer []byte
	in     []byte  // the part of buffer that is still to be inflated
	first  []byte  // bytes of the stream, to name it if it is not zlib
	last   [4]byte // bytes of the stream, to tell whether it was cut
	out    []byte  // where the coroutine is to write
	err    error   // that ended the coroutine

	mu     sync.Mutex
	closed bool
	resume chan struct{} // closed to stop the coroutine
	paused chan int      // the bytes written to out, or 0 for want of input or with err
}

// flushMark ends the empty block that a flush writes.
var flushMark = [4]byte{0, 0, 0xff, 0xff}

func (z *inflater) Read(p []byte) (int, error) {
	for {
		n, err := z.step(p)
		if n > 0 || err != nil {
			return n, err
		}
		if z.buffer == nil {
			z.buffer = make([]byte, minBuffer)
		}
		n, err = z.source.Read(z.buffer)
		if n == 0 {
			// Most peers just close the connection after a flush.
			if err == io.EOF && len(z.first) > 0 && z.last != flushMark {
				err = io.ErrUnexpectedEOF
			}
			return 0, err
		}
		z.in = z.buffer[:n]
		z.first = append(z.first, z.in[:min(n, frameSize-len(z.first))]...)
		tail := z.in[max(n-len(z.last), 0):]
		kept := copy(z.last[:], z.last[len(tail):])
		copy(z.last[kept:], tail)
	}
}

// step inflates into p until it has some output or no more input.
func (z *inflater) step(p []byte) (int, error) {
	z.mu.Lock()
	defer z.mu.Unlock()
	if z.closed {
		return 0, net.ErrClosed
	}
	if z.err != nil {
		return 0, z.err
	}
	z.out = p
	if z.resume == nil {
		z.resume, z.paused = make(chan struct{}), make(chan int)
		go z.run()
	} else {
		z.resume <- struct{}{}
	}
	n := <-z.paused
	z.out = nil
	return n, z.err
}

func (z *inflater) close() {
	z.mu.Lock()
	defer z.mu.Unlock()
	if z.resume != nil && !z.closed {
		close(z.resume)
	}
	z.closed = true
}

// run is the coroutine.
func (z *inflater) run() {
	defer close(z.paused)
	input := &inflaterInput{z: z}
	r, err := zlib.NewReader(input)
	// The caller's buffer may be another after each pause, so r cannot be given it.
	var block [4 * minBuffer]byte
	for err == nil {
		var n int
		n, err = r.Read(block[:])
		for rest := block[:n]; len(rest) > 0 && !input.stopped; {
			n = copy(z.out, rest)
			rest = rest[n:]
			input.pause(n)
		}
	}
	switch {
	case input.stopped:
	case err == io.EOF:
		z.err = err
	case errors.Is(err, zlib.ErrHeader) && len(z.first) == frameSize && identify(z.first) != nil:
		z.err = identify(z.first)
	default:
		z.err = fmt.Errorf("inflating the input, which starts %q: %w", z.first, err)
	}
}

// An inflaterInput is a [flate.Reader] that pauses the coroutine.
type inflaterInput struct {
	z       *inflater
	stopped bool // the inflater is closed
}

func (r *inflaterInput) pause(written int) {
	r.z.paused <- written
	_, resumed := <-r.z.resume
	r.stopped = !resumed
}

func (r *inflaterInput) wait() bool {
	for !r.stopped && len(r.z.in) == 0 {
		r.pause(0)
	}
	return !r.stopped
}

func (r *inflaterInput) ReadByte() (byte, error) {
	if !r.wait() {
		return 0, net.ErrClosed
	}
	c := r.z.in[0]
	r.z.in = r.z.in[1:]
	return c, nil
}

func (r *inflaterInput) Read(p []byte) (int, error) {
	if !r.wait() {
		return 0, net.ErrClosed
	}
	n := copy(p, r.z.in)
	r.z.in = r.z.in[n:]
	return n, nil
}
