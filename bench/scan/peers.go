package main

import (
	"io"
	"os"
	"slices"

	arrowpq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/parquet-go/parquet-go"

	"github.com/colophon/colophon/bench/internal/measure"
)

// scanParquetGo takes each page's typed data, bypassing parquet.Value, and
// expands dictionary indexes of numbers by hand. Strings stay where they are, and
// coded ones stay coded, as they do in Colophon's batches.
func scanParquetGo(path string, t *tally) {
	in := measure.Must(os.Open(path))
	defer in.Close()
	f := measure.Must(parquet.OpenFile(in, measure.Must(in.Stat()).Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)))
	var b pageBuffers
	for _, group := range f.RowGroups() {
		for _, chunk := range group.ColumnChunks() {
			pages := chunk.Pages()
			for page, err := pages.ReadPage(); err != io.EOF; page, err = pages.ReadPage() {
				measure.Check(err)
				b.decode(chunk.Type().Kind(), page, t)
				parquet.Release(page)
			}
			measure.Check(pages.Close())
		}
	}
}

type pageBuffers struct {
	int32s  []int32
	int64s  []int64
	doubles []float64
}

func (b *pageBuffers) decode(kind parquet.Kind, page parquet.Page, t *tally) {
	data := page.Data()
	var indexes []int32
	if dict := page.Dictionary(); dict != nil {
		indexes, data = data.Int32(), dict.Page().Data()
	}
	switch kind {
	case parquet.Int32:
		addNumbers(t, gather(&b.int32s, data.Int32(), indexes))
	case parquet.Int64:
		addNumbers(t, gather(&b.int64s, data.Int64(), indexes))
	case parquet.Double:
		addNumbers(t, gather(&b.doubles, data.Double(), indexes))
	case parquet.ByteArray:
		_, offsets := data.ByteArray()
		if indexes == nil {
			t.add(len(offsets)-1, func(i int) int64 { return int64(offsets[i+1] - offsets[i]) })
		} else {
			t.add(len(indexes), func(i int) int64 { return int64(offsets[indexes[i]+1] - offsets[indexes[i]]) })
		}
	}
}

func gather[T any](buffer *[]T, values []T, indexes []int32) []T {
	if indexes == nil {
		return values
	}
	out := slices.Grow((*buffer)[:0], len(indexes))[:len(indexes)]
	for i, j := range indexes {
		out[i] = values[j]
	}
	*buffer = out
	return out
}

// scanArrowGo reads page by page with ReadBatchInPage, which does not copy strings.
func scanArrowGo(path string, t *tally) {
	const n = 8192
	props := arrowpq.NewReaderProperties(nil)
	props.BufferedStreamEnabled = true
	f := measure.Must(file.OpenParquetFile(path, false, file.WithReadProps(props)))
	defer f.Close()
	levels := make([]int16, n)
	int32s := make([]int32, n)
	int64s := make([]int64, n)
	doubles := make([]float64, n)
	strings := make([]arrowpq.ByteArray, n)
	count := func(_ int64, values int, err error) int { return measure.Must(values, err) }
	for g := range f.NumRowGroups() {
		group := f.RowGroup(g)
		for c := range group.NumColumns() {
			r := measure.Must(group.Column(c))
			for r.HasNext() {
				switch r := r.(type) {
				case *file.Int32ColumnChunkReader:
					addNumbers(t, int32s[:count(r.ReadBatchInPage(n, int32s, levels, nil))])
				case *file.Int64ColumnChunkReader:
					addNumbers(t, int64s[:count(r.ReadBatchInPage(n, int64s, levels, nil))])
				case *file.Float64ColumnChunkReader:
					addNumbers(t, doubles[:count(r.ReadBatchInPage(n, doubles, levels, nil))])
				case *file.ByteArrayColumnChunkReader:
					t.add(count(r.ReadBatchInPage(n, strings, levels, nil)), func(i int) int64 { return int64(len(strings[i])) })
				}
			}
			measure.Check(r.Err())
			measure.Check(r.Close())
		}
	}
}
