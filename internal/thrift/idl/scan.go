package idl

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

type tokenKind int

const (
	tokenEOF tokenKind = iota
	tokenName
	tokenNumber
	tokenString
	tokenSymbol
)

type token struct {
	kind tokenKind
	text string // a string's is unescaped
	doc  string // the comment that belongs to what starts here
	pos  Pos
}

func (t token) String() string {
	switch t.kind {
	case tokenEOF:
		return "the end of the file"
	case tokenString:
		return "a string"
	}
	return strconv.Quote(t.text)
}

// A scanner splits text into tokens. After its first error it gives only tokenEOF.
type scanner struct {
	rest     string
	pos      Pos
	lastLine int // where the last token ended
	err      error
}

func newScanner(path string, src []byte) scanner {
	text := strings.TrimPrefix(string(src), "\ufeff")
	s := scanner{rest: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), pos: Pos{path, 1, 1}}
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		s.failf(s.pos, "the file is UTF-16; save it as UTF-8")
	}
	return s
}

func (s *scanner) failf(pos Pos, format string, args ...any) {
	if s.err == nil {
		s.err = pos.Errorf(format, args...)
	}
	s.rest = ""
}

func (s *scanner) take(n int) string {
	text := s.rest[:n]
	s.rest = s.rest[n:]
	for _, r := range text {
		s.pos.Col++
		if r == '\n' {
			s.pos.Line, s.pos.Col = s.pos.Line+1, 1
		}
	}
	return text
}

var (
	namePattern   = regexp.MustCompile(`^[A-Za-z_](\.?[A-Za-z_0-9])*`)
	numberPattern = regexp.MustCompile(`^[+-]?(0x[0-9A-Fa-f]+|([0-9]*\.)?[0-9]+([eE][+-]?[0-9]+)?)`)
)

func (s *scanner) scan() token {
	doc := s.skipSpace()
	t := token{doc: doc, pos: s.pos}
	s.lastLine = s.pos.Line
	if s.rest == "" {
		return t
	}
	if c := s.rest[0]; strings.IndexByte("{}()[]<>,;:=*&", c) >= 0 {
		t.kind, t.text = tokenSymbol, s.take(1)
	} else if c == '"' || c == '\'' {
		t.kind, t.text = tokenString, s.scanString()
	} else if name := namePattern.FindString(s.rest); name != "" {
		t.kind, t.text = tokenName, s.take(len(name))
	} else if number := numberPattern.FindString(s.rest); number != "" {
		t.kind, t.text = tokenNumber, s.take(len(number))
	} else {
		r, _ := utf8.DecodeRuneInString(s.rest)
		s.failf(t.pos, "unexpected character %#U", r)
	}
	return t
}

// skipSpace skips to the next token and returns its documentation: the comments
// directly above it, or else a /** */ comment that does not open the file.
func (s *scanner) skipSpace() string {
	var lines []string
	var docLine int // where lines ended
	var marked bool // lines are from a /** */ comment
	for {
		s.take(len(s.rest) - len(strings.TrimLeft(s.rest, " \t\n\f\v")))
		start := s.pos
		if start.Line > docLine+1 && !marked {
			lines = nil
		}
		switch {
		case strings.HasPrefix(s.rest, "//"), strings.HasPrefix(s.rest, "#"):
			line, _, _ := strings.Cut(s.rest, "\n")
			s.take(len(line))
			if start.Line != s.lastLine && !marked {
				lines = append(lines, strings.TrimPrefix(strings.TrimLeft(line, "/#"), " "))
			}
		case strings.HasPrefix(s.rest, "/*"):
			body, _, closed := strings.Cut(s.rest[2:], "*/")
			if !closed {
				s.failf(start, "this comment has no closing */")
				return ""
			}
			s.take(len(body) + 4)
			if isDoc := strings.HasPrefix(body, "*"); isDoc || start.Line != s.lastLine {
				lines, marked = blockLines(body), isDoc && s.lastLine > 0
			}
		default:
			return strings.TrimSpace(strings.Join(lines, "\n"))
		}
		docLine = s.pos.Line
	}
}

// blockLines returns a block comment's lines without their margin of stars.
func blockLines(body string) []string {
	lines := strings.Split(strings.Trim(body, "*"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(strings.TrimLeft(strings.TrimSpace(line), "*"), " ")
	}
	return lines
}

func (s *scanner) scanString() string {
	start := s.pos
	quote := s.rest[0]
	var text []byte
	for i := 1; i < len(s.rest) && s.rest[i] != '\n'; i++ {
		c := s.rest[i]
		if c == quote {
			s.take(i + 1)
			return string(text)
		}
		if c == '\\' && i+1 < len(s.rest) {
			i++
			known := strings.IndexByte(`nrt\"'`, s.rest[i])
			if known < 0 {
				s.take(i - 1)
				s.failf(s.pos, `unknown escape; Thrift has only \n \r \t \\ \" and \'`)
				return ""
			}
			c = "\n\r\t\\\"'"[known]
		}
		text = append(text, c)
	}
	s.failf(start, "this string has no closing quote on its line")
	return ""
}
