package main

import (
	"iter"
	"slices"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/table/metadata"
)

// withGeometries gives the geometry type to the binary columns that GeoParquet's metadata
// describes, which is how its version 1 stores them. Only a printed table shows a difference.
func withGeometries(t *columnar.Table, s column.Schema, batches iter.Seq2[*column.Batch, error]) (column.Schema, iter.Seq2[*column.Batch, error]) {
	var retyped []int
	// Each file has its own bounding box, so the table's common pairs would lack the description.
	if files := filesOf(t).Files; len(files) > 0 && files[0].Stored != nil {
		retyped = metadata.WKBColumns(files[0].Stored, s)
	}
	if len(retyped) == 0 {
		return s, batches
	}
	s.Fields = slices.Clone(s.Fields)
	for _, c := range retyped {
		s.Fields[c].Type = column.Type{Kind: column.Geometry}
	}
	return s, func(yield func(*column.Batch, error) bool) {
		batches(func(b *column.Batch, err error) bool {
			if err != nil {
				return yield(nil, err)
			}
			view := &column.Batch{Len: b.Len, Columns: slices.Clone(b.Columns)}
			for _, c := range retyped {
				view.Columns[c].Type = &s.Fields[c].Type
			}
			return yield(view, nil)
		})
	}
}
