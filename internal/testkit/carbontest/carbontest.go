// Package carbontest makes random tables that CarbonData holds exactly, with
// random ways to lay them out.
package carbontest

import (
	"cmp"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/carbon/write"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/vec"
)

var (
	sortable = []column.Kind{column.Bool, column.Int16, column.Int32, column.Int64, column.Date, column.Timestamp, column.String}
	kinds    = append([]column.Kind{column.Int8, column.Float32, column.Float64, column.Decimal, column.Binary, column.String}, sortable...)
)

// A Table is rows, and options under which they can be written.
type Table struct {
	Schema  column.Schema
	Rows    *column.Batch
	Options write.Options
}

// Random returns a table of that many rows, whose types nest up to that depth.
func Random(r *rand.Rand, rows, depth int) Table {
	o := randtable.Options{Depth: depth, Kinds: kinds, Tame: true}
	t := Table{Schema: randtable.Schema(r, o)}
	asStored(t.Schema.Fields, false)
	t.Rows = randtable.Batch(r, t.Schema, rows, o)
	t.Options = write.Options{
		WriteOptions: format.WriteOptions{
			Codec:     []compress.Codec{compress.Snappy, compress.Snappy, compress.Zstd, compress.Gzip}[r.IntN(4)],
			FileBytes: int64([]int{0, 0, 0, 20 * rows}[r.IntN(4)]),
		},
		PageRows:        []int{0, 1 + rows/3, 1 + rows/17}[r.IntN(3)],
		BlockletRows:    int64([]int{0, 0, 1 + rows/2}[r.IntN(3)]),
		DictionaryLimit: []int{0, 0, -1, 1 + rows/2, 5}[r.IntN(5)],
	}
	for _, i := range r.Perm(len(t.Schema.Fields)) {
		f := t.Schema.Fields[i]
		switch {
		case slices.Contains(sortable, f.Type.Kind) && r.IntN(2) == 0:
			t.Options.SortBy = append(t.Options.SortBy, f.Name)
			if r.IntN(2) == 0 {
				t.Options.Inverted = append(t.Options.Inverted, f.Name)
			}
		case f.Type.Kind == column.String && r.IntN(3) == 0:
			t.Options.LongStrings = append(t.Options.LongStrings, f.Name)
		}
	}
	t.sort()
	return t
}

// asStored changes the types to those that read back. Inside a container, empty
// bytes would read back as null.
func asStored(fields []column.Field, inner bool) {
	for i := range fields {
		switch t := &fields[i].Type; {
		case t.Kind == column.Timestamp:
			t.Unit, t.UTC = column.Millis, true
		case t.Kind == column.Binary && inner:
			t.Kind = column.String
		}
		asStored(fields[i].Type.Fields, true)
	}
}

// Group puts some of the flat columns into column groups, if there are any.
func (t *Table) Group(r *rand.Rand) {
	t.Options.Inverted, t.Options.Groups = nil, make([][]string, 2)
	for _, f := range t.Schema.Fields {
		if g := r.IntN(4) % 3; g < 2 && !vec.Nested(&f.Type) {
			t.Options.Groups[g] = append(t.Options.Groups[g], f.Name)
		}
	}
}

func (t *Table) sort() {
	order := make([]int32, t.Rows.Len)
	for i := range order {
		order[i] = int32(i)
	}
	for _, name := range slices.Backward(t.Options.SortBy) {
		v := &t.Rows.Columns[t.Schema.Index(name)]
		slices.SortStableFunc(order, func(i, j int32) int { return compare(v, int(i), int(j)) })
	}
	t.Rows = t.Gather(order)
}

// Gather returns some of the rows.
func (t *Table) Gather(rows []int32) *column.Batch {
	out := column.NewBatch(t.Schema)
	for i := range out.Columns {
		vec.Gather(&out.Columns[i], &t.Rows.Columns[i], rows, vec.Own)
	}
	out.Len = len(rows)
	return out
}

func compare(v *column.Vector, i, j int) int {
	switch x, y := v.IsNull(i), v.IsNull(j); {
	case x && y:
		return 0
	case !x && !y:
		return vec.Comparer(v.Type)(v, i, v, j)
	case y:
		return -compare(v, j, i)
	case v.Type.Kind == column.String:
		return strings.Compare(encoding.NullMarker, string(v.Bytes(j)))
	}
	return -1
}

// Write writes the table into an existing folder, in batches of 700 rows.
func (t *Table) Write(dir string) error {
	create := func(name string) (io.WriteCloser, error) { return os.Create(filepath.Join(dir, name)) }
	o := t.Options
	o.Codec = cmp.Or(o.Codec, compress.Snappy)
	w, err := write.NewWriter(create, t.Schema, o)
	if err != nil {
		return err
	}
	defer w.Abort()
	b := column.NewBatch(t.Schema)
	for from := 0; from < t.Rows.Len; from += b.Len {
		b.Reset()
		b.Len = min(700, t.Rows.Len-from)
		for i := range b.Columns {
			vec.AppendRange(&b.Columns[i], &t.Rows.Columns[i], from, from+b.Len, vec.Share)
		}
		if err := w.Write(b); err != nil {
			return err
		}
	}
	return w.Close()
}
