package ingest

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/parallel"
)

// Limits on text.
const (
	MaxRecordBytes = 128 << 20 // of one row
	MaxColumns     = 100_000   // of CSV, or inferred, nested ones included
	MaxRowValues   = 1 << 24   // in one row, counting the nulls of absent members
)

const (
	defaultChunkBytes = 512 << 10
	headBytes         = 256 << 10 // in which a file's layout is found
	previewRows       = 100       // of the head, that are looked at
	batchValues       = 1 << 20   // at which a batch ends, however little text made them
	sampledChunks     = 4
	byteOrderMark     = "\ufeff"
)

// A chunk is whole records.
type chunk struct {
	text      string
	line      int64 // of the start of text
	last      bool  // the input ends with it
	inArray   bool  // its records are the elements of a JSON array
	blankRows int   // that parsing CSV has skipped
}

// advance removes n bytes from the front of c.
func (c *chunk) advance(n int) {
	c.line += countLines(c.text[:n])
	c.text = c.text[n:]
}

func countLines(text string) int64 {
	n := strings.Count(text, "\n")
	if returns := strings.Count(text, "\r"); returns > 0 {
		n += returns - strings.Count(text, "\r\n")
	}
	return int64(n)
}

// checkUTF8 names the line of the first byte that is not UTF-8.
func (c *chunk) checkUTF8() error {
	if utf8.ValidString(c.text) {
		return nil
	}
	for i := 0; ; {
		r, size := utf8.DecodeRuneInString(c.text[i:])
		if r == utf8.RuneError && size == 1 {
			return atLine(fault.Corrupt("the text is not UTF-8 (byte 0x%02x); save it as UTF-8, or convert it with iconv", c.text[i]), c.line+countLines(c.text[:i]))
		}
		i += size
	}
}

// A stream cuts an input into chunks.
type stream struct {
	io.ReadCloser
	// cut returns the length of the whole records at the front of text.
	cut  func(text string) int
	csv  *layout // nil for JSON
	rest chunk   // read, and not yet taken; it may end inside a record
	buf  bytes.Buffer
}

// openStream reads an input up to its first row.
func openStream(in Input, o *Options) (*stream, error) {
	file, err := in.text()
	if err != nil {
		return nil, err
	}
	t := &stream{ReadCloser: file, rest: chunk{line: 1}}
	if err := t.start(in, o); err != nil {
		file.Close()
		return nil, err
	}
	return t, nil
}

func (t *stream) start(in Input, o *Options) (err error) {
	if err := t.fill(headBytes); err != nil {
		return err
	}
	switch front := t.rest.text; {
	case strings.HasPrefix(front, "\xff\xfe"), strings.HasPrefix(front, "\xfe\xff"):
		return atLine(fault.Corrupt("the text is UTF-16, not UTF-8; save it as UTF-8, or convert it with iconv"), 1)
	case strings.HasPrefix(front, "PK\x03\x04"):
		return fault.Corrupt("a ZIP archive or a workbook, not text; unpack it, or save the sheet as CSV")
	case strings.Contains(firstLine(front), "\x00"):
		return atLine(fault.Corrupt("not UTF-8 text: it has zero bytes, as UTF-16 and compressed or binary files do"), 1)
	}
	t.rest.text = strings.TrimPrefix(t.rest.text, byteOrderMark)
	if cmp.Or(in.Format, FormatOf(in.Name, t.rest.text)) == JSON {
		return t.startJSON()
	}
	t.csv, err = t.startCSV(in, o)
	return err
}

// fill reads until t.rest has size bytes, or the input ends.
func (t *stream) fill(size int) error {
	want := int64(size - len(t.rest.text))
	if want <= 0 || t.rest.last {
		return nil
	}
	n, err := t.buf.ReadFrom(io.LimitReader(t, want))
	t.rest.text += string(t.buf.Next(int(n)))
	t.rest.last = n < want
	return err
}

// peek returns the records in the next size bytes, or in as many as one needs.
func (t *stream) peek(size int) (chunk, error) {
	for ; ; size = min(2*size, MaxRecordBytes+1) {
		err := t.fill(size)
		c := t.rest
		if err != nil || c.last && len(c.text) <= size {
			return c, err
		}
		c.text, c.last = c.text[:t.cut(c.text[:size])], false
		if c.text != "" {
			return c, nil
		}
		if size > MaxRecordBytes {
			return c, atLine(fault.Limit("a row is longer than %d MiB, or a quote in it is not closed", MaxRecordBytes>>20), c.line)
		}
	}
}

// each parses several chunks at once, and gives the results to use in order,
// until that returns false. A result is reused for a later chunk.
func each[R any](ctx context.Context, t *stream, o *Options, parse func(*chunk, *R) error, use func(*chunk, *R) (bool, error)) (err error) {
	type job struct {
		chunk
		result R
		err    error
	}
	ended := false
	start := func(j *job) bool {
		if ended {
			return false
		}
		j.chunk, j.err = t.peek(cmp.Or(o.ChunkBytes, defaultChunkBytes))
		t.rest.advance(len(j.text))
		ended = j.last || j.err != nil
		return true
	}
	work := func(j *job) {
		j.err = cmp.Or(j.err, j.checkUTF8())
		if j.err == nil {
			j.err = parse(&j.chunk, &j.result)
		}
	}
	workers := max(o.Concurrency, 1)
	parallel.Ordered(make([]job, workers+1), workers, start, work, func(j *job) (more bool) {
		err = cmp.Or(ctx.Err(), j.err)
		if err == nil {
			more, err = use(&j.chunk, &j.result)
		}
		return more && err == nil
	})
	return err
}
