package main

import (
	"context"

	"github.com/colophon/colophon/bench/internal/measure"
	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// scan opens a table and passes its batches to visit, in order.
func scan(path string, visit func(*column.Batch)) column.Schema {
	table := measure.Must(columnar.Open(context.Background(), path, nil))
	defer table.Close()
	for b, err := range table.Batches(context.Background(), columnar.Query{}) {
		measure.Check(err)
		visit(b)
	}
	return table.Schema()
}

// countValues returns the number of the leaves' values that are not null.
func countValues(vectors []column.Vector) (n int64) {
	for i := range vectors {
		if v := &vectors[i]; len(v.Children) > 0 {
			n += countValues(v.Children)
		} else {
			n += int64(v.Len - vec.NullCount(v))
		}
	}
	return n
}

// A loaded table is in memory as the peers have theirs: without dictionaries, and
// knowing nothing of its files.
type loaded struct {
	schema  column.Schema
	batches []*column.Batch
}

func load(path string) *loaded {
	const batchRows = 8192
	l := &loaded{schema: scan(path, func(*column.Batch) {})}
	l.schema = measure.Must(columnar.ParseSchema(l.schema.String()))
	scan(path, func(b *column.Batch) {
		if len(l.batches) == 0 || l.batches[len(l.batches)-1].Len >= batchRows {
			l.batches = append(l.batches, column.NewBatch(l.schema))
		}
		last := l.batches[len(l.batches)-1]
		for i := range b.Columns {
			vec.AppendRange(&last.Columns[i], &b.Columns[i], 0, b.Len, vec.Own)
		}
		last.Len += b.Len
	})
	return l
}

// A counter is a writer that keeps only the number of bytes.
type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

var codecs = map[string]columnar.Compression{"snappy": columnar.Snappy, "zstd": columnar.Zstd, "gzip": columnar.Gzip, "lz4": columnar.LZ4}

// write returns the size of the file.
func (l *loaded) write(codec string) int64 {
	var size counter
	w := measure.Must(columnar.NewWriter(&size, l.schema, &columnar.WriterOptions{Compression: codecs[codec]}))
	for _, b := range l.batches {
		measure.Check(w.WriteBatch(b))
	}
	measure.Check(w.Close())
	return int64(size)
}
