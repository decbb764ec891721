package main

import (
	"cmp"
	"errors"
	"flag"
	"iter"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/columnar/text"
	"github.com/colophon/colophon/internal/engine/filter"
)

// rowFlags are the flags of the commands that filter rows and print a result.
type rowFlags struct {
	*session
	where       *string // nil if not given
	format      string
	spreadsheet bool
}

// rowFlags declares --where, --format, --spreadsheet, --schema and the openFlags.
func (s *session) rowFlags(flags *flag.FlagSet) *rowFlags {
	r := &rowFlags{session: s}
	s.openFlags(flags)
	s.schemaFlag(flags)
	flags.Func("where", "keep the rows that satisfy `cond`, written as in SQL; given twice, both must hold", func(cond string) error {
		if r.where != nil {
			cond = "(" + *r.where + ") and (" + cond + ")"
		}
		r.where = &cond
		return nil
	})
	choiceFlag(flags, &r.format, "format", "the `form` of the rows: table, jsonl or csv (default: table on a terminal, else jsonl)", "table", "jsonl", "csv")
	flags.BoolVar(&r.spreadsheet, "spreadsheet", false, "print CSV with an apostrophe before text such as =1+1, which a spreadsheet would run")
	return r
}

// query checks the flags, and returns a query with their filter and counters.
func (r *rowFlags) query() (columnar.Query, error) {
	q := columnar.Query{Stats: &r.stats}
	if r.spreadsheet && cmp.Or(r.format, "csv") != "csv" {
		return q, usagef("--spreadsheet goes only with --format csv")
	}
	if r.where != nil {
		if _, err := filter.Parse(*r.where); err != nil {
			return q, usagef("--where: %v", err)
		}
		q.Where = columnar.Where(*r.where)
	}
	return q, nil
}

// openFor opens the partitions of PATH that q can need, and gives prepare the table. If
// that misses a column, another partition may have it, so it tries again with all.
func (r *rowFlags) openFor(path string, q columnar.Query, prepare func(*columnar.Table) error) error {
	r.options.Partitions = q.Where
	t, err := r.open(path)
	if err != nil {
		return err
	}
	err = prepare(t)
	if !errors.Is(err, columnar.ErrSchema) || !filesOf(t).IsPartial() {
		return err
	}
	q.Where = columnar.Filter{}
	return r.openFor(path, q, prepare)
}

// print prints the rows. Those before an error are printed too.
func (r *rowFlags) print(schema column.Schema, batches iter.Seq2[*column.Batch, error]) error {
	o := text.WriteOptions{Spreadsheet: r.spreadsheet, Terminal: r.terminal, Concurrency: r.options.Concurrency}
	switch {
	case r.format == "csv" || r.spreadsheet:
		o.Format = text.CSV
	case r.format == "table" || r.format == "" && r.terminal:
		o.Format = text.Table
	}
	return text.Write(r.stdout, schema, batches, &o)
}
