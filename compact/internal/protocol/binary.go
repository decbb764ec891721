package protocol

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/colophon/colophon/compact/wire"
)

// This file follows doc/specs/thrift-binary-protocol.md in apache/thrift.

// BinaryCode is the binary protocol's code for each compact type.
var BinaryCode = [16]byte{wire.Bool: 2, wire.I8: 3, wire.Double: 4, wire.I16: 6, wire.I32: 8, wire.I64: 10,
	wire.Binary: 11, wire.Struct: 12, wire.Map: 13, wire.Set: 14, wire.List: 15, wire.UUID: 16}

// CompactCode is the reverse, and Stop for a code that is no type.
var CompactCode = [256]byte{2: wire.Bool, 3: wire.I8, 4: wire.Double, 6: wire.I16, 8: wire.I32, 10: wire.I64,
	11: wire.Binary, 12: wire.Struct, 13: wire.Map, 14: wire.Set, 15: wire.List, 16: wire.UUID}

// BinarySize is the fewest bytes that a value of each compact type takes in the
// binary protocol, or 0 for a code that is no type.
var BinarySize = [16]uint8{wire.Bool: 1, wire.I8: 1, wire.Double: 8, wire.I16: 2, wire.I32: 4, wire.I64: 8,
	wire.Binary: 4, wire.Struct: 1, wire.Map: 6, wire.Set: 5, wire.List: 5, wire.UUID: 16}

type binarySource struct{ *input }

var zeros [16]byte

// next reads up to 16 bytes.
func (s *binarySource) next(n int) []byte {
	if n > len(s.b)-s.p {
		s.fail(len(s.b), io.ErrUnexpectedEOF)
		return zeros[:n]
	}
	s.p += n
	return s.b[s.p-n : s.p]
}

func (s *binarySource) expect(byte) {}

func (s *binarySource) field(bool) (int16, byte) {
	code := s.next(1)[0]
	if code == wire.Stop {
		return 0, wire.Stop
	}
	if CompactCode[code] == wire.Stop {
		s.fail(s.p-1, badType(code))
	}
	return int16(binary.BigEndian.Uint16(s.next(2))), CompactCode[code]
}

// count reads the number of elements that each hold values with the given codes of
// the binary protocol. The codes of an empty container may be anything.
func (s *binarySource) count(codes ...byte) int {
	start := s.p - len(codes)
	n := int32(binary.BigEndian.Uint32(s.next(4)))
	var each int64
	for _, code := range codes {
		if n > 0 && CompactCode[code] == wire.Stop {
			s.fail(start, badType(code))
		}
		each += int64(BinarySize[CompactCode[code]])
	}
	if n < 0 {
		s.fail(start, negative(n))
	}
	if int64(n)*max(each, 1) > int64(len(s.b)-s.p) {
		s.fail(start, errCount)
	}
	if s.err != nil {
		return 0
	}
	return int(n)
}

func negative(n int32) error { return fmt.Errorf("a length is %d", n) }

func (s *binarySource) listHeader() (elem byte, n int) {
	elem = s.next(1)[0]
	return CompactCode[elem], s.count(elem)
}

func (s *binarySource) mapHeader() (key, elem byte, n int) {
	codes := s.next(2)
	return CompactCode[codes[0]], CompactCode[codes[1]], s.count(codes...)
}

// Apache's libraries disagree on what a bool other than 0 and 1 means.
func (s *binarySource) boolean() bool {
	c := s.next(1)[0]
	if c > 1 {
		s.fail(s.p-1, fmt.Errorf("a bool is %d", c))
	}
	return c == 1
}

func (s *binarySource) integer(code byte) int64 {
	switch code {
	case wire.I8:
		return int64(int8(s.next(1)[0]))
	case wire.I16:
		return int64(int16(binary.BigEndian.Uint16(s.next(2))))
	case wire.I32:
		return int64(int32(binary.BigEndian.Uint32(s.next(4))))
	}
	return int64(binary.BigEndian.Uint64(s.next(8)))
}

func (s *binarySource) double() float64 {
	return math.Float64frombits(binary.BigEndian.Uint64(s.next(8)))
}

func (s *binarySource) uuid() [16]byte { return [16]byte(s.next(16)) }

func (s *binarySource) bytes(bool) []byte {
	n := s.count()
	s.p += n
	return s.b[s.p-n : s.p]
}

type binarySink struct{}

func (binarySink) field(b []byte, id int16, code byte, _ bool) []byte {
	return append(b, BinaryCode[code], byte(id>>8), byte(id))
}

func (binarySink) stop(b []byte) []byte { return append(b, wire.Stop) }

func (binarySink) listHeader(b []byte, elem byte, n int) []byte {
	return binary.BigEndian.AppendUint32(append(b, BinaryCode[elem]), uint32(n))
}

func (binarySink) mapHeader(b []byte, key, elem byte, n int) []byte {
	return binary.BigEndian.AppendUint32(append(b, BinaryCode[key], BinaryCode[elem]), uint32(n))
}

func (binarySink) integer(b []byte, code byte, v int64, _ bool) []byte {
	switch code {
	case wire.Bool, wire.I8:
		return append(b, byte(v))
	case wire.I16:
		return binary.BigEndian.AppendUint16(b, uint16(v))
	case wire.I32:
		return binary.BigEndian.AppendUint32(b, uint32(v))
	}
	return binary.BigEndian.AppendUint64(b, uint64(v))
}

func (binarySink) double(b []byte, v float64, _ bool) []byte {
	return binary.BigEndian.AppendUint64(b, math.Float64bits(v))
}

func (binarySink) uuid(b []byte, v [16]byte) []byte { return append(b, v[:]...) }

func (binarySink) bytes(b, v []byte, _ *wire.Type) ([]byte, error) {
	return append(binary.BigEndian.AppendUint32(b, uint32(len(v))), v...), nil
}
