package main

import (
	"flag"
	"math"
	"slices"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

var statsCommand = &command{
	name:     "stats",
	operands: "PATH...",
	summary:  "print each column's nulls, bounds, distinct values and histogram",
	details: "It reads the rows once. The histogram runs from the least value to the greatest; for text, bytes, lists and maps it shows lengths. " +
		"A ~ marks an estimate, which is made only where there are thousands of distinct values, or hundreds in a very wide table.",
	examples: []string{
		"colophon stats trips.parquet",
		`colophon stats logs/ --columns level,seconds --where "day = '2025-03-01'"`,
	},
	setup: setupStats,
}

func setupStats(s *session, flags *flag.FlagSet) func([]string) error {
	rows := s.rowFlags(flags)
	var columns []string
	listFlag(flags, &columns, "columns", "summarize only these `columns`, such as id,fare.tip")
	return func(paths []string) error {
		q, err := rows.query()
		if err != nil {
			return err
		}
		q.Columns = columns
		s.need.Columns = columns
		var summaries []columnar.Summary
		err = rows.openFor(paths, func(t *columnar.Table) (err error) {
			summaries, err = t.Summarize(s.ctx, q)
			return err
		})
		if err != nil {
			return err
		}
		schema, b := statsRecords(summaries)
		if !rows.spreadsheet && (rows.format == "table" || rows.format == "" && s.terminal) {
			schema, b = statsTable(summaries, s.width)
		}
		return rows.print(schema, func(yield func(*column.Batch, error) bool) { yield(b, nil) })
	}
}

const statsFields = `column: string, type: string, values: int64, nulls: int64, nans: int64, infinities: int64, min: string, max: string,
	distinct: int64, shortest: int64, longest: int64, histogram: string, counts: list<int64>, estimated: bool`

// newBatch returns a batch that is to have that many rows, for schema text that is a constant.
func newBatch(fields string, rows int) (column.Schema, *column.Batch) {
	schema, _ := columnar.ParseSchema(fields)
	b := column.NewBatch(schema)
	b.Len = rows
	return schema, b
}

// statsRecords returns the summaries for programs to read.
func statsRecords(summaries []columnar.Summary) (column.Schema, *column.Batch) {
	schema, b := newBatch(statsFields, len(summaries))
	for i := range summaries {
		appendStats(b.Columns, &summaries[i])
	}
	return schema, b
}

func appendStats(row []column.Vector, s *columnar.Summary) {
	next := func() *column.Vector {
		v := &row[0]
		row = row[1:]
		return v
	}
	count := func(n int64, applies bool) {
		if applies {
			column.Append(next(), n)
		} else {
			next().AppendNull()
		}
	}
	next().AppendString(s.Path)
	next().AppendString(s.Type.String())
	count(s.Values, true)
	count(s.Nulls, true)
	count(s.NaNs, vec.IsFloat(&s.Type))
	count(s.Infinities, vec.IsFloat(&s.Type))
	appendBound(next(), s, 0, math.MaxInt)
	appendBound(next(), s, 1, math.MaxInt)
	count(s.Distinct, !vec.Nested(&s.Type))
	count(s.Shortest, lengthUnit(s) != "")
	count(s.Longest, lengthUnit(s) != "")
	next().AppendString(blocks(s.Histogram))
	counts := next()
	column.Append(&counts.Children[0], s.Histogram...)
	counts.AppendNested()
	column.Append(next(), s.Estimated)
}

// appendBound appends the least or the greatest value as text. All but a number is cut to that many characters.
func appendBound(v *column.Vector, s *columnar.Summary, slot, most int) {
	if s.Bounds.Len == 0 {
		v.AppendNull()
		return
	}
	text := string(scalar.Format(&s.Bounds)(nil, slot))
	if !vec.IsNumber(&s.Type) {
		text = clip(text, most)
	}
	v.AppendString(text)
}

// clip cuts text after that many characters, and marks the cut.
func clip(text string, most int) string {
	for i := range text {
		if most == 0 {
			return text[:i] + "…"
		}
		most--
	}
	return text
}

// lengthUnit returns what a histogram of lengths counts them in, or "" if s has no such histogram.
func lengthUnit(s *columnar.Summary) string {
	switch storage := vec.StorageOf(&s.Type); {
	case s.Values == 0:
	case storage == vec.List:
		return "items"
	case storage == vec.Bytes && !vec.SignedBytes(&s.Type):
		return "bytes"
	}
	return ""
}

// blocks draws counts. Only a count of 0 is blank, so that an outlier shows.
func blocks(counts []int64) string {
	heights := []rune(" ▁▂▃▄▅▆▇█")
	bars := make([]rune, len(counts))
	for i, n := range counts {
		height := math.Round(8 * float64(n) / float64(slices.Max(counts)))
		bars[i] = heights[max(int64(height), min(n, 1))]
	}
	return string(bars)
}
