// Queries times a big scan, a filtered analysis and a lookup of whole rows on one
// copy of the benchmark table, in each format and under two sort orders. The time
// is for an open table on disk. The note has the requests and bytes that the same
// query takes over HTTP, opening included.
package main

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/colophon/colophon/bench/internal/lineitem"
	"github.com/colophon/colophon/bench/internal/measure"
	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/remote"
)

var ctx = context.Background()

// A query returns how many rows it gives.
type query func(*columnar.Table) int

func aggregates(where columnar.Filter, by ...string) query {
	return func(t *columnar.Table) int {
		q := columnar.Query{Where: where, Concurrency: 1}
		return measure.Must(t.Aggregate(ctx, q, by, "count(*)", "sum(l_extendedprice)", "avg(l_quantity)")).Len
	}
}

func lookup(t *columnar.Table) (rows int) {
	for b, err := range t.Batches(ctx, columnar.Query{Where: columnar.Where("l_orderkey = ?", lineitem.Key(400_011))}) {
		measure.Check(err)
		rows += b.Len
	}
	return rows
}

// A countingWriter adds up the bytes of responses.
type countingWriter struct {
	http.ResponseWriter
	bytes *atomic.Int64
}

func (w countingWriter) Write(p []byte) (int, error) {
	w.bytes.Add(int64(len(p)))
	return w.ResponseWriter.Write(p)
}

func overHTTP(path string, run query) string {
	var requests, bytes atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.ServeFile(countingWriter{w, &bytes}, r, path)
	}))
	defer server.Close()
	file := measure.Must(remote.Open(ctx, server.URL, nil))
	defer file.Close()
	rows := run(measure.Must(columnar.OpenSources(ctx, nil, file)))
	return fmt.Sprintf("%d rows, %d requests, %.2f of %.0f MB", rows, requests.Load(), float64(bytes.Load())/1e6, float64(file.Size())/1e6)
}

func main() {
	flag.Parse()
	defer measure.Finish()
	dir := measure.Must(os.MkdirTemp("", "queries"))
	defer os.RemoveAll(dir)
	// The columns that only the lookup reads.
	details := [][]string{{"l_partkey", "l_suppkey", "l_linenumber", "l_tax", "l_commitdate", "l_receiptdate", "l_shipinstruct", "l_comment"}}
	names := []string{"Parquet", "CarbonData", "CarbonData, one group"}
	for _, key := range []string{"l_orderkey", "l_shipdate"} {
		var paths []string
		for i, o := range []columnar.WriterOptions{{}, {Format: columnar.CarbonData}, {Format: columnar.CarbonData, Groups: details}} {
			o.SortBy = []string{key}
			if o.Format == columnar.Parquet && key != "l_orderkey" {
				o.Bloom = []string{"l_orderkey"}
			}
			path := lineitem.Rewrite(filepath.Join(dir, fmt.Sprint(key, i)), 0, o)
			if o.Format == columnar.CarbonData {
				path = measure.Must(filepath.Glob(filepath.Join(path, "*.carbondata")))[0]
			}
			paths = append(paths, path)
		}
		for _, q := range []struct {
			name string
			run  query
		}{
			{"big scan", aggregates(columnar.Filter{}, "l_returnflag", "l_linestatus")},
			{"analysis", aggregates(columnar.Where("l_shipdate between '1994-03-01' and '1994-03-31' and l_discount >= 0.05"), "l_shipmode")},
			{"lookup", lookup},
		} {
			var cases []measure.Case
			for i, path := range paths {
				table := measure.Must(columnar.Open(ctx, path, nil))
				defer table.Close()
				cases = append(cases, measure.Case{Peer: names[i], Run: func() { q.run(table) }, Note: func() string { return overHTTP(path, q.run) }})
			}
			measure.Compare(q.name+", sorted by "+key, cases...)
		}
	}
}
