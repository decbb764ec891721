package main

import (
	"flag"
	"os"
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/agg"
	"github.com/colophon/colophon/internal/vec/colpath"
)

var aggCommand = &command{
	name:     "agg",
	operands: "PATH... AGGREGATE...",
	summary:  "print grouped counts, sums and other aggregates",
	details: "An AGGREGATE is count(*), count(distinct x), or count, sum, min, max or avg of a column; put it in quotes for the shell. " +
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
	var by []string
	listFlag(flags, &by, "by", "print a row for each combination of these `columns`")
	return func(args []string) error {
		s.need.Columns = append([]string{}, by...)
		var paths, exprs []string
		for _, arg := range args {
			expr, err := agg.ParseExpr(arg)
			switch {
			case err != nil && isPath(arg, paths == nil):
				paths = append(paths, arg)
			case err != nil:
				return usagef("%v", err)
			default:
				exprs = append(exprs, strings.TrimSpace(arg))
				s.need.Columns = append(s.need.Columns, expr.Columns()...)
			}
		}
		if paths == nil {
			return usagef("PATH is missing")
		}
		if len(exprs)+len(by) == 0 {
			return usagef("name an aggregate after %s, such as 'count(*)'", paths[len(paths)-1])
		}
		q, err := rows.query()
		if err != nil {
			return err
		}
		var result *column.Batch
		err = rows.openFor(paths, func(t *columnar.Table) (err error) {
			result, err = t.Aggregate(s.ctx, q, by, exprs...)
			return err
		})
		if err != nil {
			return err
		}
		for i, key := range by {
			steps, _ := colpath.Split(key)
			by[i] = strings.Join(steps, ".")
		}
		schema := nameColumns(result, len(by), append(by, exprs...))
		return rows.print(schema, func(yield func(*column.Batch, error) bool) { yield(result, nil) })
	}
}

// isPath reports whether an operand that is no aggregate is meant as a PATH: it exists, or
// lacks the shape of a call and either is the first or has the signs of a name or a glob.
func isPath(operand string, isFirst bool) bool {
	_, err := os.Lstat(operand)
	isCall := strings.Contains(operand, "(") && !strings.ContainsAny(operand, `/\`)
	if isFirst && !strings.HasSuffix(operand, ")") { // such as the glob "trips (*).csv"
		isCall = false
	}
	return err == nil || operand == "-" || !isCall && (isFirst || strings.ContainsAny(operand, `./\*?[`))
}

// nameColumns returns the schema of b, from which it drops a key or an aggregate that
// was asked for before.
func nameColumns(b *column.Batch, keys int, names []string) (s column.Schema) {
	all, first := b.Columns, 0
	b.Columns = nil
	for i, name := range names {
		if i == keys {
			first = i
		}
		if !slices.Contains(names[first:i], name) {
			s.Fields = append(s.Fields, column.Field{Name: name, Type: *all[i].Type, Nullable: true})
			b.Columns = append(b.Columns, all[i])
		}
	}
	return s
}
