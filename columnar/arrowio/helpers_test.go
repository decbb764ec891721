package arrowio_test

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/arrowio"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

func newReader(t testing.TB, table *columnar.Table, q columnar.Query) array.RecordReader {
	t.Helper()
	r, err := arrowio.NewReader(t.Context(), table, q)
	must.Succeed(t, err)
	return r
}

// retainAll returns the query's records up to the first error, after their reader is gone.
func retainAll(t testing.TB, table *columnar.Table, q columnar.Query) (records []arrow.RecordBatch, err error) {
	t.Helper()
	r := newReader(t, table, q)
	defer r.Release()
	for r.Next() {
		r.RecordBatch().Retain()
		records = append(records, r.RecordBatch())
	}
	return records, r.Err()
}

// tableOf returns a table in memory, of what write gives its writer.
func tableOf(t testing.TB, s column.Schema, o *columnar.WriterOptions, write func(*columnar.Writer)) *columnar.Table {
	t.Helper()
	var file bytes.Buffer
	w := must.Get(columnar.NewWriter(&file, s, o))
	write(w)
	must.Succeed(t, w.Close())
	return must.Get(columnar.OpenSources(t.Context(), nil, bytes.NewReader(file.Bytes())))
}

// jsonTable returns a table that has a row group for each text of JSON Lines.
func jsonTable(t testing.TB, schema string, groups ...string) *columnar.Table {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.parquet")
	tabletest.WriteJSON(t, path, schema, groups...)
	return tabletest.Open(t, path, nil)
}

// recordOf returns a record whose one column is named c.
func recordOf(a arrow.Array) arrow.RecordBatch {
	s := arrow.NewSchema([]arrow.Field{{Name: "c", Type: a.DataType(), Nullable: true}}, nil)
	return array.NewRecordBatch(s, []arrow.Array{a}, int64(a.Len()))
}

// described returns the pairs that say that a table's column c has that type.
func described(t arrow.DataType) *columnar.WriterOptions {
	_, pairs, err := arrowio.Schema(arrow.NewSchema([]arrow.Field{{Name: "c", Type: t, Nullable: true}}, nil))
	return &columnar.WriterOptions{Metadata: must.Get(pairs, err)}
}
