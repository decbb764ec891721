package carbon_test

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
)

// corpus calls test for each folder that Apache CarbonData wrote.
func corpus(t *testing.T, test func(t *testing.T, dir string)) {
	expected, err := filepath.Glob(sharedtest.Path(t, "carbondata", "corpus", "*", "expected.jsonl.gz"))
	if err != nil || len(expected) < 43 {
		t.Fatalf("found %d folders: %v", len(expected), err)
	}
	for _, name := range expected {
		t.Run(filepath.Base(filepath.Dir(name)), func(t *testing.T) { test(t, filepath.Dir(name)) })
	}
}

func open(t testing.TB, name string) *columnar.Table {
	t.Helper()
	table, err := columnar.Open(t.Context(), name, nil)
	must.Succeed(t, err)
	t.Cleanup(func() { table.Close() })
	return table
}

func render(t testing.TB, table *columnar.Table, q columnar.Query) []byte {
	t.Helper()
	s, err := table.Select(q.Columns)
	must.Succeed(t, err)
	rows, err := rowtest.Render(s, table.Batches(t.Context(), q))
	must.Succeed(t, err)
	return rows
}

func TestCorpus(t *testing.T) {
	corpus(t, func(t *testing.T, dir string) {
		byIndex, byFooter := open(t, dir), open(t, filepath.Join(dir, "*.carbondata"))
		rows := render(t, byIndex, columnar.Query{})
		rowtest.Check(t, filepath.Join(dir, "expected.jsonl.gz"), rows)
		if !bytes.Equal(rows, render(t, byFooter, columnar.Query{})) {
			t.Error("the data files alone give other rows")
		}
		must.Succeed(t, byIndex.Verify(t.Context()))
	})
}
