// Package arrow compares arrowio with pyarrow and pqarrow, and has IPC, Flight and DuckDB take
// its records.
package arrow

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/arrowio"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

// python runs one of peer.py's commands, and returns what it prints.
func python(t *testing.T, args ...string) string {
	t.Helper()
	if exec.Command("python3", "-c", "import duckdb, pyarrow.flight").Run() != nil {
		sharedtest.Missing(t, "python3 with duckdb and pyarrow")
	}
	out, err := exec.CommandContext(t.Context(), "python3", append([]string{"-B", "peer.py"}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return strings.TrimSpace(string(out))
}

// corpus returns the Parquet files that have expected rows.
func corpus(t *testing.T) (paths []string) {
	must.Succeed(t, filepath.WalkDir(sharedtest.Path(t, "parquet", "corpus"), func(path string, _ fs.DirEntry, err error) error {
		name, isParquet := strings.CutSuffix(path, ".parquet")
		if _, missing := os.Stat(name + ".jsonl.gz"); isParquet && missing == nil {
			paths = append(paths, path)
		}
		return err
	}))
	if len(paths) < 100 {
		t.Fatalf("the corpus has %d files", len(paths))
	}
	return paths
}

func read(t *testing.T, path string) array.RecordReader {
	t.Helper()
	r, err := arrowio.NewReader(t.Context(), tabletest.Open(t, path, nil), columnar.Query{})
	must.Succeed(t, err)
	t.Cleanup(r.Release)
	return r
}

// writeStream writes a table as an IPC stream.
func writeStream(t *testing.T, from, to string) error {
	f := must.Get(os.Create(to))
	r := read(t, from)
	w := ipc.NewWriter(f, ipc.WithSchema(r.Schema()))
	for r.Next() {
		must.Succeed(t, w.Write(r.RecordBatch()))
	}
	must.Succeed(t, w.Close(), f.Close())
	return r.Err()
}

// farTimestamps are the files whose INT96 values pyarrow wraps around, and Colophon refuses.
var farTimestamps = []string{"int96_from_spark.parquet", "pyarrow_int96.parquet"}

func TestPyarrowReadsTheSameTypesAndValues(t *testing.T) {
	dir := t.TempDir()
	python(t, "write", dir)
	args := []string{"compare"}
	for _, path := range append(corpus(t), must.Get(filepath.Glob(filepath.Join(dir, "*.parquet")))...) {
		stream := filepath.Join(dir, filepath.Base(path)+".stream")
		switch err := writeStream(t, path, stream); {
		case err == nil:
			args = append(args, path, stream)
		case !errors.Is(err, columnar.ErrSchema) || !slices.Contains(farTimestamps, filepath.Base(path)):
			t.Error(err)
		}
	}
	t.Log(python(t, args...))
}

// TestPyarrowReadsBackItsRecords compares our file with the one that pyarrow writes of them.
func TestPyarrowReadsBackItsRecords(t *testing.T) {
	dir := t.TempDir()
	python(t, "write", dir)
	args := []string{"compare"}
	for _, path := range must.Get(filepath.Glob(filepath.Join(dir, "*.arrows"))) {
		f := must.Get(os.Open(path))
		defer f.Close()
		r := must.Get(ipc.NewReader(f))
		schema, pairs, err := arrowio.Schema(r.Schema())
		must.Succeed(t, err)
		w := must.Get(columnar.Create(path+".ours", schema, &columnar.WriterOptions{Metadata: pairs}))
		for r.Next() {
			rec := r.RecordBatch()
			must.Succeed(t, arrowio.Write(w, rec.NewSlice(0, 3)), arrowio.Write(w, rec.NewSlice(3, rec.NumRows())))
		}
		must.Succeed(t, r.Err(), w.Close())
		args = append(args, strings.TrimSuffix(path, "arrows")+"parquet", path+".ours")
	}
	t.Log(python(t, args...))
}
