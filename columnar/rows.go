package columnar

import (
	"cmp"
	"context"
	"iter"
	"reflect"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table"
	"github.com/colophon/colophon/internal/table/bind"
	"github.com/colophon/colophon/internal/vec"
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
// Rows are filled on several goroutines, which may call methods such as UnmarshalText at the same time.
// The strings, slices and pointers of neighbouring rows share allocations, so
// copy them to keep a few rows of many without holding on to the rest.
func Rows[T any](ctx context.Context, t *Table, q Query) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if err := readRows(ctx, t, q, yield); err != nil {
			yield(*new(T), err)
		}
	}
}

// ReadFile returns all the rows of what [Open] finds at path. T is as for [Rows].
func ReadFile[T any](ctx context.Context, path string) ([]T, error) {
	t, err := Open(ctx, path, nil)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	var rows []T
	for row, err := range Rows[T](ctx, t, Query{}) {
		if err != nil {
			return nil, err
		}
		if len(rows) == cap(rows) {
			// The footer's count is believed only as far as the rows so far bear it out.
			left := max(t.NumRows()-int64(len(rows)), 1)
			rows = slices.Grow(rows, int(min(left, 3*int64(len(rows))+64)))
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func readRows[T any](ctx context.Context, t *Table, q Query, yield func(T, error) bool) error {
	typ := reflect.TypeFor[T]()
	keys := retypedKeys(typ, t.data())
	columns, err := bind.Columns(typ, keys.apply(t.data().Schema), q.Columns)
	if err != nil {
		return err
	}
	explicit := q.Columns != nil
	q.Columns = columns
	return t.run(ctx, q, func(engine *scan.Table, q scan.Query, stats *scan.Stats) error {
		timed := *engine
		if bind.HasDuration(typ) {
			timed.Schema = t.data().Timed()
		}
		s, err := timed.Project(columns)
		if err != nil {
			return err
		}
		s = keys.apply(s)
		r, err := bind.NewReader[T](s, explicit)
		if err != nil {
			return err
		}
		q.Prepare = func(_ int, b *scan.Batch) { prepare[T](b, s, keys).fillAhead(b, s, explicit) }
		var failure error
		err = engine.Run(ctx, q, stats, func(b *scan.Batch) (more bool) {
			more, failure = b.Prepared.(*preparedRows[T]).yieldAll(r, b, yield)
			return more
		})
		return cmp.Or(failure, err)
	})
}

// keyTypes are the partition keys that are read as the types of their Go fields, and not as
// those that were inferred for them. A filter still sees the inferred ones.
type keyTypes struct {
	data  *table.Dataset
	types map[string]*column.Type
}

func retypedKeys(t reflect.Type, data *table.Dataset) keyTypes {
	k := keyTypes{data, map[string]*column.Type{}}
	for i, f := range data.Schema.Fields {
		if !data.IsInferred(f.Name) {
			continue
		}
		if own := bind.KeyType(t, data.Schema, i); own != nil {
			k.types[f.Name] = own
		}
	}
	return k
}

// apply returns s with those types. It does not change s.
func (k keyTypes) apply(s column.Schema) column.Schema {
	s.Fields = slices.Clone(s.Fields)
	for i := range s.Fields {
		if own := k.types[s.Fields[i].Name]; own != nil {
			s.Fields[i].Type = *own
		}
	}
	return s
}

// preparedRows is what a worker has made of a batch before the caller comes to it.
type preparedRows[T any] struct {
	batch column.Batch // with its keys retyped
	keys  []column.Vector
	slots []int32 // all zero
	err   error   // of a key

	reader *bind.Reader[T]
	rows   []T // the first of the batch
}

// prepare gives b's retyped keys the values of its file's folders. s is the schema with their types.
func prepare[T any](b *scan.Batch, s column.Schema, k keyTypes) *preparedRows[T] {
	if b.Prepared == nil {
		b.Prepared = new(preparedRows[T])
	}
	p := b.Prepared.(*preparedRows[T])
	p.batch = b.Batch
	p.rows = nil
	p.err = nil
	if len(k.types) == 0 || b.Len == 0 {
		return p
	}
	p.batch.Columns = slices.Clone(b.Columns)
	p.keys = vec.Resize(p.keys, len(s.Fields))
	p.slots = vec.Resize(p.slots, b.Len)
	file, _ := b.Locate(0)
	for i, f := range s.Fields {
		own := k.types[f.Name]
		if own == nil {
			continue
		}
		var value column.Vector
		value.Reset(own)
		p.err = k.data.AppendKey(&value, file, f.Name)
		if p.err != nil {
			break
		}
		p.keys[i].Reset(own)
		vec.Gather(&p.keys[i], &value, p.slots, vec.Own)
		p.batch.Columns[i] = p.keys[i]
	}
	return p
}

// fillAhead leaves a batch that is due, and a row that fails, to yieldAll. If UnmarshalText
// panics it leaves the whole batch, so that the caller meets the panic in its turn.
func (p *preparedRows[T]) fillAhead(b *scan.Batch, s column.Schema, explicit bool) {
	if b.IsDue || p.err != nil {
		return
	}
	defer func() {
		if recover() != nil {
			p.reader = nil
		}
	}()
	if p.reader == nil {
		p.reader, _ = bind.NewAheadReader[T](s, explicit) // the caller's has compiled
	}
	p.rows = p.reader.ReadAhead(&p.batch, b.Room)
}

func (p *preparedRows[T]) yieldAll(r *bind.Reader[T], b *scan.Batch, yield func(T, error) bool) (more bool, err error) {
	rows, err := p.rows, p.err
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
		rows, err = r.Read(&p.batch, done)
	}
}
