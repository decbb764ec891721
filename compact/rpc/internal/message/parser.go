package message

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/wire"
)

// maxDepth bounds the parser's recursion. It counts every container, and so
// admits all that the decoder does, whose levels may hold a container each.
const maxDepth = 2*wire.MaxDepth + 1

var (
	errEmptyFrame = errors.New("the frame is empty")
	errShortFrame = errors.New("the message is longer than its frame")
	errVarint     = errors.New("integer out of range")
	errDepth      = fmt.Errorf("nesting is too deep: %w", compact.ErrLimit)
)

// A parser walks one message without its IDL. Its methods take an offset and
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
	case end > int64(r.more.limit):
		r.err = tooLarge(end, r.more.limit)
	default:
		r.err = r.more.need(int(end))
		r.b = r.more.window()
	}
	return r.err == nil
}

// header reads a message's header, in which b[name:nameEnd] is the name. The
// compact form is under "Message" in Thrift's compact protocol specification.
func (r *parser) header(h *Header) (name, nameEnd, next int) {
	if !r.has(0, 4) {
		return 0, 0, failed
	}
	switch first := binary.BigEndian.Uint32(r.b); {
	case r.b[0] == compactMark && r.b[1]&31 == compactVersion:
		h.Type = r.b[1] >> 5
		// Some peers extend a negative sequence number to 64 bits.
		seq, p := r.uvarint(2, math.MaxUint64)
		if p < 0 {
			return 0, 0, failed
		}
		h.Seq = int32(seq)
		size, p := r.uvarint(p, math.MaxInt32)
		if p < 0 || !r.hasName(p, int64(size), 0) {
			return 0, 0, failed
		}
		return p, p + int(size), p + int(size)
	case first>>16 == binaryVersion:
		if !r.has(4, 4) {
			return 0, 0, failed
		}
		size := binary.BigEndian.Uint32(r.b[4:])
		if !r.hasName(8, int64(size), 4) {
			return 0, 0, failed
		}
		end := 8 + int(size)
		h.Binary = true
		h.Type = byte(first)
		h.Seq = int32(binary.BigEndian.Uint32(r.b[end:]))
		return 8, end, end + 4
	case first <= MaxName: // the old form, which has no version
		if !r.hasName(4, int64(first), 5) {
			return 0, 0, failed
		}
		end := 4 + int(first)
		h.Binary = true
		h.Type = r.b[end]
		h.Seq = int32(binary.BigEndian.Uint32(r.b[end+1:]))
		return 4, end, end + 5
	}
	return 0, 0, r.fail(fmt.Errorf("a message that starts %q is in neither the compact nor the binary protocol", r.b[:4]))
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

// compactSize is the fewest bytes of an element of each compact type, or 0.
var compactSize = [16]int64{wire.Bool: 1, wire.False: 1, wire.I8: 1, wire.I16: 1, wire.I32: 1, wire.I64: 1,
	wire.Double: 8, wire.Binary: 1, wire.List: 1, wire.Set: 1, wire.Map: 1, wire.Struct: 1, wire.UUID: 16}

func badType(code byte) error { return fmt.Errorf("invalid type code %d", code) }

// skipStruct finds the end of a compact struct that may still be arriving.
func (r *parser) skipStruct(p, depth int) int {
	for p >= 0 {
		p = skipScalars(r.b, p)
		if !r.has(p, 1) {
			break
		}
		head := r.b[p]
		p++
		if head&15 == wire.Stop {
			return p
		}
		if head < 16 {
			_, p = r.uvarint(p, math.MaxUint16)
		}
		if typ := head & 15; p >= 0 && typ > wire.False {
			p = r.skip(p, typ, depth-1)
		}
	}
	return failed
}

// skip is skipStruct for an element of any type.
func (r *parser) skip(p int, typ byte, depth int) int {
	if depth <= 0 && typ >= wire.List && typ <= wire.Struct {
		return r.fail(errDepth)
	}
	switch typ {
	case wire.Bool, wire.False, wire.I8, wire.Double, wire.UUID:
		return r.skipBytes(p, compactSize[typ])
	case wire.I16, wire.I32, wire.I64:
		_, p = r.uvarint(p, math.MaxUint64)
		return p
	case wire.Binary:
		size, p := r.uvarint(p, math.MaxInt32)
		return r.skipBytes(p, int64(size))
	case wire.Struct:
		return r.skipStruct(p, depth)
	case wire.List, wire.Set:
		if !r.has(p, 1) {
			return failed
		}
		n, elem := uint64(r.b[p]>>4), r.b[p]&15
		p++
		if n == 15 {
			n, p = r.uvarint(p, math.MaxInt32)
		}
		return r.skipElements(p, n, depth, elem)
	case wire.Map:
		n, p := r.uvarint(p, math.MaxInt32)
		if n == 0 {
			return p
		}
		if !r.has(p, 1) {
			return failed
		}
		return r.skipElements(p+1, n, depth, r.b[p]>>4, r.b[p]&15)
	}
	return r.fail(badType(typ))
}

func (r *parser) skipBytes(p int, n int64) int {
	if p < 0 || !r.pull(p, n) {
		return failed
	}
	return p + int(n)
}

// skipElements skips n elements of a list, or n keys and values.
func (r *parser) skipElements(p int, n uint64, depth int, types ...byte) int {
	if r.skipBytes(p, int64(n)*compactSize[types[0]]) < 0 {
		return failed
	}
	for range n {
		for _, typ := range types {
			p = r.skip(p, typ, depth-1)
			if p < 0 {
				return failed
			}
		}
	}
	return p
}
