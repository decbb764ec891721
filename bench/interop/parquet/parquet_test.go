// Package parquet_test has pyarrow and DuckDB read what Colophon writes.
package parquet_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
)

var codecs = []columnar.Compression{columnar.Uncompressed, columnar.Snappy, columnar.Zstd, columnar.Gzip, columnar.LZ4}

// A job is described in check.py.
type job struct {
	File    string `json:"file"`
	Rows    string `json:"rows"`
	Twin    string `json:"twin"`
	Filters bool   `json:"filters"`
	Bloom   bool   `json:"bloom"`
}

func needPeers(t *testing.T) {
	t.Parallel()
	if exec.Command("python3", "-c", "import duckdb, numpy, pyarrow").Run() != nil {
		sharedtest.Missing(t, "python3 with duckdb, numpy and pyarrow")
	}
}

// check runs the jobs, and wants at least so many checks of each kind done.
func check(t *testing.T, jobs []job, least map[string]int) {
	var in bytes.Buffer
	for _, j := range jobs {
		must.Succeed(t, json.NewEncoder(&in).Encode(j))
	}
	cmd := exec.CommandContext(t.Context(), "python3", "-B", "check.py", sharedtest.Path(t))
	cmd.Stdin, cmd.Stderr = &in, os.Stderr
	out, err := cmd.Output()
	must.Succeed(t, err)
	var report struct {
		Faults []string
		Done   map[string]int
	}
	must.Succeed(t, json.Unmarshal(out, &report))
	for _, fault := range report.Faults {
		t.Error(fault)
	}
	t.Log(report.Done)
	for kind, n := range least {
		if report.Done[kind] < n {
			t.Errorf("%d checks of %s, want at least %d", report.Done[kind], kind, n)
		}
	}
}

func write(t *testing.T, path string, s column.Schema, o columnar.WriterOptions, fill func(*columnar.Writer)) {
	t.Helper()
	var file bytes.Buffer
	w, err := columnar.NewWriter(&file, s, &o)
	must.Succeed(t, err)
	fill(w)
	if err := w.Close(); err != nil {
		t.Fatalf("%s: %v", filepath.Base(path), err)
	}
	must.Succeed(t, os.WriteFile(path, file.Bytes(), 0o666))
}

func TestRandomTables(t *testing.T) {
	needPeers(t)
	dir := t.TempDir()
	var jobs []job
	for seed := range 100 {
		r := rand.New(rand.NewPCG(uint64(seed), 4))
		shape := randtable.Options{Depth: seed % 3, Tame: true}
		s := randtable.Schema(r, shape)
		var batches []*column.Batch
		var rows []byte
		for range 3 {
			b := randtable.Batch(r, s, r.IntN(400), shape)
			batches, rows = append(batches, b), rowtest.Append(rows, s, b)
		}
		fill := func(w *columnar.Writer) {
			for _, b := range batches {
				must.Succeed(t, w.WriteBatch(b))
			}
		}
		name := filepath.Join(dir, fmt.Sprint("seed", seed))
		j := job{File: name + ".parquet", Rows: name + ".jsonl", Twin: name + "-plain.parquet", Filters: true, Bloom: seed%2 == 0}
		o := columnar.WriterOptions{
			Compression: codecs[seed%len(codecs)], Tight: r.IntN(2) == 0, PageV2: r.IntN(2) == 0,
			PageBytes: []int{0, 60, 900}[r.IntN(3)], DictionaryBytes: 128 * r.IntN(2), RowGroupBytes: 9000 * r.Int64N(2),
			Encodings: map[string]columnar.Encoding{}, Modern: seed%3 == 1,
		}
		plain := columnar.WriterOptions{Compression: columnar.Uncompressed, Encodings: map[string]columnar.Encoding{}}
		for _, f := range s.Fields {
			plain.Encodings[f.Name], o.Encodings[f.Name] = columnar.Plain, anyEncoding(r, f.Type.Kind)
			if j.Bloom && f.Type.Kind != column.Bool {
				o.Bloom = append(o.Bloom, f.Name)
			}
		}
		write(t, j.File, s, o, fill)
		write(t, j.Twin, s, plain, fill)
		must.Succeed(t, os.WriteFile(j.Rows, rows, 0o666))
		jobs = append(jobs, j)
	}
	check(t, jobs, map[string]int{"pyarrow": len(jobs), "duckdb": len(jobs), "columns in both": 100, "filters": 500, "bloom": 5})
}

// anyEncoding returns the writer's own choice, or one that both peers read.
func anyEncoding(r *rand.Rand, k column.Kind) columnar.Encoding {
	choices := []columnar.Encoding{0, 0}
	switch k {
	case column.Int8, column.Int32, column.Int64, column.Uint32, column.Uint64, column.Date, column.Timestamp:
		choices = append(choices, columnar.Dictionary, columnar.Delta)
	case column.String, column.Binary:
		choices = append(choices, columnar.Dictionary, columnar.Delta, columnar.DeltaLength)
	case column.Float32, column.Float64:
		choices = append(choices, columnar.Dictionary, columnar.ByteStreamSplit)
	}
	return choices[r.IntN(len(choices))]
}

// misread lists the public files in which DuckDB finds other rows than the expected
// ones. What it finds in their rewrites is compared with what pyarrow does.
var misread = map[string]bool{"arrow-go_legacy_lists": true, "xitongsys_types": true}

// TestCorpus rewrites each public file, under each codec by turns.
func TestCorpus(t *testing.T) {
	needPeers(t)
	corpus, dir := sharedtest.Path(t, "parquet", "corpus"), t.TempDir()
	manifest, err := os.ReadFile(filepath.Join(corpus, "manifest.tsv"))
	must.Succeed(t, err)
	var jobs []job
	for line := range strings.Lines(string(manifest)) {
		fields := strings.Split(line, "\t")
		stem, plain := strings.CutSuffix(fields[0], ".parquet")
		if fields[1] != "rows" || !plain {
			continue
		}
		j := job{File: filepath.Join(dir, filepath.Base(fields[0])), Rows: filepath.Join(corpus, stem+".jsonl.gz"), Twin: filepath.Join(corpus, fields[0])}
		table, err := columnar.Open(t.Context(), j.Twin, nil)
		must.Succeed(t, err)
		o := columnar.WriterOptions{Compression: codecs[len(jobs)%len(codecs)], PageV2: len(jobs)%2 == 1, Lossy: true}
		write(t, j.File, table.Schema(), o, func(w *columnar.Writer) {
			for b, err := range table.Batches(t.Context(), columnar.Query{}) {
				must.Succeed(t, err)
				must.Succeed(t, w.WriteBatch(b))
			}
		})
		must.Succeed(t, table.Close())
		if misread[stem] {
			j.Twin = j.File
		}
		jobs = append(jobs, j)
	}
	check(t, jobs, map[string]int{"pyarrow": 150, "duckdb": 130})
}
