package columnar

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table/bind"
)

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
// Pointers, slices, maps, compact.Optional, sql.Null types and others like them are
// nullable, and nothing else is. A time.Time is a timestamp(us, utc), an int is an int64,
// and a struct that implements encoding.TextMarshaler is a string.
//
// A parquet tag means what it does to parquet-go or to xitongsys/parquet-go, so there a
// slice or a map is nullable only if it is optional. An unknown option is an error.
func SchemaOf[T any]() (column.Schema, error) { return bind.Schema(reflect.TypeFor[T]()) }

// A collector holds the rows that [Write] has taken and not yet passed on.
type collector interface {
	Flush() error
	// Size returns about the bytes of those rows. It is cheap, and passes nothing on.
	Size() int64
}

// Write appends rows, and is done with their memory when it returns. T is as for
// [Rows], and need not be the type that the schema came from: fields go to
// columns by name, and a nullable column that has no field is null.
//
// A nil, an optional that is not valid, a driver.Valuer that says so, and the zero value of a
// field with the parquet option optional write null; a nil slice or map is empty if its column
// is not nullable. A time is rounded down to its column's unit. Any other value that its column
// does not hold exactly is an error that matches [ErrSchema], unless [WriterOptions].Lossy
// allows it. The error names the column and the row of the output.
//
// A call that is refused adds none of its rows, and the writer goes on. So it does after a
// panic in a method such as MarshalText, which must not use the writer. Only an error in
// storing rows is final.
func Write[T any](w *Writer, rows ...T) error { return write(w, rows, len(rows) > 1) }

// write says which of rows is to blame if namesIndex is set, and that is not its number in the output.
func write[T any](w *Writer, rows []T, namesIndex bool) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err != nil {
		return w.err
	}
	if w.values == nil {
		w.values = bind.NewCollector(w.schema, bind.Options{Lossy: w.lossy, TimeUnit: w.timeUnit, Vet: w.vet, Emit: w.write})
	}
	c := w.values.(*bind.Collector)
	first := w.taken.Load()
	err := bind.Write(c, rows, first)
	switch {
	case err == nil:
		w.taken.Add(int64(len(rows)))
		if w.sink.appends && c.Size() > w.folder.FileRoom()/8 { // or a small file would wait for a whole batch
			return w.drain()
		}
		return nil
	case c.Failure() != nil:
		return w.fail(err)
	}
	// Callers that share the writer cannot tell which of their rows has that number in the output.
	if e, ok := errors.AsType[*Error](err); ok && e.Row >= 0 && first > 0 && namesIndex {
		err = fault.InPart(err, fmt.Sprintf("rows[%d] of the call", e.Row-first))
	}
	return w.refuse(err)
}

// drain passes on the rows that [Write] has collected, and returns the final error.
func (w *Writer) drain() error {
	if w.values == nil {
		return w.err
	}
	return w.fail(w.values.Flush())
}

// WriteFile writes rows to path, under the schema of [SchemaOf]. It is [Create], [Write] and
// Close in one, so if it fails, what was at path is untouched.
func WriteFile[T any](path string, rows []T, o *WriterOptions) error {
	s, err := SchemaOf[T]()
	if err != nil {
		return err
	}
	w, err := Create(path, s, o)
	if err != nil {
		return err
	}
	defer w.Abort()
	// One bad row fails the whole file, so no call need hold rows back for the sake of later ones.
	for some := range slices.Chunk(rows, 1024) {
		if err := write(w, some, false); err != nil {
			return err
		}
	}
	return w.Close()
}
