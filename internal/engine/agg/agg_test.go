package agg_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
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

// A Query is what Aggregate takes, but for the expressions.
type Query struct {
	columnar.Query
	By []string
}

// answer returns the result as JSON Lines.
func answer(ctx context.Context, table *columnar.Table, q Query, exprs ...string) (string, error) {
	b, err := table.Aggregate(ctx, q.Query, q.By, exprs...)
	if err != nil {
		return "", err
	}
	var s column.Schema
	for i, name := range slices.Concat(q.By, exprs) {
		s.Fields = append(s.Fields, column.Field{Name: name, Type: *b.Columns[i].Type})
	}
	rows, err := rowtest.Render(s, func(yield func(*column.Batch, error) bool) { yield(b, nil) })
	return string(rows), err
}

func tableOf(t *testing.T, schema string, rows ...string) *columnar.Table {
	path := filepath.Join(t.TempDir(), "t")
	tabletest.WriteJSON(t, path, schema, rows...)
	return tabletest.Open(t, path, nil)
}

func TestAggregatesOfEachType(t *testing.T) {
	const big38 = `"99999999999999999999999999999999999999"`
	for _, c := range []struct{ typ, values, want string }{ // count, sum, min, max, avg
		{"int8", "127 127 null -128", "3 126 -128 127 42.0"},
		{"int32", "null null", "0 null null null null"},
		{"int64", "9007199254740993 2", "2 9007199254740995 2 9007199254740993 4503599627370498.0"},
		{"int64", "9223372036854775807 9223372036854775807", "2 18446744073709551614 9223372036854775807 9223372036854775807 9223372036854775808.0"},
		{"int64", "-9223372036854775808 -2", `2 "-9223372036854775810" -9223372036854775808 -2 -4611686018427387904.0`},
		{"uint64", "18446744073709551615 1", `2 "18446744073709551616" 1 18446744073709551615 9223372036854775808.0`},
		{"bool", "true false true true", "4 3 false true 0.75"},
		{"float32", "0.5 -2 null", "2 -1.5 -2.0 0.5 -0.75"},
		{"float64", `1 "NaN" "-Infinity"`, `3 "NaN" "-Infinity" "NaN" "NaN"`},
		{"decimal(4, 2)", `"99.99" "0.1" "0.2"`, `3 "100.29" "0.10" "99.99" 33.43`},
		{"decimal(38, 0)", big38 + " " + big38 + ` "-3"`, `3 "199999999999999999999999999999999999995" "-3" ` + big38 + " 6.6666666666666665e37"},
		{"null", "null", "0 null null null null"},
	} {
		var rows []string
		for value := range strings.FieldsSeq(c.values) {
			rows = append(rows, `{"x":`+value+"}")
		}
		exprs, want := []string{"count(x)", "SUM( x )", "min(x)", "max(x)", "avg(x)"}, strings.Fields(c.want)
		for i := range want {
			want[i] = fmt.Sprintf("%q:%s", exprs[i], want[i])
		}
		got, err := answer(t.Context(), tableOf(t, "x: "+c.typ, rows...), Query{}, exprs...)
		if err = errors.Join(err, rowtest.Compare([]byte("{"+strings.Join(want, ",")+"}"), []byte(got))); err != nil {
			t.Errorf("%s of %s: %v", c.typ, c.values, err)
		}
	}
}

func TestQueries(t *testing.T) {
	table := tableOf(t, "s: string, f: float64, p: struct<d: date, n: int32>, l: list<int8>, m: map<int8, int8>",
		`{"s":"é","f":-0.0,"p":{"d":"2024-01-02","n":1},"l":[]}`+"\n"+`{"s":"","f":"NaN"}`,
		`{"f":0,"p":{"d":"1969-01-01","n":4}}`+"\n"+`{"s":"é","f":"NaN","p":{"n":2}}`+"\n"+`{"s":"z"}`)
	for _, c := range []struct{ by, where, exprs, want string }{
		{"", "", "count(*)", `{count(*):5}`},
		{"", "", "count(l) count(p) min(s) max(s) min(p.d) count(l)", `{count(l):1,count(p):3,min(s):,max(s):é,min(p.d):1969-01-01,count(l):1}`},
		{"", "s = 'q'", "count(*) sum(f)", `{count(*):0,sum(f):null}`},
		{"s", "s = 'q'", "count(*)", ``},
		{"", "s > 'a'", "count(*)", `{count(*):3}`},
		{"s", "", "sum(p.n)", `{s:,sum(p.n):null}{s:z,sum(p.n):null}{s:é,sum(p.n):3}{s:null,sum(p.n):4}`},
		{"f f", "", "count(*)", `{f:0.0,f:0.0,count(*):2}{f:NaN,f:NaN,count(*):2}{f:null,f:null,count(*):1}`},
		{"p.d s", "", "", `{p.d:1969-01-01,s:null}{p.d:2024-01-02,s:é}{p.d:null,s:}{p.d:null,s:z}{p.d:null,s:é}`},
		{"", "", "count(distinct·s) COUNT(DISTINCT·f) count(distinct·p.d)", `{count(distinct·s):3,COUNT(DISTINCT·f):2,count(distinct·p.d):2}`},
		{"", "s = 'q'", "count(distinct·s)", `{count(distinct·s):0}`},
		{"s", "", "count(distinct·f)", `{s:,count(distinct·f):1}{s:z,count(distinct·f):0}{s:é,count(distinct·f):2}{s:null,count(distinct·f):1}`},
		{"", "", "count(distinct·l)", "column l: a column of list<int8> has no count of distinct values"},
		{"", "", "count(distinct·*)", "count(distinct·*): distinct takes one column"},
		{"l", "", "", "column l: rows cannot be grouped by a list"},
		{"m.key", "", "", "column m.key: aggregates cannot look inside a map"},
		{"", "", "sum(s)", "column s: a column of string has no sum"},
		{"", "", "avg(p.d)", "column p.d: a column of date has no avg"},
		{"", "", "max(p.m)", "no column p.m; the nearest name is p.d"},
		{"", "", "sum(*)", "sum(*): only count takes *"},
		{"", "", "median(f)", "median(f) is not count(*), or count, sum, min, max or avg of one column"},
	} {
		q := Query{By: strings.Fields(c.by)}
		if c.where != "" {
			q.Where = columnar.Where(c.where)
		}
		exprs := strings.Fields(c.exprs)
		for i := range exprs {
			exprs[i] = strings.ReplaceAll(exprs[i], "·", " ")
		}
		got, err := answer(t.Context(), table, q, exprs...)
		if errors.Is(err, columnar.ErrSchema) {
			got = err.Error()
		}
		got = strings.NewReplacer(`"`, "", "\n", "").Replace(got)
		if got != strings.ReplaceAll(c.want, "·", " ") {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
}

func TestATableWithNoRows(t *testing.T) {
	table := tableOf(t, "x: int8")
	if got, err := answer(t.Context(), table, Query{}, "count(*)", "max(x)"); got != `{"count(*)":0,"max(x)":null}`+"\n" {
		t.Errorf("%s, %v", got, err)
	}
	if _, err := answer(t.Context(), table, Query{Query: columnar.Query{Where: columnar.Where("y = 1")}}, "count(*)"); !errors.Is(err, columnar.ErrSchema) {
		t.Errorf("a wrong filter gives %v", err)
	}
}

// compareRows orders two slots with nulls last.
func compareRows(v *column.Vector, i, j int) int {
	switch a, b := v.IsNull(i), v.IsNull(j); {
	case a && b:
		return 0
	case a:
		return 1
	case b:
		return -1
	}
	return vec.Comparer(v.Type)(v, i, v, j)
}

// model answers by sorting: the keys, then count, min and max of x, and the sum of n.
func model(s column.Schema, b *column.Batch) (lines []byte) {
	keys := b.Columns[2:]
	x := &b.Columns[0]
	n := column.Values[int64](b.Columns[1])
	order := func(i, j int) (sign int) {
		for k := 0; k < len(keys) && sign == 0; k++ {
			sign = compareRows(&keys[k], i, j)
		}
		return sign
	}
	rows := make([]int, b.Len)
	for i := range rows {
		rows[i] = i
	}
	slices.SortFunc(rows, order)
	for len(rows) > 0 {
		first := rows[0]
		least := rows[0]
		most := rows[0]
		count := 0
		sum := new(big.Int)
		for ; len(rows) > 0 && order(first, rows[0]) == 0; rows = rows[1:] {
			i := rows[0]
			sum.Add(sum, big.NewInt(n[i]))
			if x.IsNull(i) {
				continue
			}
			count++
			if compareRows(x, i, least) < 0 {
				least = i
			}
			if x.IsNull(most) || compareRows(x, i, most) > 0 {
				most = i
			}
		}
		lines = append(lines, '{')
		for k := range keys {
			lines = fmt.Appendf(lines, "%q:%s,", s.Fields[2+k].Name, rowtest.JSON(&keys[k], first))
		}
		lines = fmt.Appendf(lines, `"count(x)":%d,"min(x)":%s,"max(x)":%s,"sum(n)":"%v"}`+"\n", count, rowtest.JSON(x, least), rowtest.JSON(x, most), sum)
	}
	return lines
}

func TestGroupsEqualAModel(t *testing.T) {
	defer func(was int64) { scan.TaskRows = was }(scan.TaskRows)
	path := filepath.Join(t.TempDir(), "t")
	for seed := range uint64(150) {
		if testmode.Omits(seed) {
			continue
		}
		r := rand.New(rand.NewPCG(seed, 2))
		s, rows := randtable.Schema(r, randtable.Options{Columns: 2 + r.IntN(4)}), 1+r.IntN(1000)
		if seed%25 == 0 {
			rows = 20_000
		}
		s.Fields[0].Name, s.Fields[1] = "x", tabletest.Schema(t, "n: decimal(18, 0) not null").Fields[0]
		b := randtable.Batch(r, s, rows, randtable.Options{})
		tabletest.Write(t, path, s, b, &columnar.WriterOptions{DictionaryBytes: 1000 * r.IntN(2), PageBytes: 1000}, rows/7, rows/3, rows/2)
		q := Query{Query: columnar.Query{Concurrency: 1 + r.IntN(3)}}
		for _, f := range s.Fields[2:] {
			q.By = append(q.By, f.Name)
		}
		scan.TaskRows = 1 + r.Int64N(int64(rows))
		got, err := answer(t.Context(), tabletest.Open(t, path, nil), q, "count(x)", "min(x)", "max(x)", "sum(n)")
		if err = errors.Join(err, rowtest.Compare(model(s, b), []byte(got))); err != nil {
			t.Fatalf("seed %d: %v\n%v", seed, err, s)
		}
		// Without count and sum, the extremes may come from the metadata.
		b.Columns, q.By = b.Columns[:2], nil
		want := string(model(s, b))
		for _, exprs := range [][]string{{"count(x)", "min(x)", "max(x)", "sum(n)"}, {"min(x)", "max(x)"}} {
			got, err := answer(t.Context(), tabletest.Open(t, path, nil), q, exprs...)
			if err != nil || !strings.Contains(want, strings.Trim(got, "{}\n")) {
				t.Fatalf("seed %d, with no keys: %s, want %s; %v", seed, got, want, err)
			}
		}
	}
}

// noise returns a table of several tasks, whose id is unique and whose f has any size.
func noise(t *testing.T) string {
	const rows = 320_000
	s, r := tabletest.Schema(t, "id: int64, k: int8, f: float64"), rand.New(rand.NewPCG(3, 3))
	b := column.NewBatch(s)
	for b.Len = 0; b.Len < rows; b.Len++ {
		column.Append(&b.Columns[0], int64(b.Len))
		column.Append(&b.Columns[1], int8(r.IntN(50)))
		column.Append(&b.Columns[2], math.Ldexp(r.NormFloat64(), r.IntN(40)))
	}
	path := filepath.Join(t.TempDir(), "t")
	tabletest.Write(t, path, s, b, nil, 100_001, 210_003, 310_005)
	return path
}

func TestManyRows(t *testing.T) {
	path := noise(t)
	table := tabletest.Open(t, path, nil)
	want, err := answer(t.Context(), table, Query{By: []string{"k"}, Query: columnar.Query{Concurrency: 1}}, "sum(f)")
	must.Succeed(t, err)
	small := tabletest.Open(t, path, &columnar.Options{MemoryLimit: 1400 << 10}) // which has shorter batches
	for threads, table := range map[int]*columnar.Table{2: table, 3: small, 9: table} {
		if got, err := answer(t.Context(), table, Query{By: []string{"k"}, Query: columnar.Query{Concurrency: threads}}, "sum(f)"); got != want {
			t.Errorf("%d threads give other sums; %v", threads, err)
		}
	}
	want, err = answer(t.Context(), table, Query{}, "sum(f)")
	if got, _ := answer(t.Context(), small, Query{}, "sum(f)"); got != want || err != nil {
		t.Errorf("shorter batches give the sum %s, and not %s; %v", got, want, err)
	}
	roomy := tabletest.Open(t, path, &columnar.Options{MemoryLimit: 32 << 20, Concurrency: 64})
	if b, err := roomy.Aggregate(t.Context(), columnar.Query{}, []string{"id"}, "sum(f)"); err != nil || b.Len != 320_000 {
		t.Errorf("with many threads: %v", err)
	}
	tight := tabletest.Open(t, path, &columnar.Options{MemoryLimit: 1 << 20})
	if _, err := answer(t.Context(), tight, Query{By: []string{"id"}}, "sum(f)"); !errors.Is(err, columnar.ErrLimit) {
		t.Errorf("over the limit: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := answer(ctx, table, Query{}, "sum(f)"); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func TestTheQueryChoosesTheRows(t *testing.T) {
	defer func(was int64) { scan.TaskRows = was }(scan.TaskRows)
	scan.TaskRows = 1
	table := tableOf(t, "n: int64, s: string", `{"n":1} {"n":2}`, `{"n":4} {"n":8}`, `{"n":16}`)
	for want, q := range map[string]columnar.Query{
		"31":   {Columns: []string{"s"}},
		"14":   {Offset: 1, Limit: 3},
		"12":   {Where: columnar.Where("n > 2"), Limit: 2},
		"28":   {Splits: table.Splits()[1:]},
		"null": {Splits: []columnar.Split{}},
	} {
		if got, err := answer(t.Context(), table, Query{Query: q}, "sum(n)"); got != `{"sum(n)":`+want+"}\n" {
			t.Errorf("%+v: %s, %v", q, got, err)
		}
	}
	var stats columnar.Stats
	got, err := answer(t.Context(), table, Query{columnar.Query{Stats: &stats}, []string{"s"}}, "count(n)")
	if got != `{"s":null,"count(n)":5}`+"\n" || stats.GroupsRead != 3 || stats.RowsReturned != 5 || stats.BytesRead == 0 {
		t.Errorf("%s, %v, %+v", got, err, stats)
	}
}

func TestExtremesComeFromExactBounds(t *testing.T) {
	long := strings.Repeat("z", 5000) // which no bound holds whole
	table := tableOf(t, "n: int64, s: string, long: string, f: float64, none: date",
		`{"n":5,"s":"b","long":"`+long+`","f":1} {"n":-2,"f":"NaN"}`, `{}`, `{"n":9,"s":"a"}`)
	for _, c := range []struct {
		expr, want string
		reads      bool
	}{
		{"count(*)", "4", false}, {"min(n)", "-2", false}, {"max(n)", "9", false}, {"max(s)", `"b"`, false}, {"max(none)", "null", false},
		{"max(long)", `"` + long + `"`, true}, {"max(f)", `"NaN"`, true},
	} {
		var stats columnar.Stats
		got, err := answer(t.Context(), table, Query{Query: columnar.Query{Stats: &stats}}, c.expr)
		if got != fmt.Sprintf("{%q:%s}\n", c.expr, c.want) || stats.Reads > 0 != c.reads {
			t.Errorf("%.60s from %d reads; %v", got, stats.Reads, err)
		}
	}
}
