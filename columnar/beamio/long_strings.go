package beamio

import (
	"slices"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/table/bind"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// longStringBytes is the size past which a value makes a CarbonData writer choose long strings for its
// column. Java refuses a table whose files differ in that, so the choice is made for all the shards.
const longStringBytes = 8000

// A textColumn is one that may or may not become a column of long strings.
type textColumn struct {
	Index int
	Path  string
}

// undecidedColumns leaves out those that the options name already, or that cannot be long.
func undecidedColumns(path string, s column.Schema, o columnar.WriterOptions) (columns []textColumn) {
	if o.Format != columnar.CarbonData {
		return nil
	}
	named := o.LongStrings
	o.Notice = nil
	for i := range s.Fields {
		if !slices.Contains([]column.Kind{column.String, column.Enum, column.JSON}, s.Fields[i].Type.Kind) {
			continue
		}
		for n := range colpath.Walk(column.Schema{Fields: s.Fields[i : i+1]}) {
			o.LongStrings = []string{n.Path}
			if !slices.Contains(named, n.Path) && tryOptions(path, s, o) == nil {
				columns = append(columns, textColumn{i, n.Path})
			}
		}
	}
	return columns
}

// longStringsFn emits the columns that have a long value, each once a bundle.
type longStringsFn[T any] struct {
	Columns []textColumn
	Lossy   bool

	rows   *bind.Collector
	isLong []bool // for each of Columns
}

func (f *longStringsFn[T]) StartBundle(func(string)) error {
	s, err := columnar.SchemaOf[T]()
	if err != nil {
		return err
	}
	f.isLong = make([]bool, len(f.Columns))
	f.rows = bind.NewCollector(s, bind.Options{Lossy: f.Lossy, TimeUnit: column.Millis, Emit: f.measure})
	return nil
}

func (f *longStringsFn[T]) ProcessElement(row T, _ func(string)) {
	_ = bind.Write(f.rows, []T{row}, 0) // a row that is refused fails its shard
}

func (f *longStringsFn[T]) measure(b *column.Batch) error {
	for i, c := range f.Columns {
		v := &b.Columns[c.Index]
		for row := 0; row < b.Len && !f.isLong[i]; row++ {
			f.isLong[i] = !v.IsNull(row) && len(v.Bytes(row)) > longStringBytes
		}
	}
	return nil
}

func (f *longStringsFn[T]) FinishBundle(emit func(string)) error {
	err := f.rows.Flush()
	for i, c := range f.Columns {
		if f.isLong[i] {
			emit(c.Path)
		}
	}
	return err
}
