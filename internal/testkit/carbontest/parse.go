package carbontest

import (
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/text"
	"github.com/colophon/colophon/internal/text/ingest"
	"github.com/colophon/colophon/internal/vec"
)

// Parse returns the table that schema text and JSON Lines describe.
func Parse(t testing.TB, schema, lines string) *Table {
	t.Helper()
	s, err := text.ParseSchema(schema)
	if err != nil {
		t.Fatal(err)
	}
	table := &Table{Schema: s, Rows: column.NewBatch(s)}
	in := ingest.InputOf("", ingest.JSON, strings.NewReader(lines))
	for b, err := range ingest.Given(s, ingest.Options{Concurrency: 1}).Batches(t.Context(), in) {
		if err != nil {
			t.Fatal(err)
		}
		table.Append(b)
	}
	return table
}

// Append copies the rows of b to the end of the table.
func (t *Table) Append(b *column.Batch) {
	for i := range b.Columns {
		vec.AppendRange(&t.Rows.Columns[i], &b.Columns[i], 0, b.Len, vec.Own)
	}
	t.Rows.Len += b.Len
}
