package table

import (
	"context"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/table/metadata"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// As returns d's rows with the columns of s, which has all of d's and perhaps
// longer decimals. A column that d lacks is null, unless it is one of
// [Dataset.IndexColumns]. The result shares d's files, and is not closed.
func (d *Dataset) As(s column.Schema) (*Dataset, error) {
	if err := checkHolds(colpath.Root(s), new(asStruct(d.Schema))); err != nil {
		return nil, err
	}
	view := &Dataset{Table: d.Table}
	view.Schema, view.Parts = s, nil
	for _, f := range d.Files {
		twin := &File{File: f.Stored, Stored: f.Stored, source: f.source, name: f.name, partition: f.partition, declared: f.declared, defaults: f.defaults}
		if !s.Equal(f.Stored.Schema()) {
			twin.File = conform(twin, s)
		}
		view.Files = append(view.Files, twin)
	}
	return view, view.index()
}

// checkHolds fails unless the values of a type can be read as those of n.
func checkHolds(n colpath.Node, t *column.Type) error {
	switch {
	case t.Kind == column.Null || n.Type.Equal(*t):
		return nil
	case t.Kind == column.Decimal && n.Type.Kind == t.Kind && n.Type.Scale == t.Scale && n.Type.Precision > t.Precision:
		return nil
	case t.Kind != n.Type.Kind || !vec.Nested(t):
		return fault.InColumn(fault.Schema("the table has %v, and the schema %v", t, n.Type), n.Path)
	}
	match, err := matchFields(t, &n.Type)
	for i := 0; i < len(match) && err == nil; i++ {
		if match[i] < 0 {
			return fault.InColumn(fault.Schema("the table has this column, and the schema does not"), colpath.Append(n.Path, t.Fields[i].Name))
		}
		err = checkHolds(n.Child(match[i]), &t.Fields[i].Type)
	}
	return fault.InColumn(err, n.Path)
}

// IndexColumns returns the names for the named pandas indexes that some file has only as a
// range. An int64 column of such a name reads as that index.
func (d *Dataset) IndexColumns() (names []string) {
	for _, f := range d.Files {
		for _, r := range metadata.Ranges(f.Stored) {
			if r.Named && !slices.Contains(names, r.Column) {
				names = append(names, r.Column)
			}
		}
	}
	return names
}

// WithEnv lends the means to read one of the files outside a scan.
func (d *Dataset) WithEnv(ctx context.Context, f *File, use func(*format.Env) error) error {
	src, _, err := f.Acquire()
	if err != nil {
		return err
	}
	defer f.Release()
	return use(&format.Env{
		Input:         &fetch.Direct{Ctx: ctx, Source: src, Counters: new(fetch.Counters)},
		Budget:        memory.NewBudget(d.MemoryLimit),
		SkipChecksums: d.SkipChecksums,
	})
}
