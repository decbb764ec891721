package table_test

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

func TestHiveFolders(t *testing.T) {
	inFolder(t, "t/y=2023/d=2023-12-31/s=a%2Fb/f", "t/y=2024/d=2024-01-01/s=007/f", "t/y=__HIVE_DEFAULT_PARTITION__/d=2024-01-02/s=100%/f", "t/z")
	table := tabletest.Open(t, "t", nil)
	if got := table.Schema().String(); got != "n: int32\ny: int64\nd: date\ns: string\n" {
		t.Error(got)
	}
	checkRows(t, "t", "", "{n:0,y:2023,d:2023-12-31,s:a/b}{n:1,y:2024,d:2024-01-01,s:007}{n:2,y:null,d:2024-01-02,s:100%}{n:3,y:null,d:null,s:null}")
	checkRows(t, "t/y=2024", "", "{n:1,d:2024-01-01,s:007}")
	checkRows(t, "t/y=20*/*/*/f", "n = 1", "{y:2024}", "y")
	for where, want := range map[string]string{"y = 2024": "{n:1}", "y is null and d > '2024-01-01'": "{n:2}", "s like 'a%'": "{n:0}", "d is null": "{n:3}"} {
		var stats columnar.Stats
		if got := show(t, table, columnar.Query{Columns: []string{"n"}, Where: columnar.Where(where), Stats: &stats}); got != want || stats.GroupsRead != 1 {
			t.Errorf("%s gives %s from %d groups", where, got, stats.GroupsRead)
		}
	}
}

func TestAKeyThatSomeFilesStore(t *testing.T) {
	inFolder(t, "t/k=1/f")
	tabletest.WriteJSON(t, "t/k=2/f", "n: int32, k: int64 not null", `{"n":1,"k":2}`)
	checkRows(t, "t", "k > 0", "{n:0,k:1}{n:1,k:2}")
	checkRows(t, "t", "k = 1", "{n:0,k:1}")
}

func TestTypesOfKeys(t *testing.T) {
	for _, c := range []struct{ folders, typ, where, want string }{
		{"k=01 k=09 k=10", "string", "k >= 9", "{k:09}{k:10}"},
		{"k=01 k=09 k=10", "string", "k = '09'", "{k:09}"},
		{"k=10.0 k=2.5", "float64", "k > 3", "{k:10.0}"},
		{"k=1 K=2", "int64", "k > 0", ""},
		{"k=NULL k=7", "int64", "k is null", "{k:null}"},
		{"k=99999999999999999999 k=1", "decimal(20, 0)", "k > 1", "{k:99999999999999999999}"},
		{"k=2024-01-02%2003%3A00%3A00 k=2024-01-01", "timestamp(us)", "k > '2024-01-02'", "{k:2024-01-02T03:00:00.000000}"},
	} {
		var paths []string
		for folder := range strings.FieldsSeq(c.folders) {
			paths = append(paths, "t/"+folder+"/f")
		}
		inFolder(t, paths...)
		if fields := tabletest.Open(t, "t", nil).Schema().Fields; len(fields) != 2 || fields[1].Type.String() != c.typ {
			t.Errorf("%s: %v, want %s", c.folders, fields, c.typ)
		}
		if c.want != "" {
			checkRows(t, "t", c.where, c.want, "k")
		}
	}
}

func TestExpandedPathsKeepTheirKeys(t *testing.T) {
	inFolder(t, "t/y=2024/f", "t/y=2025/f")
	must.Succeed(t, os.Mkdir("t/y=2023", 0o777))
	table, err := columnar.OpenAll(t.Context(), []string{"t/y=2023", "t/y=2024/f", "t/y=2025/f"}, nil)
	must.Succeed(t, err)
	defer table.Close()
	if got := show(t, table, columnar.Query{}); got != "{n:0,y:2024}{n:1,y:2025}" {
		t.Error(got)
	}
}

// A countingFS is folders k=0, k=1 and so on, which all hold one file, f.
type countingFS struct {
	folders []fs.DirEntry
	one     fstest.MapFS
	opened  atomic.Int64
}

func (c *countingFS) Open(name string) (fs.File, error) {
	if strings.HasSuffix(name, "/f") {
		c.opened.Add(1)
	}
	return c.one.Open(keyValue.ReplaceAllString(name, "k"))
}

func (c *countingFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if name == "." {
		return c.folders, nil
	}
	return fs.ReadDir(c.one, "k")
}

var keyValue = regexp.MustCompile(`k=\d+`)

func TestOneOfManyPartitionsCostsOneFooter(t *testing.T) {
	inFolder(t, "f")
	fsys := &countingFS{one: fstest.MapFS{"k/f": {Data: must.Get(os.ReadFile("f"))}}}
	for k := range 10_000 {
		name := fmt.Sprint("k=", k)
		fsys.folders = append(fsys.folders, fs.FileInfoToDirEntry(must.Get(fstest.MapFS{name: {Mode: fs.ModeDir}}.Stat(name))))
	}
	q := query("k = 7777 and n < 5")
	for _, o := range []*columnar.Options{{Partitions: q.Where}, {Schema: tabletest.Schema(t, "n: int64, k: int16")}} {
		fsys.opened.Store(0)
		table, err := columnar.OpenFS(t.Context(), fsys, ".", o)
		must.Succeed(t, err)
		if got := show(t, table, q); got != "{n:0,k:7777}" || fsys.opened.Load() > 2 { // for the footer, and for the scan
			t.Errorf("%s, from %d opens", got, fsys.opened.Load())
		}
		must.Succeed(t, table.Close())
	}
}

func TestPruningKeepsWhatColumnsMean(t *testing.T) {
	check := func(where, want string) {
		t.Helper()
		q := query(where)
		if got := show(t, tabletest.Open(t, "t", &columnar.Options{Partitions: q.Where}), q); got != want {
			t.Errorf("%s: %s, want %s", where, got, want)
		}
	}
	amongOthers(t)
	writeText(t, "t/k=1/f", string(must.Get(os.ReadFile("durations/s.parquet"))))
	writeText(t, "t/k=2/f", string(must.Get(os.ReadFile("durations/ms.parquet"))))
	check("k = 1", "{d:90000,k:1}")

	inFolder(t, "t/y=1/f", "t/y=2/h=3/f")
	check("y = 1 and h is null", "{n:0,y:1,h:null}")
}

func TestADeclaredKeyMayLieAboveThePath(t *testing.T) {
	inFolder(t, "t/y=2024/f")
	table := tabletest.Open(t, "t/y=2024/f", &columnar.Options{Schema: tabletest.Schema(t, "n: int8, y: int16")})
	if got := show(t, table, columnar.Query{}); got != "{n:0,y:2024}" {
		t.Error(got)
	}
}

func TestNumeralsAggregateAsNumbers(t *testing.T) {
	inFolder(t, "t/p=9.50/f", "t/p=10.25/f", "t/p=100.00/f")
	if got := totals(t, "t", "", "min(p)", "max(p)"); got != "9.50 100.00" {
		t.Error(got)
	}
}
