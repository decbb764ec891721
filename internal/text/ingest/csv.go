package ingest

import (
	"maps"
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// nextRow moves r to the next row of data, which has a cell for each column.
func (l *layout) nextRow(r *records, o *Options) (bool, error) {
	for width := len(l.names); ; {
		if ok, err := r.next(); !ok {
			return false, err
		}
		n := len(r.cells)
		switch {
		case !slices.ContainsFunc(r.cells, func(c cell) bool { return c.quoted || c.value() != "" }):
			if n == 1 && width > 1 {
				continue // a blank line
			}
			if !o.KeepBlankRows && o.given == nil {
				r.blankRows++
				continue
			}
		case n < width && slices.Contains(l.unnamed[n:], false),
			n > width && slices.ContainsFunc(r.cells[width:], func(c cell) bool { return c.value() != "" }):
			return false, atLine(fault.Corrupt("the number of cells is %d, not %d, when cut at %q; a cell that holds the delimiter needs quotes, and --delimiter and --skip set the layout", n, width, l.delimiter), r.at)
		}
		for len(r.cells) < width {
			r.cells = append(r.cells, cell{})
		}
		if l.padded || len(o.Nulls) > 0 {
			l.clean(r.cells, o)
		}
		return true, nil
	}
}

// clean removes padding, and empties the cells that mean null.
func (l *layout) clean(cells []cell, o *Options) {
	for i, c := range cells {
		switch {
		case c.quoted && c.text != "":
		case slices.Contains(o.Nulls, c.value()):
			cells[i] = cell{}
		case l.aligned:
			cells[i].text = strings.Trim(c.text, " ")
		case l.padded && i > 0:
			cells[i].text = strings.TrimLeft(c.text, " ")
		}
	}
}

func observeCSV(l *layout, c *chunk, seen *shape, o *Options) error {
	for i, name := range l.names {
		seen.member(name).optional = l.unnamed[i]
	}
	r, spelling := &records{chunk: c, delimiter: l.delimiter}, o.spelling()
	for {
		if ok, err := l.nextRow(r, o); !ok {
			return err
		}
		for i, m := range seen.members {
			if s := r.cells[i].value(); s != "" {
				m.see(guessCell(s), s, r.at, spelling)
			}
		}
	}
}

// match sets l.places and l.absent for the schema of root.
func (l *layout) match(root *target) error {
	unused := maps.Clone(root.index)
	for i, name := range l.names {
		if l.unnamed[i] && !root.has(name) {
			name = ""
		}
		place, ok := unused[name]
		if !ok && !l.unnamed[i] {
			return root.unknown(name)
		} else if !ok {
			place = -1
		}
		delete(unused, name)
		l.places = append(l.places, place)
	}
	l.absent = slices.Sorted(maps.Values(unused))
	for _, place := range l.absent {
		if t := root.children[place]; !t.Nullable && len(l.names) > 0 {
			return fault.InColumn(fault.Schema("the header lacks this column, which cannot be null"), t.path)
		}
	}
	return nil
}

// fillCSV appends rows from the front of c to b. It stops early once b is large.
func (p *Plan) fillCSV(l *layout, c *chunk, b *column.Batch) error {
	r := &records{chunk: c, delimiter: l.delimiter}
	o := &p.options
	f := filling{nulls: o.Nulls, doubtsPoint: o.Borrowed && o.DecimalMark == "" && l.delimiter == ";"}
	for ; f.values < batchValues; b.Len++ {
		if ok, err := l.nextRow(r, o); !ok {
			return err
		}
		f.startRow(p.root.leaves)
		for i, place := range l.places {
			if place >= 0 {
				t := p.root.children[place]
				if err := f.cell(t, &b.Columns[place], r.cells[i]); err != nil {
					return atLine(fault.InColumn(err, t.path), r.at)
				}
			} else if r.cells[i].value() != "" {
				return atLine(p.root.unknown(l.names[i]), r.at)
			}
		}
		for _, place := range l.absent {
			b.Columns[place].AppendNull()
		}
	}
	return nil
}

// cell appends a cell of CSV. Text keeps its spaces, and quotes tell the empty
// string from a null.
func (f *filling) cell(t *target, v *column.Vector, c cell) error {
	switch {
	case c.text == "" && !(c.quoted && t.bytes):
		return t.appendNull(v)
	case t.anyText:
		v.AppendString(c.text)
		return nil
	case f.doubtsPoint && vec.IsNumber(&t.Type) && scalar.IsGroup(c.value(), '.'):
		return fault.Schema("%s can be read in two ways%s", scalar.Quote(c.value()), advice(pointGroup, ""))
	case scalar.AppendCommon(v, c.text, t.mark):
		return nil
	}
	s := strings.TrimSpace(c.text)
	switch {
	case !c.quoted && len(s) < len(c.text) && scalar.AppendCommon(v, s, t.mark):
		return nil
	case t.guess != nil && c.value() != "" && !t.guess.holds(guessCell(c.value())):
		return ErrSample
	case t.Type.Kind == column.String, t.Type.Kind == column.JSON && s != "":
		return scalar.Append(v, c.text)
	case s == "" && !c.quoted, !t.bytes && (s == "" || t.guess == nil && slices.Contains(f.nulls, s)):
		return t.appendNull(v) // quotes make no difference to a column that is not text
	case vec.Nested(&t.Type):
		return f.embedded(t, v, s)
	}
	return t.appendText(v, s, true)
}
