package columnar

import (
	"context"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/agg"
	"github.com/colophon/colophon/internal/engine/scan"
)

// Aggregate groups the query's rows by the columns in by, and computes exprs for each
// group. An expression is count(*), count(distinct x), or count, sum, min, max or avg of
// a column, such as "sum(fare.tip)". Nulls are left out, as in SQL. q.Columns is not used.
//
// The batch stays valid, and is for reading. It has a column for each of by and then for each of
// exprs, and a row for each group, in the order of the keys with nulls last. Without
// keys it has one row. A count is an int64 and an average a float64; a sum of floats
// is a float64, and one of integers or decimals is exact. No result depends on the
// number of goroutines. Groups and distinct values that exceed the table's MemoryLimit
// give [ErrLimit].
func (t *Table) Aggregate(ctx context.Context, q Query, by []string, exprs ...string) (result *column.Batch, err error) {
	err = t.run(ctx, q, func(table *scan.Table, q scan.Query, stats *scan.Stats) error {
		result, err = agg.Run(ctx, table, q, stats, by, exprs)
		return err
	})
	return result, err
}
