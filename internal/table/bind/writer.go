package bind

import (
	"math"
	"reflect"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// A batch is passed on when it reaches either of these.
const (
	batchRows  = 4096
	batchBytes = 4 << 20 // of strings and elements; and again of Go values
)

// A Writer collects values of T into batches. After an error it is of no more use.
type Writer[T any] struct {
	encoder
	add  adder
	emit func(*column.Batch) error

	run  []T // copies of the rows that are yet to be encoded
	refs []ref
	step int           // how many of them are encoded at a time
	root column.Vector // its children are the columns of batch

	batch *column.Batch
}

// NewWriter binds T to a schema. emit is lent each batch. If lossy, times and
// floats are rounded to fit their columns.
func NewWriter[T any](s column.Schema, lossy bool, emit func(*column.Batch) error) (*Writer[T], error) {
	t, root := reflect.TypeFor[T](), rootSite(s)
	w := &Writer[T]{encoder: encoder{lossy: lossy, room: batchBytes}, emit: emit, step: runLength(t)}
	var err error
	w.add, err = w.compile(t, root)
	if err != nil {
		return nil, err
	}
	w.run = make([]T, w.step)
	w.refs, w.run = appendElements(nil, reflect.ValueOf(w.run)), w.run[:0]
	w.root.Reset(&root.Type)
	w.batch = &column.Batch{Columns: w.root.Children}
	return w, nil
}

// Write takes rows, and keeps nothing that they could change. An error numbers
// them from first.
func (w *Writer[T]) Write(rows []T, first int64) error {
	for len(rows) > 0 {
		waiting := len(w.run)
		n := copy(w.run[waiting:cap(w.run)], rows)
		w.run, rows = w.run[:waiting+n], rows[n:]
		if w.eager || len(w.run) == cap(w.run) {
			if err := w.encode(first - int64(waiting)); err != nil {
				return err
			}
		}
		first += int64(n)
	}
	return nil
}

// Flush emits the pending rows. next is the number of the row after them.
func (w *Writer[T]) Flush(next int64) error {
	if err := w.encode(next - int64(len(w.run))); err != nil {
		return err
	}
	return w.pass()
}

// encode moves the run, whose first row has that number, into the batch.
func (w *Writer[T]) encode(first int64) error {
	mostRows := min(batchRows, int(batchBytes/(reflect.TypeFor[T]().Size()+1)))
	for done := 0; done < len(w.run); {
		before := w.root.Len
		room := w.room
		n := min(w.step, len(w.run)-done)
		m := w.add(&w.root, cells{refs: w.refs[done : done+n]}, nil)
		switch {
		case m == nil:
			done += n
			if room-w.room < batchBytes/4 {
				w.step = min(2*w.step, cap(w.run))
			}
			if w.root.Len < mostRows && room <= batchBytes {
				continue
			}
		case m.err != errFull:
			return fault.AtRow(m.err, first+int64(done+m.slot-before))
		case room > batchBytes:
			return fault.AtRow(fault.Limit("the row is larger than 2 GiB"), first+int64(done))
		default:
			truncate(&w.root, before)
			if before == 0 {
				w.step, w.room = max(n/2, 1), batchBytes
				if n == 1 {
					w.room = math.MaxInt32 // for a batch of this row alone
				}
				continue
			}
		}
		if err := w.pass(); err != nil {
			return err
		}
	}
	clear(w.run)
	w.run = w.run[:0]
	return nil
}

// pass emits the batch, if it has rows, and empties it.
func (w *Writer[T]) pass() (err error) {
	w.batch.Len = w.root.Len
	if w.batch.Len > 0 {
		err = w.emit(w.batch)
	}
	w.root.Reset(w.root.Type)
	w.room = batchBytes
	return err
}

// truncate drops all but the first n slots of v, which may be half filled.
func truncate(v *column.Vector, n int) {
	v.Len, v.Valid = n, v.Valid[:min(len(v.Valid), vec.Words(n))]
	if len(v.Offsets) > 0 {
		v.Offsets, n = v.Offsets[:n+1], int(v.Offsets[n])
		v.Data = v.Data[:min(n, len(v.Data))]
	}
	for i := range v.Children {
		truncate(&v.Children[i], n)
	}
}

// Size returns about the bytes of the rows that have not been emitted.
func (w *Writer[T]) Size() int64 {
	return vec.Size(&w.root) + int64(len(w.run))*int64(reflect.TypeFor[T]().Size())
}
