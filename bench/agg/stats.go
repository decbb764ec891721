package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/colophon/colophon/bench/internal/measure"
	"github.com/colophon/colophon/bench/internal/shapefiles"
	"github.com/colophon/colophon/columnar"
)

// summarized are the shapes whose columns are not nested, so that both programs summarize the same values.
var summarized = []string{"lineitem", "logs-zstd", "lines", "documents", "nulls", "decimals", "small-files", "wide"}

func summarize(path string, threads int) []columnar.Summary {
	ctx := context.Background()
	table := measure.Must(columnar.Open(ctx, path, &columnar.Options{Concurrency: threads}))
	defer table.Close()
	return measure.Must(table.Summarize(ctx, columnar.Query{}))
}

// compareSummaries times Table.Summarize beside SUMMARIZE, and beside a query for only what both give.
func compareSummaries(ask asker) {
	for _, shape := range summarized {
		for _, threads := range slices.Compact([]int{1, runtime.NumCPU()}) {
			name := fmt.Sprintf("stats of %s, threads: %d", shape, threads)
			if !measure.Selected(name, "colophon") {
				continue
			}
			path := shapefiles.Path(shape)
			from := fmt.Sprintf("from read_parquet('%s')", path)
			if measure.Must(os.Stat(path)).IsDir() {
				from = fmt.Sprintf("from read_parquet('%s/*')", path)
			}
			var counts []any
			for _, s := range summarize(path, threads) {
				counts = append(counts, float64(s.Values))
			}
			if !slices.Equal(counts, ask("select count(columns(*)) "+from, threads, true).Rows[0]) {
				log.Fatalf("%s: the results differ", name)
			}
			measure.Compare(name,
				ask.timed("DuckDB", "select * from (summarize "+from+")", threads),
				ask.timed("DuckDB, no quantiles", "select count(columns(*)), min(columns(*)), max(columns(*)), approx_count_distinct(columns(*)) "+from, threads),
				measure.Case{Peer: "colophon", Threads: threads, Wall: threads > 1, Run: func() { summarize(path, threads) }})
		}
	}
}

// timed returns the case of one of DuckDB's queries.
func (ask asker) timed(peer, sql string, threads int) measure.Case {
	return measure.Case{Peer: peer, Self: func() time.Duration {
		a := ask(sql, threads, false)
		if threads == 1 {
			a.Seconds = a.CPU
		}
		return time.Duration(a.Seconds * float64(time.Second))
	}}
}
