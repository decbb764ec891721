package write

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
)

// RowCheck implements [format.Writer]. It tries out the few leaves that can refuse a value.
func (w *Writer) RowCheck() format.RowCheck {
	leaves := slices.DeleteFunc(slices.Clone(w.layout.leaves), func(l *leaf) bool { return !l.mayRefuse })
	if len(leaves) == 0 {
		return nil
	}
	t := new(trial)
	for _, l := range leaves {
		t.values = append(t.values, l.newValues())
	}
	return func(b *column.Batch, from int) (int, error) {
		for i, l := range leaves {
			if from == b.Len || t.store(l, t.values[i], b, from, b.Len) == nil {
				continue
			}
			for row := from; row < b.Len; row++ {
				if err := t.store(l, t.values[i], b, row, row+1); err != nil {
					return row, fault.InColumn(err, l.name())
				}
			}
		}
		return 0, nil
	}
}

// A trial is the memory for storing rows that are then thrown away.
type trial struct {
	levels
	scratch
	values []values
}

func (t *trial) store(l *leaf, dst values, b *column.Batch, from, to int) error {
	t.reps = t.reps[:0]
	t.defs = t.defs[:0]
	v, sel, err := l.shred(&t.levels, b, from, to, &t.scratch)
	if err != nil || sel.len() == 0 {
		return err
	}
	dst.truncate(0)
	return dst.add(v, sel)
}
