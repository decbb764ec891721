package protocol

import (
	"encoding/hex"
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// text lends the string in quotes until the next call.
func (s *jsonSource) text() []byte {
	s.expect('"')
	start := s.p
	out, escaped := s.unescaped[:0], false
	var all byte // of the bytes, joined by or
	for p := start; p < len(s.b) && s.err == nil; {
		c := s.b[p]
		if c != '"' && c != '\\' {
			all |= c
			p++
			continue
		}
		run := s.b[s.p:p]
		s.p = p + 1
		if c == '\\' {
			out, escaped = utf8.AppendRune(append(out, run...), s.escape()), true
			p = s.p
			continue
		}
		if escaped {
			s.unescaped = append(out, run...)
			run = s.unescaped
		}
		if all >= utf8.RuneSelf && !utf8.Valid(run) {
			s.fail(start, errNotUTF8)
		}
		return run
	}
	s.fail(len(s.b), io.ErrUnexpectedEOF)
	return nil
}

var errEscape = errors.New("invalid escape in a string")

// escape reads what follows a backslash.
func (s *jsonSource) escape() rune {
	start := s.p - 1
	c := s.codeUnit()
	if !utf16.IsSurrogate(c) {
		return c
	}
	var low rune
	if s.p == len(s.b) || s.b[s.p] == '\\' {
		s.p = min(s.p+1, len(s.b))
		low = s.codeUnit()
	}
	c = utf16.DecodeRune(c, low)
	if c == utf8.RuneError {
		s.fail(start, errEscape)
	}
	return c
}

// codeUnit is escape for half of a surrogate pair.
func (s *jsonSource) codeUnit() rune {
	rest := s.b[s.p:]
	if len(rest) == 0 || rest[0] == 'u' && len(rest) < 5 {
		s.fail(len(s.b), io.ErrUnexpectedEOF)
		return 0
	}
	if i := strings.IndexByte(`"\/bfnrt`, rest[0]); i >= 0 {
		s.p++
		return rune("\"\\/\b\f\n\r\t"[i])
	}
	if rest[0] == 'u' {
		if unit, err := strconv.ParseUint(string(rest[1:5]), 16, 16); err == nil {
			s.p += 5
			return rune(unit)
		}
	}
	s.fail(s.p-1, errEscape)
	return 0
}

// shortEscapes has the letter that follows a backslash for some characters.
var shortEscapes = [utf8.RuneSelf]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}

// appendJSONString appends s in quotes. It gives what encoding/json gives, but does
// not allocate, and fails where that would replace a byte.
func appendJSONString(b, s []byte) ([]byte, error) {
	b = append(b, '"')
	done := 0
	for i := 0; i < len(s); {
		c, size := rune(s[i]), 1
		if c > '>' && c < utf8.RuneSelf && c != '\\' {
			i++
			continue
		}
		if c >= utf8.RuneSelf {
			c, size = utf8.DecodeRune(s[i:])
			if size == 1 {
				return b, errNotUTF8
			}
		}
		switch {
		case c < utf8.RuneSelf && shortEscapes[c] != 0:
			b = append(append(b, s[done:i]...), '\\', shortEscapes[c])
			done = i + size
		case c < ' ' || c == '<' || c == '>' || c == '&' || c == '\u2028' || c == '\u2029':
			b = append(append(b, s[done:i]...), '\\', 'u')
			b = hex.AppendEncode(b, []byte{byte(c >> 8), byte(c)})
			done = i + size
		}
		i += size
	}
	return append(append(b, s[done:]...), '"'), nil
}
