package columnar_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
	"github.com/colophon/colophon/internal/testkit/tabletest"
	"github.com/colophon/colophon/internal/testkit/testmode"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
)

var filterSeeds = flag.Uint64("filter-seeds", 80, "random tables of each format to filter")

// checkFilters compares random queries on a table with all its rows, which are
// filtered afterwards. It returns the share of rows that indexes ruled out.
func checkFilters(t *testing.T, r *rand.Rand, table *columnar.Table, all *column.Batch, queries int) (pruned float64) {
	t.Helper()
	schema := table.Schema()
	if all.Len == 0 {
		return 0
	}
	var stats columnar.Stats
	for range queries {
		f := randtable.NewFilter(r, schema, all)
		q, rows := columnar.Query{Where: columnar.Where(f.Text, f.Args...), Concurrency: 1 + r.IntN(3), Stats: &stats}, f.Rows(all.Len)
		if r.IntN(5) == 0 {
			q.Offset = r.Int64N(int64(len(rows) + 1))
			q.Limit = 1 + r.Int64N(100)
			q.Stats = nil
			rows = rows[q.Offset:min(q.Offset+q.Limit, int64(len(rows)))]
			stats.RowsScanned += int64(all.Len)
		}
		var chosen column.Schema
		want := &column.Batch{Len: len(rows)}
		for _, i := range r.Perm(len(schema.Fields))[:1+r.IntN(min(4, len(schema.Fields)))] {
			var v column.Vector
			v.Reset(all.Columns[i].Type)
			vec.Gather(&v, &all.Columns[i], rows, vec.Own)
			q.Columns = append(q.Columns, colpath.Join(schema.Fields[i].Name))
			chosen.Fields = append(chosen.Fields, schema.Fields[i])
			want.Columns = append(want.Columns, v)
		}
		got, err := rowtest.Render(chosen, table.Batches(t.Context(), q))
		if err == nil {
			err = rowtest.Compare(rowtest.Append(nil, chosen, want), got)
		}
		if err != nil {
			t.Fatalf("%q where %s %.40v, offset %d, limit %d: %v\n%v", q.Columns, f.Text, f.Args, q.Offset, q.Limit, err, schema)
		}
	}
	return 1 - float64(stats.RowsScanned)/float64(queries*all.Len)
}

func TestFiltersEqualAFullScan(t *testing.T) {
	carbonKinds := []column.Kind{
		column.Bool, column.Int8, column.Int16, column.Int32, column.Int64, column.Uint8, column.Uint32, column.Float32, column.Float64,
		column.Decimal, column.Date, column.Timestamp, column.String, column.String, column.Binary,
	}
	for format, name := range []string{columnar.Parquet: "parquet", columnar.CarbonData: "carbondata"} {
		dir := t.TempDir()
		pruned := 0.0
		tables := 0
		for seed := range *filterSeeds {
			if testmode.Omits(seed) {
				continue
			}
			t.Run(fmt.Sprint(name, seed), func(t *testing.T) {
				r, shape := rand.New(rand.NewPCG(seed, 6)), randtable.Options{Depth: int(seed % 3)}
				if columnar.Format(format) == columnar.CarbonData {
					shape.Kinds, shape.Tame = carbonKinds, true
				}
				schema, n := randtable.Schema(r, shape), 1+r.IntN(1500)
				if seed%30 == 0 {
					n = 20_000 // several batches, and workers
				}
				o, cuts := tabletest.RandomOptions(r, schema, columnar.Format(format)), []int{r.IntN(n), r.IntN(n)}
				t.Logf("%d rows, %+v", n, o)
				slices.Sort(cuts)
				path := filepath.Join(dir, name)
				tabletest.Write(t, path, schema, randtable.Batch(r, schema, n, shape), o, cuts...)
				table := tabletest.Open(t, path, nil)
				if data, err := os.ReadFile(path); err == nil && seed%2 == 1 { // as a slow source, whose reads are planned
					table, err = columnar.OpenSources(t.Context(), nil, struct{ *bytes.Reader }{bytes.NewReader(data)})
					must.Succeed(t, err)
				}
				pruned += checkFilters(t, r, table, tabletest.Load(t, table), 12)
				tables++
			})
		}
		if tables >= 50 && pruned/float64(tables) < 0.2 {
			t.Errorf("%s: indexes ruled out only %.2f of the rows", name, pruned/float64(tables))
		}
	}
}

func TestFiltersEqualAFullScanOfTheCorpus(t *testing.T) {
	paths, _ := filepath.Glob(sharedtest.Path(t, "carbondata", "corpus", "*", "expected.jsonl.gz"))
	for i := range paths {
		paths[i] = filepath.Dir(paths[i])
	}
	keys, keysByPath := sharedtest.ParquetKeys(t), map[string]*columnar.Keys{}
	for _, line := range sharedtest.ParquetList(t, "manifest.tsv") {
		if path := sharedtest.Path(t, "parquet", "corpus", line[0]); line[1] == "rows" {
			paths, keysByPath[path] = append(paths, path), (*columnar.Keys)(keys[line[0]])
		}
	}
	for i, path := range paths {
		if testmode.Omits(i) {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			table := tabletest.Open(t, path, &columnar.Options{Keys: keysByPath[path]})
			queries := int(*filterSeeds) / 6
			if table.NumRows() > 10_000 {
				queries /= 4
			}
			checkFilters(t, rand.New(rand.NewPCG(uint64(i), 7)), table, tabletest.Load(t, table), queries+1)
		})
	}
}

func TestEvolvingTablesEqualTheirModel(t *testing.T) {
	for seed := range *filterSeeds {
		if testmode.Omits(seed) {
			continue
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r, dir := rand.New(rand.NewPCG(seed, 9)), t.TempDir()
			h := tabletest.WriteHistory(t, r, dir, t.TempDir(), func([]column.Vector) {})
			want := string(rowtest.Append(nil, h.Schema, h.Live))
			for _, o := range []*columnar.Options{nil, {Schema: h.Schema}} {
				table := tabletest.Open(t, dir, o)
				checkFilters(t, r, table, h.Live, 8)
				var got string
				for _, split := range table.Splits() {
					got += tabletest.Rows(t, table, columnar.Query{}.Within([]columnar.Split{split}))
				}
				must.Succeed(t, rowtest.Compare([]byte(want), []byte(got)), table.Verify(t.Context()))
				if table.NumRows() != int64(h.Live.Len) {
					t.Errorf("%d rows, want %d", table.NumRows(), h.Live.Len)
				}
			}
		})
	}
}
