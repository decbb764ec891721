package fuzz

import (
	"bytes"
	"encoding/base64"
	"errors"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/write"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
	"github.com/colophon/colophon/internal/vec/arrow"
)

// FuzzMetadata merges files that describe their data in any way at all. What comes out
// has an Arrow schema of its columns.
func FuzzMetadata(f *testing.F) {
	const dir = "../cmd/colophon/testdata/"
	const geo = `{"primary_column":"n","columns":{"n":{"encoding":"WKB","geometry_types":["Point"],"bbox":[1,2,3,4]}}}`
	for i, name := range []string{"pandas-types-2", "pandas-ordered", "pandas-range"} {
		pairs := tabletest.Open(f, dir+name+".parquet", nil).Metadata()
		message, _ := base64.StdEncoding.DecodeString(pairs[arrow.Key])
		f.Add(message, pairs["pandas"], geo, i == 0)
	}
	other := tabletest.Open(f, dir+"pandas-types-3.parquet", nil)
	f.Fuzz(func(t *testing.T, message []byte, pandas, geo string, sorted bool) {
		given := map[string]string{arrow.Key: base64.StdEncoding.EncodeToString(message), "pandas": pandas, "geo": geo}
		var source bytes.Buffer
		var pairs []format.KeyValue
		for key, value := range given {
			pairs = append(pairs, format.KeyValue{Key: key, Value: value})
		}
		asGiven := func(format.Storage) ([]format.KeyValue, error) { return pairs, nil }
		p, err := write.NewWriter(&source, other.Schema(), format.WriteOptions{Metadata: asGiven})
		must.Succeed(t, err)
		must.Succeed(t, errors.Join(p.Write(tabletest.Load(t, other)), p.Close()))
		table, err := columnar.OpenSources(t.Context(), nil, bytes.NewReader(source.Bytes()))
		must.Succeed(t, err)

		var merged bytes.Buffer
		o := &columnar.WriterOptions{Metadata: given, Lossy: true}
		if sorted {
			o.SortBy = []string{"n"}
		}
		w, err := columnar.NewWriter(&merged, other.Schema(), o)
		must.Succeed(t, err)
		for _, in := range []*columnar.Table{table, table, other} {
			w.WriteTable(t.Context(), in)
		}
		must.Succeed(t, w.Close())
		table, err = columnar.OpenSources(t.Context(), nil, bytes.NewReader(merged.Bytes()))
		must.Succeed(t, err)
		if s, err := arrow.Decode(table.Metadata()[arrow.Key]); err != nil || len(s.Fields) != len(other.Schema().Fields) {
			t.Fatalf("%+v, %v", s, err)
		}
	})
}
