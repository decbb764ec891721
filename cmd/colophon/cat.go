package main

import (
	"flag"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
)

var catCommand = &command{
	name:     "cat",
	operands: "PATH",
	summary:  "print rows",
	details:  "They come in file order: as a table on a terminal, and otherwise as JSON Lines.",
	examples: []string{
		"colophon cat trips.parquet --limit 10",
		`colophon cat trips.parquet --columns city,fare --where "fare > 20" --stats`,
		"colophon cat 'logs/*.parquet' --format csv > logs.csv",
	},
	setup: setupCat,
}

func setupCat(s *session, flags *flag.FlagSet) func([]string) error {
	rows := s.rowFlags(flags)
	var columns []string
	offset, limit := int64(0), int64(-1)
	listFlag(flags, &columns, "columns", "print only these `columns`, such as id,fare.tip")
	countFlag(flags, &offset, "offset", 0, "skip the first `n` rows that match")
	countFlag(flags, &limit, "limit", 0, "print at most `n` rows")
	return func(args []string) error {
		path, err := onePath(args)
		if err != nil {
			return err
		}
		q, err := rows.query()
		if err != nil {
			return err
		}
		var t *columnar.Table
		var schema column.Schema
		err = rows.openFor(path, q, func(opened *columnar.Table) (err error) {
			t = opened
			schema, err = t.Select(columns)
			return err
		})
		if err != nil {
			return err
		}
		if limit == 0 { // to a Query, that means no limit
			return rows.print(schema, func(func(*column.Batch, error) bool) {})
		}
		q.Columns = columns
		q.Offset = offset
		q.Limit = max(limit, 0)
		return rows.print(schema, t.Batches(s.ctx, q))
	}
}
