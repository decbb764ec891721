// Command rows times Go structs: reading them beside parquet-go, and writing
// them beside batches of the same rows, unsorted and sorted.
package main

import (
	"context"
	"errors"
	"flag"
	"io"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/colophon/colophon/bench/internal/lineitem"
	"github.com/colophon/colophon/bench/internal/measure"
	"github.com/colophon/colophon/columnar"
)

func main() {
	flag.Parse()
	defer measure.Finish()
	for _, codec := range []string{"snappy", "none"} {
		compareReads("read lineitem, "+codec, lineitem.Parquet(codec), sumLineitem)
	}
	if path, ok := lineitem.Flights(); ok {
		compareReads("read flights", path, sumFlight)
	}
	compareReads("read nested", nestedFile(), sumOrder)
	compareWrites()
}

func sumLineitem(r *lineitem.Row) int64 {
	return r.OrderKey + r.PartKey + r.SuppKey + int64(r.LineNumber+r.ShipDate+r.CommitDate+r.ReceiptDate) +
		int64(100*(r.Quantity+r.ExtendedPrice+r.Discount+r.Tax)) +
		sumText(r.ReturnFlag) + sumText(r.LineStatus) + sumText(r.ShipInstruct) + sumText(r.ShipMode) + sumText(r.Comment)
}

func sumText(s string) int64 {
	if s == "" {
		return 0
	}
	return int64(len(s)) + int64(s[len(s)-1])
}

// The flights file's columns are all optional, and hold no null.
type flight struct {
	Date        time.Time `parquet:"date,optional,timestamp(microsecond:local)"`
	Delay       int64     `parquet:"delay,optional"`
	Distance    int64     `parquet:"distance,optional"`
	Origin      string    `parquet:"origin,optional"`
	Destination string    `parquet:"destination,optional"`
}

func sumFlight(r *flight) int64 {
	return r.Date.Unix() + r.Delay + r.Distance + sumText(r.Origin) + sumText(r.Destination)
}

// compareReads checks that both libraries' rows have the same sum.
func compareReads[T any](job, path string, sum func(*T) int64) {
	var sums [2]int64
	results := measure.Compare(job,
		measure.Case{Peer: "parquet-go", Run: func() { sums[0] = readTheirs(path, sum) }},
		measure.Case{Peer: "colophon", Run: func() { sums[1] = readOurs(path, sum) }},
	)
	if len(results) == 2 && sums[0] != sums[1] {
		log.Panicf("%s: the sums differ: %d", job, sums)
	}
}

func readOurs[T any](path string, sum func(*T) int64) (total int64) {
	t := measure.Must(columnar.Open(context.Background(), path, nil))
	defer t.Close()
	row := new(T)
	var err error
	for *row, err = range columnar.Rows[T](context.Background(), t, columnar.Query{}) {
		measure.Check(err)
		total += sum(row)
	}
	return total
}

func readTheirs[T any](path string, sum func(*T) int64) (total int64) {
	f := measure.Must(os.Open(path))
	defer f.Close()
	r := parquet.NewGenericReader[T](f)
	defer r.Close()
	for rows := make([]T, 1024); ; {
		n, err := r.Read(rows)
		for i := range rows[:n] {
			total += sum(&rows[i])
		}
		if errors.Is(err, io.EOF) {
			return total
		}
		measure.Check(err)
	}
}

// An order is the lineitem rows of one key.
type order struct {
	Key   int64   `parquet:"key"`
	Note  *string `parquet:"note"`
	Items []item  `parquet:"items,list"`
}

type item struct {
	Part  int64   `parquet:"part"`
	Price float64 `parquet:"price"`
	Mode  string  `parquet:"mode,dict"`
}

func sumOrder(o *order) int64 {
	total := o.Key
	if o.Note != nil {
		total += sumText(*o.Note)
	}
	for _, i := range o.Items {
		total += i.Part + int64(100*i.Price) + sumText(i.Mode)
	}
	return total
}

// firstRows returns the first million rows of the table.
func firstRows() (rows []lineitem.Row) {
	t := measure.Must(columnar.Open(context.Background(), lineitem.Parquet("snappy"), nil))
	defer t.Close()
	for row, err := range columnar.Rows[lineitem.Row](context.Background(), t, columnar.Query{Limit: 1e6}) {
		measure.Check(err)
		rows = append(rows, row)
	}
	return rows
}

// orders returns those rows, grouped by their keys.
func orders() (all []order) {
	for _, r := range firstRows() {
		if len(all) == 0 || all[len(all)-1].Key != r.OrderKey {
			all = append(all, order{Key: r.OrderKey})
		}
		o := &all[len(all)-1]
		o.Items = append(o.Items, item{r.PartKey, r.ExtendedPrice, r.ShipMode})
		if r.ReturnFlag == "R" {
			o.Note = &r.Comment
		}
	}
	return all
}

// nestedFile has parquet-go write the orders, unless it has before.
func nestedFile() string {
	path := filepath.Join(lineitem.Dir(), "orders.parquet")
	if _, err := os.Stat(path); err == nil {
		return path
	}
	measure.Check(parquet.WriteFile(path+".tmp", orders(), snappy))
	measure.Check(os.Rename(path+".tmp", path))
	return path
}
