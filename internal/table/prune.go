package table

import (
	"context"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/engine/filter"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/vec"
)

// A pruner is a filter on partition keys alone. A nil one keeps all files.
type pruner struct {
	*filter.Filter
	keys   []column.Field  // that it tests
	values []column.Vector // of those, with a slot for each file
}

func newPruner(cond *filter.Condition, keys column.Schema) *pruner {
	if cond == nil || len(keys.Fields) == 0 {
		return nil
	}
	p := &pruner{Filter: cond.BindKnown(keys)}
	if p.Filter == nil {
		return nil
	}
	for _, route := range p.Columns {
		p.keys = append(p.keys, keys.Fields[route[0]])
	}
	p.values = make([]column.Vector, len(p.keys))
	return p
}

// Load implements filter.Loader.
func (p *pruner) Load(c int) *column.Vector { return &p.values[c] }

// keep returns the files whose folders do not rule them out. If their metadata has been
// read, that includes those that store a key, since the stored column wins.
func (p *pruner) keep(files []*File, loaded bool) (kept []*File) {
	if p == nil {
		return files
	}
	unknown := make([]bool, len(files))
	for c := range p.keys {
		key, v := &p.keys[c], &p.values[c]
		v.Reset(&key.Type)
		for i, f := range files {
			kv := f.folderOf(key.Name)
			if kv == nil || loaded && indexOfKey(f.ownSchema(), key.Name) >= 0 && !f.agrees(kv) || kv.appendTo(v) != nil {
				unknown[i] = true
				v.AppendNull()
			}
		}
	}
	passed := p.NewEvaluator().Test(len(files), p)
	for i, f := range files {
		if unknown[i] || passed[i/64]>>(i%64)&1 != 0 {
			kept = append(kept, f)
		}
	}
	return kept
}

// mayContradict reports whether a file stores a tested key, with values that may not be its folder's.
func (p *pruner) mayContradict(f *File) bool {
	return slices.ContainsFunc(p.keys, func(key column.Field) bool {
		kv := f.folderOf(key.Name)
		return kv != nil && indexOfKey(f.ownSchema(), key.Name) >= 0 && !f.agrees(kv)
	})
}

// agrees reports whether the bounds of a key's stored column show only the folder's value.
func (f *File) agrees(kv *keyValue) bool {
	s := f.Stored.Schema()
	at := indexOfKey(s, kv.key)
	if at < 0 || vec.Nested(&s.Fields[at].Type) {
		return false
	}
	var value column.Vector
	value.Reset(&s.Fields[at].Type)
	b, _ := f.Stored.Bounds(format.Leaves(&column.Type{Kind: column.Struct, Fields: s.Fields[:at]}))
	if b == nil || kv.appendTo(&value) != nil {
		return false
	}
	compare := vec.Comparer(value.Type)
	is := func(bound *column.Vector, group int) bool {
		return !bound.IsNull(group) && compare(bound, group, &value, 0) == 0
	}
	for group, nulls := range b.Nulls {
		same := kv.null && nulls == format.OnlyNulls || !kv.null && nulls == format.NoNulls && is(&b.Min, group) && is(&b.Max, group)
		if !same && f.Stored.Rows(group) > 0 {
			return false
		}
	}
	return true
}

// loadKept reads the metadata of the files that p keeps, or of one file if that is none.
// It returns both sets. If those show that folders may be wrong, it reads all.
func (d *Dataset) loadKept(ctx context.Context, p *pruner, counters *fetch.Counters) (kept, loaded []*File, err error) {
	loaded = p.keep(d.Files, false)
	if len(loaded) == 0 {
		loaded = d.Files[:1]
	}
	isAll := len(loaded) == len(d.Files)
	loaded, err = d.load(ctx, loaded, counters)
	if err == nil && !isAll && (len(loaded) == 0 || slices.ContainsFunc(loaded, p.mayContradict)) {
		loaded, err = d.load(ctx, d.Files, counters)
	}
	if err != nil {
		return nil, nil, err
	}
	return p.keep(loaded, true), loaded, nil
}

// For returns the files of d that rows which satisfy cond can be in, with their metadata
// read. cond may be nil. The result shares d's files, and is not closed.
func (d *Dataset) For(ctx context.Context, cond *filter.Condition, counters *fetch.Counters) (*Dataset, error) {
	p := newPruner(cond, d.keys)
	switch {
	case d.lazy:
		kept, _, err := d.loadKept(ctx, p, counters)
		if err != nil {
			return nil, err
		}
		return d.with(kept)
	case p != nil:
		return d.with(p.keep(d.Files, true))
	}
	return d, nil
}

// Loaded is [Dataset.For] all rows.
func (d *Dataset) Loaded(ctx context.Context) (*Dataset, error) {
	return d.For(ctx, nil, new(fetch.Counters))
}

// Named is [Dataset.For] the files of those names, and perhaps others.
func (d *Dataset) Named(ctx context.Context, names []string, counters *fetch.Counters) (*Dataset, error) {
	if !d.lazy {
		return d, nil
	}
	var files []*File
	for _, name := range names {
		if at, ok := d.Find(name); ok {
			files = append(files, d.Files[at])
		}
	}
	files, err := d.load(ctx, slices.Compact(files), counters)
	if err != nil {
		return nil, err
	}
	return d.with(files)
}

// IsPartial reports whether some of the files that were listed are left out.
func (d *Dataset) IsPartial() bool {
	return len(d.Files) < len(d.listed) && d.options.Partitions != nil
}
