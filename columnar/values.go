package columnar

import (
	"cmp"
	"context"
	"iter"
	"reflect"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table/bind"
)

// Rows returns the query's rows, in file order, as Go values that the caller
// owns. T is a struct, a pointer to one, or map[string]any.
//
// A struct's fields choose the columns, and are named as for [SchemaOf]. A name
// that no column has exactly may match one that differs in case. If q.Columns is
// not nil, only those are read and the other fields stay zero.
//
// Nothing is converted with loss. A field that has no column, a null that the
// field cannot express, and a value that does not fit it each give an error that
// matches [ErrSchema]. An error is the last thing yielded, and the rows before it
// are right.
//
// Rows are filled on several goroutines, which may call UnmarshalText at the same time.
// The strings, slices and pointers of neighbouring rows share allocations, so
// copy them to keep a few rows of many without holding on to the rest.
func Rows[T any](ctx context.Context, t *Table, q Query) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if err := readRows(ctx, t, q, yield); err != nil {
			yield(*new(T), err)
		}
	}
}

func readRows[T any](ctx context.Context, t *Table, q Query, yield func(T, error) bool) error {
	columns, err := bind.Columns(reflect.TypeFor[T](), t.Schema(), q.Columns)
	if err != nil {
		return err
	}
	explicit := q.Columns != nil
	q.Columns = columns
	return t.run(ctx, q, func(engine *scan.Table, q scan.Query, stats *scan.Stats) error {
		timed := *engine
		if bind.HasDuration(reflect.TypeFor[T]()) {
			timed.Schema = t.data().Timed()
		}
		s, err := timed.Project(columns)
		if err != nil {
			return err
		}
		r, err := bind.NewReader[T](s, explicit)
		if err != nil {
			return err
		}
		q.Prepare = func(_ int, b *scan.Batch) { fillAhead[T](b, s, explicit) }
		var failure error
		err = engine.Run(ctx, q, stats, func(b *scan.Batch) (more bool) {
			more, failure = yieldRows(r, b, yield)
			return more
		})
		return cmp.Or(failure, err)
	})
}

// filledRows are the first rows of a batch, filled before the caller came to them.
type filledRows[T any] struct {
	reader *bind.Reader[T]
	rows   []T
}

// fillAhead leaves a batch that is due, and a row that fails, to yieldRows. If UnmarshalText
// panics it leaves the whole batch, so that the caller meets the panic in its turn.
func fillAhead[T any](b *scan.Batch, s column.Schema, explicit bool) {
	if b.Prepared == nil {
		b.Prepared = new(filledRows[T])
	}
	f := b.Prepared.(*filledRows[T])
	f.rows = nil
	if b.IsDue {
		return
	}
	defer func() {
		if recover() != nil {
			f.reader = nil
		}
	}()
	if f.reader == nil {
		f.reader, _ = bind.NewAheadReader[T](s, explicit) // the caller's has compiled
	}
	f.rows = f.reader.ReadAhead(&b.Batch, b.Room)
}

func yieldRows[T any](r *bind.Reader[T], b *scan.Batch, yield func(T, error) bool) (more bool, err error) {
	rows := b.Prepared.(*filledRows[T]).rows
	for done := 0; ; {
		for i := range rows {
			if !yield(rows[i], nil) {
				return false, nil
			}
		}
		done += len(rows)
		if err != nil {
			file, row := b.Locate(done)
			return false, fault.InFile(fault.AtRow(err, row), file)
		}
		if done == b.Len {
			return true, nil
		}
		rows, err = r.Read(&b.Batch, done)
	}
}

// SchemaOf returns the schema that holds values of the struct type T.
//
// Each exported field is a column, and an embedded struct's fields count as T's
// own. The column's name comes from the tag `column:"name"`, else from a
// `parquet` tag, else from the field; the tag "-" skips the field. A column tag
// may go on, after commas, with these options:
//
//	decimal(9, 2)   the column's type, in the words of [ParseSchema]
//	notnull         the column is not nullable
//	id=7            the column's field id
//	allowmissing    a table or a writer may lack the column
//
// Pointers, slices, maps, compact.Optional and sql.Null types are nullable, and
// nothing else is. A time.Time is a timestamp(us, utc), an int is an int64, and a
// struct that implements encoding.TextMarshaler is a string.
func SchemaOf[T any]() (column.Schema, error) { return bind.Schema(reflect.TypeFor[T]()) }

// A collector is a bind.Writer of any type.
type collector interface {
	Flush(next int64) error
	Size() int64
}

// Write appends rows, and is done with their memory when it returns. T is as for
// [Rows], and need not be the type that the schema came from: fields go to
// columns by name, and a nullable column that has no field is null.
//
// Only a nil or an optional that is not valid writes null; a nil slice or map is
// empty if its column is not nullable. A value that its column does not hold
// exactly is an error that matches [ErrSchema], unless [WriterOptions].Lossy allows
// it. Rows are collected into batches, so the error may come from a later call.
func Write[T any](w *Writer, rows ...T) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	c, ok := w.values.(*bind.Writer[T])
	if !ok {
		if w.drain() != nil {
			return w.err
		}
		var err error
		if c, err = bind.NewWriter[T](w.schema, w.lossy, func(b *column.Batch) error {
			if err := w.check(b, w.written, w.lossy); err != nil {
				return err
			}
			return w.write(b)
		}); err != nil {
			return w.fail(err)
		}
		w.values = c
	}
	n := int64(len(rows))
	return w.fail(c.Write(rows, w.taken.Add(n)-n))
}

// drain passes on the rows that [Write] has collected, and returns the final error.
func (w *Writer) drain() error {
	if w.values == nil {
		return w.err
	}
	return w.fail(w.values.Flush(w.taken.Load()))
}
