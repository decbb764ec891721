// Package text reads CSV and JSON as batches, and writes batches as text.
//
// [Convert] makes Parquet or CarbonData of text in one call, and a [Reader] gives
// the batches. Neither rounds or drops a value: an inferred column widens, as far as
// string, and a given schema refuses the value with its line. [Write] goes the other way.
//
// Messages name an option by the flag of the colophon command that sets it, such as
// --date-order for [Options.DateOrder].
package text

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/colophon/colophon/internal/sys/fault"
)

// A Format is a kind of text.
type Format uint8

// The formats.
const (
	// Auto reads what an input's name or else its start shows, and writes JSON.
	Auto Format = iota
	CSV
	// JSON is read as objects, one after another or in an array, and written as JSON Lines.
	JSON
	// Table is aligned columns for people. It is only written.
	Table
)

// String returns the format's name in lower case.
func (f Format) String() string {
	if f > Table {
		return fmt.Sprintf("Format(%d)", uint8(f))
	}
	return [...]string{"auto", "csv", "json", "table"}[f]
}

// An Input is one file of text, in UTF-8.
type Input struct {
	// Name is for messages. Its ending may imply the format, the delimiter (.tsv, .psv)
	// and gzip (.gz).
	Name string
	// Open is called for each pass over the text: once with a schema, and otherwise up
	// to four times. A stream, which cannot start again, is then an error.
	Open func() (io.ReadCloser, error)
}

// File returns the input at a path.
func File(path string) Input {
	return Input{path, func() (io.ReadCloser, error) { return os.Open(path) }}
}

// opener returns in.Open, made to fail where a later pass starts with other text than the
// first, since the rest of a stream would otherwise pass for all of it.
func (in Input) opener() func() (io.ReadCloser, error) {
	const headBytes = 64 << 10
	var first []byte
	return func() (io.ReadCloser, error) {
		file, err := in.Open()
		if err != nil {
			return nil, err
		}
		head, err := io.ReadAll(io.LimitReader(file, headBytes))
		if err == nil && first != nil && !bytes.Equal(head, first) {
			err = fault.Unsupported("the text is not the same when it is read again; a stream needs Options.Schema")
		}
		if err != nil {
			file.Close()
			return nil, err
		}
		first = head
		return struct {
			io.Reader
			io.Closer
		}{io.MultiReader(bytes.NewReader(head), file), file}, nil
	}
}
