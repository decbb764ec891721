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
	"github.com/colophon/colophon/internal/vec/cast"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// As returns d's rows with the columns of s, which has all of d's, perhaps of wider
// types. A column that d lacks is null, unless it is one of [Dataset.IndexColumns]. The
// result shares d's files, and is not closed.
func (d *Dataset) As(s column.Schema) (*Dataset, error) {
	if _, err := d.Project(nil); err != nil {
		return nil, err
	}
	if err := checkHolds(colpath.Root(s), new(asStruct(d.Schema)), isWider); err != nil {
		return nil, err
	}
	return d.view(s, d.wrap)
}

// Cast is As for any types that the values can be cast to, even where the files conflict.
func (d *Dataset) Cast(s column.Schema) (*Dataset, error) {
	if err := checkHolds(colpath.Root(s), new(asStruct(d.Schema)), func(_, _ *column.Type) bool { return true }); err != nil {
		return nil, err
	}
	if d.byID && len(d.Unreadable) == 0 { // a file may have other names than s
		return d.view(s, d.wrap)
	}
	return d.view(s, func(f *File, s column.Schema) (format.File, error) {
		timed := metadata.MarkDurations(f.stored, metadata.ArrowSchema(f.Stored)) // s may name other units
		return conform(&File{Stored: f.Stored, stored: timed, partition: f.partition, declared: f.declared, defaults: f.defaults}, s, matching{})
	})
}

// wrap presents with the schema s what f has with d's.
func (d *Dataset) wrap(f *File, s column.Schema) (format.File, error) {
	own := d.Timed()
	if s.Equal(own) && !changesUnits(s.Fields, own.Fields) {
		return f.File, nil
	}
	c, err := newConformed(f.File, own, s, matching{})
	if err == nil {
		c.linkRanges()
	}
	return c, err
}

func changesUnits(a, b []column.Field) bool {
	return !slices.EqualFunc(a, b, func(x, y column.Field) bool {
		return !cast.Needed(&x.Type, &y.Type) && !changesUnits(x.Type.Fields, y.Type.Fields)
	})
}

func (d *Dataset) view(s column.Schema, present func(*File, column.Schema) (format.File, error)) (*Dataset, error) {
	files := make([]*File, len(d.Files))
	for i, f := range d.Files {
		presented, err := present(f, s)
		if err != nil {
			return nil, fault.InFile(err, f.name)
		}
		files[i] = &File{File: presented, Stored: f.Stored, source: f.source, name: f.name, stored: f.stored, size: f.size, digest: f.digest}
	}
	view := &Dataset{Table: d.Table, common: &common{timed: s}}
	view.Schema, view.Unreadable = s, nil
	return view.with(files)
}

func isWider(from, to *column.Type) bool {
	wider, ok := cast.Wider(*from, *to)
	return ok && wider.Equal(*to)
}

// checkHolds fails unless n has all the fields of t, with leaves that allowed accepts.
func checkHolds(n colpath.Node, t *column.Type, allowed func(from, to *column.Type) bool) error {
	switch {
	case t.Kind == column.Null || n.Type.Equal(*t) || n.Type.IsVariant() && t.IsVariant():
		return nil
	case t.Kind == n.Type.Kind && vec.Nested(t):
	case allowed(t, &n.Type):
		return nil
	default:
		return fault.InColumn(fault.Schema("the table has %v, and the schema %v", t, n.Type), n.Path)
	}
	match, err := matchFields(t, &n.Type, false)
	for i := 0; i < len(match) && err == nil; i++ {
		if match[i] < 0 {
			return fault.InColumn(fault.Schema("the table has this column, and the schema does not"), colpath.Append(n.Path, t.Fields[i].Name))
		}
		err = checkHolds(n.Child(match[i]), &t.Fields[i].Type, allowed)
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

// CheckIndexColumns fails if s has a column of the name of a range index that would not read as
// its labels: one that is no int64, or that a file's folder gives. It passes over columns that are not chosen.
func (d *Dataset) CheckIndexColumns(s column.Schema, chosen []string) error {
	for _, f := range d.Files {
		for _, r := range metadata.Ranges(f.Stored) {
			at := s.Index(r.Column)
			if !r.Named || at < 0 || chosen != nil && !slices.Contains(chosen, colpath.Join(r.Column)) {
				continue
			}
			if s.Fields[at].Type.Kind != column.Int64 || f.folderOf(r.Column) != nil {
				err := fault.Schema("the file has this pandas index only as a range, and another column has its name; read the file by itself")
				return fault.InFile(fault.InColumn(err, colpath.Join(r.Column)), f.name)
			}
		}
	}
	return nil
}

// WithIndexColumns returns d with a column for each of [Dataset.IndexColumns]. Those that are
// chosen, which nil means all are, must pass [Dataset.CheckIndexColumns].
func (d *Dataset) WithIndexColumns(chosen []string) (*Dataset, error) {
	if d.IndexColumns() == nil {
		return d, nil
	}
	s := Union{d}.WithIndexColumns(d.Timed(), func(string) {})
	if err := d.CheckIndexColumns(s, chosen); err != nil {
		return nil, err
	}
	return d.As(s)
}

// Meanings returns what the files say of their values beyond the types.
func (d *Dataset) Meanings() metadata.Meanings {
	all := metadata.Meanings{}
	for _, f := range d.Files {
		if f.Stored != nil {
			all.Add(f.Stored)
		}
	}
	return all
}

// WithEnv lends the means to read one of the files outside a scan.
func (d *Dataset) WithEnv(ctx context.Context, f *File, use func(*format.Env) error) error {
	src, _, err := f.Acquire(ctx)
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
