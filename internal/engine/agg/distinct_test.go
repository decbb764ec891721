package agg_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/testkit/tabletest"
	"github.com/colophon/colophon/internal/testkit/testmode"
)

// distinctBySorting counts the values of c0 in each group of c1, or in all the rows.
func distinctBySorting(b *column.Batch, grouped bool) (counts []int64) {
	x, key := &b.Columns[0], &b.Columns[1]
	byKey := func(i, j int) int {
		if grouped {
			return compareRows(key, i, j)
		}
		return 0
	}
	rows := make([]int, b.Len)
	for i := range rows {
		rows[i] = i
	}
	slices.SortFunc(rows, func(i, j int) int { return 2*byKey(i, j) + compareRows(x, i, j) })
	for n, row := range rows {
		first := n == 0 || byKey(rows[n-1], row) != 0
		if first {
			counts = append(counts, 0)
		}
		if !x.IsNull(row) && (first || compareRows(x, rows[n-1], row) != 0) {
			counts[len(counts)-1]++
		}
	}
	return counts
}

func TestDistinctCountsOfRandomTables(t *testing.T) {
	defer func(rows int64) { scan.TaskRows = rows }(scan.TaskRows)
	scan.TaskRows = 1
	for seed := range uint64(150) {
		if testmode.Omits(seed) {
			continue
		}
		r := rand.New(rand.NewPCG(seed, 19))
		o := randtable.Options{Columns: 2}
		s := randtable.Schema(r, o)
		b := randtable.Batch(r, s, 3+r.IntN(1500), o)
		path := filepath.Join(t.TempDir(), "t")
		tabletest.Write(t, path, s, b, tabletest.RandomOptions(r, s, columnar.Parquet), b.Len/3, b.Len/2)
		table := tabletest.Open(t, path, &columnar.Options{Concurrency: 1 + r.IntN(3)})
		for _, by := range [][]string{nil, {"c1"}} {
			got := must.Get(table.Aggregate(t.Context(), columnar.Query{}, by, "count(distinct c0)", "count(c0)"))
			if want := distinctBySorting(b, by != nil); !slices.Equal(column.Values[int64](got.Columns[len(by)]), want) {
				t.Fatalf("seed %d, by %v, of %v: got %v, want %v", seed, by, s, column.Values[int64](got.Columns[len(by)]), want)
			}
		}
	}
}

func TestDistinctValuesPastTheLimit(t *testing.T) {
	s := tabletest.Schema(t, "k: bool not null, x: string not null")
	b := column.NewBatch(s)
	var cuts []int
	for ; b.Len < 120_000; b.Len++ {
		column.Append(&b.Columns[0], b.Len%2 == 0)
		b.Columns[1].AppendString(fmt.Sprintf("%080d", b.Len))
		if b.Len%5000 == 4999 {
			cuts = append(cuts, b.Len)
		}
	}
	path := filepath.Join(t.TempDir(), "t")
	tabletest.Write(t, path, s, b, nil, cuts...)
	table := tabletest.Open(t, path, &columnar.Options{MemoryLimit: 8 << 20})
	for _, by := range [][]string{nil, {"k"}} {
		_, err := table.Aggregate(t.Context(), columnar.Query{}, by, "count(distinct x)")
		if !errors.Is(err, columnar.ErrLimit) {
			t.Errorf("by %v: %v", by, err)
		} else if !strings.Contains(err.Error(), "limit") {
			t.Errorf("by %v: %v does not name the limit", by, err)
		}
	}
}
