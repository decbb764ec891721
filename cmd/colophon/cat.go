package main

import (
	"flag"
	"fmt"
	"math"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/query"
)

var catCommand = &command{
	name:     "cat",
	operands: "PATH...",
	summary:  "print rows",
	details:  "They come in file order: as a table on a terminal, and otherwise as JSON Lines.",
	examples: []string{
		"colophon cat trips.parquet --limit 10",
		`colophon cat trips.csv --columns city,fare --where "fare > 20" --stats`,
		"colophon cat logs/*.parquet --format csv > logs.csv",
	},
	setup: func(s *session, flags *flag.FlagSet) func([]string) error {
		l := s.listing(flags, -1)
		countFlag(flags, &l.offset, "offset", 0, "skip the first `n` rows that match")
		countFlag(flags, &l.limit, "limit", 0, "print at most `n` rows")
		return l.run
	},
}

var headCommand = &command{
	name:     "head",
	operands: "PATH...",
	summary:  "print the first rows",
	details:  "It reads only the pages that have them. Text is read to its end, since the last value can change a column's type, unless --schema is given.",
	examples: []string{
		"colophon head trips.parquet",
		`colophon head trips.csv -n 3 --where "city = 'Oslo'"`,
	},
	setup: func(s *session, flags *flag.FlagSet) func([]string) error { return s.ending(flags).run },
}

var tailCommand = &command{
	name:     "tail",
	operands: "PATH...",
	summary:  "print the last rows",
	details:  "It reads a table from its end, as far back as it must.",
	examples: []string{
		"colophon tail trips.parquet",
		`colophon tail logs/ -n 20 --where "level = 'error'"`,
	},
	setup: func(s *session, flags *flag.FlagSet) func([]string) error {
		l := s.ending(flags)
		l.fromEnd = true
		return l.run
	},
}

var countCommand = &command{
	name:     "count",
	operands: "PATH...",
	summary:  "print the number of rows",
	details:  "Of a table it reads only the footers, and the columns that --where tests.",
	examples: []string{
		"colophon count trips.parquet",
		`colophon count logs/*.csv --where "level = 'error'"`,
	},
	setup: setupCount,
}

// A listing is one run of cat, head or tail.
type listing struct {
	*rowFlags
	columns       []string
	offset, limit int64 // a limit of -1 is none
	fromEnd       bool
}

func (s *session) listing(flags *flag.FlagSet, limit int64) *listing {
	l := &listing{rowFlags: s.rowFlags(flags), limit: limit}
	listFlag(flags, &l.columns, "columns", "print only these `columns`, such as id,fare.tip")
	return l
}

// ending is listing for head or tail.
func (s *session) ending(flags *flag.FlagSet) *listing {
	l := s.listing(flags, 10)
	countFlag(flags, &l.limit, "limit", 0, "print `n` rows (default: 10)")
	countFlag(flags, &l.limit, "n", 0, "short for --limit `n`")
	return l
}

func (l *listing) run(paths []string) error {
	q, err := l.query()
	if err != nil {
		return err
	}
	l.need.Columns = l.columns
	l.need.IsLimited = l.limit == 0 || l.limit > 0 && l.where == nil && !l.fromEnd
	l.need.Rows = l.offset + min(l.limit, math.MaxInt64-l.offset)
	var t *columnar.Table
	var schema column.Schema
	err = l.openFor(paths, func(opened *columnar.Table) (err error) {
		t = opened
		schema, err = t.Select(l.columns)
		return err
	})
	if err != nil {
		return err
	}
	if l.limit == 0 { // to a Query, that means no limit
		return l.print(schema, func(func(*column.Batch, error) bool) {})
	}
	if l.fromEnd {
		q, err = query.Tail(l.ctx, t, q, l.limit)
		if err != nil {
			return err
		}
	} else {
		q.Offset = l.offset
		q.Limit = max(l.limit, 0)
	}
	q.Columns = l.columns
	return l.print(withGeometries(t, schema, t.Batches(l.ctx, q)))
}

func setupCount(s *session, flags *flag.FlagSet) func([]string) error {
	rows := &rowFlags{session: s}
	s.readFlags(flags)
	rows.whereFlag(flags)
	return func(paths []string) error {
		q, err := rows.query()
		if err != nil {
			return err
		}
		s.need.Columns = []string{}
		return rows.openFor(paths, func(t *columnar.Table) error {
			n, err := query.Count(s.ctx, t, q)
			if err == nil {
				fmt.Fprintln(s.stdout, n)
			}
			return err
		})
	}
}
