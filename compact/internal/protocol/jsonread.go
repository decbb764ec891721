package protocol

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"strconv"

	"github.com/colophon/colophon/compact/wire"
)

// A jsonSource reads what any of Apache's libraries writes, some of which is not
// JSON: Python leaves control characters as they are, and writes nan and inf bare.
type jsonSource struct {
	*input
	unescaped, decoded []byte
}

// IsSpace reports whether c is white space to JSON.
func IsSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

func (s *jsonSource) skipSpace() {
	for s.p < len(s.b) && IsSpace(s.b[s.p]) {
		s.p++
	}
}

// peek returns the next byte that is not white space.
func (s *jsonSource) peek() byte {
	s.skipSpace()
	if s.p == len(s.b) {
		s.fail(s.p, io.ErrUnexpectedEOF)
		return 0
	}
	return s.b[s.p]
}

func (s *jsonSource) expect(c byte) {
	if s.p < len(s.b) && s.b[s.p] == c || s.peek() == c {
		s.p++
	} else if s.err == nil {
		s.fail(s.p, fmt.Errorf("found %q in place of %q", s.b[s.p:s.p+1], c))
	}
}

// invalid fails for the token that ends before the current offset.
func (s *jsonSource) invalid(token []byte, what string) {
	if s.err == nil {
		s.fail(s.p-len(token), fmt.Errorf("%.40q is not %s", token, what))
	}
}

// token reads a number or a word, with or without quotes.
func (s *jsonSource) token() []byte {
	if s.peek() == '"' {
		return s.text()
	}
	for p := s.p; p < len(s.b); p++ {
		if c := s.b[p]; c <= ',' && c != '+' || c == ':' || c == ']' || c == '}' {
			token := s.b[s.p:p]
			s.p = p
			return token
		}
	}
	s.fail(len(s.b), io.ErrUnexpectedEOF)
	return nil
}

func (s *jsonSource) field(first bool) (id int16, code byte) {
	if s.peek() == '}' {
		s.p++
		return 0, wire.Stop
	}
	if !first {
		s.expect(',')
	}
	id = int16(s.integer(wire.I16))
	s.expect(':')
	s.expect('{')
	return id, s.typeName(':')
}

func (s *jsonSource) typeName(after byte) byte {
	name := s.text()
	for code, known := range &jsonNames {
		if len(name) > 1 && len(known) == len(name) && known[1] == name[1] && known == string(name) {
			s.expect(after)
			return byte(code)
		}
	}
	s.invalid(name, "a type")
	return wire.Stop
}

func (s *jsonSource) count() int {
	start := s.p
	n := int32(s.integer(wire.I32))
	if n < 0 {
		s.fail(start, negative(n))
	}
	return int(n)
}

func (s *jsonSource) listHeader() (elem byte, n int) {
	s.expect('[')
	return s.typeName(','), s.count()
}

func (s *jsonSource) mapHeader() (key, elem byte, n int) {
	s.expect('[')
	key = s.typeName(',')
	elem = s.typeName(',')
	n = s.count()
	s.expect(',')
	s.expect('{')
	return key, elem, n
}

func (s *jsonSource) boolean() bool {
	token := s.token()
	switch string(token) {
	case "1", "true":
		return true
	case "0", "false":
	default:
		s.invalid(token, "a bool")
	}
	return false
}

func (s *jsonSource) integer(code byte) int64 {
	token := s.token()
	v, ok := parseInt(token)
	if !ok || !fits(v, code) {
		s.invalid(token, "an "+wire.TypeName(code))
	}
	return v
}

// parseInt is strconv.ParseInt, with a short cut for what cannot overflow.
func parseInt(token []byte) (v int64, ok bool) {
	const safeDigits = 18
	digits, negative := bytes.CutPrefix(token, []byte("-"))
	if len(digits) == 0 || len(digits) > safeDigits {
		v, err := strconv.ParseInt(string(token), 10, 64)
		return v, err == nil
	}
	for _, c := range digits {
		if c-'0' > 9 {
			return 0, false
		}
		v = v*10 + int64(c-'0')
	}
	if negative {
		return -v, true
	}
	return v, true
}

func (s *jsonSource) double() float64 {
	token := s.token()
	v, err := strconv.ParseFloat(string(token), 64)
	if err != nil {
		s.invalid(token, "a double")
	}
	return v
}

func (s *jsonSource) uuid() (id [16]byte) {
	text := s.text()
	s.decoded = s.decoded[:0]
	var err error
	for group := range bytes.SplitSeq(text, []byte("-")) {
		if err == nil {
			s.decoded, err = hex.AppendDecode(s.decoded, group)
		}
	}
	if err != nil || len(s.decoded) != len(id) {
		s.invalid(text, "a uuid")
	}
	copy(id[:], s.decoded)
	return id
}

func (s *jsonSource) bytes(isBinary bool) []byte {
	text := s.text()
	if !isBinary {
		return text
	}
	var err error
	s.decoded, err = base64.RawStdEncoding.AppendDecode(s.decoded[:0], bytes.TrimRight(text, "=")) // Java does not pad
	if err != nil {
		s.invalid(text, "base64")
	}
	return s.decoded
}
