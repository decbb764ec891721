// Package lineitem provides the benchmark table: 3 million seeded rows shaped
// like TPC-H lineitem, written by pyarrow.
package lineitem

import (
	_ "embed"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/colophon/colophon/bench/internal/measure"
)

//go:embed make_lineitem.py
var script string

var dir = flag.String("data", filepath.Join(os.TempDir(), "colophon-bench"), "`folder` that keeps the benchmark files between runs")

// Dir returns the folder of benchmark files. The first run fills it, which
// needs python3 with pyarrow and numpy.
func Dir() string {
	if _, err := os.Stat(filepath.Join(*dir, "lineitem-1m.csv")); err != nil {
		cmd := exec.Command("python3", "-", *dir)
		cmd.Stdin, cmd.Stderr = strings.NewReader(script), os.Stderr
		measure.Check(cmd.Run())
	}
	return *dir
}

// Parquet returns the table's path under the codec none, snappy or zstd.
func Parquet(codec string) string { return filepath.Join(Dir(), "lineitem."+codec+".parquet") }

// CSV returns the path of the first million rows as text.
func CSV() string { return filepath.Join(Dir(), "lineitem-1m.csv") }

// Flights returns the path of flights-3m.parquet, from the npm package
// vega-datasets, and whether it has been put in the folder.
func Flights() (string, bool) {
	path := filepath.Join(Dir(), "flights-3m.parquet")
	_, err := os.Stat(path)
	return path, err == nil
}

// A Row is one row of the table. The dict tags are for parquet-go, which builds
// no dictionary unless asked to; Colophon chooses its own encodings.
type Row struct {
	OrderKey      int64   `parquet:"l_orderkey"`
	PartKey       int64   `parquet:"l_partkey"`
	SuppKey       int64   `parquet:"l_suppkey,dict"`
	LineNumber    int32   `parquet:"l_linenumber,dict"`
	Quantity      float64 `parquet:"l_quantity,dict"`
	ExtendedPrice float64 `parquet:"l_extendedprice"`
	Discount      float64 `parquet:"l_discount,dict"`
	Tax           float64 `parquet:"l_tax,dict"`
	ReturnFlag    string  `parquet:"l_returnflag,dict"`
	LineStatus    string  `parquet:"l_linestatus,dict"`
	ShipDate      int32   `parquet:"l_shipdate,date,dict"`
	CommitDate    int32   `parquet:"l_commitdate,date,dict"`
	ReceiptDate   int32   `parquet:"l_receiptdate,date,dict"`
	ShipInstruct  string  `parquet:"l_shipinstruct,dict"`
	ShipMode      string  `parquet:"l_shipmode,dict"`
	Comment       string  `parquet:"l_comment"`
}
