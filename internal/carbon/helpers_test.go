package carbon_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/carbontest"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/testmode"
)

// save writes a table into a new folder.
func save(t testing.TB, in *carbontest.Table) string {
	t.Helper()
	dir := t.TempDir()
	must.Succeed(t, in.Write(dir))
	return dir
}

func lines(n int, line func(i int) string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(line(i) + "\n")
	}
	return all.String()
}

// wantError checks an error's kind, and that its message has all the parts.
func wantError(t testing.TB, err, kind error, parts ...string) *columnar.Error {
	t.Helper()
	e, placed := errors.AsType[*columnar.Error](err)
	if !placed || !errors.Is(err, kind) || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(err.Error(), part) }) {
		t.Fatalf("got %v, want %v with %q", err, kind, parts)
	}
	return e
}

// collect returns the rows of a query as one batch.
func collect(t testing.TB, table *columnar.Table, q columnar.Query) *column.Batch {
	t.Helper()
	s, err := table.Select(q.Columns)
	must.Succeed(t, err)
	all := carbontest.Table{Rows: column.NewBatch(s)}
	for b, err := range table.Batches(t.Context(), q) {
		must.Succeed(t, err)
		all.Append(b)
	}
	return all.Rows
}

// checkFilters compares random filters on a table with a model applied to its rows.
func checkFilters(t *testing.T, r *rand.Rand, table *columnar.Table, rows *column.Batch, filters int) {
	t.Helper()
	s := table.Schema()
	for i := range filters {
		if testmode.Omits(i) {
			continue
		}
		f := randtable.NewFilter(r, s, rows)
		want := rowtest.Append(nil, s, (&carbontest.Table{Schema: s, Rows: rows}).Gather(f.Rows(rows.Len)))
		if got := render(t, table, columnar.Query{Where: columnar.Where(f.Text, f.Args...)}); !bytes.Equal(want, got) {
			t.Fatalf("where %s %v: %v", f.Text, f.Args, rowtest.Compare(want, got))
		}
	}
}
