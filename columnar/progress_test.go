package columnar_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/testkit/must"
)

func TestProgressEndsAtItsTotal(t *testing.T) {
	type row struct{ ID, Odd int64 }
	rows := make([]row, 50_000)
	for i := range rows {
		rows[i] = row{int64(i), int64(i % 2)}
	}
	path := filepath.Join(t.TempDir(), "t")
	must.Succeed(t, columnar.WriteFile(path, rows, &columnar.WriterOptions{RowGroupBytes: 100_000}))
	table := must.Get(columnar.Open(t.Context(), path, nil))
	defer table.Close()

	var p scan.Progress
	ctx := scan.WithProgress(t.Context(), &p)
	must.Succeed(t, table.Verify(ctx))
	must.Get(table.Aggregate(ctx, columnar.Query{Where: columnar.Where("Odd = 1 and ID > 20000")}, nil, "count(*)"))
	for _, err := range table.Batches(ctx, columnar.Query{Offset: 100, Limit: 7000}) {
		must.Succeed(t, err)
	}
	if p.Done.Load() != 107_000 || p.Total.Load() != 107_000 {
		t.Errorf("%d of %d rows", p.Done.Load(), p.Total.Load())
	}
}

// A cancellingFS ends a context at the first read of a file, and counts the bytes that are read.
type cancellingFS struct {
	fs.FS
	cancel func()
	read   int
}

type cancellingFile struct {
	fs.File
	fsys *cancellingFS
}

func (c *cancellingFS) Open(name string) (fs.File, error) {
	f, err := c.FS.Open(name)
	if name != "t" {
		return f, err
	}
	return cancellingFile{f, c}, err
}

func (f cancellingFile) Read(p []byte) (int, error) {
	f.fsys.cancel()
	n, err := f.File.Read(p)
	f.fsys.read += n
	return n, err
}

func TestCancellingEndsTheCopyOfAZippedFile(t *testing.T) {
	const size = 4 << 20
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	must.Get(must.Get(w.Create("t")).Write(make([]byte, size)))
	must.Succeed(t, w.Close())
	ctx, cancel := context.WithCancel(t.Context())
	fsys := &cancellingFS{FS: must.Get(zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))), cancel: cancel}
	if _, err := columnar.OpenFS(ctx, fsys, "t", nil); !errors.Is(err, context.Canceled) || fsys.read > size/10 {
		t.Errorf("%v, after %d bytes", err, fsys.read)
	}
}
