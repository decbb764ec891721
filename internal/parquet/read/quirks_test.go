package read_test

import (
	"testing"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/engine/filter"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/testkit/must"
)

func TestWrongNullCountsOfKnownWriters(t *testing.T) {
	for _, c := range []struct {
		createdBy   string
		nullCount   int64
		where, want string
	}{
		{"Arrow2 - Native Rust implementation of Arrow", 0, "x is null", "null"},
		{"DuckDB", 2, "x is not null", `"a"`},
		// A later release is trusted, so the row group is skipped.
		{"DuckDB version v1.2.2 (build 7c039464e4)", 2, "x is not null", ""},
	} {
		aAndNull := dataPage(2, parquet.EncodingPlain, "02000000 0301  01000000 'a'").with(func(h *parquet.PageHeader) {
			h.DataPageHeader.DefinitionLevelEncoding = parquet.EncodingRLE
		})
		file := handmade{text(optional), 2, []page{aAndNull}, func(m *parquet.FileMetaData) {
			m.CreatedBy = compact.Some(c.createdBy)
			m.RowGroups[0].Columns[0].MetaData.Statistics = &parquet.Statistics{NullCount: compact.Some(c.nullCount)}
		}}
		got, err := values(t, file.bytes(), scan.Query{Where: must.Get(filter.Parse(c.where))})
		if err != nil || got != c.want {
			t.Errorf("%s, %s: got %q, %v; want %q", c.createdBy, c.where, got, err, c.want)
		}
	}
}
