package table_test

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

// amongOthers makes a folder of other programs' tables the current one.
func amongOthers(t *testing.T) {
	z, err := zip.OpenReader("testdata/others.zip")
	must.Succeed(t, err)
	defer z.Close()
	t.Chdir(t.TempDir())
	must.Succeed(t, os.CopyFS(".", z))
}

// totals returns aggregates of a table's rows on one line.
func totals(t *testing.T, path, where string, exprs ...string) string {
	t.Helper()
	b, err := tabletest.Open(t, path, nil).Aggregate(t.Context(), query(where), nil, exprs...)
	must.Succeed(t, err)
	var all []string
	for i := range b.Columns {
		all = append(all, strings.Trim(rowtest.JSON(&b.Columns[i], 0), `"`))
	}
	return strings.Join(all, " ")
}

func TestWrongStatisticsAreNotUsed(t *testing.T) {
	amongOthers(t)
	for _, c := range []struct{ path, where, want string }{
		{"polars-1.44-decimals.parquet", "x > 0", "29999"},
		{"polars-1.36-strings.parquet", "s = 'customer-99999'", "1"},
		{"pyarrow-10-categorical.parquet", "c = 'a'", "1"},
		{"pyarrow-5-categorical-null.parquet", "c is null", "1"},
	} {
		source := tabletest.Open(t, c.path, nil)
		w, err := columnar.Create("copy-"+c.path, source.Schema(), nil)
		must.Succeed(t, err)
		must.Succeed(t, w.WriteTable(t.Context(), source), w.Close())
		for _, path := range []string{c.path, "copy-" + c.path} {
			if got := totals(t, path, c.where, "count(*)"); got != c.want {
				t.Errorf("%s has %s rows where %s, want %s", path, got, c.where, c.want)
			}
		}
	}
}

func TestHarmlessQuirksAreRead(t *testing.T) {
	amongOthers(t)
	checkRows(t, "interval-unknown.parquet", "", "{x:AQAAAAIAAAADAAAA}{x:null}")
	checkRows(t, "crc-zero.parquet", "", "{x:1}{x:2}{x:3}")
	checkRows(t, "uint8-sign-extended.parquet", "", "{x:1}{x:255}")
	checkRows(t, "uint8-sign-extended.parquet", "x > 200", "{x:255}")
	checkRows(t, "empty-group.parquet", "", "{x:1}", "x")
	checkRows(t, "duckdb-1.4-partitions", "k is null or k > 8", "{k:10}{k:null}", "k")

	checkRows(t, "index-lists-dictionary.parquet", "x = 2", "{x:2}")
	checkError(t, tabletest.Open(t, "index-lists-dictionary.parquet", nil).Verify(t.Context()), columnar.ErrCorrupt, "index")
}

func TestSparksLegacyCalendar(t *testing.T) {
	amongOthers(t)
	paths := must.Get(filepath.Glob("calendar/*.parquet"))
	for _, path := range paths {
		table := tabletest.Open(t, path, nil)
		all := tabletest.Load(t, table)
		dates, times := &all.Columns[1], &all.Columns[2]
		spark := string(must.Get(os.ReadFile(strings.TrimSuffix(path, "parquet") + "csv")))
		// East of Greenwich, Spark reads its own first Gregorian midnight ten days early.
		spark = strings.Replace(spark, "-141427,-12220176600000000", "-141427,-12219312600000000", 1)
		for i, want := range strings.Fields(spark) {
			got := ","
			if !dates.IsNull(i) {
				got = fmt.Sprint(column.Values[int32](*dates)[i], ",", times.Time(i).UnixMicro())
				where := columnar.Where("d = ? and t = ?", dates.Time(i), times.Time(i))
				if show(t, table, columnar.Query{Where: where}) == "" {
					t.Errorf("%s: a filter misses row %d", path, i)
				}
			}
			if got != want {
				t.Errorf("%s, row %d: %s, and Spark has %s", path, i, got, want)
			}
		}
	}
	if len(paths) != 8 {
		t.Error(paths)
	}
}

func TestOutputIsProleptic(t *testing.T) {
	amongOthers(t)
	source := tabletest.Open(t, "spark/*-parquet", nil)
	w, err := columnar.Create("all.parquet", source.Schema(), nil)
	must.Succeed(t, err)
	must.Succeed(t, w.WriteTable(t.Context(), source), w.Close())
	checkRows(t, "all.parquet", "", "{d:2020-01-01}{d:0001-01-01}{d:1500-03-01}", "d")
	for key := range tabletest.Open(t, "all.parquet", nil).Metadata() {
		if strings.Contains(key, "legacy") {
			t.Errorf("the output has %s", key)
		}
	}
	checkRows(t, "spark/ancient", "id <= 3", "{d:0001-01-01}{d:1000-03-01}{d:1500-03-01}", "d")
}

func TestCarbonDataHistories(t *testing.T) {
	amongOthers(t)
	for path, want := range map[string]string{
		"deleted":                   "1 3 4",
		"deleted/Fact/*/Segment_0":  "1 3",
		"deleted/Fact/*/*_0/*data":  "1 3",
		"updated":                   "1 3",
		"updated/**/*.carbondata":   "1 3",
		"file-deleted/Fact":         "2",
		"overwritten/Fact":          "2",
		"partition-overwritten":     "2 3 4 6 7",
		"compacted":                 "4 5 6 8 9 10 11 13 14", // DELETE before and after a major compaction
		"partitions":                "2 3 4 12 13 14 19",     // with a row moved, a partition dropped and one overwritten
		"partitions/p=b":            "4 13",
		"sdk-deleted":               "2 3 5 6 7 8 9", // three deltas, none of which repeats another
		"sdk-deleted/*-6d5f26*data": "2 3 5 7 8 9",
	} {
		table := tabletest.Open(t, "spark/"+path, nil)
		ids := column.Values[int32](tabletest.Load(t, table).Columns[0])
		slices.Sort(ids)
		if got := strings.Trim(fmt.Sprint(ids), "[]"); got != want || table.NumRows() != int64(len(ids)) {
			t.Errorf("%s has ids %s in %d rows, want %s", path, got, table.NumRows(), want)
		}
	}
	expanded, err := columnar.OpenAll(t.Context(), must.Get(filepath.Glob("spark/sdk-deleted/*")), nil)
	must.Succeed(t, err)
	defer expanded.Close()
	if expanded.NumRows() != 7 {
		t.Errorf("all the names in a folder give %d rows", expanded.NumRows())
	}
	if got := totals(t, "spark/compacted", "", "min(id)", "max(id)"); got != "4 14" {
		t.Errorf("the live rows have the extremes %s", got)
	}
	checkRows(t, "spark/updated", "id = 3", "{id:3,s:C}")
	// Rows are deleted on both sides of the ends of pages and blocklets. The totals are Spark's.
	for path, want := range map[string]string{"spark/pages": "63997 20447362 3167802", "spark/blocklets": "99991 49944664 4949604"} {
		if got := totals(t, path, "", "count(*)", "sum(hi)", "sum(lo)"); got != want {
			t.Errorf("%s: %s, want %s", path, got, want)
		}
	}
	if got := show(t, tabletest.Open(t, "spark/blocklets", nil), columnar.Query{Columns: []string{"hi", "lo"}, Offset: 31997, Limit: 2}); got != "{hi:319,lo:98}{hi:320,lo:1}" {
		t.Error(got)
	}
	must.Succeed(t, os.Remove(must.Get(filepath.Glob("spark/deleted/Fact/*/*/*.deletedelta"))[0]))
	checkRefused(t, "spark/deleted", fs.ErrNotExist, "names this delta, which is missing")
}

func TestCarbonDataAfterAlterTable(t *testing.T) {
	amongOthers(t)
	checkRows(t, "spark/types", "id = 1", "{id:1,k:-2147483647,n:2147483647,d1:123.45,d2:1234567.89000,d3:12345678901234.567000,"+
		"d4:1234567890123456.7891000000,renamed:one,txt:t1,sm:1,f:1.5,again:null,ai:42,al:9000000000,ad:2.5,am:12.500,astr:dflt,"+
		"ab:true,adt:2020-02-29,ats:2020-02-29T12:34:56.000Z,ash:-7}")
	checkRows(t, "spark/types", "d2 < 0 or k > 2147483647", "{id:2}{id:4}", "id")
	checkRows(t, "spark/types-nested", "id = 1", "{id:1,st:{a:-5,b2:one,c:123.4500},ar2:[1,-2,2147483647],ad:[1.250,-0.010],m2:{k:7},ars:[{x:1,y2:p}],added:null}")
}

func TestTablesWithALogAreRefusedFromAnyDepth(t *testing.T) {
	amongOthers(t)
	for _, path := range []string{".", "delta", "delta/region=eu", "delta/**/*.parquet"} {
		checkRefused(t, path, errors.ErrUnsupported, "Delta Lake")
	}
	tabletest.Open(t, must.Get(filepath.Glob("delta/region=eu/*.parquet"))[0], nil)
	for name, marker := range map[string]string{
		"Iceberg": "t/metadata/v1.metadata.json", "Hudi": "t/.hoodie/hoodie.properties", "Spark streaming": "t/_spark_metadata/0",
		"Hive ACID": "",
	} {
		folder := "t/data/k=1"
		if marker == "" {
			folder = "t/k=1/delta_0000001_0000001_0000"
		}
		inFolder(t, folder+"/a.parquet")
		if marker != "" {
			writeText(t, marker, "{}")
		}
		for _, path := range []string{"t", folder, folder + "/*"} {
			checkRefused(t, path, errors.ErrUnsupported, name)
		}
		checkRows(t, folder+"/a.parquet", "", "{n:0}")
	}
}

func TestDurationsKeepTheirUnits(t *testing.T) {
	type row struct{ D time.Duration }
	amongOthers(t)
	table := tabletest.Open(t, "durations", nil) // pyarrow's 90 seconds, in four units
	n := 0
	for r, err := range columnar.Rows[row](t.Context(), table, columnar.Query{Where: columnar.Where("d = ?", 90*time.Second)}) {
		must.Succeed(t, err)
		if r.D == 90*time.Second {
			n++
		}
	}
	if n != 4 {
		t.Errorf("%d of 4 rows have 90 seconds", n)
	}
}

func TestLinksIntoTablesHideNoLog(t *testing.T) {
	amongOthers(t)
	link := func(name, target string) {
		must.Succeed(t, os.MkdirAll(filepath.Dir(name), 0o777))
		if err := os.Symlink(must.Get(filepath.Abs(target)), name); err != nil {
			t.Skip(err)
		}
	}
	link("a/x", "delta/region=eu")
	checkRefused(t, "a", errors.ErrUnsupported, "Delta Lake")
	checkRefused(t, "a/*/*.parquet", errors.ErrUnsupported, "Delta Lake")
	link("b/x", "spark/deleted/Fact/Part0/Segment_0")
	link("c/x.carbondata", must.Get(filepath.Glob("b/x/*.carbondata"))[0])
	for _, path := range []string{"b", "b/*/*.carbondata", "c", "c/*"} {
		checkRows(t, path, "", "{id:1}{id:3}", "id")
	}
}
