package main

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/query"
	"github.com/colophon/colophon/internal/table/diff"
	"github.com/colophon/colophon/internal/text"
)

var diffCommand = &command{
	name:     "diff",
	operands: "A B",
	summary:  "compare the schemas and the rows of two tables",
	details: "A and B are each a PATH, of any format. Columns are matched by name, and rows by position, counting from 0. " +
		"Values are compared exactly, even if their types differ. The status is 0 if the tables are the same. " +
		"It is 1 if they differ or cannot be read, and the last message says which.",
	examples: []string{
		"colophon diff old.parquet new.parquet",
		"colophon diff trips.csv trips.carbondata --ignore-types",
		`colophon diff old/ new/ --columns id,fare --where "city = 'Oslo'" --limit 100`,
	},
	setup: setupDiff,
}

// errDiffer gives status 1, after the command has said why.
var errDiffer = errors.New("the tables differ")

// A comparison is one run of diff.
type comparison struct {
	rowFlags
	columns     []string
	limit       int64
	ignoreTypes bool
	hasText     bool
}

func setupDiff(s *session, flags *flag.FlagSet) func([]string) error {
	c := &comparison{rowFlags: rowFlags{session: s}, limit: 20}
	s.readFlags(flags)
	c.whereFlag(flags)
	listFlag(flags, &c.columns, "columns", "compare only these `columns`, such as id,fare.tip")
	countFlag(flags, &c.limit, "limit", 0, "print at most `n` differences in rows (default: 20)")
	flags.BoolVar(&c.ignoreTypes, "ignore-types", false, "let the types and the order of columns differ, if the values are equal")
	return func(paths []string) error {
		if len(paths) != 2 {
			return usagef("expected A and B, got %d paths: for several files, name their folder or put a glob in quotes", len(paths))
		}
		verdict, same, err := c.compare(paths[0], paths[1])
		switch {
		case errors.Is(err, errDiffer):
			return err
		case err != nil:
			return fmt.Errorf("the tables could not be compared: %w", err)
		}
		s.notice(verdict)
		if same {
			return nil
		}
		if s.showStats {
			s.progress.end()
			_ = s.printStats() // the status is 1 either way
		}
		return errDiffer
	}
}

// openBoth opens A and B. If only one is text, it reads that again where the other's types tell more than inference.
func (c *comparison) openBoth(a, b string) (tables [2]*columnar.Table, err error) {
	c.text.KeepBlankRows = true // a row of nulls is a difference too
	inputs, err := c.resolveEach([]string{a}, []string{b})
	var isText [2]bool
	for i := 0; i < 2 && err == nil; i++ {
		isText[i] = slices.ContainsFunc(inputs[i], func(in query.Input) bool { return in.Text != nil })
		tables[i], err = c.openInputs(inputs[i], c.options.Schema)
	}
	c.hasText = isText[0] || isText[1]
	if err != nil || isText[0] == isText[1] {
		return tables, err
	}
	i := slices.Index(isText[:], true)
	if schema, changed := diff.TextSchema(tables[i].Schema(), tables[1-i].Schema()); changed {
		again, err := c.openInputs(inputs[i], schema)
		if err == nil {
			tables[i] = again
		} else if !errors.Is(err, columnar.ErrSchema) { // text that does not fit is compared as it was inferred
			return tables, err
		}
	}
	return tables, nil
}

// compare prints the differences, and returns a sentence that sums them up.
func (c *comparison) compare(a, b string) (verdict string, same bool, err error) {
	q, err := c.query()
	if err != nil {
		return "", false, err
	}
	q.Columns = c.columns
	tables, err := c.openBoth(a, b)
	if err != nil {
		return "", false, err
	}
	var inSchemas, inRows int64
	for d, err := range columnar.Diff(c.ctx, tables[0], tables[1], q, &columnar.DiffOptions{Text: c.hasText}) {
		switch {
		case err != nil:
			return "", false, err
		case c.ignoreTypes && (d.Kind == "type" || d.Kind == "order"):
			continue
		case d.Row < 0:
			inSchemas++
		case inRows == c.limit:
			return fmt.Sprintf("the tables differ, in more than is shown: --limit is %d", c.limit), false, nil
		default:
			inRows++
		}
		_, err = fmt.Fprintln(c.stdout, text.Printable(describeDifference(d)))
		if isClosedPipe(err) {
			err = errDiffer
		}
		if err != nil {
			return "", false, err
		}
	}
	rows := countRows(c.stats.RowsReturned / 2)
	switch {
	case inRows > 0:
		return "the tables differ", false, nil
	case inSchemas > 0:
		return "the tables differ in their schemas, but in no value of the columns that they share (" + rows + ")", false, nil
	case c.ignoreTypes:
		return "the tables have the same values (" + rows + ")", true, nil
	}
	return "the tables are the same (" + rows + ")", true, nil
}

func describeDifference(d columnar.Difference) string {
	place := "column " + d.Column
	switch {
	case d.Kind == "rows":
		place = "rows"
	case d.Kind == "order" && d.Column == "":
		place = "order of columns"
	case d.Kind == "order":
		place = "order in " + d.Column
	case d.Kind == "row":
		place = fmt.Sprint("row ", d.Row)
	case d.Kind == "value":
		place = fmt.Sprintf("row %d, %s", d.Row, d.Column)
	}
	a, b := excerpts(d.A, d.B)
	switch {
	case d.B == "":
		return fmt.Sprintf("%s: only in A: %s", place, a)
	case d.A == "":
		return fmt.Sprintf("%s: only in B: %s", place, b)
	}
	return fmt.Sprintf("%s: %s in A, %s in B", place, a, b)
}

// excerpts cuts long values to the part around the first place where they differ.
func excerpts(a, b string) (string, string) {
	const most, before = 200, 40
	start := 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	if start < most-before {
		return clip(a, most), clip(b, most)
	}
	start -= before
	for start > 0 && !utf8.RuneStart(a[start]) {
		start--
	}
	return "…" + clip(a[start:], most), "…" + clip(b[start:], most)
}
