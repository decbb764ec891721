package stats_test

import (
	"errors"
	"fmt"
	"math"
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
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/tabletest"
	"github.com/colophon/colophon/internal/testkit/testmode"
	"github.com/colophon/colophon/internal/vec"
)

func describe(all ...columnar.Summary) string {
	var lines []string
	for _, s := range all {
		line := fmt.Sprintf("%s %d+%d", s.Path, s.Values, s.Nulls)
		for i := range s.Bounds.Len {
			line += " " + rowtest.JSON(&s.Bounds, i)
		}
		line += fmt.Sprint(" ", s.Distinct, " ", s.Histogram)
		if s.NaNs+s.Infinities+s.Longest > 0 || s.Estimated {
			line += fmt.Sprint(" ", s.NaNs, s.Infinities, s.Shortest, s.Longest, s.Estimated)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func TestEachType(t *testing.T) {
	const ends = "[1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1]"
	const big = "9999999999999999999999999999999999999"
	for _, c := range []struct{ typ, values, want string }{
		{"int8", "", "x 0+0 0 []"},
		{"string", "null null", "x 0+2 0 []"},
		{"null", "null", "x 0+1 0 []"},
		{"bool", "true false true null", "x 3+1 false true 2 [1 2]"},
		{"int32", "-1 2 2", "x 3+0 -1 2 2 [1 0 0 2]"},
		{"int32", "0 1 2 16", "x 4+0 0 16 4 [2 1 0 0 0 0 0 0 1]"},
		{"int64", "-9223372036854775808 9223372036854775807", "x 2+0 -9223372036854775808 9223372036854775807 2 " + ends},
		{"uint64", "1 18446744073709551615", "x 2+0 1 18446744073709551615 2 " + ends},
		{"float64", "-1.7e308 1.7e308", "x 2+0 -1.7e+308 1.7e+308 2 " + ends},
		{"float64", "5e-324 1e-323", "x 2+0 5e-324 1e-323 2 " + ends},
		{"float64", "0 -0.0", "x 2+0 -0.0 0.0 1 [2]"},
		{"float32", `"NaN" "NaN"`, "x 2+0 1 [] 2 0 0 0 false"},
		{"float64", `"Infinity"`, `x 1+0 "Infinity" "Infinity" 1 [] 0 1 0 0 false`},
		{"float64", `"NaN" 2 "-Infinity" 1`, `x 4+0 "-Infinity" 2.0 4 ` + ends + " 1 1 0 0 false"},
		{"decimal(4, 2)", `"-0.01" "0.01"`, `x 2+0 "-0.01" "0.01" 2 [1 0 1]`},
		{"decimal(38, 0)", `"` + big + `7" "` + big + `9"`, `x 2+0 "` + big + `7" "` + big + `9" 2 [1 0 1]`},
		{"date", `"1969-12-31" "1970-01-01"`, `x 2+0 "1969-12-31" "1970-01-01" 2 [1 1]`},
		{"string", `"é" "" "z" "z" null`, `x 4+1 "" "é" 3 [1 2 1] 0 0 0 2 false`},
		{"list<int8>", "[1,null] [] null [3]", "x 3+1 0 [1 1 1] 0 0 0 2 false; x[] 2+1 1 3 2 [1 0 1]"},
		{"map<int8, bool>", `{"4":true}`, "x 1+0 0 [1] 0 0 1 1 false; x.key 1+0 4 4 1 [1]; x.value 1+0 true true 1 [1]"},
		{"variant", `{"a":1} 2`, "x 2+0 0 []"},
		{"struct<a: int8>", `{"a":1} {} null`, "x 2+1 0 []; x.a 1+2 1 1 1 [1]"},
	} {
		var rows []string
		for value := range strings.FieldsSeq(c.values) {
			rows = append(rows, `{"x":`+value+"}")
		}
		path := filepath.Join(t.TempDir(), "t")
		tabletest.WriteJSON(t, path, "x: "+c.typ, rows...)
		if got := describe(must.Get(tabletest.Open(t, path, nil).Summarize(t.Context(), columnar.Query{}))...); got != c.want {
			t.Errorf("%s of %s:\n got %s\nwant %s", c.typ, c.values, got, c.want)
		}
	}
}

// check compares the first summaries with what sorting v and its parts gives, and returns the rest.
func check(t *testing.T, all []columnar.Summary, v *column.Vector) []columnar.Summary {
	t.Helper()
	s := all[0]
	var slots []int
	for i := range v.Len {
		if !v.IsNull(i) && v.Type.Kind != column.Null {
			slots = append(slots, i)
		}
	}
	if s.Values != int64(len(slots)) || s.Nulls != int64(v.Len-len(slots)) {
		t.Errorf("%s: want %d values of %d", describe(s), len(slots), v.Len)
	}
	counted := s.NaNs + s.Infinities
	for _, n := range s.Histogram {
		counted += n
	}
	if counted != s.Values && v.Type.Kind != column.Struct || len(s.Histogram) > 0 && min(s.Histogram[0], s.Histogram[len(s.Histogram)-1]) == 0 {
		t.Errorf("%s: the histogram lacks values", describe(s))
	}
	all = all[1:]
	for i := range v.Children {
		all = check(t, all, &v.Children[i])
	}
	if vec.Nested(v.Type) {
		return all
	}
	compare := vec.Comparer(v.Type)
	slices.SortFunc(slots, func(i, j int) int { return compare(v, i, v, j) })
	slots = slices.CompactFunc(slots, func(i, j int) bool { return compare(v, i, v, j) == 0 })
	miss := math.Abs(float64(s.Distinct) - float64(len(slots)))
	if s.Estimated && (len(slots) <= 4096 || miss > 0.035*float64(len(slots))) || !s.Estimated && miss > 0 {
		t.Errorf("%s: want %d distinct", describe(s), len(slots))
	}
	slots = slices.DeleteFunc(slots, func(i int) bool { return vec.IsNaN(v, i) })
	if s.Bounds.Len != 2*min(1, len(slots)) || len(slots) > 0 && (compare(v, slots[0], &s.Bounds, 0) != 0 || compare(v, slots[len(slots)-1], &s.Bounds, 1) != 0) {
		t.Errorf("%s: wrong bounds", describe(s))
	}
	return all
}

// summarize returns the summaries, which must be the same for any number of threads.
func summarize(t *testing.T, path string) []columnar.Summary {
	t.Helper()
	defer func(rows int64) { scan.TaskRows = rows }(scan.TaskRows)
	scan.TaskRows = 1
	table := tabletest.Open(t, path, nil)
	want := must.Get(table.Summarize(t.Context(), columnar.Query{Concurrency: 1}))
	for _, threads := range []int{2, 7} {
		if got := must.Get(table.Summarize(t.Context(), columnar.Query{Concurrency: threads})); describe(got...) != describe(want...) {
			t.Errorf("%d threads give\n%s, and one\n%s", threads, describe(got...), describe(want...))
		}
	}
	return want
}

func cuts(rows int) (all []int) {
	for i := 1; i < 10; i++ {
		all = append(all, rows*i/10)
	}
	return all
}

func TestRandomTables(t *testing.T) {
	for seed := range uint64(40) {
		if testmode.Omits(seed) {
			continue
		}
		r := rand.New(rand.NewPCG(seed, 19))
		o := randtable.Options{Depth: int(seed % 3), Columns: 4}
		s := randtable.Schema(r, o)
		b := randtable.Batch(r, s, 10+r.IntN(14000>>(2*o.Depth)), o)
		path := filepath.Join(t.TempDir(), "t")
		tabletest.Write(t, path, s, b, tabletest.RandomOptions(r, s, columnar.Parquet), cuts(b.Len)...)
		all := summarize(t, path)
		for c := range b.Columns {
			all = check(t, all, &b.Columns[c])
		}
		if t.Failed() {
			t.Fatalf("seed %d:\n%v", seed, s)
		}
	}
}

func TestEstimatedHistograms(t *testing.T) {
	const rows = 32_000
	s := tabletest.Schema(t, "rising: int64, falling: float64, outlier: float64, tiny: float64, top: uint64, wide: decimal(30, 0)")
	b := column.NewBatch(s)
	for i := range rows {
		column.Append(&b.Columns[0], int64(i-20_000)*1e12)
		column.Append(&b.Columns[1], 5-float64(i)/1000)
		column.Append(&b.Columns[2], -1e-300*float64(i))
		column.Append(&b.Columns[3], math.SmallestNonzeroFloat64*float64(i))
		column.Append(&b.Columns[4], math.MaxUint64-uint64(i))
		b.Columns[5].AppendBytes([]byte{0xf0, byte(i >> 8), byte(i), 4, 5, 6, 7, 8, 9, 10, 11})
	}
	b.Len = rows
	column.Values[float64](b.Columns[2])[rows/2] = math.MaxFloat64
	path := filepath.Join(t.TempDir(), "t")
	tabletest.Write(t, path, s, b, nil, cuts(rows)...)
	for c, got := range summarize(t, path) {
		check(t, []columnar.Summary{got}, &b.Columns[c])
		even := len(got.Histogram) == 16 && slices.Min(got.Histogram) > rows/16*0.96 && slices.Max(got.Histogram) < rows/16*1.04
		if got.Path == "outlier" {
			even = got.Histogram[0] == rows-1
		}
		if !even || !got.Estimated {
			t.Error(describe(got))
		}
	}
}

func TestMemoryOfAWideTable(t *testing.T) {
	if testing.Short() {
		t.Skip("it writes 1,000 columns")
	}
	var s column.Schema
	for i := range 1000 {
		s.Fields = append(s.Fields, column.Field{Name: fmt.Sprint("c", i), Type: column.Type{Kind: column.Int16}})
	}
	b := column.NewBatch(s)
	b.Len = 1200
	for c := range b.Columns {
		for i := range b.Len {
			column.Append(&b.Columns[c], int16(i))
		}
	}
	path := filepath.Join(t.TempDir(), "t")
	tabletest.Write(t, path, s, b, nil, 600)
	all, err := tabletest.Open(t, path, &columnar.Options{MemoryLimit: 80 << 20, Concurrency: 64}).Summarize(t.Context(), columnar.Query{})
	if err != nil || len(all) != 1000 || all[999].Values != 1200 {
		t.Errorf("%d summaries, %v", len(all), err)
	}
	_, err = tabletest.Open(t, path, &columnar.Options{MemoryLimit: 16 << 20}).Summarize(t.Context(), columnar.Query{})
	if !errors.Is(err, columnar.ErrLimit) || !strings.Contains(err.Error(), "summaries") {
		t.Errorf("with too little memory: %v", err)
	}
}
