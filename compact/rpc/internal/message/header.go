package message

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/colophon/colophon/compact"
)

// A frame of the header transport, as in Thrift's doc/specs/HeaderFormat.md:
//
//	length:4  magic:2  flags:2  sequence:4  words:2  header:4*words  messages
//
// The header is varints and strings with a varint length, padded with zeros:
//
//	protocol  transforms  transform...  [1  pairs  (key value)...]...
const (
	headerMagic = 0x0fff
	headerFixed = 10 // the bytes from magic to words

	transformNone = 0
	transformZlib = 1
	infoKeyValue  = 1
)

var (
	headerProtocols = map[compact.Protocol]byte{compact.Binary: 0, compact.JSON: 1, compact.Compact: 2}
	otherTransforms = map[int]string{2: "HMAC", 3: "Snappy", 4: "QuickLZ", 5: "Zstandard"}

	errBadHeader = errors.New("the header transport's header is malformed")
)

func isHeader(b []byte) bool { return binary.BigEndian.Uint16(b) == headerMagic }

// openHeader makes s.in[start:end], which begins with the magic, the current frame.
func (s *Stream) openHeader(start, end int) error {
	b := s.in[start:end]
	if len(b) < headerFixed {
		return errBadHeader
	}
	size := headerFixed + 4*int(binary.BigEndian.Uint16(b[8:]))
	if size > len(b) {
		return errBadHeader
	}
	f := &s.frame
	f.FrameSeq = int32(binary.BigEndian.Uint32(b[4:]))
	if err := f.readHeader(b[headerFixed:size]); err != nil {
		return err
	}
	if f.Deflated {
		inflated, err := s.inflate(b[size:])
		if err != nil {
			return err
		}
		f.inflated, f.left = inflated, len(inflated)
		s.consume(end)
	} else {
		f.left = len(b) - size
		s.in = s.in[start+size:]
	}
	if f.left == 0 {
		return errEmptyFrame
	}
	return nil
}

// A headerReader returns zeros once it has failed.
type headerReader struct {
	b   []byte
	err error
}

func (r *headerReader) number() int {
	x, n := binary.Uvarint(r.b)
	if n <= 0 || x > math.MaxInt32 {
		*r = headerReader{err: errBadHeader}
		return 0
	}
	r.b = r.b[n:]
	return int(x)
}

// count reads a number of things that take a byte or more each.
func (r *headerReader) count() int {
	n := r.number()
	if n > len(r.b) {
		*r = headerReader{err: errBadHeader}
		return 0
	}
	return n
}

func (r *headerReader) text() string {
	n := r.count()
	text := string(r.b[:n])
	r.b = r.b[n:]
	return text
}

func (e *Envelope) readHeader(b []byte) error {
	r := headerReader{b: b}
	// Which of the three protocols it is, each message says for itself.
	if protocol := r.number(); protocol >= len(headerProtocols) {
		return fmt.Errorf("the header transport's protocol %d is not supported", protocol)
	}
	for range r.count() {
		switch id := r.number(); {
		case id == transformNone:
		case id == transformZlib && !e.Deflated:
			e.Deflated = true
		case id == transformZlib:
			return errors.New("the header transport's frame is compressed twice")
		default:
			return fmt.Errorf("the header transport's transform %d (%s) is not supported", id, cmp.Or(otherTransforms[id], "unknown"))
		}
	}
	// Other kinds of information have no length, so the first ends the header.
	for len(r.b) > 0 && r.number() == infoKeyValue {
		for range r.count() {
			if e.Metadata == nil {
				e.Metadata = map[string]string{}
			}
			key := r.text()
			e.Metadata[key] = r.text()
		}
	}
	return r.err
}

// inflate returns what the zlib stream b holds, unless that is over the limit.
func (s *Stream) inflate(b []byte) ([]byte, error) {
	var out bytes.Buffer
	z, err := zlib.NewReader(bytes.NewReader(b))
	for err == nil {
		if out.Len() > s.limits.MaxFrame {
			return nil, tooLarge(int64(out.Len()), s.limits.MaxFrame)
		}
		if out.Len() > 0 {
			err = s.charge(int(min(int64(s.bufferSize())+2*int64(out.Len()), math.MaxInt32)))
		}
		if err == nil {
			_, err = io.CopyN(&out, z, int64(min(max(out.Len(), minBuffer), s.limits.MaxFrame+1-out.Len())))
		}
	}
	if err != io.EOF {
		return nil, fmt.Errorf("inflating the header transport's frame: %w", err)
	}
	return out.Bytes(), nil
}

// appendHeader appends a frame from its magic to its padding.
func appendHeader(out []byte, h *Header) ([]byte, error) {
	out = binary.BigEndian.AppendUint32(out, headerMagic<<16)
	out = binary.BigEndian.AppendUint32(out, uint32(h.FrameSeq))
	out = append(out, 0, 0)
	start := len(out)
	out = append(out, headerProtocols[h.Protocol])
	if h.Deflated {
		out = append(out, 1, transformZlib)
	} else {
		out = append(out, 0)
	}
	if len(h.Metadata) > 0 {
		out = binary.AppendUvarint(append(out, infoKeyValue), uint64(len(h.Metadata)))
		for _, key := range slices.Sorted(maps.Keys(h.Metadata)) {
			out = appendText(appendText(out, key), h.Metadata[key])
		}
	}
	for (len(out)-start)%4 != 0 {
		out = append(out, 0)
	}
	size := len(out) - start
	if size > 4*math.MaxUint16 {
		return nil, fmt.Errorf("metadata of %d bytes is over %d: %w", size, 4*math.MaxUint16, compact.ErrLimit)
	}
	binary.BigEndian.PutUint16(out[start-2:], uint16(size/4))
	return out, nil
}

func appendText(out []byte, text string) []byte {
	return append(binary.AppendUvarint(out, uint64(len(text))), text...)
}
