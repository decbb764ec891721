package arrowio

import (
	"math"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
	stored "github.com/colophon/colophon/internal/vec/arrow"
	"github.com/colophon/colophon/internal/vec/colpath"
)

func TestLayoutsThatAgreeAreSharedBothWays(t *testing.T) {
	s := tabletest.Schema(t, "text: string, numbers: list<float64>")
	b := column.NewBatch(s)
	b.Len = 1
	b.Columns[0].AppendString("shared")
	column.Append(&b.Columns[1].Children[0], 1.5)
	b.Columns[1].AppendNested()
	text, offset, number := &b.Columns[0].Data[0], &b.Columns[0].Offsets[0], &column.Values[float64](b.Columns[1].Children[0])[0]

	e := must.Get(newExporter(s, new(stored.Schema), nil))
	rec := must.Get(e.record(b, math.MaxInt32, nil))
	texts, numbers := rec.Column(0).(*array.String), rec.Column(1).(*array.List).ListValues().(*array.Float64)
	if &texts.ValueBytes()[0] != text || &texts.ValueOffsets()[0] != offset || &numbers.Float64Values()[0] != number {
		t.Error("the record has a copy")
	}

	back := column.NewBatch(s)
	for i := range back.Columns {
		must.Succeed(t, importArray(&back.Columns[i], colpath.Root(s).Child(i), rec.Column(i).Data(), slots{n: 1}))
	}
	if &back.Columns[0].Data[0] != text || &back.Columns[0].Offsets[0] != offset || &column.Values[float64](back.Columns[1].Children[0])[0] != number {
		t.Error("the batch has a copy")
	}
}
