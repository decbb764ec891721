package message

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/internal/protocol"
)

var (
	errShortFrame = errors.New("the message is longer than its frame")
	errVarint     = errors.New("integer out of range")
)

// A parser reads the header of one message, and finds its end.
// Its methods take an offset and
// return the next, or else set err and return failed.
type parser struct {
	b    []byte  // from the start of the message
	more *Stream // where the rest of an unframed message comes from
	err  error
}

const failed = -1

func (r *parser) fail(err error) int {
	r.err = err
	return failed
}

// has reports whether there are n bytes at p, and waits for them if need be.
func (r *parser) has(p, n int) bool { return n <= len(r.b)-p || r.pull(p, int64(n)) }

// pull is has for a size that the input claims.
func (r *parser) pull(p int, n int64) bool {
	switch end := int64(p) + n; {
	case end <= int64(len(r.b)):
	case r.more == nil:
		r.err = errShortFrame
	case end > int64(r.more.limits.MaxFrame):
		r.err = tooLarge(end, r.more.limits.MaxFrame)
	default:
		r.err = r.more.need(int(end))
		r.b = r.more.window()
	}
	return r.err == nil
}

// A name is a method's: in the input, which may yet move, or else unescaped.
type name struct {
	start, end int
	unescaped  []byte
}

func (n name) in(b []byte) []byte {
	if n.unescaped != nil {
		return n.unescaped
	}
	return b[n.start:n.end]
}

// header reads a message's header. The compact form is under "Message" in Thrift's
// compact protocol specification.
func (r *parser) header(h *Header) (name, int) {
	if r.b[0] == jsonMark {
		return r.jsonHeader(h)
	}
	if !r.has(0, 4) {
		return name{}, failed
	}
	switch first := binary.BigEndian.Uint32(r.b); {
	case r.b[0] == compactMark && r.b[1]&31 == compactVersion:
		h.Type = r.b[1] >> 5
		// Some peers extend a negative sequence number to 64 bits.
		seq, p := r.uvarint(2, math.MaxUint64)
		if p < 0 {
			return name{}, failed
		}
		h.Seq = int32(seq)
		size, p := r.uvarint(p, math.MaxInt32)
		if p < 0 || !r.hasName(p, int64(size), 0) {
			return name{}, failed
		}
		return name{start: p, end: p + int(size)}, p + int(size)
	case first>>16 == binaryVersion:
		if !r.has(4, 4) {
			return name{}, failed
		}
		size := binary.BigEndian.Uint32(r.b[4:])
		if !r.hasName(8, int64(size), 4) {
			return name{}, failed
		}
		end := 8 + int(size)
		h.Protocol = compact.Binary
		h.Type = byte(first)
		h.Seq = int32(binary.BigEndian.Uint32(r.b[end:]))
		return name{start: 8, end: end}, end + 4
	case first <= MaxName: // the old form, which has no version
		if !r.hasName(4, int64(first), 5) {
			return name{}, failed
		}
		end := 4 + int(first)
		h.Protocol = compact.Binary
		h.Type = r.b[end]
		h.Seq = int32(binary.BigEndian.Uint32(r.b[end+1:]))
		return name{start: 4, end: end}, end + 5
	}
	return name{}, r.fail(notThrift(r.b))
}

// body returns the offsets after the body at p, and after its message.
func (r *parser) body(s *Stream, id compact.Protocol, p int) (bodyEnd, end int) {
	for restart := 0; ; {
		// A scanner is fastest on a struct that is whole at the first try. To start
		// again each time that the input has doubled at most doubles the work.
		if len(r.b) >= restart {
			s.scanner.Reset(protocol.ID(id), s.limits.MaxDepth)
			restart = 2 * len(r.b)
		}
		n, done, err := s.scanner.Scan(r.b[p:])
		switch {
		case err != nil:
			return failed, r.fail(err)
		case done && id == compact.JSON:
			return p + n, r.jsonEnd(p + n)
		case done:
			return p + n, p + n
		case !r.pull(p, int64(n)):
			return failed, failed
		}
	}
}

// hasName is has for a name of the given size and more bytes after it.
func (r *parser) hasName(p int, size int64, more int) bool {
	if size > MaxName {
		r.err = nameTooLong(size)
		return false
	}
	return r.has(p, int(size)+more)
}

func (r *parser) uvarint(p int, limit uint64) (uint64, int) {
	for r.has(p, 1) {
		x, n := binary.Uvarint(r.b[p:])
		if n < 0 || x > limit {
			return 0, r.fail(errVarint)
		}
		if n > 0 {
			return x, p + n
		}
		if !r.pull(len(r.b), 1) {
			break
		}
	}
	return 0, failed
}
