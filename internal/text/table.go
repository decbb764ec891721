package text

import (
	"bytes"
	"io"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

const (
	// A table's widths come from its first rows, up to these amounts.
	measuredRows  = 1000
	measuredBytes = 4 << 20
	// maxPadding is the widest that one long value makes its column. The value
	// itself is printed whole.
	maxPadding = 80
)

type tablePrinter struct {
	sink
	right  []bool // for each column
	widths []int
	cell   []byte

	// held has the cells of the header and the first rows, until they are printed.
	held      [][]byte
	heldBytes int
}

// NewTable returns a printer of aligned columns, with numbers to the right. Text
// goes in quotes only where it could be mistaken for a null or for padding.
func NewTable(w io.Writer, s column.Schema) Printer {
	p := &tablePrinter{sink: sink{w: w}, widths: make([]int, len(s.Fields))}
	for c, f := range s.Fields {
		p.right = append(p.right, vec.IsNumber(&f.Type))
		p.hold(c, appendTableText(nil, []byte(f.Name)))
	}
	return p
}

func (p *tablePrinter) hold(c int, cell []byte) {
	p.held, p.heldBytes = append(p.held, cell), p.heldBytes+len(cell)+1
	p.widths[c] = max(p.widths[c], min(displayWidth(cell), maxPadding))
}

func (p *tablePrinter) Print(b *column.Batch) error {
	cells := make([]scalar.Formatter, len(b.Columns))
	for c := range cells {
		cells[c] = tableValue(&b.Columns[c])
	}
	first := 0
	for ; p.held != nil && first < b.Len; first++ {
		for c, cell := range cells {
			p.hold(c, cell(nil, first))
		}
		if len(p.held) > measuredRows*len(cells) || p.heldBytes > measuredBytes {
			if err := p.Close(); err != nil {
				return err
			}
		}
	}
	return p.write(first, b.Len, func(dst []byte, i int) []byte {
		return p.appendRow(dst, func(c int) []byte {
			p.cell = cells[c](p.cell[:0], i)
			return p.cell
		})
	})
}

// Close prints the header, a rule and the held rows.
func (p *tablePrinter) Close() error {
	held, n := p.held, len(p.widths)
	p.held = nil
	if held == nil {
		return nil
	}
	return p.write(0, len(held)/n+1, func(dst []byte, line int) []byte {
		return p.appendRow(dst, func(c int) []byte {
			if line == 1 {
				return bytes.Repeat([]byte{'-'}, p.widths[c])
			}
			return held[max(line-1, 0)*n+c]
		})
	})
}

func (p *tablePrinter) appendRow(dst []byte, cell func(c int) []byte) []byte {
	owed := 0 // spaces, which the end of the line does not need
	for c, width := range p.widths {
		s := cell(c)
		before, after := 0, max(width-displayWidth(s), 0)
		if p.right[c] {
			before, after = after, 0
		}
		for range owed + before {
			dst = append(dst, ' ')
		}
		dst, owed = append(dst, s...), after+2
	}
	return dst
}

func tableValue(v *column.Vector) scalar.Formatter {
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
