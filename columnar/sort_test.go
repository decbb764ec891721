package columnar_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

var siteThenNote = []string{"Site", "Note:DESC"}

func sortedVisits(rows []visit) []visit {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b visit) int {
		return cmp.Or(strings.Compare(a.Site, b.Site), strings.Compare(b.Note, a.Note))
	})
}

func TestSortDescends(t *testing.T) {
	eachFormat(t, func(t *testing.T, f columnar.Format) {
		path := filepath.Join(t.TempDir(), "sorted")
		rows := visits(0, 20_000, 7)
		writeVisits(t, path, rows, &columnar.WriterOptions{Format: f, SortBy: siteThenNote, MemoryLimit: 1 << 20})
		if !slices.Equal(readVisits(t, path), sortedVisits(rows)) {
			t.Error("the rows are out of order")
		}
		table := tabletest.Open(t, path, nil)
		must.Succeed(t, table.Verify(t.Context()))
		found, err := collect[visit](t, table, columnar.Query{Where: columnar.Where("Site = ? and Note = ?", rows[77].Site, rows[77].Note)})
		if err != nil || !slices.Equal(found, rows[77:78]) {
			t.Errorf("a lookup finds %v, %v", found, err)
		}
	})
}

func TestAColumnMayBeNamedLikeADirection(t *testing.T) {
	s := store(`a: int64, "a:desc": int64`, &columnar.WriterOptions{SortBy: []string{"a:desc"}}, map[string]any{"a": 2, "a:desc": 2}, map[string]any{"a": 1, "a:desc": 1})
	if got := jsonLines(t, s.open(t)); !strings.HasPrefix(got, `{"a":1`) {
		t.Errorf("got %s", got)
	}
}

// sortedInputs writes files that are each in order, and do not say so. Their rows tie.
func sortedInputs(t *testing.T, f columnar.Format, n int) (paths []string, rows []visit) {
	dir := t.TempDir()
	for i := range n {
		some := visits(0, 9000, 7)
		for k := range some {
			some[k].ID += int64(len(rows))
		}
		some = sortedVisits(some)
		rows = append(rows, some...)
		paths = append(paths, filepath.Join(dir, fmt.Sprint(i)))
		writeVisits(t, paths[i], some, &columnar.WriterOptions{Format: f, RowGroupBytes: 100 << 10})
	}
	return paths, rows
}

func TestSortedInputsAreMergedWithNoTemporaryFile(t *testing.T) {
	eachFormat(t, func(t *testing.T, f columnar.Format) {
		paths, rows := sortedInputs(t, f, 4)
		out := filepath.Join(t.TempDir(), "out")
		o := &columnar.WriterOptions{Format: f, SortBy: siteThenNote, MemoryLimit: 256 << 10, TempDir: filepath.Join(out, "absent")}
		table := must.Get(columnar.OpenAll(t.Context(), paths[:3], nil))
		defer table.Close()
		w := must.Get(columnar.Create(out, table.Schema(), o))
		must.Succeed(t, w.WriteTable(t.Context(), table), w.WriteTable(t.Context(), tabletest.Open(t, paths[3], nil)), w.Close())
		if !slices.Equal(readVisits(t, out), sortedVisits(rows)) || w.NumRows() != int64(len(rows)) {
			t.Errorf("the %d rows are out of order", w.NumRows())
		}
	})
}

func TestSortedInputsBesideOtherRowsOrClosedEarly(t *testing.T) {
	for _, closesEarly := range []bool{false, true} {
		paths, rows := sortedInputs(t, columnar.Parquet, 2)
		out := filepath.Join(t.TempDir(), "out")
		w := must.Get(columnar.Create(out, visitSchema, &columnar.WriterOptions{SortBy: siteThenNote}))
		for _, path := range paths {
			table := tabletest.Open(t, path, nil)
			must.Succeed(t, w.WriteTable(t.Context(), table))
			if closesEarly {
				must.Succeed(t, table.Close(), os.WriteFile(path, nil, 0o666))
			}
		}
		others := visits(0, 100, 7)
		must.Succeed(t, columnar.Write(w, others...), w.Close())
		if !slices.Equal(readVisits(t, out), sortedVisits(append(rows, others...))) {
			t.Errorf("closed early is %v: the rows are out of order", closesEarly)
		}
	}
}

func TestSmallFilesAreJoinedAndLargeOnesKept(t *testing.T) {
	dir := t.TempDir()
	for i := range 200 {
		writeVisits(t, filepath.Join(dir, fmt.Sprintf("%03d", i)), visits(50*i, 50, 3), &columnar.WriterOptions{SortBy: []string{"ID"}})
	}
	merged, err := rewritten(t, tabletest.Open(t, dir, nil), nil)
	must.Succeed(t, err)
	rows, err := collect[visit](t, merged, columnar.Query{})
	if err != nil || len(merged.Splits()) != 1 || !slices.Equal(rows, visits(0, 10_000, 3)) {
		t.Errorf("%d rows in %d groups: %v", len(rows), len(merged.Splits()), err)
	}
	large := visits(0, 1000, 3)
	for i := range large {
		large[i].Note = strings.Repeat(large[i].Note, 500)
	}
	writeVisits(t, filepath.Join(dir, "100"), large, &columnar.WriterOptions{Compression: columnar.Uncompressed, RowGroupBytes: 4 << 20})
	merged, err = rewritten(t, tabletest.Open(t, dir, nil), nil)
	must.Succeed(t, err)
	if groups := len(merged.Splits()); groups != 1+3+1 {
		t.Errorf("%d groups around a large file", groups)
	}
}
