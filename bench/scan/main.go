// Scan times full scans of the benchmark table and of the flights, from the page
// cache, opening included. Each Go library first shows the same checksum of the
// values; the timed runs then only count them.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"runtime"

	"github.com/colophon/colophon/bench/internal/lineitem"
	"github.com/colophon/colophon/bench/internal/measure"
	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
)

var native = flag.Bool("native", false, "add arrow-rs, pyarrow, Polars and DuckDB, which need cargo and python3")

// A tally counts values, or sums them: numbers cut to integers, strings by length.
type tally struct {
	sum   bool
	total int64
}

func (t *tally) add(n int, value func(i int) int64) {
	if !t.sum {
		t.total += int64(n)
		return
	}
	for i := range n {
		t.total += value(i)
	}
}

func addNumbers[T ~int32 | ~int64 | ~float64](t *tally, values []T) {
	t.add(len(values), func(i int) int64 { return int64(values[i]) })
}

type scanner func(path string, t *tally)

func colophon(o columnar.Options) scanner {
	return func(path string, t *tally) {
		table := measure.Must(columnar.Open(context.Background(), path, &o))
		defer table.Close()
		for b, err := range table.Batches(context.Background(), columnar.Query{}) {
			measure.Check(err)
			for i := range b.Columns {
				switch v := &b.Columns[i]; v.Type.Kind {
				case column.Int32, column.Date:
					addNumbers(t, column.Values[int32](*v))
				case column.Int64, column.Timestamp:
					addNumbers(t, column.Values[int64](*v))
				case column.Float64:
					addNumbers(t, column.Values[float64](*v))
				default:
					t.add(v.Len, func(i int) int64 { return int64(len(v.Bytes(i))) })
				}
			}
		}
	}
}

// checksums holds the first sum of each table.
var checksums = map[string]int64{}

func checked(job, peer, table, path string, scan scanner) measure.Case {
	if measure.Selected(job, peer) {
		t := tally{sum: true}
		scan(path, &t)
		if first, ok := checksums[table]; ok && first != t.total {
			measure.Check(fmt.Errorf("%s: %s sums the values to %d, and another reader to %d", job, peer, t.total, first))
		}
		checksums[table] = t.total
	}
	return measure.Case{Peer: peer, Run: func() { scan(path, new(tally)) }}
}

func compare(job, table, path string) {
	cases := []measure.Case{
		checked(job, "parquet-go", table, path, scanParquetGo),
		checked(job, "arrow-go", table, path, scanArrowGo),
		checked(job, "colophon", table, path, colophon(columnar.Options{})),
	}
	if *native {
		cases = append(cases, arrowRS(path), python("pyarrow", path), python("Polars", path), python("DuckDB", path))
	}
	measure.Compare(job, cases...)
}

func main() {
	flag.Parse()
	defer measure.Finish()
	for _, codec := range []string{"none", "snappy", "zstd"} {
		compare("lineitem, "+codec, "lineitem", lineitem.Parquet(codec))
	}
	if path, ok := lineitem.Flights(); ok {
		compare("flights, zstd", "flights", path)
	}
	for _, codec := range []string{"none", "snappy", "zstd"} {
		job := "elapsed, " + codec
		one := checked(job, "one thread", "lineitem", lineitem.Parquet(codec), colophon(columnar.Options{}))
		two := one
		one.Wall = true
		two.Wall = true
		two.Threads = 2
		two.Peer = "two threads"
		measure.Compare(job, one, two)
	}
	ownFiles()
}

// ownFiles scans the table as Colophon writes it, plain and encrypted.
func ownFiles() {
	const job = "our own file, snappy"
	if !measure.Selected(job, "plain") && !measure.Selected(job, "GCM") {
		return
	}
	dir := measure.Must(os.MkdirTemp("", "scan"))
	defer os.RemoveAll(dir)
	keys := &columnar.Keys{Footer: []byte("0123456789abcdef")}
	plain := lineitem.Rewrite(dir+"/plain", 0, columnar.WriterOptions{})
	sealed := lineitem.Rewrite(dir+"/sealed", 0, columnar.WriterOptions{Encryption: &columnar.Encryption{Keys: keys}})
	runtime.GC()
	measure.Compare(job,
		checked(job, "plain", "lineitem", plain, colophon(columnar.Options{})),
		checked(job, "GCM", "lineitem", sealed, colophon(columnar.Options{Keys: keys})))
}
