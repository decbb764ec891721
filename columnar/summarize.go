package columnar

import (
	"context"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/engine/stats"
)

// A Summary describes the values of a column, or of a part of a nested one.
type Summary struct {
	// Path is dotted, and "[]" after a list stands for its elements.
	Path string
	Type column.Type
	// Values counts the slots that are not null. The members of a null struct are null.
	Values, Nulls int64
	// NaNs and Infinities are among the Values.
	NaNs, Infinities int64
	// Bounds has a leaf's least and greatest value, leaving out NaN, or else no slots.
	Bounds column.Vector
	// Distinct counts a leaf's distinct values. All NaNs are one, and so are 0 and -0.
	Distinct int64
	// Histogram counts the finite values in up to 16 equal ranges, from the least to the
	// greatest. For text, bytes, lists and maps it counts their lengths. It is empty for
	// too many decimals or wide timestamps that differ only after their 13th digit.
	Histogram []int64
	// Shortest and Longest bound those lengths.
	Shortest, Longest int64
	// Estimated is set if there were too many distinct values to count: over 4,096, or
	// fewer if there are more than 256 summaries. Distinct then has a standard error of
	// 0.8%, and Histogram may count a value next to its range. All else is exact.
	Estimated bool
}

// Summarize returns a summary of each of the query's columns, followed by those of its
// parts. It reads the rows once, in parallel, and takes nothing from the files' statistics.
// No result depends on the number of goroutines. Its own state, apart from the scan's,
// stays within the table's MemoryLimit or gives [ErrLimit].
func (t *Table) Summarize(ctx context.Context, q Query) (all []Summary, err error) {
	err = t.run(ctx, q, func(table *scan.Table, q scan.Query, counts *scan.Stats) error {
		summaries, err := stats.Run(ctx, table, q, counts)
		for _, s := range summaries {
			all = append(all, Summary(s))
		}
		return err
	})
	return all, err
}
