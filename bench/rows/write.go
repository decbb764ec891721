package main

import (
	"io"
	"math"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go"

	"github.com/colophon/colophon/bench/internal/lineitem"
	"github.com/colophon/colophon/bench/internal/measure"
	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/table/bind"
	"github.com/colophon/colophon/internal/vec"
)

var snappy = parquet.Compression(&parquet.Snappy)

func compareWrites() {
	schema := measure.Must(columnar.SchemaOf[lineitem.Row]())
	rows := sync.OnceValue(firstRows)
	batches := sync.OnceValue(func() []*column.Batch { return toBatches(schema, rows()) })
	ours := func(peer string, o columnar.WriterOptions, write func(*columnar.Writer)) measure.Case {
		return measure.Case{Peer: peer, Run: func() {
			w := measure.Must(columnar.NewWriter(io.Discard, schema, &o))
			write(w)
			measure.Check(w.Close())
		}}
	}
	all := func(w *columnar.Writer) { measure.Check(columnar.Write(w, rows()...)) }

	measure.Compare("write 1M rows",
		theirs(rows, math.MaxInt),
		ours("colophon, batches", columnar.WriterOptions{}, func(w *columnar.Writer) {
			for _, b := range batches() {
				measure.Check(w.WriteBatch(b))
			}
		}),
		ours("colophon, structs", columnar.WriterOptions{}, all),
	)
	compareCalls("write 1M rows, 1,000 a call", rows, 1000)
	compareCalls("write 1M rows, one a call", rows, 1)
	nested := sync.OnceValue(orders)
	compareCalls("write nested", nested, math.MaxInt)
	compareCalls("write nested, one a call", nested, 1)
	for _, by := range [][]string{{"l_partkey"}, {"l_shipmode", "l_comment"}} {
		var keys []parquet.SortingColumn
		for _, name := range by {
			keys = append(keys, parquet.Ascending(name))
		}
		measure.Compare("write 1M rows sorted by "+by[len(by)-1],
			measure.Case{Peer: "parquet-go, structs", Run: func() {
				w := parquet.NewSortingWriter[lineitem.Row](io.Discard, int64(len(rows())), snappy, parquet.SortingWriterConfig(parquet.SortingColumns(keys...)))
				for some := range slices.Chunk(rows(), 4096) {
					measure.Must(w.Write(some))
				}
				measure.Check(w.Close())
			}},
			ours("colophon, structs", columnar.WriterOptions{SortBy: by}, all),
			ours("colophon, spilling at 32 MiB", columnar.WriterOptions{SortBy: by, MemoryLimit: 32 << 20}, all),
		)
	}
}

// theirs has parquet-go write rows, that many a call.
func theirs[T any](rows func() []T, n int) measure.Case {
	return measure.Case{Peer: "parquet-go, structs", Run: func() {
		w := parquet.NewGenericWriter[T](io.Discard, snappy)
		for some := range slices.Chunk(rows(), n) {
			measure.Must(w.Write(some))
		}
		measure.Check(w.Close())
	}}
}

func compareCalls[T any](job string, rows func() []T, n int) {
	measure.Compare(job, theirs(rows, n), measure.Case{Peer: "colophon, structs", Run: func() {
		w := measure.Must(columnar.NewWriter(io.Discard, measure.Must(columnar.SchemaOf[T]()), nil))
		for some := range slices.Chunk(rows(), n) {
			measure.Check(columnar.Write(w, some...))
		}
		measure.Check(w.Close())
	}})
}

// toBatches returns the batches that Write makes of rows.
func toBatches(s column.Schema, rows []lineitem.Row) (batches []*column.Batch) {
	w := bind.NewCollector(s, bind.Options{Emit: func(b *column.Batch) error {
		own := column.NewBatch(s)
		for c := range own.Columns {
			vec.AppendRange(&own.Columns[c], &b.Columns[c], 0, b.Len, vec.Own)
		}
		own.Len, batches = b.Len, append(batches, own)
		return nil
	}})
	measure.Check(bind.Write(w, rows, 0))
	measure.Check(w.Flush())
	return batches
}
