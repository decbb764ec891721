package ingest

import (
	"errors"
	"strings"

	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// startJSON enters the array, if the rows are in one. Its bracket becomes a comma,
// so that the first row is like those with which later chunks start.
func (t *stream) startJSON() error {
	t.cut = cutObjects
	head, err := t.peek(headBytes)
	x := lexer{text: head.text}
	if x.peek() == '[' {
		before, after, _ := strings.Cut(t.rest.text, "[")
		if more, _ := x.open(']'); more {
			before += ","
		}
		t.rest.text, t.rest.inArray = before+after, true
	}
	return err
}

// cutObjects is a stream's cut for JSON. It cuts right after a row's closing brace.
func cutObjects(text string) (end int) {
	// No string holds a line break, and only between rows does { follow } with no comma.
	lines := text[:cutLines(text)]
	if rows := strings.TrimRight(lines, " \t\r\n"); strings.HasSuffix(rows, "}") && strings.HasPrefix(text[len(lines):], "{") {
		return len(rows)
	}
	for i, depth := 0, 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{':
			depth++
		case '}':
			depth--
			if depth <= 0 {
				end = i + 1
			}
		}
	}
	return end
}

// eachRow calls row at each object of c, until that returns false, and removes
// those objects from c.
func (x *lexer) eachRow(c *chunk, row func() (bool, error)) error {
	*x = lexer{text: c.text, line: c.line}
	for more := true; more || x.at == len(x.text); { // the end of the text is always checked
		found, err := x.findRow(c)
		line := x.line
		if found {
			more, err = row()
		}
		if err != nil {
			return atLine(x.finish(err), line)
		}
		if !found {
			break
		}
	}
	c.text, c.line = x.text[x.at:], x.line
	return nil
}

// findRow reads what lies between rows, and reports whether another is next.
func (x *lexer) findRow(c *chunk) (bool, error) {
	if x.peek() == byteOrderMark[0] && strings.HasPrefix(x.text[x.at:], byteOrderMark) {
		x.at += len(byteOrderMark) // files are often joined
	}
	if x.peek() == 0 && x.at == len(x.text) && !(c.inArray && c.last) {
		return false, nil
	}
	if c.inArray {
		if more, err := x.next(']'); !more {
			return false, x.finish(err)
		}
	}
	if x.peek() != '{' {
		return false, fault.Corrupt("expected a JSON object, found %s", x.excerpt())
	}
	return true, nil
}

// finish explains err or, if there is none, checks that the text has ended.
func (x *lexer) finish(err error) error {
	x.peek()
	if err == nil && x.at < len(x.text) {
		err = scalar.ErrSyntax
	}
	switch {
	case !errors.Is(err, scalar.ErrSyntax):
		return err
	case x.at == len(x.text):
		return fault.Corrupt("the JSON stops short")
	}
	return fault.Corrupt("not JSON at %s", x.excerpt())
}

func (x *lexer) excerpt() string { return scalar.Quote(firstLine(x.text[x.at:])) }
