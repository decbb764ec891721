package write_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/crypt"
	"github.com/colophon/colophon/internal/parquet/read"
	"github.com/colophon/colophon/internal/parquet/write"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/sys/version"
	"github.com/colophon/colophon/internal/testkit/rowtest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func schemaOf(t *testing.T, text string) column.Schema {
	t.Helper()
	s, err := columnar.ParseSchema(text)
	check(t, err)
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

func writeFile(t *testing.T, s column.Schema, o write.Options, batches ...*column.Batch) []byte {
	t.Helper()
	var file bytes.Buffer
	w, err := write.NewWriter(&file, s, o)
	check(t, err)
	for _, b := range batches {
		check(t, w.Write(b))
	}
	check(t, w.Close())
	return file.Bytes()
}

func open(t *testing.T, file []byte, keys *crypt.Keys) (*read.File, *format.Env) {
	t.Helper()
	env := &format.Env{Input: format.Bytes(file), Budget: memory.NewBudget(0)}
	f, err := read.Open(env, keys)
	check(t, err)
	return f, env
}

func footerOf(t *testing.T, file []byte) *parquet.FileMetaData {
	t.Helper()
	f, _ := open(t, file, nil)
	meta, err := f.Footer()
	check(t, err)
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
		check(t, compact.Unmarshal(file[c.ColumnIndexOffset.Value:][:c.ColumnIndexLength.Value], bounds))
	}
	if c.OffsetIndexOffset.Valid {
		offsets = new(parquet.OffsetIndex)
		check(t, compact.Unmarshal(file[c.OffsetIndexOffset.Value:][:c.OffsetIndexLength.Value], offsets))
	}
	return bounds, offsets
}

func readRows(t *testing.T, file []byte, keys *crypt.Keys, q columnar.Query) ([]byte, error) {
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
func wantRows(t *testing.T, file []byte, keys *crypt.Keys, s column.Schema, batches ...*column.Batch) {
	t.Helper()
	var want []byte
	for _, b := range batches {
		want = rowtest.Append(want, s, b)
	}
	got, err := readRows(t, file, keys, columnar.Query{})
	check(t, err)
	if !bytes.Equal(want, got) {
		t.Fatalf("the rows differ: %v\n%v", rowtest.Compare(want, got), s)
	}
	table, err := columnar.OpenSources(t.Context(), &columnar.Options{Keys: (*columnar.Keys)(keys)}, bytes.NewReader(file))
	check(t, err)
	defer table.Close()
	check(t, table.Verify(t.Context()))
}

// signedBy returns one of our files with another created_by.
func signedBy(file []byte, createdBy string) []byte {
	ours := version.CreatedBy()
	return bytes.Replace(file, []byte(ours), fmt.Appendf(nil, "%-*s", len(ours), createdBy), 1)
}
