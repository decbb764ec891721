package table

import (
	"context"
	"io/fs"
	"slices"
	"sync"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/engine/filter"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/parallel"
	"github.com/colophon/colophon/internal/table/metadata"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// open makes a dataset of listed files, and closes them on failure.
func open(ctx context.Context, o Options, files []*File, stores []*store) (*Dataset, error) {
	d := &Dataset{Files: files, common: &common{options: o, stores: stores, listed: files, keys: inferKeys(files)}}
	d.Table = scan.Table{MemoryLimit: o.MemoryLimit, Concurrency: o.Concurrency, SkipChecksums: o.SkipChecksums}
	opened, err := d.settle(ctx)
	if err != nil {
		d.Close()
		return nil, err
	}
	return opened, nil
}

// settle finds the schema, and reads as much metadata as that takes.
func (d *Dataset) settle(ctx context.Context) (*Dataset, error) {
	o := &d.options
	isDeclared := len(o.Schema.Fields) > 0
	if isDeclared {
		if err := d.declare(o.Schema); err != nil {
			return nil, err
		}
		if len(d.Files[0].partition) > 0 && o.Partitions == nil {
			d.lazy = true
			d.byName = sync.OnceValue(d.indexNames)
			return d, nil
		}
	}
	p := newPruner(o.Partitions, d.keys)
	keys := d.keys
	kept, loaded, err := d.loadKept(ctx, p, o.Counters)
	if err == nil && !isDeclared {
		keys = adoptStated(keys, loaded, d.Files)
		if p != nil && !keys.Equal(d.keys) { // a filter means something else to digits than to numbers
			p = newPruner(o.Partitions, keys)
			kept, loaded, err = d.loadKept(ctx, p, o.Counters)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case len(loaded) == 0:
		return nil, fault.InFile(fault.New(fs.ErrNotExist, "the file is empty, and no other has data"), d.Files[0].name)
	case !isDeclared:
		err = d.unify(loaded, keys)
	}
	// Another partition may have a column that is tested, or change what one means.
	isPruned := len(loaded) < len(d.Files)
	if err == nil && !isDeclared && p != nil && isPruned && (!binds(o.Partitions, d.Schema) || slices.ContainsFunc(loaded, (*File).dependsOnOthers)) {
		loaded, err = d.load(ctx, d.Files, o.Counters)
		if err == nil {
			err = d.unify(loaded, keys)
		}
	}
	if err != nil {
		return nil, err
	}
	if len(kept) == 0 {
		kept = loaded[:1]
		kept[0].File, kept[0].Stored = emptied{kept[0].File}, emptied{kept[0].Stored}
	}
	return d.with(kept)
}

// dependsOnOthers reports whether other files can give a column another name, by its
// field id, or another unit.
func (f *File) dependsOnOthers() bool {
	for n := range colpath.Walk(metadata.MarkDurations(f.stored, metadata.ArrowSchema(f.Stored))) {
		if vec.DurationOf(&n.Type) != 0 {
			return true
		}
	}
	return f.hasIDs()
}

func binds(cond *filter.Condition, s column.Schema) bool {
	_, err := cond.Bind(s)
	return err == nil
}

// declare gives d a schema, and its keys the types that they have there.
func (d *Dataset) declare(s column.Schema) error {
	if err := vec.CheckSchema(s); err != nil {
		return err
	}
	d.Schema = column.Schema{Fields: vec.CloneFields(s.Fields)}
	inferred := d.keys.Fields
	d.keys.Fields = nil
	for _, key := range inferred {
		if at := indexOfKey(d.Schema, key.Name); at >= 0 && !vec.Nested(&d.Schema.Fields[at].Type) {
			d.keys.Fields = append(d.keys.Fields, d.Schema.Fields[at])
		}
	}
	return nil
}

// load reads the metadata of those files that lack it, and returns the files that are
// not empty. Under a declared schema it also makes them present that.
func (d *Dataset) load(ctx context.Context, files []*File, counters *fetch.Counters) ([]*File, error) {
	o := d.options
	o.Counters = counters
	load := func(i int) error { return fault.InFile(d.loadFile(ctx, files[i], &o), files[i].name) }
	workers := d.loadWorkers()
	err := parallel.Each(len(files), workers, load)
	for workers > 1 && fault.IsOutOfFiles(err) {
		workers /= 2
		err = parallel.Each(len(files), workers, load)
	}
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(files), func(f *File) bool { return f.Stored == nil }), nil
}

func (d *Dataset) loadFile(ctx context.Context, f *File, o *Options) (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.loaded {
		return nil
	}
	if listed, ok := f.source.(*storeFile); ok && f.Stored == nil {
		err = listed.store.keepSmall(ctx, f.name, o)
	}
	if f.Stored == nil && err == nil {
		err = f.readMetadata(ctx, o)
	}
	if err != nil || f.Stored == nil {
		f.loaded = err == nil
		return err
	}
	if !o.Keys.Empty() && !o.AllowPlain {
		if err := f.checkProtected(); err != nil {
			return err
		}
	}
	f.stored = f.Stored.Schema()
	if len(o.Schema.Fields) > 0 {
		f.stored = metadata.MarkDurations(f.stored, metadata.ArrowSchema(f.Stored))
		if err := d.noteUnits(f); err != nil {
			return err
		}
		f.File, err = conform(f, d.Schema, matching{byID: f.hasIDs(), checksNulls: true})
	}
	f.loaded = err == nil
	return err
}

// noteUnits refuses durations that a declared int64 would mix with numbers of another
// unit, since not all files are known when the first is read.
func (d *Dataset) noteUnits(f *File) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.units == nil {
		d.units = map[string]column.Type{}
		for n := range colpath.Walk(d.Schema) {
			if n.Type.Kind == column.Int64 && vec.DurationOf(&n.Type) == 0 {
				d.units[n.Key] = column.Type{}
			}
		}
	}
	for n := range colpath.Walk(f.stored) {
		earlier, isBare := d.units[n.Key]
		switch {
		case !isBare || n.Type.Kind == column.Null:
		case earlier.Kind == 0:
			d.units[n.Key] = n.Type
		case vec.DurationOf(&earlier) != vec.DurationOf(&n.Type):
			return fault.InColumn(fault.Schema("the type is %v here, but %v in another file, and the schema names no unit", describe(&n.Type), describe(&earlier)), n.Path)
		}
	}
	return nil
}

// unify gives the dataset the union of the files' columns, and makes each present that.
func (d *Dataset) unify(files []*File, keys column.Schema) error {
	keys = adoptStored(keys, files)
	markDurations(files)
	u, err := unionOf(files, keys)
	if err != nil {
		return err
	}
	d.Schema, d.Unreadable = u.result()
	hasConflicts := len(d.Unreadable) > 0
	if hasConflicts && slices.ContainsFunc(files, (*File).isEmpty) && slices.ContainsFunc(files, (*File).hasRows) {
		u, err = unionOf(slices.DeleteFunc(slices.Clone(files), (*File).isEmpty), keys) // those have no say in a conflict
		if err != nil {
			return err
		}
		d.Schema, d.Unreadable = u.result()
	}
	d.byID = u.byID
	d.keys.Fields = nil
	for _, key := range keys.Fields {
		if at := d.Schema.Index(key.Name); at >= 0 && d.Schema.Fields[at].Type.Equal(key.Type) && len(d.Unreadable) == 0 {
			d.keys.Fields = append(d.keys.Fields, d.Schema.Fields[at])
		}
	}
	for _, f := range files {
		f.File = f.Stored
		if u.differs || hasConflicts || len(f.partition) > 0 || f.declared.Fields != nil {
			f.File, err = conform(f, d.Schema, matching{byID: u.byID, skipsConflicts: hasConflicts})
			if err != nil {
				return fault.InFile(err, f.name)
			}
		}
	}
	return nil
}

func unionOf(files []*File, keys column.Schema) (u union, err error) {
	u.byID = len(files) > 1 && !slices.ContainsFunc(files, func(f *File) bool { return !f.hasIDs() })
	for i := 0; i < len(files) && err == nil; i++ {
		err = u.add(files[i].name, files[i].schemaWith(keys))
	}
	return u, err
}

func (f *File) isEmpty() bool { return !f.hasRows() }

func (f *File) hasRows() bool {
	for group := range f.Stored.Groups() {
		if f.Stored.Rows(group) > 0 {
			return true
		}
	}
	return false
}

// markDurations gives each file's durations their units, unless all must have the same.
func markDurations(files []*File) {
	if len(files) == 1 {
		return
	}
	texts := make([]string, len(files))
	for i, f := range files {
		texts[i] = metadata.ArrowSchema(f.Stored)
	}
	if !slices.ContainsFunc(texts, func(text string) bool { return text != texts[0] }) {
		return
	}
	for i, f := range files {
		f.stored = metadata.MarkDurations(f.stored, texts[i])
	}
}

// Timed returns the schema, in which each duration has its unit. Finding those would
// slow every open, and few callers need them.
func (d *Dataset) Timed() column.Schema {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.options.Schema.Fields) > 0 {
		s := column.Schema{Fields: vec.CloneFields(d.Schema.Fields)}
		for n := range colpath.Walk(s) {
			if stored := d.units[n.Key]; vec.DurationOf(&stored) != 0 {
				n.Type.Origin = stored.Origin
			}
		}
		return s
	}
	if d.timed.Fields == nil && len(d.Files) > 0 {
		d.timed = metadata.MarkDurations(d.Schema, metadata.ArrowSchema(d.Files[0].Stored))
	}
	if d.timed.Fields == nil {
		return d.Schema
	}
	return d.timed
}

// schemaWith returns the file's own schema with its partition columns after it.
func (f *File) schemaWith(keys column.Schema) column.Schema {
	s := f.ownSchema()
	for _, kv := range f.partition {
		if indexOfKey(s, kv.key) < 0 {
			s.Fields = append(slices.Clip(s.Fields), keys.Fields[indexOfKey(keys, kv.key)])
		}
	}
	return s
}

// ownSchema returns the columns that the file's catalog gives it, or else those that it stores.
func (f *File) ownSchema() column.Schema {
	if f.declared.Fields != nil {
		return f.declared
	}
	return f.stored
}
