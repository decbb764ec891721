package arrowio

import (
	"errors"
	"math"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// Write appends the rows of rec. It does not change rec, and is done with it when it returns.
//
// Fields go to columns by name, and a nullable column that has no field is null. A value of
// another type than its column's is cast exactly, even under Lossy, or with an error that matches
// [columnar.ErrSchema] and names the column and the row. A record that is refused adds no rows.
func Write(w *columnar.Writer, rec arrow.RecordBatch) error {
	if rec == nil {
		return fault.Schema("the record is nil")
	}
	if rec.NumRows() > math.MaxInt32 {
		return errTooMany
	}
	s := w.Schema()
	b, err := importRows(s, rec, int(rec.NumRows()))
	if errors.Is(err, columnar.ErrSchema) {
		return withRow(s, rec, w.NumRows())
	}
	if err != nil {
		return err
	}
	return w.WriteBatch(b)
}

// withRow returns the error of the shortest start of a record that is refused. If that has rows, the
// last is to blame. They are numbered from first.
func withRow(s column.Schema, rec arrow.RecordBatch, first int64) error {
	n := sort.Search(int(rec.NumRows()), func(n int) bool {
		_, err := importRows(s, rec, n)
		return err != nil
	})
	_, err := importRows(s, rec, n)
	if n == 0 {
		return err
	}
	return fault.AtRow(err, first+int64(n-1))
}

// importRows returns the first n rows of rec.
func importRows(s column.Schema, rec arrow.RecordBatch, n int) (*column.Batch, error) {
	b := column.NewBatch(s)
	b.Len = n
	arrays := make([]arrow.ArrayData, rec.NumCols())
	for i, a := range rec.Columns() {
		arrays[i] = a.Data()
	}
	return b, importMembers(b.Columns, colpath.Root(s), rec.Schema().Fields(), arrays, slots{n: n})
}

var (
	errTooMany   = fault.Limit("a column of one record may have less than 2 GiB of bytes or 2^31 values; write the record in slices")
	errMalformed = fault.Schema("the Arrow array is malformed: its lengths, offsets or indexes do not fit its buffers")
)

// importMembers fills the empty vectors of a struct's members, or of a batch.
func importMembers(members []column.Vector, parent colpath.Node, fields []arrow.Field, arrays []arrow.ArrayData, s slots) error {
	if len(fields) != len(arrays) {
		return errMalformed
	}
	byName := make(map[string]arrow.ArrayData, len(fields))
	for i, f := range fields {
		if byName[f.Name] != nil {
			return fault.InColumn(fault.Schema("two fields of the record have this name"), colpath.Append(parent.Path, f.Name))
		}
		byName[f.Name] = arrays[i]
	}
	for i := range members {
		n := parent.Child(i)
		data := byName[n.Name]
		delete(byName, n.Name)
		switch {
		case data != nil:
			if err := importArray(&members[i], n, data, s); err != nil {
				return fault.InColumn(err, n.Path)
			}
		case n.Nullable:
			appendNulls(&members[i], s.n)
		default:
			return fault.InColumn(fault.Schema("the record lacks this column, which is not nullable"), n.Path)
		}
	}
	for _, f := range fields {
		if byName[f.Name] != nil {
			return fault.InColumn(fault.Schema("the writer has no such column"), colpath.Append(parent.Path, f.Name))
		}
	}
	return nil
}

func appendNulls(v *column.Vector, n int) {
	for range n {
		v.AppendNull()
	}
}
