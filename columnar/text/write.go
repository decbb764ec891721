package text

import (
	"cmp"
	"io"
	"iter"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	printers "github.com/colophon/colophon/internal/text"
	"github.com/colophon/colophon/internal/vec/variant"
)

// WriteOptions say how text is written. Nil, or a zero field, means the default.
type WriteOptions struct {
	Format Format // the default is JSON
	// Spreadsheet puts an apostrophe before a CSV cell such as =1+1, which a
	// spreadsheet would run.
	Spreadsheet bool
	// Terminal escapes the control characters of CSV, as the other formats always do.
	Terminal bool
	// Delimiter stands between the cells of CSV: a comma, which is the default, a semicolon, a tab or |.
	Delimiter string
	// Width, if positive, is the most cells in a line of a Table. Values are cut to fit, and end
	// in an ellipsis. Columns that still do not fit are named below the table.
	Width int
	// Concurrency is the most goroutines that format. The default is GOMAXPROCS.
	Concurrency int
}

// Write writes batches that have the schema s, such as those of a scan. If they end
// in an error, it writes the rows before that, and returns it.
//
// In CSV a null is an empty cell, an empty string is "", and a list, map, struct or
// variant is JSON. CSV and JSON read back as the same values, given s; a variant keeps only
// the types that JSON has. A corrupt variant is an error, whose row counts those written.
func Write(w io.Writer, s column.Schema, batches iter.Seq2[*column.Batch, error], o *WriteOptions) error {
	p, err := newPrinter(w, s, cmp.Or(o, new(WriteOptions)))
	if err != nil {
		return err
	}
	started := false
	written := int64(0)
	for b, err := range batches {
		if err == nil {
			err = checkColumns(s, b)
		}
		if err == nil {
			started = true
			err = printRows(p, s, b, written)
			written += int64(b.Len)
		}
		switch {
		case err != nil && started:
			return cmp.Or(err, p.Close())
		case err != nil:
			return err // and not even a header is written
		}
	}
	return p.Close()
}

// printRows prints b up to its first corrupt variant. It numbers b's rows from first.
func printRows(p printers.Printer, s column.Schema, b *column.Batch, first int64) error {
	good, err := variant.Check(s, b)
	if err == nil {
		return p.Print(b)
	}
	return cmp.Or(p.Print(&column.Batch{Len: good, Columns: b.Columns}), fault.AtRow(err, first+int64(good)))
}

func newPrinter(w io.Writer, s column.Schema, o *WriteOptions) (printers.Printer, error) {
	switch o.Format {
	case Auto, JSON:
		return printers.NewJSONLines(w, s, threads(o.Concurrency)), nil
	case CSV:
		delimiter := cmp.Or(o.Delimiter, ",")
		if len(delimiter) > 1 || !strings.Contains(",;\t|", delimiter) {
			return nil, fault.Unsupported("the delimiter is %q, and not a comma, a semicolon, a tab or |", delimiter)
		}
		return printers.NewCSV(w, s, printers.CSVOptions{Delimiter: delimiter[0], Spreadsheet: o.Spreadsheet, Terminal: o.Terminal, Threads: threads(o.Concurrency)}), nil
	case Table:
		return printers.NewTable(w, s, o.Width), nil
	}
	return nil, fault.Unsupported("there is no format %d", o.Format)
}

// checkColumns refuses a batch whose values would go under the wrong names.
func checkColumns(s column.Schema, b *column.Batch) error {
	if len(b.Columns) != len(s.Fields) {
		return fault.Schema("a batch has %d columns, and the schema %d", len(b.Columns), len(s.Fields))
	}
	for i, f := range s.Fields {
		if v := &b.Columns[i]; v.Type == nil || !v.Type.Equal(f.Type) || v.Len != b.Len {
			return fault.InColumn(fault.Schema("a batch of %d rows has %d values of %v, and the schema has %v", b.Len, v.Len, v.Type, f.Type), f.Name)
		}
	}
	return nil
}
