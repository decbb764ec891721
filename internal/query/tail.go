package query

import (
	"context"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
)

// Count returns the number of the query's rows. Without a filter it reads only metadata.
func Count(ctx context.Context, t *columnar.Table, q columnar.Query) (int64, error) {
	result, err := t.Aggregate(ctx, q, nil, "count(*)")
	if err != nil {
		return 0, err
	}
	return column.Values[int64](result.Columns[0])[0], nil
}

// Tail returns q restricted to its last n rows, of which n is at least 1. It counts groups
// from the end, twice as many each time, until they have enough.
func Tail(ctx context.Context, t *columnar.Table, q columnar.Query, n int64) (columnar.Query, error) {
	splits := t.Splits()
	first, found := len(splits), int64(0)
	for step := 1; first > 0 && found < n; step *= 2 {
		from := max(first-step, 0)
		counting := q.Within(splits[from:first])
		counting.Stats = new(columnar.Stats)
		rows, err := Count(ctx, t, counting)
		if err != nil {
			return q, err
		}
		first = from
		found += rows
	}
	q = q.Within(splits[first:])
	q.Offset = max(found-n, 0)
	return q, nil
}
