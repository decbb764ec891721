// Package engines has other engines read files that were written with the default
// options. docs/parquet.md says how to add Spark 3.2 and pyarrow 6.
package engines

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

var old = flag.String("old", "", "a Python that has pyspark 3.2 and pyarrow 6")

const schema = `id: int64 not null, wide: int64, small: int8, medium: int32, flag: bool, ratio: float64, single: float32,
	token: string, city: string, late: string, never: string, blob: binary, price: decimal(9, 2), total: decimal(30, 4),
	day: date, at: timestamp(us, utc), stops: list<int64>, tags: list<string>, sparse: string`

// rows returns JSON Lines whose columns would each suit a different encoding.
func rows(r *rand.Rand, first, n int) string {
	var text strings.Builder
	for id := first; id < first+n; id++ {
		row := map[string]any{
			"wide": r.Int64() - r.Int64(), "small": int8(r.Int()), "medium": r.Int32N(1e9), "flag": r.IntN(3) == 0,
			"ratio": float64(float32(r.Float64())), "single": float32(r.IntN(1e6)) / 4, "token": fmt.Sprintf("user-%07d", id),
			"city": []string{"Oslo", "São Paulo", ""}[r.IntN(3)], "blob": fmt.Appendf(nil, "\x00%x", r.Uint32()),
			"price": fmt.Sprintf("%d.25", r.IntN(2000)-1000), "total": fmt.Sprintf("%d.5000", r.IntN(1e9)),
			"day": time.Unix(int64(id)*3000, 0).UTC().Format(time.DateOnly), "at": time.UnixMicro(1.7e15 + int64(id)*1001).UTC(),
			"stops": []any{id, nil, 7}[:r.IntN(4)], "tags": []string{fmt.Sprint("tag ", r.Uint64())}[:r.IntN(2)],
		}
		for _, name := range slices.Sorted(maps.Keys(row)) {
			if r.IntN(10) == 0 {
				delete(row, name)
			}
		}
		// This column starts in a dictionary, and outgrows it.
		row["id"], row["late"] = id, "the same"
		if id > 35_000 {
			row["late"] = strings.Repeat(fmt.Sprintf("%x", r.Uint64()), 20)
			row["sparse"] = fmt.Sprint(r.Uint64()) // after a page of nulls
		}
		line, _ := json.Marshal(row)
		fmt.Fprintf(&text, "%s\n", line)
	}
	return text.String()
}

func rewrite(t *testing.T, from, to string, o *columnar.WriterOptions) {
	table := tabletest.Open(t, from, nil)
	w, err := columnar.Create(to, table.Schema(), o)
	must.Succeed(t, err)
	must.Succeed(t, w.WriteTable(t.Context(), table))
	must.Succeed(t, w.Close())
}

var (
	defaults = []string{"three", "large", "merged", "sorted", "from-modern", "from-v2", "from-lz4", "from-flat"}
	newer    = []string{"modern", "v2", "lz4"}
)

// files writes those named above, and their rows beside each. It returns their folder.
func files(t *testing.T) string {
	r, dir := rand.New(rand.NewPCG(12, 12)), t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name+".parquet") }
	tabletest.WriteJSON(t, at("three"), schema, rows(r, 0, 3))
	tabletest.WriteJSON(t, at("large"), schema, rows(r, 0, 42_000), rows(r, 0, 200))
	tabletest.WriteJSON(t, at("few"), schema, rows(r, 0, 2000))
	rewrite(t, at("few"), at("sorted"), &columnar.WriterOptions{SortBy: []string{"city", "medium"}, Bloom: []string{"token"}})
	// What is merged need not have been written with the defaults.
	for name, o := range map[string]*columnar.WriterOptions{"modern": {Modern: true, RowGroupBytes: 1 << 20, Compression: columnar.Zstd}, "v2": {PageV2: true}, "lz4": {Compression: columnar.LZ4}} {
		rewrite(t, at("few"), at(name), o)
		rewrite(t, at(name), at("from-"+name), nil)
	}
	// These V2 pages are simple enough to be copied.
	flat := regexp.MustCompile(`,"(stops|tags)":\[.*?\]`).ReplaceAllString(rows(r, 0, 2000), "")
	tabletest.WriteJSON(t, at("plain"), strings.Replace(schema, "stops: list<int64>, tags: list<string>, ", "", 1), flat)
	rewrite(t, at("plain"), at("plain-v2"), &columnar.WriterOptions{PageV2: true})
	rewrite(t, at("plain-v2"), at("from-flat"), nil)
	rewrite(t, at("[ft][eh]*"), at("merged"), nil)
	for _, name := range slices.Concat(defaults, newer) {
		want := tabletest.Rows(t, tabletest.Open(t, at(name), nil), columnar.Query{})
		must.Succeed(t, os.WriteFile(at(name)+".jsonl", []byte(want), 0o666))
	}
	return dir
}

func read(t *testing.T, python, dir string, names []string, engines ...string) {
	var paths []string
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name+".parquet"))
	}
	script, err := filepath.Abs("read.py")
	must.Succeed(t, err)
	for _, engine := range engines {
		var log strings.Builder
		cmd := exec.CommandContext(t.Context(), python, append([]string{"-B", script, engine}, paths...)...)
		cmd.Dir = t.TempDir()
		cmd.Stderr = &log
		cmd.Env = append(os.Environ(), "TZ=UTC", "LC_ALL=C.UTF-8")
		out, err := cmd.Output()
		if want := strings.Repeat("equal\n", len(paths)); err != nil || string(out) != want {
			t.Errorf("%s: %v\n%s%s", engine, err, out, &log)
		}
	}
}

func TestCurrentEngines(t *testing.T) {
	if exec.Command("python3", "-c", "import duckdb, fastparquet, pandas, polars, pyarrow").Run() != nil {
		sharedtest.Missing(t, "python3 with duckdb, fastparquet, pandas, polars and pyarrow")
	}
	dir := files(t)
	read(t, "python3", dir, defaults, "fastparquet")
	read(t, "python3", dir, slices.Concat(defaults, newer), "pandas", "polars", "duckdb")
}

func TestOldEngines(t *testing.T) {
	if *old == "" {
		t.Skip("run with -old PYTHON")
	}
	read(t, *old, files(t), defaults, "pyarrow", "spark")
}
