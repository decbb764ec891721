package text

import (
	"bytes"
	"cmp"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/parallel"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// A Printer writes batches of one schema as text.
type Printer interface {
	// Print keeps no reference to b.
	Print(b *column.Batch) error
	// Close writes what is still held.
	Close() error
}

const (
	// flushBytes is how much text a printer gathers before it writes.
	flushBytes = 128 << 10
	// A share has between minShareRows and maxShareRows, and its worker stops after
	// shareBytes of text.
	minShareRows = 256
	maxShareRows = 4096
	shareBytes   = 2 << 20
)

// A sink gathers lines for a writer.
type sink struct {
	w      io.Writer
	buf    []byte
	shares []share
}

// A share is the rows of a batch that one worker formats.
type share struct {
	buf      []byte
	next, to int // the rows that are not in buf
}

func newSink(w io.Writer, threads int) sink {
	return sink{w: w, shares: make([]share, max(threads, 1))}
}

// lines writes n lines. Each share gets its own formatter.
func (s *sink) lines(n int, formatter func() scalar.Formatter) error {
	workers := min(len(s.shares), n/minShareRows)
	if workers <= 1 {
		return s.write(0, n, formatter())
	}
	err := s.flush()
	if err != nil {
		return err
	}
	next, rows := 0, min((n+workers-1)/workers, maxShareRows)
	start := func(h *share) bool {
		h.next, h.to = next, min(next+rows, n)
		next = h.to
		return h.next < n
	}
	work := func(h *share) {
		buf, i := h.buf[:0], h.next
		for line := formatter(); i < h.to && len(buf) < shareBytes; i++ {
			buf = append(line(buf, i), '\n')
		}
		h.buf, h.next = buf, i
	}
	parallel.Ordered(s.shares[:workers], workers, start, work, func(h *share) bool {
		_, err = s.w.Write(h.buf)
		if err == nil && h.next < h.to {
			err = s.write(h.next, h.to, formatter())
		}
		return err == nil
	})
	return err
}

func (s *sink) write(from, to int, line scalar.Formatter) error {
	for i := from; i < to; i++ {
		s.buf = append(line(s.buf, i), '\n')
		if len(s.buf) >= flushBytes {
			if err := s.flush(); err != nil {
				return err
			}
		}
	}
	return s.flush()
}

func (s *sink) flush() (err error) {
	if len(s.buf) > 0 {
		_, err = s.w.Write(s.buf)
		s.buf = s.buf[:0]
	}
	return err
}

func (s *sink) Close() error { return s.flush() }

type jsonPrinter struct {
	sink
	fields []column.Field
}

// NewJSONLines returns a printer of one JSON object a row, which formats on up to
// that many threads.
func NewJSONLines(w io.Writer, s column.Schema, threads int) Printer {
	return &jsonPrinter{newSink(w, threads), s.Fields}
}

func (p *jsonPrinter) Print(b *column.Batch) error {
	return p.lines(b.Len, func() scalar.Formatter { return jsonObject(p.fields, b.Columns) })
}

// CSVOptions say how to print CSV.
type CSVOptions struct {
	// Spreadsheet puts an apostrophe before text that would be run as a formula.
	Spreadsheet bool
	// Terminal escapes control characters.
	Terminal bool
	// Delimiter is a comma, semicolon, tab or |. The default is a comma.
	Delimiter byte
	// Threads is the most that format at once.
	Threads int
}

type csvPrinter struct {
	sink
	CSVOptions
}

// misleadingStart matches a first name that, without quotes, would be read as JSON
// or as the line that names the delimiter.
var misleadingStart = regexp.MustCompile(`^(\{|\[\s*[{\]]|(?i:sep)=)`)

// NewCSV returns a printer of a header and then rows. A null is an empty cell,
// an empty string is "", and a list, map or struct is JSON.
func NewCSV(w io.Writer, s column.Schema, o CSVOptions) Printer {
	p := &csvPrinter{sink: newSink(w, o.Threads), CSVOptions: o}
	p.Delimiter = cmp.Or(o.Delimiter, ',')
	for i, f := range s.Fields {
		if i > 0 {
			p.buf = append(p.buf, p.Delimiter)
		}
		p.buf = p.appendCell(p.buf, []byte(f.Name), true)
		if i == 0 && misleadingStart.Match(p.buf) {
			p.buf = append(slices.Insert(p.buf, 0, '"'), '"')
		}
	}
	p.buf = append(p.buf, '\n')
	return p
}

func (p *csvPrinter) Print(b *column.Batch) error {
	return p.lines(b.Len, func() scalar.Formatter { return p.row(b) })
}

func (p *csvPrinter) row(b *column.Batch) scalar.Formatter {
	cells := make([]scalar.Formatter, len(b.Columns))
	for c := range cells {
		cells[c] = p.cell(&b.Columns[c])
	}
	return func(dst []byte, i int) []byte {
		for c, cell := range cells {
			if c > 0 {
				dst = append(dst, p.Delimiter)
			}
			if !b.Columns[c].IsNull(i) {
				dst = cell(dst, i)
			}
		}
		return dst
	}
}

func (p *csvPrinter) cell(v *column.Vector) scalar.Formatter {
	value := plainValue(v)
	if vec.IsNumber(v.Type) || vec.IsTemporal(v.Type) || v.Type.Kind == column.Bool {
		return value // numbers and times never need quotes
	}
	isText := vec.IsText(v.Type)
	var scratch []byte
	return func(dst []byte, i int) []byte {
		if isText {
			return p.appendCell(dst, v.Bytes(i), true)
		}
		scratch = value(scratch[:0], i)
		return p.appendCell(dst, scratch, false)
	}
}

// plainInCSV marks the ASCII bytes that need no quotes, whichever delimiter a
// reader looks for.
var plainInCSV = func() (plain [256]bool) {
	for c := ' '; c < 0x7f; c++ {
		plain[c] = !strings.ContainsRune(`",;|`, c)
	}
	return plain
}()

func (p *csvPrinter) appendCell(dst, s []byte, isText bool) []byte {
	if p.Spreadsheet && isFormula(s) {
		s = append([]byte{'\''}, s...)
	}
	plain := len(s) > 0 && s[0] != ' ' && s[len(s)-1] != ' '
	for _, c := range s {
		if !plainInCSV[c] {
			plain = false
			break
		}
	}
	if plain {
		return append(dst, s...)
	}
	if p.Terminal {
		s = AppendPrintable(nil, s)
	} else if isText {
		s = validUTF8(s)
	}
	if len(s) > 0 && len(bytes.TrimFunc(s, isBlank)) == len(s) && !bytes.ContainsAny(s, "\",;|\t\r\n") {
		return append(dst, s...)
	}
	return append(append(append(dst, '"'), bytes.ReplaceAll(s, []byte(`"`), []byte(`""`))...), '"')
}

// isBlank reports whether a reader might drop r from the edge of a cell.
func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }

// validUTF8 replaces each byte that is not valid UTF-8 with U+FFFD.
func validUTF8(s []byte) []byte { return bytes.Map(func(r rune) rune { return r }, s) }

func isFormula(s []byte) bool {
	s = bytes.TrimLeft(s, " \n")
	return len(s) > 0 && strings.IndexByte("=+-@\t\r", s[0]) >= 0
}
