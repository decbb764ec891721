// Package partitions has other engines read the folders that Colophon writes. Spark needs Java and
// pyspark, and runs only when asked:
//
//	go test ./interop/partitions -spark PYTHON
package partitions

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

var spark = flag.String("spark", "", "a Python that has pyspark")

type row struct {
	ID   int64   `json:"id"`
	Day  string  `json:"day"`
	N    *int32  `json:"n"`
	Text *string `json:"text"`
}

func rows() (all []row) {
	texts := []*string{nil}
	for _, text := range []string{"..", ".", "../../x", " a ", "é日本", "NULL", "null", "_x", ".x", "%41", "x._COPYING_"} {
		texts = append(texts, &text)
	}
	for c := 1; c < 128; c++ {
		texts = append(texts, new(fmt.Sprintf("a%cb", c)))
	}
	for id := range 2 * len(texts) {
		k := id % len(texts)
		all = append(all, row{int64(id), fmt.Sprint("2025-03-0", 1+k%2), []*int32{nil, new(int32(-7))}[k/2%2], texts[k]})
	}
	return all
}

type opener func(string, column.Schema, *columnar.WriterOptions) (*columnar.Writer, error)

func write(t *testing.T, open opener) string {
	dir := filepath.Join(t.TempDir(), "table")
	s := tabletest.Schema(t, "id: int64, day: date, n: int32, text: string")
	w := must.Get(open(dir, s, &columnar.WriterOptions{PartitionBy: []string{"day", "n", "text"}}))
	for i, r := range rows() {
		day := must.Get(time.Parse(time.DateOnly, r.Day))
		must.Succeed(t, columnar.Write(w, map[string]any{"id": r.ID, "day": day, "n": r.N, "text": r.Text}))
		if i == 200 {
			must.Succeed(t, w.Flush())
		}
	}
	must.Succeed(t, w.Close())
	return dir
}

func wantRows(t *testing.T, python, engine, dir string) {
	var log strings.Builder
	cmd := exec.CommandContext(t.Context(), python, "-B", must.Get(filepath.Abs("read.py")), engine, dir)
	cmd.Dir = t.TempDir()
	cmd.Stderr = &log
	cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8", "SPARK_LOCAL_IP=127.0.0.1")
	out, err := cmd.Output()
	var got []row
	if err != nil || json.Unmarshal(out, &got) != nil || !reflect.DeepEqual(got, rows()) {
		t.Errorf("%s: %v\n%s%s", engine, err, out, &log)
	}
}

func TestEnginesReadOurPartitions(t *testing.T) {
	if exec.Command("python3", "-c", "import duckdb, polars, pyarrow").Run() != nil {
		sharedtest.Missing(t, "python3 with duckdb, polars and pyarrow")
	}
	for _, open := range []opener{columnar.Create, columnar.Append} {
		dir := write(t, open)
		for _, engine := range []string{"pyarrow", "duckdb", "polars"} {
			wantRows(t, "python3", engine, dir)
		}
	}
}

func TestSparkReadsThemAndNamesThemAlike(t *testing.T) {
	if *spark == "" {
		t.Skip("run with -spark PYTHON")
	}
	dir := write(t, columnar.Create)
	wantRows(t, *spark, "spark", dir)
	theirs := must.Get(fs.Glob(os.DirFS(dir+".spark"), "*/*/*"))
	for _, name := range must.Get(fs.Glob(os.DirFS(dir), "*/*/*")) {
		// We escape one more character where Spark's name would be misread or passed over.
		if !slices.Contains(theirs, strings.NewReplacer("%4E", "N", "%6E", "n", "%5F", "_").Replace(name)) {
			t.Errorf("Spark has no folder %q", name)
		}
	}
}
