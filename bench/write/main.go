// Write times Parquet writers on the first million rows of the benchmark table
// and of the flights, from memory into memory, and gives the sizes of the files.
// Colophon has its default options. The peers have their fastest entry points,
// page indexes, and row groups of half a million rows; parquet-go is also told
// which columns suit a dictionary.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/colophon/colophon/bench/internal/lineitem"
	"github.com/colophon/colophon/bench/internal/measure"
	"github.com/colophon/colophon/columnar"
)

const (
	rows      = 1_000_000
	groupRows = 500_000
	batchRows = 8192
)

var perColumn = flag.Bool("columns", false, "add each column's bytes and encodings to the notes")

// A flight is a row of the flights, with tags for parquet-go.
type flight struct {
	Date        int64  `parquet:"date,optional,timestamp(microsecond:local),dict"`
	Delay       int64  `parquet:"delay,optional,dict"`
	Distance    int64  `parquet:"distance,optional,dict"`
	Origin      string `parquet:"origin,optional,dict"`
	Destination string `parquet:"destination,optional,dict"`
}

var codecs = map[string]columnar.Compression{"none": columnar.Uncompressed, "snappy": columnar.Snappy, "zstd": columnar.Zstd}

func main() {
	flag.Parse()
	defer measure.Finish()
	source := lineitem.Parquet("none")
	table := sync.OnceValue(func() *input { return load(source) })
	fromBatches[lineitem.Row]("lineitem", table)
	fromStructs(sync.OnceValue(func() []lineitem.Row { return loadRows(source) }))
	if path, ok := lineitem.Flights(); ok {
		fromBatches[flight]("flights", sync.OnceValue(func() *input { return load(path) }))
	}

	batches := func(o columnar.WriterOptions) func(io.Writer) {
		return func(w io.Writer) { table().writeColophon(w, o) }
	}
	gcm := &columnar.Encryption{Keys: &columnar.Keys{Footer: bytes.Repeat([]byte{1}, 32)}}
	measure.Compare("colophon, snappy, encryption",
		timed("plain", batches(columnar.WriterOptions{})), timed("AES-256-GCM", batches(columnar.WriterOptions{Encryption: gcm})))

	one, all := timed("one thread", batches(columnar.WriterOptions{})), timed("all threads", batches(columnar.WriterOptions{}))
	one.Wall = true
	all.Wall = true
	all.Threads = runtime.NumCPU()
	measure.Compare("colophon, snappy, elapsed time", one, all)
}

func fromBatches[T any](name string, table func() *input) {
	for _, codec := range []string{"snappy", "zstd", "none"} {
		measure.Compare(name+" batches, "+codec,
			timed("parquet-go", func(w io.Writer) { writeParquetGo[T](table(), w, codec) }),
			timed("arrow-go", func(w io.Writer) { table().writeArrowGo(w, codec) }),
			timed("colophon", func(w io.Writer) { table().writeColophon(w, columnar.WriterOptions{Compression: codecs[codec]}) }),
			timed("colophon, modern", func(w io.Writer) {
				table().writeColophon(w, columnar.WriterOptions{Compression: codecs[codec], Modern: true})
			}))
	}
}

func fromStructs(table func() []lineitem.Row) {
	for _, codec := range []string{"snappy", "zstd"} {
		measure.Compare("lineitem structs, "+codec,
			timed("parquet-go", func(dst io.Writer) {
				w := newParquetGo[lineitem.Row](dst, codec)
				for some := range slices.Chunk(table(), batchRows) {
					measure.Must(w.Write(some))
				}
				measure.Check(w.Close())
			}),
			timed("colophon", func(dst io.Writer) {
				schema := measure.Must(columnar.SchemaOf[lineitem.Row]())
				w := measure.Must(columnar.NewWriter(dst, schema, &columnar.WriterOptions{Compression: codecs[codec]}))
				for some := range slices.Chunk(table(), batchRows) {
					measure.Check(columnar.Write(w, some...))
				}
				measure.Check(w.Close())
			}))
	}
}

// timed returns a case whose note is the size of the file.
func timed(peer string, write func(io.Writer)) measure.Case {
	var out bytes.Buffer
	return measure.Case{
		Peer: peer,
		Run:  func() { out.Reset(); write(&out) },
		Note: func() string { return describe(out.Bytes()) },
	}
}

func describe(data []byte) string {
	note := fmt.Sprintf("%.2f MB", float64(len(data))/1e6)
	if bytes.HasSuffix(data, []byte("PARE")) {
		return note
	}
	meta := measure.Must(file.NewParquetReader(bytes.NewReader(data))).MetaData()
	if meta.NumRows != rows {
		measure.Check(fmt.Errorf("the file has %d rows, not %d", meta.NumRows, rows))
	}
	for i := 0; *perColumn && i < meta.NumColumns(); i++ {
		var size int64
		for _, group := range meta.RowGroups {
			size += group.Columns[i].MetaData.TotalCompressedSize
		}
		first := meta.RowGroups[0].Columns[i].MetaData
		note += fmt.Sprintf("<br>%s %d %v", first.PathInSchema[0], size, first.Encodings)
	}
	return note
}
