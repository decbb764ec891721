package arrowio

import (
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// An exporter makes records of one scan's batches. It is safe for concurrent use.
type exporter struct {
	schema  *arrow.Schema
	columns []*node
	leases  []sync.Pool // for each column
	rowRoom int64       // the most that one row may expand to
}

// errTooLarge says that fewer rows at a time may succeed.
var errTooLarge = fault.Limit("the row is too large for the memory limit or for an Arrow array")

// prepare makes a batch's record on one of the scan's workers. It leaves a batch that fails to
// deliver, which finds the rows that are good.
func (e *exporter) prepare(_ int, b *scan.Batch) {
	b.Prepared, _ = e.record(&b.Batch, b.Room, b.Exchange)
}

// deliver gives away the records of a prepared batch.
func (e *exporter) deliver(b *scan.Batch, send func(arrow.RecordBatch) error) error {
	rec, ok := b.Prepared.(arrow.RecordBatch)
	b.Prepared = nil
	if ok {
		return send(rec)
	}
	return e.deliverRange(b, 0, b.Len, send)
}

// deliverRange halves some rows of b until they make a record, or are one row that cannot.
func (e *exporter) deliverRange(b *scan.Batch, from, to int, send func(arrow.RecordBatch) error) error {
	part := &column.Batch{Len: to - from, Columns: make([]column.Vector, len(b.Columns))}
	for c := range part.Columns {
		part.Columns[c].Reset(b.Columns[c].Type)
		vec.AppendRange(&part.Columns[c], &b.Columns[c], from, to, vec.Share)
	}
	room := b.Room
	if part.Len == 1 {
		room = e.rowRoom
	}
	rec, err := e.record(part, room, nil)
	switch {
	case err == nil:
		return send(rec)
	case part.Len == 1:
		file, row := b.Locate(from)
		return fault.InFile(fault.AtRow(err, row), file)
	}
	middle := from + part.Len/2
	if err := e.deliverRange(b, from, middle, send); err != nil {
		return err
	}
	return e.deliverRange(b, middle, to, send)
}

// record returns b as a record that shares its memory, and has up to room bytes more for what
// dictionary codes and nulls expand to. If it succeeds, it takes that memory from b's owner by
// exchange, which is nil if b has no other use.
func (e *exporter) record(b *column.Batch, room int64, exchange func(int, *column.Vector)) (arrow.RecordBatch, error) {
	arrays := make([]arrow.Array, 0, len(e.columns))
	leases := make([]*lease, 0, len(e.columns))
	defer func() {
		for _, a := range arrays {
			a.Release()
		}
		for _, l := range leases {
			l.release()
		}
	}()
	for c, n := range e.columns {
		l := newLease(&e.leases[c], room)
		leases = append(leases, l)
		data, err := n.export(&b.Columns[c], l)
		if err != nil {
			return nil, err
		}
		arrays = append(arrays, array.MakeFromData(data))
		data.Release()
		room = l.room
	}
	for c, l := range leases {
		if l.borrows && exchange != nil {
			reserve(&l.vector, &b.Columns[c], false)
			exchange(c, &l.vector)
		}
	}
	return array.NewRecordBatch(e.schema, arrays, int64(b.Len)), nil
}
