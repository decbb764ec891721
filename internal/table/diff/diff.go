// Package diff compares two tables: their schemas, their numbers of rows, and then the
// values of the columns that they share, row by row.
package diff

import (
	"iter"
	"slices"
	"strconv"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/table/metadata"
	"github.com/colophon/colophon/internal/vec/variant"
)

// A Difference is columnar's, which describes the fields.
type Difference struct {
	Kind   string
	Row    int64
	Column string
	A, B   string
}

// A Side is one of the tables.
type Side struct {
	Schema   column.Schema // of its batches, with durations marked
	Meanings metadata.Meanings
	Rows     int64
	Batches  iter.Seq2[*column.Batch, error]
}

// A cursor is the rows of a side that are still to come.
type cursor struct {
	schema column.Schema
	next   func() (*column.Batch, error, bool)
	batch  *column.Batch // nil at the end
	at     int
}

// advance skips n rows, and gets another batch if this one is used up.
func (c *cursor) advance(n int) (err error) {
	c.at += n
	if c.batch == nil || c.at == c.batch.Len {
		c.at = 0
		c.batch, err, _ = c.next()
		if c.batch != nil {
			_, err = variant.Check(c.schema, c.batch)
		}
	}
	return err
}

// Run passes the differences to yield, until it returns false. printed is columnar's DiffOptions.Text.
func Run(a, b Side, printed bool, yield func(Difference) bool) error {
	p := planner{printed: printed}
	columns := p.members("", a.Schema.Fields, b.Schema.Fields)
	p.meanings(a, b)
	if a.Rows != b.Rows {
		p.note("rows", "", strconv.FormatInt(a.Rows, 10), strconv.FormatInt(b.Rows, 10))
	}
	for _, d := range p.found {
		if !yield(d) {
			return nil
		}
	}

	x, y := cursor{schema: a.Schema}, cursor{schema: b.Schema}
	var stopX, stopY func()
	x.next, stopX = iter.Pull2(a.Batches)
	defer stopX()
	y.next, stopY = iter.Pull2(b.Batches)
	defer stopY()
	for row, n := int64(0), 0; ; row += int64(n) {
		if err := x.advance(n); err != nil {
			return err
		}
		if err := y.advance(n); err != nil {
			return err
		}
		switch {
		case y.batch == nil:
			return x.rest(func(i int64, text string) bool { return yield(Difference{Kind: "row", Row: row + i, A: text}) })
		case x.batch == nil:
			return y.rest(func(i int64, text string) bool { return yield(Difference{Kind: "row", Row: row + i, B: text}) })
		}
		n = min(x.batch.Len-x.at, y.batch.Len-y.at)
		if !compareRows(columns, &x, &y, n, row, yield) {
			return nil
		}
	}
}

// compareRows yields the differences in the next n rows, by row and then by column.
func compareRows(columns []member, x, y *cursor, n int, firstRow int64, yield func(Difference) bool) bool {
	// seek looks in windows that double, so that many differences do not each cost a whole batch.
	seek := func(m member, from, window int) int {
		for ; from < n; window *= 2 {
			size := min(window, n-from)
			same := m.match(&x.batch.Columns[m.inA], x.at+from, &y.batch.Columns[m.inB], y.at+from, size)
			from += same
			if same < size {
				break
			}
		}
		return from
	}
	next := make([]int, len(columns), len(columns)+1) // the row of each one's next difference
	for c, m := range columns {
		next[c] = seek(m, 0, n)
	}
	next = append(next, n)
	for i := slices.Min(next); i < n; i = slices.Min(next) {
		for c, m := range columns {
			if next[c] != i {
				continue
			}
			d := m.describe(m.step, &x.batch.Columns[m.inA], x.at+i, &y.batch.Columns[m.inB], y.at+i)
			d.Row = firstRow + int64(i)
			if !yield(d) {
				return false
			}
			next[c] = seek(m, i+1, 4)
		}
	}
	return true
}

// rest yields each row that is left, as JSON.
func (c *cursor) rest(yield func(i int64, text string) bool) error {
	for i := int64(0); c.batch != nil; i++ {
		rows := column.Vector{Type: &column.Type{Kind: column.Struct, Fields: c.schema.Fields}, Len: c.batch.Len, Children: c.batch.Columns}
		if !yield(i, show(&rows, c.at)) {
			return nil
		}
		if err := c.advance(1); err != nil {
			return err
		}
	}
	return nil
}
