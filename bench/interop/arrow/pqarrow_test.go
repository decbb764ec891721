package arrow

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/colophon/colophon/internal/testkit/must"
)

// TestPqarrowReadsTheSameValues compares the columns to which pqarrow gives pyarrow's types, in
// the files that Arrow's own libraries wrote.
func TestPqarrowReadsTheSameValues(t *testing.T) {
	compared := 0
	for _, path := range corpus(t) {
		name := filepath.Base(path)
		if !strings.HasPrefix(name, "pyarrow_") && !strings.HasPrefix(name, "arrow-go_") {
			continue
		}
		theirs, err := readWithPqarrow(t, path)
		if err != nil {
			t.Logf("%s: pqarrow: %v", name, err)
			continue
		}
		var records []arrow.RecordBatch
		r := read(t, path)
		for r.Next() {
			r.RecordBatch().Retain()
			records = append(records, r.RecordBatch())
		}
		must.Succeed(t, r.Err())
		ours := array.NewTableFromRecords(r.Schema(), records)
		for i, f := range ours.Schema().Fields() {
			if !arrow.TypeEqual(f.Type, theirs.Column(i).DataType()) {
				continue
			}
			compared++
			got, want := ours.Column(i).Data(), theirs.Column(i).Data()
			if !array.ChunkedEqual(got, want) && !slices.Equal(texts(got), texts(want)) {
				t.Errorf("%s: the column %s is\n%.500v\nand not\n%.500v", name, f.Name, fmt.Sprint(texts(got)), fmt.Sprint(texts(want)))
			}
		}
	}
	if compared < 500 {
		t.Errorf("only %d columns were compared", compared)
	}
}

// texts lets NaN equal itself.
func texts(c *arrow.Chunked) (all []string) {
	for _, a := range c.Chunks() {
		for i := range int64(a.Len()) {
			all = append(all, array.NewSlice(a, i, i+1).String())
		}
	}
	return all
}

func readWithPqarrow(t *testing.T, path string) (arrow.Table, error) {
	f, err := file.OpenParquetFile(path, false)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	r, err := pqarrow.NewFileReader(f, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
	if err != nil {
		return nil, err
	}
	return r.ReadTable(t.Context())
}
