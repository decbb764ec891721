package main

import (
	"flag"

	"github.com/colophon/colophon/internal/engine/agg"
)

var aggCommand = &command{
	name:     "agg",
	operands: "PATH TOTAL...",
	summary:  "print grouped totals",
	details: "A TOTAL is count(*), or count, sum, min, max or avg of a column; put it in quotes for the shell. " +
		"Nulls are left out, as in SQL. Sums of integers and decimals are exact. " +
		"Groups come in the order of their keys, with nulls last.",
	examples: []string{
		"colophon agg trips.parquet 'count(*)' 'sum(fare)'",
		`colophon agg trips.parquet --by city --where "fare > 20" 'avg(fare)'`,
		"colophon agg logs/ --by day,level 'count(*)' --format csv",
	},
	setup: setupAgg,
}

func setupAgg(s *session, flags *flag.FlagSet) func([]string) error {
	rows := s.rowFlags(flags)
	var q agg.Query
	listFlag(flags, &q.By, "by", "print a row for each combination of these `columns`")
	return func(args []string) error {
		path, err := onePath(args[:min(1, len(args))])
		if err != nil {
			return err
		}
		for _, arg := range args[1:] {
			total, err := agg.ParseTotal(arg)
			if err != nil {
				return usagef("%v", err)
			}
			q.Totals = append(q.Totals, total)
		}
		if len(q.Totals)+len(q.By) == 0 {
			return usagef("name a total after PATH, such as 'count(*)'")
		}
		scan, err := rows.query()
		if err != nil {
			return err
		}
		t, err := s.open(path)
		if err != nil {
			return err
		}
		q.Where = scan.Where
		q.Stats = scan.Stats
		q.Threads = s.options.Concurrency
		q.MemoryLimit = s.options.MemoryLimit
		result, err := agg.Run(s.ctx, t, q)
		if err != nil {
			return err
		}
		return rows.print(result.Schema, result.Batches())
	}
}
