package message

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/colophon/colophon/compact/rpc/sasl"
)

// UseChunks adds a layer of frames that have nothing to do with where messages
// end, as SASL has, and zlib on the framed transport. protection may be nil.
func (s *Stream) UseChunks(protection sasl.Layer) {
	under := s.detach()
	s.rw = &chunks{stream: s, source: bufio.NewReaderSize(under, minBuffer), sink: under, protection: protection}
}

// wrapOverhead is how much more than the limit a chunk may have. Neither a cipher
// nor DEFLATE adds as much to a message.
func wrapOverhead(limit int) int64 { return int64(limit)/8 + minBuffer }

type chunks struct {
	stream     *Stream
	source     *bufio.Reader
	sink       io.Writer
	protection sasl.Layer

	left      int64        // bytes of the current chunk that are still in source
	wrapped   bytes.Buffer // the start of a protected chunk
	unwrapped []byte       // the rest of the last one
}

func (c *chunks) Read(p []byte) (int, error) {
	for len(c.unwrapped) == 0 {
		if err := c.next(); err != nil {
			return 0, err
		}
		if c.protection == nil {
			n, err := c.source.Read(p[:min(int64(len(p)), c.left)])
			c.left -= int64(n)
			if n > 0 {
				return n, nil
			}
			return 0, unexpected(err)
		}
		if err := c.unwrap(); err != nil {
			return 0, err
		}
	}
	n := copy(p, c.unwrapped)
	c.unwrapped = c.unwrapped[n:]
	if len(c.unwrapped) == 0 {
		c.unwrapped = nil
	}
	return n, nil
}

// next reads lengths until there is a chunk with bytes left.
func (c *chunks) next() error {
	for c.left == 0 {
		b, err := c.source.Peek(frameSize)
		if err != nil && len(b) > 0 {
			return unexpected(err)
		} else if err != nil {
			return err
		}
		size, limit := int64(binary.BigEndian.Uint32(b)), c.stream.limits.MaxFrame
		if size > int64(limit)+wrapOverhead(limit) {
			return c.stream.overLimit(b)
		}
		c.source.Discard(frameSize)
		c.left = size
	}
	return nil
}

func (c *chunks) unwrap() error {
	n, err := io.CopyN(&c.wrapped, c.source, c.left)
	c.left -= n
	if err != nil {
		return unexpected(err)
	}
	unwrapped, err := c.protection.Unwrap(c.wrapped.Bytes())
	c.wrapped = bytes.Buffer{}
	if err != nil {
		return fmt.Errorf("unwrapping a SASL frame: %w", err)
	}
	c.unwrapped = unwrapped
	return nil
}

func (c *chunks) Write(b []byte) (int, error) {
	chunk := b
	if c.protection != nil {
		var err error
		chunk, err = c.protection.Wrap(b)
		if err != nil {
			return 0, fmt.Errorf("wrapping a SASL frame: %w", err)
		}
	}
	out := outputs.Get().(*buffer)
	defer recycleOutput(out)
	out.bytes = append(binary.BigEndian.AppendUint32(out.bytes[:0], uint32(len(chunk))), chunk...)
	n, err := c.sink.Write(out.bytes)
	// A protection numbers its chunks, so one that was never sent counts too.
	if err != nil && n == 0 && c.protection == nil {
		return 0, err
	}
	return len(b), err
}

func unexpected(err error) error {
	if err == io.EOF {
		return io.ErrUnexpectedEOF
	}
	return err
}
