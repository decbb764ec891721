package columnar_test

import (
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

func spoilFields(fields []column.Field) {
	for i := range fields {
		spoilFields(fields[i].Type.Fields)
		fields[i] = column.Field{}
	}
}

func spoilVector(v *column.Vector) {
	for i := range v.Children {
		spoilVector(&v.Children[i])
	}
	if v.Dict != nil {
		spoilVector(v.Dict)
	}
	if v.Type.Kind == column.Int64 {
		clear(column.Values[int64](*v))
	}
	clear(v.Valid)
	clear(v.Offsets)
	clear(v.Data)
	clear(v.Codes)
	*v.Type = column.Type{}
}

func TestClonesOutliveTheScanAndShareNothingWithIt(t *testing.T) {
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 17))
		s := randtable.Schema(r, randtable.Options{Depth: 2})
		all := randtable.Batch(r, s, 300, randtable.Options{})
		path := filepath.Join(t.TempDir(), "t.parquet")
		tabletest.Write(t, path, s, all, nil, 100, 200)
		table := tabletest.Open(t, path, nil)
		var kept []*column.Batch
		for b, err := range table.Batches(t.Context(), columnar.Query{}) {
			must.Succeed(t, err)
			spoiled := b.Clone()
			for i := range spoiled.Columns {
				spoilVector(&spoiled.Columns[i])
			}
			kept = append(kept, b.Clone())
		}
		must.Succeed(t, table.Close())
		var got []byte
		for _, b := range kept {
			got = rowtest.Append(got, s, b)
		}
		must.Succeed(t, rowtest.Compare(rowtest.Append(nil, s, all), got))
	}
}

func TestChangingASchemaLeavesTheTableAsItWas(t *testing.T) {
	const text = "id: int64, stops: list<struct<city: string>>"
	const row = `{"id":1,"stops":[{"city":"Oslo"}]}` + "\n"
	path := filepath.Join(t.TempDir(), "t.parquet")
	tabletest.WriteJSON(t, path, text, row)
	for _, declared := range []column.Schema{{}, tabletest.Schema(t, text)} {
		table := tabletest.Open(t, path, &columnar.Options{Schema: declared})
		spoilFields(declared.Fields)
		spoilFields(table.Schema().Fields)
		spoilFields(must.Get(table.Select(nil)).Fields)
		spoilFields(must.Get(table.Select([]string{"stops"})).Fields)
		table.Metadata()["added"] = "by the caller"
		if got := tabletest.Rows(t, table, columnar.Query{}); got != row || table.Metadata()["added"] != "" {
			t.Errorf("the table has %q and %v", got, table.Metadata())
		}
	}
}
