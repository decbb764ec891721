// Package message reads and writes the messages of Thrift calls on a stream, in
// every protocol and transport. Their bodies are left to package compact.
package message

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc/internal/exception"
	"github.com/colophon/colophon/compact/wire"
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
	// Separator stands between a multiplexed service's name and its method's.
	Separator = ":"

	compactMark    = 0x82 // the first byte of a message in the compact protocol
	compactVersion = 1
	binaryMark     = 0x80 // and in the binary protocol, unless it is of the old form
	binaryVersion  = 0x8001

	protocolError = 7 // the kind of exception
)

// Bare returns a method's name without its service's, as replies have it.
func Bare(method string) string { return method[strings.LastIndex(method, Separator)+1:] }

// A Header is all of a message but its name and body.
type Header struct {
	Envelope
	Protocol compact.Protocol
	Type     byte
	Seq      int32
}

// A Message is what [Stream.Read] found. It borrows from the stream until Done,
// which must come before the stream's next Read, Wait or Watch.
//
// In a frame, where a message ends is known only once its body has been decoded
// or skipped. Till then body runs to the end of the frame, and end is 0.
type Message struct {
	Header
	Name []byte
	Size int // on the wire; for the first message of a frame, that of the frame

	stream     *Stream // nil after Done
	body       []byte
	start, end int   // the offsets of the body, and of what follows the message
	err        error // why a whole frame gave no body
}

// Read reads the next message, whose first bytes tell its format. It returns
// io.EOF only between messages. After a timeout it can be called again.
func (s *Stream) Read(m *Message) (err error) {
	*m = Message{}
	if err := s.Wait(); err != nil {
		return err
	}
	first := !s.InFrame()
	if first {
		m.Size, err = s.openFrame()
		if err != nil {
			return err
		}
	}
	m.Envelope = s.frame.Envelope
	r := &s.parser
	if m.Framing == Unframed {
		*r = parser{b: s.window(), more: s}
	} else {
		*r = parser{b: s.restOfFrame()}
	}
	name, start := r.header(&m.Header)
	if start < 0 {
		return r.err
	}
	m.stream, m.start, m.body = s, start, r.b[start:]
	// Most frames hold one message, which its decoding will show.
	if m.Framing == Unframed || m.Protocol == compact.JSON || !first {
		m.findEnd()
	}
	if m.Framing == Unframed {
		if m.err != nil {
			m.stream = nil
			return m.err
		}
		m.Size, s.lastSize = m.end, m.end
	}
	m.Name = name.in(r.b)
	return nil
}

// findEnd skips the body. If that is malformed, it takes the rest of its frame.
func (m *Message) findEnd() {
	r := &m.stream.parser
	bodyEnd, end := r.body(m.stream, m.Protocol, m.start)
	if end < 0 {
		m.end, m.err = len(r.b), r.err
		return
	}
	m.body, m.end = r.b[m.start:bodyEnd], end
}

// Decode decodes the body into v, which does not refer to it afterwards.
func (m *Message) Decode(v compact.Struct) error {
	if m.err != nil {
		return m.err
	}
	err := m.unmarshal(v)
	if m.end > 0 {
		return err
	}
	whole := m.start + len(m.body)
	if err == nil {
		m.end = whole
		return nil
	}
	m.findEnd()
	if m.end == whole {
		return err
	}
	return m.unmarshal(v)
}

// unmarshal fails if v does not take up all of the body.
func (m *Message) unmarshal(v compact.Struct) error {
	limits := m.stream.limits
	d := compact.Decoder{Protocol: m.Protocol, MaxDepth: limits.MaxDepth, MaxMemory: limits.MaxMemory}
	if d.MaxMemory == 0 && m.stream.account.budget != nil {
		return m.stream.unmarshalWithinBudget(&d, m.body, v)
	}
	return d.Unmarshal(m.body, v)
}

// FirstField returns the id of the body's first field, or 0 if it has none. Decode
// must have accepted the body.
func (m *Message) FirstField() int16 {
	switch {
	case m.Protocol == compact.JSON:
		return firstJSONField(m.body)
	case m.body[0] == wire.Stop:
		return 0
	case m.Protocol == compact.Binary:
		return int16(binary.BigEndian.Uint16(m.body[1:]))
	}
	id, _, _, _ := wire.ReadField(m.body, 0, 0)
	return id
}

// Done consumes the message, if it has not been. Only Header and Size stay valid.
func (m *Message) Done() {
	s := m.stream
	if s == nil {
		return
	}
	if m.end == 0 {
		m.findEnd()
	}
	switch {
	case m.Framing == Unframed:
		s.consume(m.end)
	case m.Protocol == compact.JSON:
		s.advance(skipSpace(s.restOfFrame(), m.end))
	default:
		s.advance(m.end)
	}
	s.afterJSON = m.Framing == Unframed && m.Protocol == compact.JSON
	s.parser = parser{}
	m.stream, m.Name, m.body = nil, nil, nil
}

// Encode makes the message that Flush sends. An error leaves the stream usable.
func (s *Stream) Encode(h *Header, name string, body compact.Struct) (err error) {
	if len(name) > MaxName {
		return nameTooLong(int64(len(name)))
	}
	s.out = nil
	b := outputs.Get().(*buffer)
	lengths := [...]int{Framed: 1, HeaderFramed: 1, DoubleFramed: 2}[h.Framing]
	out := append(b.bytes[:0], make([]byte, lengths*frameSize)...)
	if h.Framing >= HeaderFramed {
		out, err = appendHeader(out, h)
		if err != nil {
			return err
		}
	}
	start := len(out)
	out, err = appendMessage(out, h, name, body)
	if err != nil {
		return err
	}
	size := len(out) - min(lengths, 1)*frameSize
	if h.Deflated && size <= s.limits.MaxFrame {
		out = deflateTail(out, start)
		size = len(out) - frameSize
	}
	if size > s.limits.MaxFrame {
		return tooLarge(int64(size), s.limits.MaxFrame)
	}
	for i := range lengths {
		binary.BigEndian.PutUint32(out[i*frameSize:], uint32(size-i*frameSize))
	}
	b.bytes, s.out = out, b
	return nil
}

// EncodeException is Encode for the failure of the call whose header is h.
func (s *Stream) EncodeException(h Header, name string, kind int32, text string) error {
	h.Type, h.Metadata = Exception, nil
	if h.Protocol == compact.JSON {
		text = strings.ToValidUTF8(text, "\ufffd")
	}
	return s.Encode(&h, name, &exception.Application{Kind: kind, Message: text})
}

func appendMessage(out []byte, h *Header, name string, body compact.Struct) ([]byte, error) {
	switch h.Protocol {
	case compact.JSON:
		return appendJSON(out, h, name, body)
	case compact.Binary:
		out = binary.BigEndian.AppendUint32(out, binaryVersion<<16|uint32(h.Type))
		out = append(binary.BigEndian.AppendUint32(out, uint32(len(name))), name...)
		out = binary.BigEndian.AppendUint32(out, uint32(h.Seq))
	default:
		out = binary.AppendUvarint(append(out, compactMark, h.Type<<5|compactVersion), uint64(uint32(h.Seq)))
		out = appendText(out, name)
	}
	return h.Protocol.Append(out, body)
}

func tooLarge(size int64, limit int) error {
	return fmt.Errorf("a message of at least %d bytes is over MaxFrame, %d: %w", size, limit, compact.ErrLimit)
}

func nameTooLong(size int64) error {
	return fmt.Errorf("a method name of %d bytes is over %d: %w", size, MaxName, compact.ErrLimit)
}
