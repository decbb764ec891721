package main

import (
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/colophon/colophon/bench/internal/measure"
)

// scanParquetGo takes each page's typed data, bypassing parquet.Value, and expands
// dictionary indexes of numbers by hand. Bytes stay where they are, and coded ones stay
// coded. It does less than the others: levels stay levels, and nulls get no slots. It
// returns the number of values that are not null.
func scanParquetGo(path string) (values int64) {
	files, _ := filepath.Glob(filepath.Join(path, "*"))
	if files == nil {
		files = []string{path}
	}
	var b pageBuffers
	for _, file := range files {
		in := measure.Must(os.Open(file))
		f := measure.Must(parquet.OpenFile(in, measure.Must(in.Stat()).Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)))
		for _, group := range f.RowGroups() {
			for _, chunk := range group.ColumnChunks() {
				values += b.scan(chunk)
			}
		}
		measure.Check(in.Close())
	}
	return values
}

type pageBuffers struct {
	int32s  []int32
	int64s  []int64
	floats  []float32
	doubles []float64
}

func (b *pageBuffers) scan(chunk parquet.ColumnChunk) (values int64) {
	pages := chunk.Pages()
	for page, err := pages.ReadPage(); err != io.EOF; page, err = pages.ReadPage() {
		measure.Check(err)
		if dict := page.Dictionary(); dict != nil {
			b.expand(dict, page)
		}
		values += page.NumValues() - page.NumNulls()
		parquet.Release(page)
	}
	measure.Check(pages.Close())
	return values
}

func (b *pageBuffers) expand(dict parquet.Dictionary, page parquet.Page) {
	codes, entries := page.Data(), dict.Page().Data()
	switch dict.Type().Kind() {
	case parquet.Int32:
		gather(&b.int32s, entries.Int32(), codes.Int32())
	case parquet.Int64:
		gather(&b.int64s, entries.Int64(), codes.Int32())
	case parquet.Float:
		gather(&b.floats, entries.Float(), codes.Int32())
	case parquet.Double:
		gather(&b.doubles, entries.Double(), codes.Int32())
	}
}

func gather[T any](buffer *[]T, values []T, indexes []int32) {
	out := slices.Grow((*buffer)[:0], len(indexes))[:len(indexes)]
	for i, j := range indexes {
		out[i] = values[j]
	}
	*buffer = out
}
