package main

import (
	"io"
	"os"

	"github.com/parquet-go/parquet-go"

	"github.com/colophon/colophon/bench/internal/measure"
)

func openParquetGo(path string) (*parquet.File, io.Closer) {
	f := measure.Must(os.Open(path))
	return measure.Must(parquet.OpenFile(f, measure.Must(f.Stat()).Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))), f
}

// findParquetGo opens the file, finds key in the sorted first column by the
// statistics and the page index, and reads every column of the matching rows.
func findParquetGo(path string, key int64) (found int64) {
	f, closer := openParquetGo(path)
	defer closer.Close()
	for _, group := range f.RowGroups() {
		chunk := group.ColumnChunks()[0].(*parquet.FileColumnChunk)
		if low, high, _ := chunk.Bounds(); key < low.Int64() || key > high.Int64() {
			continue
		}
		index := measure.Must(chunk.ColumnIndex())
		page := parquet.Search(index, parquet.Int64Value(key), chunk.Type())
		if page == index.NumPages() {
			continue
		}
		values := make([]parquet.Value, 1024)
		row, count := matches(chunk, measure.Must(chunk.OffsetIndex()).FirstRowIndex(page), key, values)
		for _, chunk := range group.ColumnChunks()[1:] {
			measure.Must(chunk.OffsetIndex()) // loaded so that the seek uses it
			r := valuesFrom(chunk, row)
			for left := count; left > 0; {
				n, err := r.ReadValues(values[:left])
				left -= n
				if left > 0 {
					measure.Check(err)
				}
			}
			measure.Check(r.Close())
		}
		found += int64(count)
	}
	return found
}

// matches returns the first row from row on that has key, and how many do.
func matches(chunk parquet.ColumnChunk, row, key int64, values []parquet.Value) (first int64, count int) {
	r := valuesFrom(chunk, row)
	defer r.Close()
	for {
		n, err := r.ReadValues(values)
		for _, v := range values[:n] {
			if v.Int64() < key {
				row++
			} else if v.Int64() == key {
				count++
			}
		}
		if err == io.EOF || n > 0 && values[n-1].Int64() > key {
			return row, count
		}
		measure.Check(err)
	}
}

func valuesFrom(chunk parquet.ColumnChunk, row int64) parquet.ColumnChunkValueReader {
	r := parquet.NewColumnChunkValueReader(chunk)
	measure.Check(r.SeekToRow(row))
	return r
}
