// Scale writes and scans a table, and then one with ten times the rows, columns,
// row groups or files. The larger one's figures are divided by ten, so a speed-up
// of 1 or more means that time grows no faster than the job. The note has the
// most heap that was live during a scan.
package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"

	"github.com/colophon/colophon/bench/internal/measure"
	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
)

// A shape has rows in each row group, and row groups in each file.
type shape struct{ rows, columns, groups, files int }

func (s shape) write(dir string, format columnar.Format) {
	var schema column.Schema
	for i := range s.columns {
		schema.Fields = append(schema.Fields, column.Field{Name: fmt.Sprint("c", i), Type: column.Type{Kind: column.Int64}})
	}
	b := column.Batch{Len: min(s.rows, 10_000), Columns: make([]column.Vector, s.columns)}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range b.Columns {
		b.Columns[i].Reset(&schema.Fields[i].Type)
		values := column.Extend[int64](&b.Columns[i], b.Len)
		for row := range values {
			values[row] = random.Int64N(1 << 30)
		}
	}
	for file := range s.files {
		w := measure.Must(columnar.Create(filepath.Join(dir, fmt.Sprint(file)), schema, &columnar.WriterOptions{Format: format}))
		for range s.groups {
			for range s.rows / b.Len {
				w.WriteBatch(&b)
			}
			w.Flush()
		}
		measure.Check(w.Close())
	}
}

func (s shape) scan(dir string, each func()) {
	table := measure.Must(columnar.Open(context.Background(), dir, nil))
	defer table.Close()
	rows := 0
	for b, err := range table.Batches(context.Background(), columnar.Query{}) {
		measure.Check(err)
		rows += b.Len
		each()
	}
	if rows != s.rows*s.groups*s.files {
		measure.Check(fmt.Errorf("%+v has %d rows", s, rows))
	}
}

func liveHeap() uint64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return m.HeapAlloc
}

func (s shape) peak(dir string) string {
	liveHeap() // empties the pools of earlier scans
	before, batches := liveHeap(), 0
	most := before
	s.scan(dir, func() {
		batches++
		if batches%16 == 1 {
			most = max(most, liveHeap())
		}
	})
	return fmt.Sprintf("%.1f MB live", float64(most-before)/1e6)
}

func main() {
	flag.Parse()
	defer measure.Finish()
	for format, name := range []string{columnar.Parquet: "Parquet", columnar.CarbonData: "CarbonData"} {
		for _, c := range []struct {
			what         string
			usual, large shape
		}{
			{"rows", shape{1_000_000, 8, 1, 1}, shape{10_000_000, 8, 1, 1}},
			{"columns", shape{1000, 1000, 1, 1}, shape{1000, 10_000, 1, 1}},
			{"row groups", shape{1000, 8, 500, 1}, shape{1000, 8, 5000, 1}},
			{"files", shape{1000, 8, 1, 200}, shape{1000, 8, 1, 2000}},
		} {
			dirs := []string{measure.Must(os.MkdirTemp("", "scale")), measure.Must(os.MkdirTemp("", "scale"))}
			var writes, scans []measure.Case
			for i, s := range []shape{c.usual, c.large} {
				peer, per := []string{"usual", "ten times"}[i], 1+9*i
				write := func() { s.write(dirs[i], columnar.Format(format)) }
				if measure.Selected(name+", "+c.what+", scan", peer) {
					write()
				}
				writes = append(writes, measure.Case{Peer: peer, Per: per, Run: write})
				scans = append(scans, measure.Case{Peer: peer, Per: per, Run: func() { s.scan(dirs[i], func() {}) }, Note: func() string { return s.peak(dirs[i]) }})
			}
			measure.Compare(name+", "+c.what+", write", writes...)
			measure.Compare(name+", "+c.what+", scan", scans...)
			os.RemoveAll(dirs[0])
			os.RemoveAll(dirs[1])
		}
	}
}
