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
	"time"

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

func query(where string, columns ...string) columnar.Query {
	q := columnar.Query{Columns: columns}
	if where != "" {
		q.Where = columnar.Where(where)
	}
	return q
}

func checkRows(t *testing.T, path, where, want string, columns ...string) {
	t.Helper()
	if got := show(t, tabletest.Open(t, path, nil), query(where, columns...)); got != want {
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

func TestAFolderIsAllTheDataBelowIt(t *testing.T) {
	inFolder(t, "t/a.parquet", "t/sub/b.parquet", "t/c.parquet._COPYING_")
	s := tabletest.Schema(t, "n: int32")
	var file bytes.Buffer
	w, err := columnar.NewWriter(&file, s, &columnar.WriterOptions{Format: columnar.CarbonData})
	must.Succeed(t, err)
	must.Succeed(t, columnar.Write(w, map[string]any{"n": 7}), w.Close())
	writeText(t, "t/d.carbondata", file.String())
	checkRows(t, "t", "", "{n:0}{n:7}{n:1}")
}

func TestAFileRewrittenInPlace(t *testing.T) {
	inFolder(t, "a", "b")
	table := tabletest.Open(t, "a", nil)
	splits := table.Splits()
	writeText(t, "a", string(must.Get(os.ReadFile("b"))))
	must.Succeed(t, os.Chtimes("a", time.Time{}, time.Now().Add(time.Second))) // whatever the clock's resolution
	for _, where := range []string{"", "n = 1"} {
		checkError(t, scanError(t, table, query(where)), nil, "a: the file has changed since the table was opened")
	}
	worker := tabletest.Open(t, "a", nil)
	checkError(t, scanError(t, worker, columnar.Query{}.Within(splits)), columnar.ErrSchema, "the file has changed since it was split")
	if got := show(t, worker, columnar.Query{}.Within(nil)); got != "" {
		t.Errorf("no splits have the rows %s", got)
	}
}

func TestASplitKnowsACarbonDataFileByMoreThanItsSize(t *testing.T) {
	inFolder(t)
	var tables []*columnar.Table
	for i, n := range []int{1, 1, 2} {
		dir := fmt.Sprint("t", i)
		w := must.Get(columnar.Create(dir, tabletest.Schema(t, "n: int32"), &columnar.WriterOptions{Format: columnar.CarbonData}))
		must.Succeed(t, columnar.Write(w, map[string]any{"n": n}), w.Close())
		tables = append(tables, tabletest.Open(t, dir, nil))
	}
	first, same, other := tables[0].Splits()[0], tables[1].Splits()[0], tables[2].Splits()[0]
	if must.Get(os.Stat(first.File)).Size() != must.Get(os.Stat(other.File)).Size() {
		t.Fatal("the sizes alone tell the files apart")
	}
	if first.Fingerprint != same.Fingerprint {
		t.Errorf("files with the same rows have the fingerprints %s and %s", first.Fingerprint, same.Fingerprint)
	}
	first.File = other.File
	checkError(t, scanError(t, tables[2], columnar.Query{}.Within([]columnar.Split{first})), columnar.ErrSchema, "the file has changed since it was split")
}
