package columnar_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
)

// A wrappedFS changes which methods the regular files of a file system have.
type wrappedFS struct {
	fs.FS
	wrap func(fs.File) fs.File
}

func (w wrappedFS) Open(name string) (fs.File, error) {
	f, err := w.FS.Open(name)
	if err != nil || must.Get(f.Stat()).IsDir() {
		return f, err
	}
	return w.wrap(f), nil
}

type seekingFile struct {
	fs.File
	io.Seeker
}

type contextFile struct{ fs.File }

func (f contextFile) ReadAtContext(_ context.Context, p []byte, off int64) (int, error) {
	return f.File.(io.ReaderAt).ReadAt(p, off)
}

func zipOf(t *testing.T, fsys fs.FS) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	must.Succeed(t, w.AddFS(fsys), w.Close())
	return archive.Bytes()
}

func openZip(archive []byte) fs.FS {
	return must.Get(zip.NewReader(bytes.NewReader(archive), int64(len(archive))))
}

// checkAsOnDisk compares what patterns give in several kinds of file system with what they give in dir.
func checkAsOnDisk(t *testing.T, dir string, patterns ...string) {
	disk := os.DirFS(dir)
	systems := map[string]fs.FS{
		"DirFS":         disk,
		"zip":           openZip(zipOf(t, disk)),
		"Seek":          wrappedFS{disk, func(f fs.File) fs.File { return seekingFile{f, f.(io.Seeker)} }},
		"ReadAtContext": wrappedFS{disk, func(f fs.File) fs.File { return contextFile{f} }},
	}
	for _, pattern := range patterns {
		want := must.Get(columnar.Open(t.Context(), filepath.Join(dir, pattern), nil))
		defer want.Close()
		wantRows := must.Get(rowtest.Render(want.Schema(), want.Batches(t.Context(), columnar.Query{})))
		for kind, fsys := range systems {
			got, err := columnar.OpenFS(t.Context(), fsys, pattern, nil)
			if err != nil {
				t.Fatalf("%s in %s: %v", pattern, kind, err)
			}
			rows := must.Get(rowtest.Render(got.Schema(), got.Batches(t.Context(), columnar.Query{Splits: got.Splits()})))
			if err := rowtest.Compare(wantRows, rows); err != nil || !got.Schema().Equal(want.Schema()) || got.NumRows() == 0 {
				t.Errorf("%s in %s: %v, with the schema\n%v", pattern, kind, err, got.Schema())
			}
			must.Succeed(t, got.Verify(t.Context()), got.Close())
		}
	}
}

func TestOpenFSReadsAsOpenDoes(t *testing.T) {
	checkAsOnDisk(t, "../testdata/released/v1", "plain.parquet", "./plain.parquet", "groups.carbondata", "*.carbondata")

	trips := &fstest.MapFile{Data: must.Get(os.ReadFile("../testdata/trips.parquet"))}
	files := fstest.MapFS{"t/_SUCCESS": {}, "t/day=2025-01-02/a[1].parquet": trips}
	for _, letter := range "abcdefghijklmnopqrst" { // more than are kept open
		files["t/day=2025-01-01/"+string(letter)+".parquet"] = trips
	}
	dir := t.TempDir()
	must.Succeed(t, os.CopyFS(dir, files))
	checkAsOnDisk(t, dir, ".", "t/", "t/*/b*", "**/*.parquet", "t/day=2025-01-02/a[1].parquet")

	table := must.Get(columnar.OpenFS(t.Context(), files, "t/*2", nil))
	defer table.Close()
	if got := table.Splits()[0].File; got != "t/day=2025-01-02/a[1].parquet" || table.Schema().Index("day") < 0 {
		t.Errorf("the file is called %q, and has\n%v", got, table.Schema())
	}
}

func TestOpenFSReadsSparkTables(t *testing.T) {
	for _, name := range []string{"file-deleted", "overwritten"} {
		checkAsOnDisk(t, sharedtest.Path(t, "cases", "inputs", "spark", name), ".")
	}
}

func TestOpenFSNamesTheCause(t *testing.T) {
	trips := must.Get(os.ReadFile("../testdata/trips.parquet"))
	files := fstest.MapFS{
		"a.parquet":            {Data: trips},
		"notes.txt":            {Data: []byte("hello")},
		"delta/_delta_log/0":   {},
		"loop/again":           {Data: []byte("."), Mode: fs.ModeSymlink},
		"device/block.parquet": {Mode: fs.ModeDevice},
	}
	for pattern, want := range map[string]string{
		"/a.parquet":   "cannot start with",
		"../a.parquet": "cannot start with",
		"b.parquet":    "b.parquet: file does not exist",
		"b*":           "b*: no data files",
		"[":            "syntax error",
		"notes.txt":    "notes.txt: offset 0: neither a Parquet nor a CarbonData file",
		"delta":        "delta: the files belong to a table of Delta Lake",
		"loop":         "a link leads back",
		"device":       "device/block.parquet: not a regular file",
	} {
		if _, err := columnar.OpenFS(t.Context(), files, pattern, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", pattern, err)
		}
	}

	archive := zipOf(t, fstest.MapFS{"a.parquet": files["a.parquet"]})
	checksumAt := bytes.LastIndex(archive, []byte("PK\x01\x02")) + 16
	archive[checksumAt]++
	if _, err := columnar.OpenFS(t.Context(), openZip(archive), ".", nil); !errors.Is(err, zip.ErrChecksum) {
		t.Errorf("an archive with a wrong checksum: %v", err)
	}
}
