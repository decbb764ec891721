// Package aggregates has Colophon and DuckDB count the distinct values of random tables.
package aggregates

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

var shape = randtable.Options{Columns: 2, Tame: true, Kinds: []column.Kind{
	column.Bool, column.Int8, column.Int32, column.Int64, column.Uint64, column.Float32, column.Float64, column.Float64,
	column.Decimal, column.Decimal, column.Date, column.String, column.String, column.Binary, column.UUID,
}}

func TestDistinctValues(t *testing.T) {
	if exec.Command("python3", "-c", "import duckdb").Run() != nil {
		sharedtest.Missing(t, "duckdb")
	}
	var queries []string
	var got [][][2]int64 // of each query, for each row: the distinct values, and all
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 19))
		s := randtable.Schema(r, shape)
		b := randtable.Batch(r, s, 1+r.IntN(4000), shape)
		path := filepath.Join(t.TempDir(), "t.parquet")
		tabletest.Write(t, path, s, b, tabletest.RandomOptions(r, s, columnar.Parquet), b.Len/3, b.Len/2)
		table := tabletest.Open(t, path, nil)
		counts := func(by ...string) (rows [][2]int64) {
			b := must.Get(table.Aggregate(t.Context(), columnar.Query{}, by, "count(distinct c0)", "count(c0)"))
			for i, distinct := range column.Values[int64](b.Columns[len(by)]) {
				rows = append(rows, [2]int64{distinct, column.Values[int64](b.Columns[len(by)+1])[i]})
			}
			return rows
		}
		summary := must.Get(table.Summarize(t.Context(), columnar.Query{}))[0]
		sql := fmt.Sprintf("select count(distinct c0), count(c0) from read_parquet('%s')", path)
		queries = append(queries, sql, sql+" group by c1 order by c1", sql)
		got = append(got, counts(), counts("c1"), [][2]int64{{summary.Distinct, summary.Values}})
	}
	cmd := exec.Command("python3", "duck.py")
	cmd.Stdin = bytes.NewReader(must.Get(json.Marshal(queries)))
	cmd.Stderr = os.Stderr
	var want [][][2]int64
	must.Succeed(t, json.Unmarshal(must.Get(cmd.Output()), &want))
	for i, sql := range queries {
		if !slices.Equal(got[i], want[i]) {
			t.Errorf("seed %d, %s: got %v, want %v", i/3, sql, got[i], want[i])
		}
	}
}
