// Package message reads and writes the messages of Thrift calls on a stream.
// Whatever the protocol on the wire, its callers see compact bodies.
package message

import (
	"encoding/binary"
	"fmt"

	"github.com/colophon/colophon/compact"
)

// The types of message.
const (
	Call      = 1
	Reply     = 2
	Exception = 3
	Oneway    = 4
)

const (
	// DefaultLimit is the size of the largest message, without its frame's length.
	DefaultLimit = 16 << 20
	// MaxName is the length of the longest method name, with its service's.
	MaxName = 1024

	compactMark    = 0x82 // the first byte of a message in the compact protocol
	compactVersion = 1
	binaryMark     = 0x80 // and in the binary protocol, unless it is of the old form
	binaryVersion  = 0x8001
	frameSize      = 4 // of a frame's length
)

// A Format is a protocol and a framing.
type Format struct{ Binary, Unframed bool }

func (f Format) String() string {
	framing, protocol := "framed", "compact"
	if f.Unframed {
		framing = "unframed"
	}
	if f.Binary {
		protocol = "binary"
	}
	return framing + " " + protocol
}

// A Header is all of a message but its name and body.
type Header struct {
	Format
	Type byte
	Seq  int32
}

// A Message is what [Stream.Read] found. It borrows from the stream until the
// stream's next Read, Wait or Watch.
type Message struct {
	Header
	Name []byte
	Size int // on the wire

	body []byte
	err  error // why a whole frame gave no body
}

// Decode decodes the body into v, which does not refer to it afterwards.
func (m *Message) Decode(v compact.Struct) error {
	if m.err != nil {
		return m.err
	}
	return compact.Unmarshal(m.body, v)
}

// Body returns the body in the compact protocol, once Decode has accepted it.
func (m *Message) Body() []byte { return m.body }

// Encode makes the message that Flush sends. An error leaves the stream usable.
func (s *Stream) Encode(h Header, name string, body compact.Struct) (err error) {
	if len(name) > MaxName {
		return nameTooLong(int64(len(name)))
	}
	out := s.out[:0]
	if !h.Unframed {
		out = append(out, make([]byte, frameSize)...)
	}
	start := len(out)
	if h.Binary {
		s.scratch, err = compact.Append(s.scratch[:0], body)
		if err != nil {
			return err
		}
		out = binary.BigEndian.AppendUint32(out, binaryVersion<<16|uint32(h.Type))
		out = append(binary.BigEndian.AppendUint32(out, uint32(len(name))), name...)
		out = appendBinary(binary.BigEndian.AppendUint32(out, uint32(h.Seq)), s.scratch)
	} else {
		out = binary.AppendUvarint(append(out, compactMark, h.Type<<5|compactVersion), uint64(uint32(h.Seq)))
		out = append(binary.AppendUvarint(out, uint64(len(name))), name...)
		out, err = compact.Append(out, body)
		if err != nil {
			return err
		}
	}
	size := len(out) - start
	if size > s.limit {
		s.scratch = nil
		return tooLarge(int64(size), s.limit)
	}
	if !h.Unframed {
		binary.BigEndian.PutUint32(out, uint32(size))
	}
	s.out = out
	return nil
}

func tooLarge(size int64, limit int) error {
	return fmt.Errorf("a message of at least %d bytes is over MaxFrame, %d: %w", size, limit, compact.ErrLimit)
}

func nameTooLong(size int64) error {
	return fmt.Errorf("a method name of %d bytes is over %d: %w", size, MaxName, compact.ErrLimit)
}

// Read reads the next message, whose first bytes tell its format. It returns
// io.EOF only between messages. After a timeout it can be called again.
func (s *Stream) Read(m *Message) error {
	*m = Message{}
	if err := s.Wait(); err != nil {
		return err
	}
	r := &s.parser
	*r = parser{b: s.window(), more: s}
	m.Unframed = s.in[0] >= binaryMark
	if !m.Unframed {
		s.readFrame(m)
	}
	if r.err != nil {
		return r.err
	}
	name, nameEnd, start := r.header(&m.Header)
	if start < 0 {
		return r.err
	}
	end := len(r.b)
	switch {
	case m.Binary:
		s.scratch, end = r.translateStruct(s.scratch[:0], start, maxDepth)
		m.body = s.scratch
	case m.Unframed:
		end = r.skipStruct(start, maxDepth)
		if end < 0 {
			break
		}
		fallthrough
	default:
		m.body = r.b[start:end]
	}
	if m.Unframed {
		m.Size = end
		if end < 0 {
			return r.err
		}
	}
	m.Name, m.err = r.b[name:nameEnd], r.err
	s.consume(m.Size)
	return nil
}

// readFrame confines the parser to the frame at the front of the input, unless
// what looks like its length is that of the name in an old binary header.
func (s *Stream) readFrame(m *Message) {
	r := &s.parser
	if !r.has(0, frameSize) {
		return
	}
	size := int(binary.BigEndian.Uint32(r.b))
	switch {
	case size > s.limit:
		r.err = fmt.Errorf("the input starts %q: %w", r.b[:frameSize], tooLarge(int64(size), s.limit))
	case size == 0:
		r.err = errEmptyFrame
	case !r.has(frameSize, 1):
	case r.b[frameSize] != 0 && r.b[frameSize] < binaryMark:
		m.Unframed = true
	default:
		m.Size = frameSize + size
		r.err = s.need(m.Size)
		if r.err == nil {
			*r = parser{b: s.in[frameSize:m.Size]}
		}
	}
}
