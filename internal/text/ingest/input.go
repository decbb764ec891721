package ingest

import (
	"compress/gzip"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/colophon/colophon/internal/sys/fault"
)

// A Format is a kind of text. The public type has the same numbers.
type Format uint8

// The formats.
const (
	Auto Format = iota // see FormatOf
	CSV
	JSON // objects, alone or in an array
)

// An Input is one file of text. Its name may imply its format, its delimiter and gzip.
type Input struct {
	Name   string
	Format Format
	// Open is called once for each pass over the text.
	Open func() (io.ReadCloser, error)
}

// InputOf returns an input that reads src from its start each time.
func InputOf(name string, f Format, src interface {
	io.ReaderAt
	Size() int64
}) Input {
	return Input{name, f, func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(src, 0, src.Size())), nil }}
}

// extension returns that of a name in lower case, looking past ".gz".
func extension(name string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
}

// DelimiterOfName returns the one that a name implies, or "". Files named .csv have any.
func DelimiterOfName(name string) string {
	return map[string]string{".tsv": "\t", ".tab": "\t", ".psv": "|"}[extension(name)]
}

// FormatOfName returns the format that a name implies, or Auto.
func FormatOfName(name string) Format {
	switch extension(name) {
	case ".csv", ".tsv", ".tab", ".psv":
		return CSV
	case ".jsonl", ".ndjson", ".json":
		return JSON
	}
	return Auto
}

// SniffBytes is how much of an input's start tells its format.
const SniffBytes = 64

// jsonStart matches the start of an object, or of an array of them.
var jsonStart = regexp.MustCompile(`^\x{feff}?\s*(\{|\[\s*(\{|\]?\s*$))`)

// FormatOf tells the format of text from its name, or else from its start.
func FormatOf(name, head string) Format {
	switch {
	case FormatOfName(name) != Auto:
		return FormatOfName(name)
	case jsonStart.MatchString(head[:min(len(head), SniffBytes)]):
		return JSON
	}
	return CSV
}

// text opens the input, and undoes any gzip.
func (in Input) text() (io.ReadCloser, error) {
	file, err := in.Open()
	if err != nil || !strings.EqualFold(filepath.Ext(in.Name), ".gz") {
		return file, err
	}
	plain, err := gzip.NewReader(file)
	if err != nil {
		file.Close()
		return nil, fault.Corrupt("the name ends in .gz, and the file does not start as gzip does: %w", err)
	}
	return struct {
		io.Reader
		io.Closer
	}{plain, file}, nil
}
