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
	"fmt"
	"io"
	"os"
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
	// to four times.
	Open func() (io.ReadCloser, error)
}

// File returns the input at a path.
func File(path string) Input {
	return Input{path, func() (io.ReadCloser, error) { return os.Open(path) }}
}
