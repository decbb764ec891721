// Agg times aggregates and summaries beside DuckDB, on the same Parquet files and with the
// same numbers of threads, after checking that the results agree. Each run opens
// the file, and ends with the sorted result in columns. One thread is timed by
// its CPU time, and several by the clock. It needs python3 with duckdb and pyarrow.
package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/colophon/colophon/bench/internal/lineitem"
	"github.com/colophon/colophon/bench/internal/measure"
	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/rowtest"
)

//go:embed duck.py
var script string

var codec = flag.String("codec", "snappy", "the table's `codec`: none, snappy or zstd")

// A job's keys and totals are joined by commas.
type job struct{ name, path, by, totals, where string }

func jobs() []job {
	path := lineitem.Parquet(*codec)
	all := []job{
		{"full group-by", path, "l_returnflag,l_linestatus", "count(*),sum(l_quantity),sum(l_extendedprice),avg(l_discount),avg(l_tax)", ""},
		{"filtered group-by", path, "l_shipmode", "count(*),sum(l_extendedprice),max(l_quantity)",
			"l_shipdate >= '1994-01-01' and l_shipdate < '1995-01-01' and l_discount between 0.05 and 0.07 and l_quantity < 24"},
		{"loosely filtered group-by", path, "l_returnflag,l_linestatus", "count(*),sum(l_quantity),avg(l_extendedprice)", "l_shipdate <= '1998-09-02'"},
		{"100,000 groups", path, "l_partkey", "count(*),sum(l_linenumber),min(l_shipdate)", ""},
		{"750,000 groups", path, "l_orderkey", "sum(l_quantity)", ""},
		{"no groups", path, "", "sum(l_suppkey),min(l_tax),max(l_tax)", ""},
		{"distinct values", path, "", "count(distinct l_partkey),count(distinct l_shipmode)", ""},
		{"distinct values in groups", path, "l_shipmode", "count(distinct l_suppkey),count(distinct l_partkey)", ""},
	}
	if path, ok := lineitem.Flights(); ok {
		all = append(all,
			job{"flights by route", path, "origin,destination", "count(*),avg(delay),max(distance)", ""},
			job{"late flights", path, "origin", "count(*),sum(delay)", "delay > 60 and destination in ('SFO', 'JFK', 'ORD')"})
	}
	return all
}

func (j job) sql() string {
	sql := fmt.Sprintf("select %s from read_parquet('%s')", strings.Trim(j.by+","+j.totals, ","), j.path)
	if j.where != "" {
		sql += " where " + j.where
	}
	if j.by != "" {
		sql += " group by " + j.by + " order by " + j.by
	}
	return sql
}

func (j job) run(threads int, use func(*column.Batch)) {
	ctx, q := context.Background(), columnar.Query{}
	by := strings.FieldsFunc(j.by, func(r rune) bool { return r == ',' })
	if j.where != "" {
		q.Where = columnar.Where(j.where)
	}
	table := measure.Must(columnar.Open(ctx, j.path, &columnar.Options{Concurrency: threads}))
	defer table.Close()
	use(measure.Must(table.Aggregate(ctx, q, by, strings.Split(j.totals, ",")...)))
}

type answer struct {
	Seconds, CPU float64
	Rows         [][]any
}

// An asker asks DuckDB for a query's rows, or else its time.
type asker func(sql string, threads int, rows bool) answer

func startDuckDB() asker {
	cmd := exec.Command("python3", "-c", script)
	cmd.Stderr = os.Stderr
	in, out := json.NewEncoder(measure.Must(cmd.StdinPipe())), json.NewDecoder(measure.Must(cmd.StdoutPipe()))
	measure.Check(cmd.Start())
	return func(sql string, threads int, rows bool) (a answer) {
		measure.Check(in.Encode(map[string]any{"sql": sql, "threads": threads, "rows": rows}))
		measure.Check(out.Decode(&a))
		return a
	}
}

// check allows floats to differ by the order in which they were added.
func (j job) check(want [][]any) {
	var got [][]any
	j.run(1, func(b *column.Batch) {
		for i := range b.Len {
			var cells [][]byte
			for c := range b.Columns {
				cells = append(cells, []byte(rowtest.JSON(&b.Columns[c], i)))
			}
			got = append(got, nil)
			measure.Check(json.Unmarshal(fmt.Appendf(nil, "[%s]", bytes.Join(cells, []byte(","))), &got[len(got)-1]))
		}
	})
	same := func(a, b any) bool {
		x, isNumber := a.(float64)
		y, _ := b.(float64)
		return a == b || isNumber && math.Abs(x-y) < 1e-11*math.Abs(x)
	}
	if len(got) == 0 || !slices.EqualFunc(got, want, func(a, b []any) bool { return slices.EqualFunc(a, b, same) }) {
		log.Fatalf("%s: the results differ", j.name)
	}
}

func main() {
	flag.Parse()
	defer measure.Finish()
	ask := startDuckDB()
	for _, j := range jobs() {
		checked := false
		for _, threads := range slices.Compact([]int{1, runtime.NumCPU()}) {
			name := fmt.Sprintf("%s, threads: %d", j.name, threads)
			if !checked && measure.Selected(name, "DuckDB") {
				j.check(ask(j.sql(), threads, true).Rows)
				checked = true
			}
			measure.Compare(name,
				ask.timed("DuckDB", j.sql(), threads),
				measure.Case{Peer: "colophon", Threads: threads, Wall: threads > 1, Run: func() { j.run(threads, func(*column.Batch) {}) }})
		}
	}
	compareSummaries(ask)
}
