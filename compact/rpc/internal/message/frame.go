package message

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// frameSize is that of a frame's length.
const frameSize = 4

// A Framing is what stands around a message.
type Framing byte

// The framings.
const (
	Framed       Framing = iota // its length
	Unframed                    // nothing
	HeaderFramed                // the header transport's frame
	DoubleFramed                // that, inside a plain frame
)

func (f Framing) String() string {
	return [...]string{"framed", "unframed", "header", "framed header"}[f]
}

// An Envelope is what the messages of one frame have in common.
type Envelope struct {
	Framing Framing

	// These are for the header transport.
	Deflated bool
	FrameSeq int32
	Metadata map[string]string
}

// A frame is the one that is being read, which may hold several messages. It has
// arrived whole. The left bytes that remain of it are inflated if that is not
// nil, and else at the front of the stream's input.
type frame struct {
	Envelope
	left     int
	inflated []byte
}

var errEmptyFrame = errors.New("the frame is empty")

func (s *Stream) restOfFrame() []byte {
	if s.frame.inflated != nil {
		return s.frame.inflated
	}
	return s.in[:s.frame.left]
}

// advance drops the first n bytes of the rest of the frame.
func (s *Stream) advance(n int) {
	f := &s.frame
	f.left -= n
	if f.inflated != nil {
		f.inflated = f.inflated[n:]
	} else {
		s.consume(n)
	}
	if f.left == 0 {
		*f = frame{}
	}
}

// startsMessage reports whether a message in the compact, the JSON or the strict
// binary protocol may start with c.
func startsMessage(c byte) bool { return c == compactMark || c == binaryMark || c == jsonMark }

// openFrame tells the framing from the first bytes of the input. If there is a
// frame it waits for all of it, and returns its size. It consumes nothing before.
func (s *Stream) openFrame() (int, error) {
	s.frame = frame{}
	framing, err := s.sniff()
	s.frame.Framing = framing
	if err != nil || framing == Unframed {
		return 0, err
	}
	size := frameSize + int(binary.BigEndian.Uint32(s.in))
	if err := s.need(size); err != nil {
		return 0, err
	}
	s.lastSize = size
	switch framing {
	case HeaderFramed:
		return size, s.openHeader(frameSize, size)
	case DoubleFramed:
		return size, s.openHeader(2*frameSize, size)
	}
	s.in = s.in[frameSize:]
	s.frame.left = size - frameSize
	return size, nil
}

// sniff tells the framing. It waits only for bytes that every valid message which
// starts so would have, so a foreign peer is refused at once.
func (s *Stream) sniff() (Framing, error) {
	detectZlib := s.DetectZlib
	s.DetectZlib = false
	if startsMessage(s.in[0]) {
		return Unframed, nil
	}
	if err := s.need(frameSize); err != nil {
		return 0, err
	}
	if detectZlib && isZlib(s.in) {
		return s.sniffInflated(false)
	}
	size := int64(binary.BigEndian.Uint32(s.in))
	switch {
	case size > int64(s.limits.MaxFrame):
		return 0, s.overLimit(s.in)
	case size == 0:
		return 0, errEmptyFrame
	}
	if err := s.need(frameSize + int(min(size, 2))); err != nil {
		return 0, err
	}
	inside := s.in[frameSize:]
	if foreign := identify(s.in); foreign != nil && !startsFrame(inside) {
		return 0, foreign
	}
	switch {
	case startsMessage(inside[0]):
		return Framed, nil
	case size > 1 && isHeader(inside):
		return HeaderFramed, nil
	case size > 1 && isZlib(inside) && detectZlib:
		return s.sniffInflated(true)
	case size > 1 && isZlib(inside) && size > MaxName:
		return 0, foreignZlib
	case inside[0] != 0 && size <= MaxName:
		return Unframed, nil // the length is that of the name in an old binary header
	}
	return s.sniffNested(size)
}

// startsFrame reports whether a frame's contents may well start with the two bytes
// of b, though its length looks like the start of something foreign.
func startsFrame(b []byte) bool {
	switch {
	case b[0] == binaryMark:
		return b[1] == 1
	case b[0] == compactMark:
		return b[1]&31 == compactVersion
	case b[0] == jsonMark:
		return b[1] == '1'
	case b[0] <= saslComplete:
		return b[1] == 0 || b[1] == 0xff // another length, where SASL would have text
	}
	return isHeader(b) || isZlib(b)
}

// sniffNested tells apart the frames of size bytes that start with another length.
func (s *Stream) sniffNested(size int64) (Framing, error) {
	// The first frame of an HTTP/2 server is SETTINGS, of six bytes for each: RFC 9113, 6.5.
	if size&0xff == 4 && size>>8%6 == 0 && size>>8 < 256 {
		if err := s.need(2 * frameSize); err != nil {
			return 0, err
		}
		if binary.BigEndian.Uint32(s.in[frameSize:]) == 0 {
			return 0, foreignHTTP2
		}
	}
	if size < frameSize+2 {
		return Framed, nil
	}
	if err := s.need(2*frameSize + 2); err != nil {
		return 0, err
	}
	inside := s.in[frameSize:]
	switch inner := int64(binary.BigEndian.Uint32(inside)); {
	case inner == size-frameSize && isHeader(inside[frameSize:]):
		return DoubleFramed, nil
	case inner <= MaxName:
		return Framed, nil // around an old binary header
	}
	return 0, notThrift(s.in)
}

// sniffInflated adds zlib, perhaps in frames, and starts again on its output.
func (s *Stream) sniffInflated(framed bool) (Framing, error) {
	if framed {
		s.UseChunks(nil)
	}
	s.UseZlib()
	if err := s.need(1); err != nil {
		return 0, err
	}
	return s.sniff()
}

// overLimit explains a frame whose length, at the front of b, is too large.
func (s *Stream) overLimit(b []byte) error {
	if foreign := identify(b); foreign != nil {
		return foreign
	}
	if b[0] >= 0x80 {
		return notThrift(b)
	}
	size := int64(binary.BigEndian.Uint32(b))
	return fmt.Errorf("the input starts %q: %w", b[:frameSize], tooLarge(size, s.limits.MaxFrame))
}

func notThrift(b []byte) error {
	return fmt.Errorf("a message that starts %q is in neither the compact nor the binary nor the JSON protocol", b[:frameSize])
}
