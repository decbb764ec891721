// Shapes times scans and writes of tables of many shapes, from several writers, beside
// Polars, DuckDB, pyarrow, arrow-rs and parquet-go. It ends with a summary.
//
// A scan opens a table in the page cache and decodes every column, in order. A write takes
// those rows from memory, with the same codec and otherwise each library's defaults.
package main

import (
	"flag"
	"fmt"
	"log"
	"sync"

	"github.com/colophon/colophon/bench/internal/measure"
	"github.com/colophon/colophon/bench/internal/shapefiles"
	"github.com/colophon/colophon/columnar/column"
)

type shape struct{ name, codec string }

var shapes = []shape{
	{"lineitem", "snappy"}, {"duckdb-v2", "snappy"}, {"flights", "zstd"}, {"logs-gzip", "gzip"}, {"logs-lz4", "lz4"}, {"logs-zstd", "zstd"},
	{"small-files", "snappy"}, {"one-column", "zstd"}, {"lines", "snappy"}, {"documents", "zstd"}, {"embeddings", "snappy"},
	{"embeddings-zstd", "zstd"}, {"nulls", "snappy"}, {"decimals", "snappy"}, {"spans", "snappy"}, {"wide", "snappy"},
}

var (
	peers     = []process{python("Polars", 1), python("DuckDB", 1), python("pyarrow", 1), newProcess("arrow-rs", measure.Cargo("shapes/arrowrs"))}
	polarsOn2 = python("Polars", 2)
)

func main() {
	flag.Parse()
	defer measure.Finish()
	var all []outcome
	for _, s := range shapes {
		if path := shapefiles.Path(s.name); path != "" {
			o := outcome{shape: s.name, sizes: map[string]*int64{}}
			o.timeScans(path)
			o.timeWrites(path, s.codec)
			all = append(all, o)
		}
	}
	summarize(all)
}

func (o *outcome) timeScans(path string) {
	job := "scan " + o.shape
	ours := measure.Case{Peer: "colophon", Run: func() { scan(path, func(*column.Batch) {}) }}
	cases := []measure.Case{ours, {Peer: "parquet-go", Run: func() { scanParquetGo(path) }}}
	if measure.Selected(job, "parquet-go") {
		var values int64
		scan(path, func(b *column.Batch) { values += countValues(b.Columns) })
		if theirs := scanParquetGo(path); theirs != values {
			log.Panicf("%s: %d values, and parquet-go finds %d", job, values, theirs)
		}
	}
	for _, p := range peers {
		cases = append(cases, p.job("-", path, false, new(int64)))
	}
	o.scans = measure.Compare(job, cases...)
	o.scanScaling = scaling(job, ours, "-", path)
}

func (o *outcome) timeWrites(path, codec string) {
	job, size := "write "+o.shape, new(int64)
	table := sync.OnceValue(func() *loaded { return load(path) })
	ours := measure.Case{Peer: "colophon", Run: func() { *size = table().write(codec) }}
	cases := []measure.Case{ours}
	o.sizes[ours.Peer] = size
	for _, p := range peers {
		o.sizes[p.name] = new(int64)
		cases = append(cases, p.job(codec, path, false, o.sizes[p.name]))
	}
	for i, c := range cases {
		cases[i].Note = func() string { return fmt.Sprintf("%.2f MB", float64(*o.sizes[c.Peer])/1e6) }
	}
	o.writes = measure.Compare(job, cases...)
	o.writeScaling = scaling(job, ours, codec, path)
}

// scaling times a job by the clock, on one thread and on two.
func scaling(job string, ours measure.Case, codec, path string) []measure.Result {
	ours.Wall = true
	cases := []measure.Case{ours, ours, peers[0].job(codec, path, true, new(int64)), polarsOn2.job(codec, path, true, new(int64))}
	for i := range cases {
		cases[i].Threads = 1 + i%2
		cases[i].Peer += fmt.Sprint(" on ", cases[i].Threads)
	}
	return measure.Compare("threads: "+job, cases...)
}
