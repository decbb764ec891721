// Package fault is the one error type of the file readers and writers. The
// place is filled in as the stack unwinds, so success pays nothing.
package fault

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// The causes that callers test for, besides errors.ErrUnsupported and I/O errors.
var (
	ErrCorrupt = errors.New("corrupt data")
	ErrSchema  = errors.New("schema mismatch")
	ErrLimit   = errors.New("limit exceeded")
)

// An Error is a cause and as much of its place as is known.
type Error struct {
	File   string
	Part   string // such as "row group 3" or "blocklet 0, page 2"
	Column string // dotted path
	Row    int64  // from 0; -1 if unknown
	Offset int64  // byte in the file; -1 if unknown
	Err    error
}

func (e *Error) Error() string {
	var place []string
	if e.Part != "" {
		place = append(place, e.Part)
	}
	if e.Column != "" {
		place = append(place, "column "+printable(e.Column))
	}
	if e.Row >= 0 {
		place = append(place, "row "+strconv.FormatInt(e.Row, 10))
	}
	if e.Offset >= 0 {
		place = append(place, "offset "+strconv.FormatInt(e.Offset, 10))
	}
	s := e.Err.Error()
	if len(place) > 0 {
		s = strings.Join(place, ", ") + ": " + s
	}
	if e.File != "" {
		s = printable(e.File) + ": " + s
	}
	return s
}

func (e *Error) Unwrap() error { return e.Err }

// printable quotes a name that could upset a terminal.
func printable(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool { return !strconv.IsPrint(r) || r == '\uFFFD' }) {
		return strconv.Quote(s)
	}
	return s
}

// A cause is a message that matches a sentinel without repeating its words.
type cause struct{ message, sentinel error }

func (c cause) Error() string   { return c.message.Error() }
func (c cause) Unwrap() []error { return []error{c.sentinel, c.message} }

// New returns an error with a formatted message that matches sentinel.
func New(sentinel error, format string, args ...any) error {
	return &Error{Row: -1, Offset: -1, Err: cause{fmt.Errorf(format, args...), sentinel}}
}

// Corrupt reports bytes that break their format.
func Corrupt(format string, args ...any) error { return New(ErrCorrupt, format, args...) }

// Schema reports a name, type or value that does not fit a schema.
func Schema(format string, args ...any) error { return New(ErrSchema, format, args...) }

// Limit reports something too large or too deep.
func Limit(format string, args ...any) error { return New(ErrLimit, format, args...) }

// Unsupported reports a feature that is valid but not implemented.
func Unsupported(format string, args ...any) error {
	return New(errors.ErrUnsupported, format, args...)
}

// place returns a copy of err as an *Error with set applied, or nil for nil.
// Copying lets goroutines share an error.
func place(err error, set func(*Error)) error {
	if err == nil {
		return nil
	}
	e := Error{Row: -1, Offset: -1, Err: err}
	if old, ok := err.(*Error); ok {
		e = *old
	}
	set(&e)
	return &e
}

// InFile adds the file's name to err, unless err is nil or has one. The other
// functions below do the same for the other parts of the place.
func InFile(err error, name string) error {
	return place(err, func(e *Error) { fill(&e.File, "", name) })
}

// InPart adds the name of a row group, blocklet or page.
func InPart(err error, part string) error {
	return place(err, func(e *Error) { fill(&e.Part, "", part) })
}

// InColumn adds a column's dotted path.
func InColumn(err error, path string) error {
	return place(err, func(e *Error) { fill(&e.Column, "", path) })
}

// AtRow adds a row number.
func AtRow(err error, row int64) error {
	return place(err, func(e *Error) { fill(&e.Row, -1, row) })
}

// AtOffset adds a byte offset.
func AtOffset(err error, offset int64) error {
	return place(err, func(e *Error) { fill(&e.Offset, -1, offset) })
}

func fill[T comparable](field *T, unset, value T) {
	if *field == unset {
		*field = value
	}
}
