package ingest

import (
	"encoding/json"
	"unicode/utf8"

	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// A lexer reads JSON in place.
type lexer struct {
	text  string
	at    int
	depth int
	line  int64 // of at
}

// peek skips space, and returns the next byte, or 0 at the end.
func (x *lexer) peek() byte {
	for ; x.at < len(x.text); x.at++ {
		c := x.text[x.at]
		if c > ' ' || c != ' ' && c != '\t' && c != '\r' && c != '\n' {
			return c
		}
		if c == '\n' {
			x.line++
		}
	}
	return 0
}

// open enters the array or object that is next, and reports whether it has an item.
func (x *lexer) open(end byte) (more bool, err error) {
	x.at, x.depth = x.at+1, x.depth+1
	if x.depth > vec.MaxDepth+1 {
		return false, fault.Limit("values nest more than %d deep", vec.MaxDepth)
	}
	if x.peek() == end {
		return x.next(end)
	}
	return true, nil
}

// next follows an item, and reports whether there is another before end.
func (x *lexer) next(end byte) (more bool, err error) {
	switch x.peek() {
	case ',':
		x.at++
		return true, nil
	case end:
		x.at, x.depth = x.at+1, x.depth-1
		return false, nil
	}
	return false, scalar.ErrSyntax
}

// key reads a member's name and the colon.
func (x *lexer) key() (string, error) {
	if x.peek() != '"' {
		return "", scalar.ErrSyntax
	}
	name, err := x.string()
	if err != nil {
		return "", err
	}
	if x.peek() != ':' {
		return "", scalar.ErrSyntax
	}
	x.at++
	return name, nil
}

// string reads the string that is next.
func (x *lexer) string() (string, error) {
	var value []byte
	for x.at++; ; {
		run := x.text[x.at : x.at+scalar.PlainRun(x.text[x.at:], '"', '\\')]
		x.at += len(run)
		if x.at == len(x.text) || x.text[x.at] < ' ' {
			return "", scalar.ErrSyntax
		}
		if x.text[x.at] == '"' {
			x.at++
			if value == nil {
				return run, nil
			}
			return string(append(value, run...)), nil
		}
		r, size, err := scalar.Unescape(x.text[x.at:])
		if err != nil {
			return "", err
		}
		value = utf8.AppendRune(append(value, run...), r)
		x.at += size
	}
}

// literal reads a number, true, false or null; or NaN or Infinity, which Python writes.
func (x *lexer) literal() (string, error) {
	s := x.word()
	switch s {
	case "true", "false", "null", "NaN", "Infinity", "-Infinity":
	default:
		if _, _, ok := scalar.Plain(s); !ok && !json.Valid([]byte(s)) {
			return "", scalar.ErrSyntax
		}
	}
	x.at += len(s)
	return s, nil
}

// word returns the text up to the next space, comma or closing bracket.
func (x *lexer) word() string {
	s := x.text[x.at:]
	for i := range len(s) {
		if c := s[i]; c <= ',' && c != '+' || c|0x20 == '}' {
			return s[:i]
		}
	}
	return s
}

// raw reads any value, and returns its text.
func (x *lexer) raw() (text string, err error) {
	c := x.peek()
	start := x.at
	switch c {
	case '"':
		_, err = x.string()
	case '[', '{':
		var more bool
		for more, err = x.open(c + 2); more; more, err = x.next(c + 2) {
			if c == '{' {
				if _, err := x.key(); err != nil {
					return "", err
				}
			}
			if _, err := x.raw(); err != nil {
				return "", err
			}
		}
	default:
		_, err = x.literal()
	}
	return x.text[start:x.at], err
}
