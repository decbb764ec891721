package compact

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/colophon/colophon/compact/internal/protocol"
)

// A Reader reads structs that follow one another in a stream, with nothing between
// them but, in [JSON], white space. It reads ahead.
type Reader struct {
	// MaxSize limits the bytes of one struct. 0 means 100 MiB, as in Apache's libraries.
	MaxSize int
	// MaxDepth and MaxMemory are as in a [Decoder].
	MaxDepth  int
	MaxMemory int64

	protocol Protocol
	r        io.Reader
	readErr  error // came with the last bytes of buf

	buf      []byte // buf[start:] has been read, and not decoded
	start    int
	offset   int // of buf[start] in the stream
	scanner  protocol.Scanner
	scanning bool // the scanner has begun on the struct at start
}

const (
	defaultMaxSize = 100 << 20
	minRead        = 32 << 10
	// maxEmptyReads is how often in a row a reader may return nothing, as in package bufio.
	maxEmptyReads = 100
)

// NewReader returns a Reader of the structs in r, which are in the protocol p.
func (p Protocol) NewReader(r io.Reader) *Reader { return &Reader{protocol: p, r: r} }

// Read reads the next struct into v, which is the caller's to keep. It waits for no
// byte beyond that struct. It returns [io.EOF] if the stream ends between structs.
//
// Bad input gives an [*Error], whose offset is from the start of the stream. If the
// struct's end could be found, the next call reads the one after it. Any other error
// is the stream's own, after which Read can be called again. An error leaves v zero.
func (r *Reader) Read(v Struct) error {
	n, err := r.next()
	if r.protocol == Compact && hasStrayZero(r.buf[r.start:], v) {
		err = &Error{Offset: r.offset, Err: fmt.Errorf("%w; the input seems to be in the binary protocol", errFieldZero)}
	}
	if err != nil {
		r.protocol.Unmarshal(nil, v) // which fails, and so leaves v zero
		return err
	}
	return r.decode(n, v)
}

// decode consumes n bytes, which are one struct.
func (r *Reader) decode(n int, v Struct) error {
	err := unmarshal(r.protocol, r.MaxDepth, r.MaxMemory, r.buf[r.start:][:n], v)
	if e, ok := err.(*Error); ok {
		e.Offset += r.offset
	}
	r.start += n
	r.offset += n
	r.scanning = false
	return err
}

// next returns the length of the struct at start, once it has arrived.
func (r *Reader) next() (int, error) {
	if err := r.protocol.check(); err != nil {
		return 0, &Error{Err: err}
	}
	limit := cmp.Or(r.MaxSize, defaultMaxSize)
	for {
		if !r.scanning {
			for r.protocol == JSON && r.start < len(r.buf) && protocol.IsSpace(r.buf[r.start]) {
				r.start++
				r.offset++
			}
			r.scanner.Reset(protocol.ID(r.protocol), r.MaxDepth)
			r.scanning = r.start < len(r.buf)
		}
		n, done, err := r.scanner.Scan(r.buf[r.start:])
		switch {
		case err != nil:
			return 0, &Error{Offset: r.offset + n, Err: err}
		case n > limit:
			return 0, &Error{Offset: r.offset, Err: fmt.Errorf("a struct of at least %d bytes is over MaxSize, %d: %w", n, limit, ErrLimit)}
		case done:
			return n, nil
		}
		err = r.fill()
		if err == io.EOF && r.scanning {
			err = &Error{Offset: r.offset + len(r.buf) - r.start, Err: io.ErrUnexpectedEOF}
		}
		if err != nil {
			return 0, err
		}
	}
}

// fill reads at least one more byte. The buffer grows with what arrives, and not with
// what the input claims.
func (r *Reader) fill() error {
	if cap(r.buf)-len(r.buf) < minRead/8 {
		held := r.buf[r.start:]
		r.buf = append(slices.Grow(r.buf[:0], max(2*len(held), minRead)), held...)
		r.start = 0
	}
	for range maxEmptyReads {
		if err := r.readErr; err != nil {
			r.readErr = nil
			return err
		}
		var n int
		n, r.readErr = r.r.Read(r.buf[len(r.buf):cap(r.buf)])
		r.buf = r.buf[:len(r.buf)+n]
		if n > 0 {
			return nil
		}
	}
	return io.ErrNoProgress
}
