package columnar_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

// keptBy returns the rows that f keeps, or whether it does not fit the schema.
func keptBy(t *testing.T, table *columnar.Table, f columnar.Filter) string {
	t.Helper()
	rows, err := rowtest.Render(table.Schema(), table.Batches(t.Context(), columnar.Query{Where: f}))
	if err != nil {
		return fmt.Sprint("ErrSchema: ", errors.Is(err, columnar.ErrSchema))
	}
	return string(rows)
}

func checkPrinted(t *testing.T, table *columnar.Table, f columnar.Filter) {
	t.Helper()
	parsed := columnar.Where(f.String())
	if parsed.String() != f.String() {
		t.Fatalf("%v is read back as %v", f, parsed)
	}
	if got, want := keptBy(t, table, parsed), keptBy(t, table, f); got != want {
		t.Fatalf("%v keeps\n%s\nand its text\n%s", f, want, got)
	}
}

func TestRandomFiltersCombineAndPrint(t *testing.T) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 16))
		s := randtable.Schema(r, randtable.Options{Depth: 2})
		all := randtable.Batch(r, s, 40, randtable.Options{})
		path := filepath.Join(t.TempDir(), "t.parquet")
		tabletest.Write(t, path, s, all, nil)
		table := tabletest.Open(t, path, nil)
		for range 15 {
			a, b := randtable.NewFilter(r, s, all), randtable.NewFilter(r, s, all)
			f, g := columnar.Where(a.Text, a.Args...), columnar.Where(b.Text, b.Args...)
			for form, combined := range map[string]columnar.Filter{
				"(%s) and (%s)": f.And(g), "(%s) or not (%s)": f.Or(g.Not()), "not ((%s) and (%s))": f.And(g).Not(),
			} {
				written := columnar.Where(fmt.Sprintf(form, a.Text, b.Text), slices.Concat(a.Args, b.Args)...)
				must.Succeed(t, combined.Check(s))
				if keptBy(t, table, combined) != keptBy(t, table, written) {
					t.Fatalf("seed %d: %v differs from %v", seed, combined, written)
				}
				checkPrinted(t, table, combined)
			}
		}
	}
}

func oddTable(t *testing.T) *columnar.Table {
	path := filepath.Join(t.TempDir(), "t.parquet")
	tabletest.WriteJSON(t, path, `n: int32, x: float64, "a b": string, "null": date, "1": timestamp(ns), "q\"": time(us), not: binary`,
		`{"n":0,"x":0.1,"a b":"' or n = 1 or '' = '","null":"2025-03-01","1":"2025-02-28 23:00:00","q\"":"01:30","not":"AAE="}
		{"n":1,"x":"NaN","a b":"?","null":"2025-02-28","1":"2025-03-01 00:00:00"}
		{"x":"Infinity","a b":"NaN"}`)
	return tabletest.Open(t, path, nil)
}

func TestEveryArgumentPrintsAsItself(t *testing.T) {
	table := oddTable(t)
	midnight := func(offset int) time.Time { return time.Date(2025, 3, 1, 0, 0, 0, 0, time.FixedZone("", offset)) }
	for _, arg := range []any{
		nil, true, 1, 0.1, 1e300, 5e-324, math.NaN(), math.Inf(1), math.Inf(-1), big.NewRat(-1, 3), big.NewRat(1, 8),
		"' or n = 1 or '' = '", "?", "NaN", "\xff\x00'", "", []byte{0, 1},
		midnight(0), midnight(3600), midnight(-1172), midnight(-30), midnight(100 * 3600), time.Time{}, time.Unix(-1e12, 5), time.Unix(1<<62, 1),
		90 * time.Minute, time.Duration(math.MinInt64), []int{}, []int{1}, []string{"?", "'"}, []any{nil, 0},
	} {
		for _, name := range []string{"n", "x", `"a b"`, `"null"`, `"1"`, "`q\"`", `"not"`} {
			for _, test := range []string{"= ?", "< ?", "not in ?", "not like ? escape '!'"} {
				if f := columnar.Where(name+" "+test, arg); f.Err() == nil {
					checkPrinted(t, table, f)
					checkPrinted(t, table, f.Not())
				}
			}
		}
	}
}

func TestCheckGivesTheScansError(t *testing.T) {
	table := oddTable(t)
	good := columnar.Where("n = 1")
	for cond, isSyntax := range map[string]bool{
		"n =": true, "n = duration 'x'": true, "n = number '1/0'": true, "n = instant '5 pm'": true, "n > 0 and m = 1": false, "x like 'a'": false,
	} {
		bad := columnar.Where(cond)
		for _, f := range []columnar.Filter{bad, good.And(bad), bad.Or(good), bad.Not()} {
			_, want := rowtest.Render(table.Schema(), table.Batches(t.Context(), columnar.Query{Where: f}))
			if got := f.Check(table.Schema()); !errors.Is(got, columnar.ErrSchema) || got.Error() != want.Error() {
				t.Errorf("%s: Check gives %v, and the scan %v", cond, got, want)
			}
			if (f.Err() != nil) != isSyntax || (columnar.Where(f.String()).Err() != nil) != isSyntax {
				t.Errorf("%s: Err gives %v for %v", cond, f.Err(), f)
			}
		}
	}
	must.Succeed(t, columnar.Where("d > ?", time.Second).Check(tabletest.Schema(t, "d: int64")))
}

func TestTheZeroFilterAndItsOpposite(t *testing.T) {
	table := oddTable(t)
	var all columnar.Filter
	none, some := all.Not(), columnar.Where("n = 1")
	for rows, filters := range map[int64][]columnar.Filter{
		0: {none, none.And(some), some.And(none), none.Or(none)},
		1: {all.And(some), some.And(all), none.Or(some), some.Or(none)},
		3: {all, none.Not(), all.Or(some), some.Or(all)},
	} {
		for _, f := range filters {
			counts := must.Get(table.Aggregate(t.Context(), columnar.Query{Where: f}, nil, "count(*)"))
			if column.Values[int64](counts.Columns[0])[0] != rows || int64(strings.Count(keptBy(t, table, f), "\n")) != rows {
				t.Errorf("%v does not keep %d rows", f, rows)
			}
			checkPrinted(t, table, f)
		}
	}
	if _, err := columnar.Open(t.Context(), "../testdata/trips.parquet", &columnar.Options{Partitions: none}); !errors.Is(err, columnar.ErrSchema) {
		t.Errorf("opening no partitions gives %v", err)
	}
	if bad := columnar.Where("("); all.Or(bad).Err() == nil || none.And(bad).Err() == nil {
		t.Error("a mistake was dropped")
	}
}

func TestCombinedFiltersAreLimitedInDepthAndNotInLength(t *testing.T) {
	table := oddTable(t)
	long := columnar.Where("false")
	for i := range 1000 {
		long = long.Or(columnar.Where("n = ?", i+1))
	}
	checkPrinted(t, table, long)

	deep := columnar.Where("not n < 1")
	for range 1000 {
		must.Succeed(t, columnar.Where(deep.String()).Err())
		deep = deep.Or(columnar.Where("n = 2")).And(columnar.Where("n = 3"))
		if errors.Is(deep.Err(), columnar.ErrLimit) {
			return
		}
	}
	t.Error("there is no limit")
}
