package columnar

import (
	"context"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// WriteQuery is [Writer.WriteTable] for the rows and columns that q chooses. The writer has the
// columns that [Table.Select] gives for q.Columns. No row group is copied.
//
// What the choice would make false is dropped from the metadata, such as GeoParquet's box
// and a pandas index that is left out or is only a range.
func (w *Writer) WriteQuery(ctx context.Context, t *Table, q Query) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.drain() != nil {
		return w.err
	}
	return w.fail(w.writeQuery(ctx, t, q))
}

func (w *Writer) writeQuery(ctx context.Context, t *Table, q Query) error {
	chosen, err := t.Select(q.Columns)
	if err != nil {
		return err
	}
	if !slices.EqualFunc(chosen.Fields, w.schema.Fields, func(a, b column.Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) }) {
		return fault.Schema("the query's columns are not the writer's; Table.Select gives them")
	}
	data, err := t.data().Loaded(ctx)
	if err != nil {
		return err
	}
	if err := w.adoptUnits(data.Timed()); err != nil {
		return err
	}
	if err := w.checkUnits(data.Timed()); err != nil {
		return err
	}
	w.metadata.Reach(w.written)
	w.metadata.Choose(q.Where.cond != nil || q.Where.keepsNone || q.Offset > 0 || q.Limit > 0 || q.Splits != nil, q.Columns != nil)
	for _, f := range data.Files {
		if err := w.admit(ctx, data, f); err != nil {
			return fault.InFile(err, f.Name())
		}
	}
	if out, ok := w.out.(format.Rewriter); ok && w.sorter == nil && len(data.Files) > 0 {
		out.Resemble(data.Files[0].Faithful())
	}
	return w.takeAll(ctx, t, q)
}

// checkUnits refuses durations of another unit than the writer's.
func (w *Writer) checkUnits(s column.Schema) error {
	theirs := colpath.Index(s)
	for n := range colpath.Walk(w.schema) {
		twin, ok := theirs[n.Key]
		if ok && vec.DurationOf(&twin.Type) != 0 && vec.DurationOf(&twin.Type) != vec.DurationOf(&n.Type) {
			return fault.InColumn(fault.Schema("the table has %v, and the writer %v", vec.DurationOf(&twin.Type), vec.DurationOf(&n.Type)), n.Path)
		}
	}
	return nil
}

// takeAll decodes and writes the rows of a query.
func (w *Writer) takeAll(ctx context.Context, t *Table, q Query) error {
	for b, err := range w.checked(ctx, t, q, w.written) {
		if err == nil {
			err = w.take(b)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
