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

// rowFlags declares --where, --format, --spreadsheet, and the readFlags.
func (s *session) rowFlags(flags *flag.FlagSet) *rowFlags {
	r := &rowFlags{session: s}
	s.readFlags(flags)
	r.whereFlag(flags)
	choiceFlag(flags, &r.format, "format", "the `form` of the rows: table, jsonl or csv (default: table on a terminal, else jsonl)", "table", "jsonl", "csv")
	flags.BoolVar(&r.spreadsheet, "spreadsheet", false, "print CSV with an apostrophe before text such as =1+1, which a spreadsheet would run")
	return r
}

func (r *rowFlags) whereFlag(flags *flag.FlagSet) {
	flags.Func("where", "keep the rows that satisfy `cond`, written as in SQL; given twice, both must hold", func(cond string) error {
		if r.where != nil {
			cond = "(" + *r.where + ") and (" + cond + ")"
		}
		r.where = &cond
		return nil
	})
}

// query checks the flags, and returns a query with their filter and counters.
func (r *rowFlags) query() (columnar.Query, error) {
	q := columnar.Query{Stats: &r.stats}
	if r.spreadsheet && cmp.Or(r.format, "csv") != "csv" {
		return q, usagef("--spreadsheet goes only with --format csv")
	}
	if r.where != nil {
		cond, err := filter.Parse(*r.where)
		if err != nil {
			return q, usagef("--where: %v", err)
		}
		r.need.Where = cond
		q.Where = columnar.Where(*r.where)
	}
	return q, nil
}

// openFor follows query. It opens the partitions that the filter can need, and gives prepare the
// table. If that misses a column, another partition may have it, so it tries again with all.
func (r *rowFlags) openFor(paths []string, prepare func(*columnar.Table) error) error {
	all, err := r.resolveEach(paths)
	if err != nil {
		return err
	}
	for r.partitions = r.need.Where; ; r.partitions = nil {
		t, err := r.openInputs(all[0], r.options.Schema)
		if err != nil {
			return err
		}
		err = prepare(t)
		if !errors.Is(err, columnar.ErrSchema) || !filesOf(t).IsPartial() {
			return err
		}
	}
}

// print prints the rows. Those before an error are printed too.
func (r *rowFlags) print(schema column.Schema, batches iter.Seq2[*column.Batch, error]) error {
	o := text.WriteOptions{Spreadsheet: r.spreadsheet, Terminal: r.terminal, Width: r.width, Concurrency: r.options.Concurrency}
	switch {
	case r.format == "csv" || r.spreadsheet:
		o.Format = text.CSV
	case r.format == "table" || r.format == "" && r.terminal:
		o.Format = text.Table
	}
	return text.Write(r.stdout, schema, batches, &o)
}
