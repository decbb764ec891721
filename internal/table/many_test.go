package table_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

// inFolder makes a new folder the current one, and writes there a file for each
// path, whose one row has its position as n.
func inFolder(t *testing.T, paths ...string) {
	t.Chdir(t.TempDir())
	for i, path := range paths {
		tabletest.WriteJSON(t, path, "n: int32", fmt.Sprintf(`{"n":%d}`, i))
	}
}

func writeText(t *testing.T, path, text string) {
	must.Succeed(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must.Succeed(t, os.WriteFile(path, []byte(text), 0o666))
}

// show returns the query's rows on one line, with no quotes.
func show(t *testing.T, table *columnar.Table, q columnar.Query) string {
	t.Helper()
	return strings.NewReplacer("\n", "", `"`, "").Replace(tabletest.Rows(t, table, q))
}

func checkRows(t *testing.T, path, where, want string, columns ...string) {
	t.Helper()
	q := columnar.Query{Columns: columns}
	if where != "" {
		q.Where = columnar.Where(where)
	}
	if got := show(t, tabletest.Open(t, path, nil), q); got != want {
		t.Errorf("%s %q where %s:\n got %s\nwant %s", path, columns, where, got, want)
	}
}

func checkError(t *testing.T, err, is error, want string) {
	t.Helper()
	if err == nil || is != nil && !errors.Is(err, is) || !strings.Contains(filepath.ToSlash(err.Error()), want) {
		t.Errorf("\n got %v\nwant %s", err, want)
	}
}

func checkRefused(t *testing.T, path string, is error, want string) {
	t.Helper()
	_, err := columnar.Open(t.Context(), path, nil)
	checkError(t, err, is, want)
}

func TestFoldersAndGlobs(t *testing.T) {
	inFolder(t, "t/b.parquet", "t/a", "t/sub/c.parquet", "t/_temporary/d.parquet", "t/.e.parquet", "odd[1]/f.parquet")
	writeText(t, "t/_SUCCESS", "")
	writeText(t, "t/.b.parquet.crc", "crc")
	writeText(t, "t/sub_$folder$", "")
	for path, want := range map[string]string{
		"t": "{n:1}{n:0}{n:2}", "./t/": "{n:1}{n:0}{n:2}", "t/*": "{n:1}{n:0}{n:2}", "t/*.parquet": "{n:0}", "./t/*/*.parquet": "{n:2}",
		"t/_*/*": "{n:3}", "t/.e.parquet": "{n:4}", "t/[ab]*": "{n:1}{n:0}", "odd[1]": "{n:5}", "t/s*/": "{n:2}",
		"t/**/*.parquet": "{n:0}{n:2}", "**/c.parquet": "{n:2}", "t/**": "{n:1}{n:0}{n:2}",
	} {
		checkRows(t, path, "", want)
	}
	checkRefused(t, "t/*.csv", fs.ErrNotExist, "t/*.csv: no data files are there")
	checkRefused(t, "nothing", fs.ErrNotExist, "nothing: ")
	checkRefused(t, "t/[", filepath.ErrBadPattern, "t/[: ")
	writeText(t, "t/sub/README.md", "# Notes on the data")
	checkRefused(t, "t", columnar.ErrCorrupt, "t/sub/README.md: offset 0: neither a Parquet nor a CarbonData file")
	writeText(t, "t/_delta_log/0.json", "{}")
	checkRefused(t, "t", errors.ErrUnsupported, "Delta Lake")
}

func TestALoopOfLinks(t *testing.T) {
	inFolder(t, "t/sub/a")
	if err := os.Symlink("..", "t/sub/up"); err != nil {
		t.Skip(err)
	}
	checkRefused(t, "t", nil, "t/sub/up: a link leads back")
	checkRows(t, "t/**/a", "", "{n:0}")
}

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

func TestColumnsAreMatchedByName(t *testing.T) {
	inFolder(t)
	tabletest.WriteJSON(t, "t/1", "a: int32 not null, s: struct<x: string, y: int8>, l: list<struct<p: int8>>, z: null, m: map<string, struct<u: int8>>",
		`{"a":1,"s":{"x":"one","y":1},"l":[{"p":1},null],"m":{"k":{"u":1}}}`+"\n"+`{"a":2}`)
	tabletest.WriteJSON(t, "t/2", "z: list<bool>, l: list<struct<q: string, p: int8>>, s: struct<w: bool not null, x: string>, b: string not null, m: map<string, struct<v: int8>>",
		`{"z":[true],"l":[{"q":"q","p":2}],"s":{"w":true,"x":"two"},"b":"b","m":{"j":{"v":2}}}`)
	want := "a: int32\ns: struct<x: string, y: int8, w: bool>\nl: list<struct<p: int8, q: string>>\nz: list<bool>\nm: map<string not null, struct<u: int8, v: int8>>\nb: string\n"
	if got := tabletest.Open(t, "t", nil).Schema().String(); got != want {
		t.Error(got)
	}
	checkRows(t, "t", "", "{a:1,s:{x:one,y:1,w:null},l:[{p:1,q:null},null],z:null,m:{k:{u:1,v:null}},b:null}{a:2,s:null,l:null,z:null,m:null,b:null}"+
		"{a:null,s:{x:two,y:null,w:true},l:[{p:2,q:q}],z:[true],m:{j:{u:null,v:2}},b:b}")
	checkRows(t, "t", "", "{s:{w:null},l:[{q:null},null]}{s:null,l:null}{s:{w:true},l:[{q:q}]}", "s.w", "l.q")
	checkRows(t, "t", "", "{m:{k:{v:null}}}{m:null}{m:{j:{v:2}}}", "m.value.v")
	checkRows(t, "t", "", "{m:[k]}{m:null}{m:[j]}", "m.key")
	checkRows(t, "t", "s.y is null", "{a:2}{a:null}", "a")
	checkRows(t, "t", "s.w or a = 1", "{b:null}{b:b}", "b")
	checkRows(t, "t", "s.x = 'two' and z is not null", "{b:b}", "b")
	must.Succeed(t, tabletest.Open(t, "t", nil).Verify(t.Context()))
}

func TestAConflictNamesBothFiles(t *testing.T) {
	inFolder(t, "t/0")
	tabletest.WriteJSON(t, "t/1", "s: struct<l: list<int32>>")
	tabletest.WriteJSON(t, "t/2", "s: struct<l: list<string>>")
	err := scanError(t, tabletest.Open(t, "t", nil), columnar.Query{})
	checkError(t, err, columnar.ErrSchema, "t/2: column s.l: the type is string here, but int32 in t/1")
	checkRows(t, "t", "n = 0", "{n:0}", "n")
}

func TestBothFormatsInOneTable(t *testing.T) {
	inFolder(t, "t/kind=old/f")
	w, err := columnar.Create("t/kind=new", tabletest.Schema(t, "n: int32"), &columnar.WriterOptions{Format: columnar.CarbonData})
	must.Succeed(t, err)
	must.Succeed(t, columnar.Write(w, map[string]any{"n": 7}))
	must.Succeed(t, w.Close())
	checkRows(t, "t", "", "{n:7,kind:new}{n:0,kind:old}")
	checkRows(t, "t/*/*", "kind = 'new'", "{n:7}", "n")
}

// manyFiles writes t/000 and so on, with one row each.
func manyFiles(t *testing.T, n int) {
	inFolder(t, "t/000")
	data, err := os.ReadFile("t/000")
	must.Succeed(t, err)
	for i := range n {
		writeText(t, fmt.Sprintf("t/%03d", i), string(data))
	}
}

func TestFewFilesAreOpenAtOnce(t *testing.T) {
	descriptors := func() int {
		open, err := os.ReadDir("/proc/self/fd")
		if err != nil {
			t.Skip(err)
		}
		return len(open)
	}
	manyFiles(t, 300)
	before := descriptors()
	table := tabletest.Open(t, "t", &columnar.Options{Concurrency: 4})
	rows := 0
	for b, err := range table.Batches(t.Context(), columnar.Query{}) {
		must.Succeed(t, err)
		rows += b.Len
		if descriptors() > before+8 {
			t.Fatalf("%d files are open", descriptors()-before)
		}
	}
	if rows != 300 || descriptors() > before {
		t.Errorf("%d rows; %d files are still open", rows, descriptors()-before)
	}
}

func scanError(t *testing.T, table *columnar.Table, q columnar.Query) (err error) {
	for _, err = range table.Batches(t.Context(), q) {
	}
	return err
}

func TestAFileThatChangesOrCloses(t *testing.T) {
	manyFiles(t, 20)
	table := tabletest.Open(t, "t", nil)
	tabletest.WriteJSON(t, "t/007", "n: int32", `{"n":9}`)
	if err := scanError(t, table, columnar.Query{}); err == nil || !strings.HasSuffix(err.Error(), "007: the file has changed since the table was opened") {
		t.Errorf("after a change: %v", err)
	}
	must.Succeed(t, table.Close())
	if err := scanError(t, table, columnar.Query{}); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestSplitsHoldEachRowOnce(t *testing.T) {
	inFolder(t, "t/k=a/f")
	tabletest.WriteJSON(t, "t/k=b/f", "n: int32", `{"n":1}`+"\n"+`{"n":2}`, `{"n":3}`)
	tabletest.WriteJSON(t, "t/k=c/f", "n: int32")
	sent, err := json.Marshal(tabletest.Open(t, "t", nil).Splits())
	must.Succeed(t, err)
	var splits []columnar.Split
	must.Succeed(t, json.Unmarshal(sent, &splits))
	worker, got := tabletest.Open(t, "t", nil), ""
	for _, s := range splits {
		got += show(t, worker, columnar.Query{Splits: []columnar.Split{s}}) + "|"
	}
	if got != "{n:0,k:a}|{n:1,k:b}{n:2,k:b}|{n:3,k:b}|" || show(t, worker, columnar.Query{Splits: splits[:0]}) != "" {
		t.Error(got)
	}
	for _, s := range []columnar.Split{{File: "other"}, {File: splits[1].File, Group: 2, Rows: 1}, {File: splits[1].File, Group: -1}, {File: splits[1].File, Rows: 1}} {
		if err := scanError(t, worker, columnar.Query{Splits: []columnar.Split{s}}); !errors.Is(err, columnar.ErrSchema) {
			t.Errorf("%+v: %v", s, err)
		}
	}
}

type named struct{ *bytes.Reader }

func (named) Name() string { return "same" }

func TestSourcesWithOneNameStayApart(t *testing.T) {
	inFolder(t, "a", "b")
	var sources []columnar.Source
	for _, path := range []string{"a", "b"} {
		data, err := os.ReadFile(path)
		must.Succeed(t, err)
		sources = append(sources, named{bytes.NewReader(data)})
	}
	table, err := columnar.OpenSources(t.Context(), nil, sources...)
	must.Succeed(t, err)
	if got := show(t, table, columnar.Query{Splits: table.Splits()}); got != "{n:0}{n:1}" {
		t.Error(got)
	}
}
