// Command arrow times reading Parquet into Arrow records, beside arrow-go's pqarrow. It ends with
// the speed-up over whichever of pqarrow's configurations was the fastest for each job.
//
// A stream opens a file in the page cache and takes each record in turn. A load retains them all.
// One thread is timed by its CPU, and two by the clock.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/colophon/colophon/bench/internal/measure"
	"github.com/colophon/colophon/bench/internal/shapefiles"
	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/arrowio"
)

var shapes = []string{"lineitem", "flights", "logs-zstd", "lines", "spans", "embeddings", "nulls", "decimals", "wide"}

// A job is a way of reading one file.
type job struct {
	path    string
	threads int
	retain  bool
}

func main() {
	flag.Parse()
	defer measure.Finish()
	summary := "\n| speed-up over pqarrow | stream on 1 | stream on 2 | load on 1 | load on 2 |\n| --- | ---: | ---: | ---: | ---: |\n"
	for _, shape := range shapes {
		path := shapefiles.Path(shape)
		if path == "" {
			continue
		}
		summary += "| " + shape + " |"
		for _, j := range []job{{path, 1, false}, {path, 2, false}, {path, 1, true}, {path, 2, true}} {
			summary += " " + j.compare(shape) + " |"
		}
		summary += "\n"
	}
	fmt.Print(summary)
}

// compare returns the speed-up, or a dash if -only has left out either side.
func (j job) compare(shape string) string {
	name := fmt.Sprintf("stream %s on %d", shape, j.threads)
	if j.retain {
		name = fmt.Sprintf("load %s on %d", shape, j.threads)
	}
	var cases []measure.Case
	values := map[int64]bool{}
	add := func(peer string, read func() int64) {
		cases = append(cases, measure.Case{Peer: peer, Threads: j.threads, Wall: j.threads > 1, Run: func() { values[read()] = true }})
	}
	for _, c := range configurations() {
		add(c.String(), func() int64 { return j.readTheirs(c) })
	}
	add("colophon", j.readOurs)
	results := measure.Compare(name, cases...)
	if len(values) > 1 {
		log.Panicf("%s: the numbers of values differ: %v", name, values)
	}
	last := len(results) - 1
	if last < 1 || results[last].Peer != "colophon" {
		return "-"
	}
	fastest := slices.MinFunc(results[:last], func(a, b measure.Result) int { return cmp.Compare(a.Time, b.Time) })
	return fmt.Sprintf("%.1fx", float64(fastest.Time)/float64(results[last].Time))
}

func (j job) readOurs() int64 {
	t := measure.Must(columnar.Open(context.Background(), j.path, nil))
	defer t.Close()
	return j.drain(measure.Must(arrowio.NewReader(context.Background(), t, columnar.Query{})))
}

// A configuration is a way of setting pqarrow up.
type configuration struct {
	rows    int64 // in a batch
	buffers bool  // it reads a chunk through a small buffer, and not whole
	maps    bool  // the file into memory
}

func configurations() (all []configuration) {
	for _, rows := range []int64{4 << 10, 32 << 10, 256 << 10} {
		all = append(all, configuration{rows: rows}, configuration{rows: rows, buffers: true}, configuration{rows: rows, buffers: true, maps: true})
	}
	return all
}

func (c configuration) String() string {
	name := fmt.Sprintf("pqarrow, %d rows", c.rows)
	if c.buffers {
		name += ", buffered"
	}
	if c.maps {
		name += ", mapped"
	}
	return name
}

func (j job) readTheirs(c configuration) int64 {
	input := parquet.NewReaderProperties(memory.DefaultAllocator)
	input.BufferedStreamEnabled = c.buffers
	f := measure.Must(file.OpenParquetFile(j.path, c.maps, file.WithReadProps(input)))
	defer f.Close()
	properties := pqarrow.ArrowReadProperties{BatchSize: c.rows, Parallel: j.threads > 1, PreAllocBinaryData: true}
	r := measure.Must(pqarrow.NewFileReader(f, properties, memory.DefaultAllocator))
	return j.drain(measure.Must(r.GetRecordReader(context.Background(), nil, nil)))
}

// drain returns the number of top-level values that are not null.
func (j job) drain(r array.RecordReader) (values int64) {
	defer r.Release()
	var kept []arrow.RecordBatch
	for r.Next() {
		rec := r.RecordBatch()
		for _, a := range rec.Columns() {
			values += int64(a.Len() - a.NullN())
		}
		if j.retain {
			rec.Retain()
			kept = append(kept, rec)
		}
	}
	measure.Check(r.Err())
	for _, rec := range kept {
		rec.Release()
	}
	return values
}
