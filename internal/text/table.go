package text

import (
	"bytes"
	"cmp"
	"io"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

const (
	// A table's widths come from its first rows, up to these amounts.
	measuredRows  = 1000
	measuredBytes = 4 << 20
	// maxPadding is the widest that one long value makes its column, if lines have
	// no limit. The value itself is printed whole.
	maxPadding = 80
)

type tablePrinter struct {
	sink
	line    int           // the most cells in one, or 0
	columns []tableColumn // that are shown
	leftOut []tableColumn
	cells   [][]byte // of the current row

	// held has the first rows, until they are printed with the header.
	held      [][][]byte
	heldBytes int
	started   bool
}

// NewTable returns a printer of aligned columns, with numbers to the right. Text
// goes in quotes only where it could be mistaken for a null or for padding.
//
// If width is positive, no line has more cells than that. Values are cut to fit, and the
// columns that still do not are named at the end.
func NewTable(w io.Writer, s column.Schema, width int) Printer {
	p := &tablePrinter{sink: sink{w: w}, line: max(width, 0)}
	for _, f := range s.Fields {
		c := tableColumn{name: appendTableText(nil, []byte(f.Name)), isRight: vec.IsNumber(&f.Type)}
		c.isRigid = c.isRight || vec.IsTemporal(&f.Type)
		c.widest = p.widthOf(c.name)
		p.columns = append(p.columns, c)
	}
	return p
}

// widthOf returns the cells that a column should have for a value.
func (p *tablePrinter) widthOf(cell []byte) int {
	most := cmp.Or(p.line, maxPadding)
	end, width := measure(cell, most)
	if end < len(cell) {
		return most
	}
	return width
}

// see measures a row, and reports whether a column has use for more room than before.
func (p *tablePrinter) see(row [][]byte) (grew bool) {
	for c := range p.columns {
		if p.columns[c].see(p.widthOf(row[c])) {
			grew = true
		}
	}
	return grew
}

func (p *tablePrinter) Print(b *column.Batch) error {
	values := make([]scalar.Formatter, len(p.columns))
	for c := range values {
		values[c] = tableValue(&b.Columns[c])
	}
	first := 0
	for ; !p.started && first < b.Len; first++ {
		row := make([][]byte, len(values))
		for c, value := range values {
			row[c] = value(nil, first)
			p.heldBytes += len(row[c]) + 1
		}
		p.see(row)
		p.held = append(p.held, row)
		if len(p.held) >= measuredRows || p.heldBytes > measuredBytes {
			if err := p.start(); err != nil {
				return err
			}
		}
	}
	return p.write(first, b.Len, func(dst []byte, i int) []byte {
		for c := range p.cells {
			p.cells[c] = values[c](p.cells[c][:0], i)
		}
		if p.line > 0 && p.see(p.cells) { // a step in the table is better than a cut
			shareLine(p.columns, p.line)
		}
		return p.appendRow(dst, p.cells)
	})
}

// start lays the columns out, and prints the header, a rule and the held rows.
func (p *tablePrinter) start() error {
	p.started = true
	for c := range p.columns {
		p.columns[c].width = p.columns[c].widest
	}
	if p.line > 0 && len(p.columns) > 0 {
		shown := fitting(p.columns, p.line)
		p.columns, p.leftOut = p.columns[:shown], p.columns[shown:]
		shareLine(p.columns, p.line)
	}
	p.cells = make([][]byte, len(p.columns))
	var names, rule [][]byte
	for _, c := range p.columns {
		names = append(names, c.name)
		rule = append(rule, bytes.Repeat([]byte{'-'}, c.width))
	}
	rows := append([][][]byte{names, rule}, p.held...)
	p.held = nil
	return p.write(0, len(rows), func(dst []byte, i int) []byte { return p.appendRow(dst, rows[i]) })
}

func (p *tablePrinter) Close() error {
	if !p.started && len(p.columns) > 0 {
		if err := p.start(); err != nil {
			return err
		}
	}
	if len(p.leftOut) > 0 {
		p.buf = appendLeftOut(p.buf, p.leftOut, p.line)
		p.leftOut = nil
	}
	return p.flush()
}

func (p *tablePrinter) appendRow(dst []byte, row [][]byte) []byte {
	owed := 0 // spaces, which the end of the line does not need
	for c := range p.columns {
		s, width := row[c], p.columns[c].width
		if p.line > 0 {
			s = cut(s, width)
		}
		before, after := 0, max(width-displayWidth(s), 0)
		if p.columns[c].isRight {
			before, after = after, 0
		}
		for range owed + before {
			dst = append(dst, ' ')
		}
		dst, owed = append(dst, s...), after+gap
	}
	return dst
}

func tableValue(v *column.Vector) scalar.Formatter {
	v = withWKT(v)
	value, isText := plainValue(v), vec.IsText(v.Type)
	return func(dst []byte, i int) []byte {
		switch {
		case isNull(v, i):
			return append(dst, "null"...)
		case isText:
			return appendTableText(dst, v.Bytes(i))
		}
		dst = value(dst, i)
		if len(dst) == 0 {
			return append(dst, `""`...)
		}
		return dst
	}
}

func appendTableText(dst, s []byte) []byte {
	if len(s) == 0 || string(s) == "null" || s[0] == ' ' || s[len(s)-1] == ' ' {
		return AppendJSONString(dst, s)
	}
	return AppendPrintable(dst, s)
}
