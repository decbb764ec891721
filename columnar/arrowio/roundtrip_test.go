package arrowio_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/arrowio"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
	"github.com/colophon/colophon/internal/testkit/tabletest"
	"github.com/colophon/colophon/internal/testkit/testmode"
)

// throughArrow returns the query's rows once they have been records, each written in two slices.
// It retains every other record to the end, so that buffers are both reused and kept.
func throughArrow(t *testing.T, table *columnar.Table, q columnar.Query) (rows string, err error) {
	t.Helper()
	r := newReader(t, table, q)
	defer r.Release()
	s := must.Get(table.Select(q.Columns))
	var checks []func()
	copied := tableOf(t, s, &columnar.WriterOptions{Lossy: true, Metadata: table.Metadata()}, func(w *columnar.Writer) {
		for n := 0; r.Next(); n++ {
			rec := r.RecordBatch()
			for _, cut := range [][2]int64{{0, rec.NumRows() / 3}, {rec.NumRows() / 3, rec.NumRows()}} {
				part := rec.NewSlice(cut[0], cut[1])
				must.Succeed(t, arrowio.Write(w, part))
				part.Release()
			}
			if n%2 == 0 {
				a := rec.Column(n / 2 % int(rec.NumCols()))
				a.Retain()
				before := a.String()
				checks = append(checks, func() {
					if a.String() != before {
						t.Errorf("a retained array of %v has changed", a.DataType())
					}
				})
			}
		}
	})
	for _, check := range checks {
		check()
	}
	return tabletest.Rows(t, copied, columnar.Query{}), r.Err()
}

func TestRandomTablesSurviveArrow(t *testing.T) {
	for seed := range uint64(120) {
		if testmode.Omits(seed) {
			continue
		}
		r := rand.New(rand.NewPCG(seed, 16))
		o := randtable.Options{Depth: 3, Tame: true}
		s := randtable.Schema(r, o)
		all := randtable.Batch(r, s, 8+r.IntN(1<<r.IntN(14)), o)
		path := filepath.Join(t.TempDir(), "t.parquet")
		tabletest.Write(t, path, s, all, tabletest.RandomOptions(r, s, columnar.Parquet), all.Len/8, all.Len/4, all.Len/2)
		table := tabletest.Open(t, path, nil)
		q := columnar.Query{Concurrency: 1 + r.IntN(3), Offset: r.Int64N(3), Limit: r.Int64N(2) * int64(all.Len-5)}
		if seed%3 == 0 {
			f := randtable.NewFilter(r, s, all)
			q.Where = columnar.Where(f.Text, f.Args...)
		}
		want := tabletest.Rows(t, table, q)
		got, err := throughArrow(t, table, q)
		if err != nil && strings.Contains(err.Error(), "nanoseconds do not reach") {
			want = want[:min(len(want), len(got))]
			err = nil
		}
		if err := errors.Join(err, rowtest.Compare([]byte(want), []byte(got))); err != nil {
			t.Fatalf("seed %d: %v\n%v", seed, err, s)
		}
		for _, rec := range must.Get(retainAll(t, table, columnar.Query{Columns: narrowColumns(s)})) {
			for _, a := range rec.Columns() {
				must.Succeed(t, array.ValidateFull(a))
			}
		}
	}
}

// narrowColumns returns those that have no wide timestamp.
func narrowColumns(s column.Schema) []string {
	names := []string{}
	for _, f := range s.Fields {
		if !strings.Contains(f.String(), "wide_timestamp") {
			names = append(names, f.Name)
		}
	}
	return names
}

func TestTheCorporaSurviveArrow(t *testing.T) {
	farTimestamps := []string{"int96_from_spark.parquet", "pyarrow_int96.parquet"}
	paths := must.Get(filepath.Glob(sharedtest.Path(t, "parquet", "corpus", "*.parquet")))
	paths = slices.DeleteFunc(paths, func(path string) bool {
		_, err := os.Stat(strings.TrimSuffix(path, "parquet") + "jsonl.gz")
		return err != nil
	})
	for _, entry := range must.Get(os.ReadDir(sharedtest.Path(t, "carbondata", "corpus"))) {
		if entry.IsDir() {
			paths = append(paths, sharedtest.Path(t, "carbondata", "corpus", entry.Name()))
		}
	}
	for i, path := range paths {
		if testmode.Omits(i) {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			table := tabletest.Open(t, path, nil)
			got, err := throughArrow(t, table, columnar.Query{})
			if slices.Contains(farTimestamps, filepath.Base(path)) && errors.Is(err, columnar.ErrSchema) {
				return
			}
			must.Succeed(t, err, rowtest.Compare([]byte(tabletest.Rows(t, table, columnar.Query{})), []byte(got)))
		})
	}
}
