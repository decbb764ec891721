package write

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// RowCheck implements [format.Writer]. It gathers the rows into a page of its own, so the rules
// are those of Write. A long string that it admits makes its column a VARCHAR.
func (w *Writer) RowCheck() format.RowCheck {
	trial := &Writer{Options: w.Options}
	trial.Notice = nil
	_ = trial.plan(w.schema) // which has succeeded for w
	return func(b *column.Batch, from int) (int, error) {
		if row, err := w.checkSizes(b, from); err != nil {
			return row, err
		}
		trial.takeTypes(w)
		for i, t := range trial.fields {
			if !t.mayRefuse(&b.Columns[i], from) {
				continue
			}
			r := t.gather(&b.Columns[i], from, b.Len, w.Lossy)
			if r == nil && t.varies && longest(&t.values) > longStringBytes {
				w.fields[i].stored = carbondata.DataTypeVarchar
			}
			t.walk((*target).dropGathered)
			if r != nil {
				return r.slot, r.err
			}
		}
		return 0, nil
	}
}

func (w *Writer) checkSizes(b *column.Batch, from int) (int, error) {
	if w.checkSize(rowBytes(b, from, b.Len)) == nil {
		return 0, nil
	}
	for row := from; row < b.Len; row++ {
		if err := w.checkSize(rowBytes(b, row, row+1)); err != nil {
			return row, err
		}
	}
	return 0, nil
}

func (w *Writer) checkSize(row int64) error {
	if limit := min(maxRowBytes, w.MemoryLimit/2); row > limit {
		return fault.Limit("the row takes %d bytes, and the most under this memory limit is %d", row, limit)
	}
	return nil
}

// mayRefuse spares the copy of a top-level column whose slots, from one on, are plainly fine.
func (t *target) mayRefuse(v *column.Vector, from int) bool {
	if t.children != nil || t.typ.Kind == column.Date || t.typ.Kind == column.Timestamp {
		return true
	}
	if vec.StorageOf(v.Type) != vec.Bytes || t.typ.Kind == column.Decimal {
		return false
	}
	if v.Dict != nil && v.Dict.Len <= v.Len-from {
		v, from = v.Dict, 0
	}
	for i := from; i < v.Len; i++ {
		if value := v.Bytes(i); len(value) > longStringBytes || string(value) == encoding.NullMarker {
			return true
		}
	}
	return false
}

func (t *target) dropGathered() {
	t.counts = t.counts[:0]
	t.count = 0
	if t.children == nil {
		t.values.Reset(&t.typ)
	}
}
