package filter

import (
	"unicode/utf8"

	"github.com/colophon/colophon/internal/sys/fault"
)

// A pattern is the bytes of a "like" pattern, with these for its wildcards.
type pattern []int16

const (
	anyText int16 = -1 // %
	anyRune int16 = -2 // _
)

func parsePattern(text, escape string) (p pattern, err error) {
	escaped := false
	for len(text) > 0 {
		_, n := utf8.DecodeRuneInString(text)
		c := text[:n]
		text = text[n:]
		switch {
		case !escaped && c == escape:
			escaped = true
		case !escaped && c == "%":
			if len(p) == 0 || p[len(p)-1] != anyText {
				p = append(p, anyText)
			}
		case !escaped && c == "_":
			p = append(p, anyRune)
		default:
			for i := range n {
				p = append(p, int16(c[i]))
			}
			escaped = false
		}
	}
	if escaped {
		return nil, fault.Schema("the pattern ends in its escape character")
	}
	return p, nil
}

// cut returns the bytes before the first wildcard, and the rest.
func (p pattern) cut() (prefix []byte, rest pattern) {
	for ; len(p) > 0 && p[0] >= 0; p = p[1:] {
		prefix = append(prefix, byte(p[0]))
	}
	return prefix, p
}

// matches backtracks only to the latest %, which is enough.
func (p pattern) matches(b []byte) bool {
	i := 0
	j := 0
	retryI := -1
	retryJ := 0
	for j < len(b) {
		switch {
		case i < len(p) && p[i] == int16(b[j]):
			i, j = i+1, j+1
		case i < len(p) && p[i] == anyRune:
			_, n := utf8.DecodeRune(b[j:])
			i, j = i+1, j+n
		case i < len(p) && p[i] == anyText:
			i++
			if i == len(p) {
				return true
			}
			retryI, retryJ = i, j
		case retryI >= 0:
			_, n := utf8.DecodeRune(b[retryJ:])
			retryJ += n
			i, j = retryI, retryJ
		default:
			return false
		}
	}
	return i == len(p) || i == len(p)-1 && p[i] == anyText
}

// prefixEnd returns the least string above all that start with prefix.
func prefixEnd(prefix []byte) (end []byte, ok bool) {
	for n := len(prefix); n > 0; n-- {
		if prefix[n-1] < 0xff {
			return append(prefix[:n-1:n-1], prefix[n-1]+1), true
		}
	}
	return nil, false
}
