// Package tabletest writes and reads small tables for tests, through the public API.
package tabletest

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/text/ingest"
	"github.com/colophon/colophon/internal/vec"
)

// Schema parses schema text.
func Schema(t testing.TB, text string) column.Schema {
	t.Helper()
	s, err := columnar.ParseSchema(text)
	must.Succeed(t, err)
	return s
}

func create(t testing.TB, path string, s column.Schema, o *columnar.WriterOptions) *columnar.Writer {
	t.Helper()
	must.Succeed(t, os.MkdirAll(filepath.Dir(path), 0o777))
	w, err := columnar.Create(path, s, o)
	must.Succeed(t, err)
	t.Cleanup(w.Abort)
	return w
}

// WriteJSON writes a Parquet file with a row group for each text of JSON Lines.
func WriteJSON(t testing.TB, path, schema string, groups ...string) {
	t.Helper()
	plan := ingest.Given(Schema(t, schema), ingest.Options{Concurrency: 1, ChunkBytes: 4 << 10})
	w := create(t, path, plan.Schema, nil)
	for _, rows := range groups {
		must.Succeed(t, plan.Copy(t.Context(), w.WriteBatch, ingest.InputOf("", ingest.JSON, strings.NewReader(rows))))
		must.Succeed(t, w.Flush())
	}
	must.Succeed(t, w.Close())
}

// Write writes b, and ends a group before each of the ascending rows in cuts.
func Write(t testing.TB, path string, s column.Schema, b *column.Batch, o *columnar.WriterOptions, cuts ...int) {
	t.Helper()
	w, start := create(t, path, s, o), 0
	for _, end := range append(slices.Clip(cuts), b.Len) {
		part := column.NewBatch(s)
		for i := range part.Columns {
			vec.AppendRange(&part.Columns[i], &b.Columns[i], start, end, vec.Own)
		}
		part.Len, start = end-start, end
		must.Succeed(t, w.WriteBatch(part))
		must.Succeed(t, w.Flush())
	}
	must.Succeed(t, w.Close())
}

// Open opens a table until the test ends.
func Open(t testing.TB, path string, o *columnar.Options) *columnar.Table {
	t.Helper()
	table, err := columnar.Open(t.Context(), path, o)
	must.Succeed(t, err)
	t.Cleanup(func() { table.Close() })
	return table
}

// Rows returns the query's rows as JSON Lines.
func Rows(t testing.TB, table *columnar.Table, q columnar.Query) string {
	t.Helper()
	s, err := table.Select(q.Columns)
	must.Succeed(t, err)
	rows, err := rowtest.Render(s, table.Batches(t.Context(), q))
	must.Succeed(t, err)
	return string(rows)
}

// Load returns all of a table as one batch.
func Load(t testing.TB, table *columnar.Table) *column.Batch {
	t.Helper()
	all := column.NewBatch(table.Schema())
	for b, err := range table.Batches(t.Context(), columnar.Query{}) {
		must.Succeed(t, err)
		for i := range b.Columns {
			vec.AppendRange(&all.Columns[i], &b.Columns[i], 0, b.Len, vec.Own)
		}
		all.Len += b.Len
	}
	return all
}

// RandomOptions returns options that suit s, with small pages and a random choice
// of the indexes that prune.
func RandomOptions(r *rand.Rand, s column.Schema, f columnar.Format) *columnar.WriterOptions {
	o := &columnar.WriterOptions{Format: f, PageBytes: 64 << r.IntN(9), Concurrency: 1, Lossy: f == columnar.CarbonData}
	o.Compression = []columnar.Compression{columnar.Snappy, columnar.Snappy, columnar.Zstd}[r.IntN(3)]
	sorted := r.IntN(2) == 0
	if f == columnar.Parquet {
		o.PageV2 = r.IntN(2) == 0
		o.DictionaryBytes = []int{0, 0, 100}[r.IntN(3)]
		o.Encodings = map[string]columnar.Encoding{}
	} else if o.PageBytes *= 4; sorted {
		o.RowGroupBytes = 1 << (10 + r.IntN(8))
	}
	var group []string
	for _, i := range r.Perm(len(s.Fields)) {
		name, t := s.Fields[i].Name, &s.Fields[i].Type
		if vec.Nested(t) || t.Kind == column.Null {
			continue
		}
		sorts := sorted && len(o.SortBy) < 3 && sortable(t.Kind, f)
		if sorts {
			o.SortBy = append(o.SortBy, name)
		}
		switch {
		case r.IntN(2) == 0:
		case f == columnar.CarbonData && sorts:
			o.Inverted = append(o.Inverted, name)
		case f == columnar.CarbonData:
			group = append(group, name)
		case t.Kind != column.Bool:
			o.Bloom = append(o.Bloom, name)
			o.Encodings[name] = []columnar.Encoding{0, columnar.Plain, columnar.Dictionary}[r.IntN(3)]
		}
	}
	if len(group) > 1 && r.IntN(2) == 0 {
		o.Groups = [][]string{group}
	}
	return o
}

func sortable(k column.Kind, f columnar.Format) bool {
	if f == columnar.Parquet {
		return k != column.Interval
	}
	return slices.Contains([]column.Kind{column.Bool, column.Int16, column.Int32, column.Int64, column.Date, column.Timestamp, column.String}, k)
}
