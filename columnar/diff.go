package columnar

import (
	"cmp"
	"context"
	"iter"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/table/diff"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// A Difference is one way in which two tables differ.
type Difference struct {
	// Kind says what A and B are:
	//
	//	"column"  the type of a column that only one table has; the other is empty
	//	"type"    the types of a column
	//	"meaning" what the files say that a column's values are, such as a reference system
	//	"order"   the names of the shared columns, or of a struct's members, in order
	//	"rows"    the numbers of rows
	//	"value"   the values in one row and column; a string is quoted as in Go
	//	"row"     a row past the end of the other table, as JSON; the other is empty
	Kind string
	// Row counts the query's rows from 0. It is -1 except for "value" and "row".
	Row int64
	// Column is a path, such as lines[2].price.
	Column string
	A, B   string
}

// DiffOptions say how tables are compared. Nil means the default.
type DiffOptions struct {
	// Text says that a table was read from CSV or JSON. A float32 is then equal to the
	// float64 that has its digits, and binary values to their base64.
	Text bool
}

// Diff returns the differences between the rows that a query gives in a and in b: those of the
// schemas, that of the numbers of rows, and then the rest in the order of the rows. It streams,
// and an error is the last thing yielded. The tables are the same if it yields nothing.
//
// Columns are matched by name, a map's entries by key, and rows and elements by position. Values are
// compared exactly, even if their types differ: numbers by value, timestamps by their clock
// readings, and text with what the other value prints as. NaN equals NaN, and -0 is not 0.
// A named pandas index that is stored only as a range is compared as a column.
func Diff(ctx context.Context, a, b *Table, q Query, o *DiffOptions) iter.Seq2[Difference, error] {
	return func(yield func(Difference, error) bool) {
		x, y, err := diffSides(ctx, a, b, q)
		if err == nil {
			err = diff.Run(x, y, o != nil && o.Text, func(d diff.Difference) bool { return yield(Difference(d), nil) })
		}
		if err != nil {
			yield(Difference{}, err)
		}
	}
}

func diffSides(ctx context.Context, a, b *Table, q Query) (x, y diff.Side, err error) {
	indexedA, errA := a.data().WithIndexColumns(q.Columns)
	indexedB, errB := b.data().WithIndexColumns(q.Columns)
	if err := cmp.Or(errA, errB); err != nil {
		return x, y, err
	}
	a, b = (*Table)(indexedA.Handle()), (*Table)(indexedB.Handle())
	x, err = a.diffSide(ctx, q, b)
	if err != nil {
		return x, y, err
	}
	y, err = b.diffSide(ctx, q, a)
	return x, y, err
}

func (t *Table) diffSide(ctx context.Context, q Query, other *Table) (side diff.Side, err error) {
	has := func(t *Table, path string) bool {
		_, err := colpath.Find(t.data().Schema, path)
		return err == nil
	}
	if asked := q.Columns; asked != nil {
		q.Columns = []string{}
		for _, path := range asked {
			if has(t, path) || !has(other, path) { // if neither has it, that is an error
				q.Columns = append(q.Columns, path)
			}
		}
	}
	counted, err := t.Aggregate(ctx, Query{Where: q.Where, Offset: q.Offset, Limit: q.Limit, Splits: q.Splits, Concurrency: q.Concurrency}, nil, "count(*)")
	if err != nil {
		return side, err
	}
	timed := t.data().Table
	timed.Schema = t.data().Timed()
	side.Schema, err = timed.Project(q.Columns)
	side.Rows = column.Values[int64](counted.Columns[0])[0]
	side.Meanings = t.data().Meanings()
	side.Batches = t.Batches(ctx, q)
	return side, err
}
