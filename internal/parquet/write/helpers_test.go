package write_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/read"
	"github.com/colophon/colophon/internal/parquet/write"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/sys/version"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/rowtest"
)

func schemaOf(t *testing.T, text string) column.Schema {
	t.Helper()
	s, err := columnar.ParseSchema(text)
	must.Succeed(t, err)
	return s
}

// batchOf returns n rows, to which add appends one by one.
func batchOf(s column.Schema, n int, add func(columns []column.Vector, row int)) *column.Batch {
	b := column.NewBatch(s)
	for ; b.Len < n; b.Len++ {
		add(b.Columns, b.Len)
	}
	return b
}

func writeFile(t *testing.T, s column.Schema, o format.WriteOptions, batches ...*column.Batch) []byte {
	t.Helper()
	var file bytes.Buffer
	w, err := write.NewWriter(&file, s, o)
	must.Succeed(t, err)
	for _, b := range batches {
		must.Succeed(t, w.Write(b))
	}
	must.Succeed(t, w.Close())
	return file.Bytes()
}

func open(t *testing.T, file []byte, keys *format.Keys) (*read.File, *format.Env) {
	t.Helper()
	env := &format.Env{Input: input(t, file), Budget: memory.NewBudget(0)}
	f, err := read.Open(env, keys)
	must.Succeed(t, err)
	return f, env
}

func footerOf(t *testing.T, file []byte) *parquet.FileMetaData {
	t.Helper()
	f, _ := open(t, file, nil)
	meta, err := f.Footer()
	must.Succeed(t, err)
	return meta
}

func firstChunk(t *testing.T, file []byte) *parquet.ColumnChunk {
	t.Helper()
	return &footerOf(t, file).RowGroups[0].Columns[0]
}

// indexesOf returns nil for an index that the chunk lacks.
func indexesOf(t *testing.T, file []byte, c *parquet.ColumnChunk) (bounds *parquet.ColumnIndex, offsets *parquet.OffsetIndex) {
	t.Helper()
	if c.ColumnIndexOffset.Valid {
		bounds = new(parquet.ColumnIndex)
		must.Succeed(t, compact.Unmarshal(file[c.ColumnIndexOffset.Value:][:c.ColumnIndexLength.Value], bounds))
	}
	if c.OffsetIndexOffset.Valid {
		offsets = new(parquet.OffsetIndex)
		must.Succeed(t, compact.Unmarshal(file[c.OffsetIndexOffset.Value:][:c.OffsetIndexLength.Value], offsets))
	}
	return bounds, offsets
}

func readRows(t *testing.T, file []byte, keys *format.Keys, q columnar.Query) ([]byte, error) {
	table, err := columnar.OpenSources(t.Context(), &columnar.Options{Keys: (*columnar.Keys)(keys), Concurrency: 1}, bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	defer table.Close()
	s, err := table.Select(q.Columns)
	if err != nil {
		return nil, err
	}
	return rowtest.Render(s, table.Batches(t.Context(), q))
}

// wantRows checks the file's rows, and its bounds, counts and indexes against them.
func wantRows(t *testing.T, file []byte, keys *format.Keys, s column.Schema, batches ...*column.Batch) {
	t.Helper()
	var want []byte
	for _, b := range batches {
		want = rowtest.Append(want, s, b)
	}
	got, err := readRows(t, file, keys, columnar.Query{})
	must.Succeed(t, err)
	if !bytes.Equal(want, got) {
		t.Fatalf("the rows differ: %v\n%v", rowtest.Compare(want, got), s)
	}
	table, err := columnar.OpenSources(t.Context(), &columnar.Options{Keys: (*columnar.Keys)(keys)}, bytes.NewReader(file))
	must.Succeed(t, err)
	defer table.Close()
	must.Succeed(t, table.Verify(t.Context()))
}

// signedBy returns one of our files with another created_by.
func signedBy(file []byte, createdBy string) []byte {
	ours := version.CreatedBy("")
	return bytes.Replace(file, []byte(ours), fmt.Appendf(nil, "%-*s", len(ours), createdBy), 1)
}

func input(t *testing.T, file []byte) format.Input {
	return &fetch.Direct{Ctx: t.Context(), Source: bytes.NewReader(file), Counters: new(fetch.Counters)}
}
