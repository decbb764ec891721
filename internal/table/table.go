// Package table opens the files of a table, tells their formats apart, and
// makes them all present one schema.
package table

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/parallel"
	"github.com/colophon/colophon/internal/table/metadata"
)

// A Dataset is a table's files.
type Dataset struct {
	scan.Table
	Files []*File // the same as Parts
	Rows  int64

	byName map[string]int
	store  *store // nil for sources that the caller gave
}

// A Handle is what a columnar.Table is defined as. By converting between the two,
// the command reaches a table's files, and other modules cannot.
type Handle struct{ dataset *Dataset }

// Handle returns a handle of d.
func (d *Dataset) Handle() *Handle { return &Handle{d} }

// Dataset returns the dataset that h stands for.
func (h *Handle) Dataset() *Dataset { return h.dataset }

// Options say how to open and scan files.
type Options struct {
	MemoryLimit   int64
	Concurrency   int // at least 1
	SkipChecksums bool
	Keys          *format.Keys
	AllowPlain    bool            // even if there are Keys
	Counters      *fetch.Counters // of the reads that opening makes
}

// A File is one file of a dataset, and a scan.Part.
type File struct {
	format.File             // with the dataset's schema
	Stored      format.File // with its own
	source

	name      string
	partition []keyValue // from the names of its folders

	// These are what its catalog has said. See format.Entry.
	declared column.Schema
	defaults map[string]*column.Vector

	mu     sync.Mutex
	bounds map[int]*format.Bounds
}

// A source gives out a file's bytes.
type source interface {
	Acquire() (src fetch.Source, local bool, err error)
	Release()
	Close() error
}

// Name returns the file's path, or what its source calls it.
func (f *File) Name() string { return f.name }

// Bounds remembers the bounds of the leaves that filters have asked for.
func (f *File) Bounds(leaf int) (*format.Bounds, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if b, ok := f.bounds[leaf]; ok {
		return b, nil
	}
	b, err := f.File.Bounds(leaf)
	if err != nil {
		return nil, err
	}
	if f.bounds == nil {
		f.bounds = map[int]*format.Bounds{}
	}
	f.bounds[leaf] = b
	return b, nil
}

// A given source belongs to the caller.
type given struct{ fetch.Source }

func (g given) Acquire() (fetch.Source, bool, error) { return g.Source, isLocal(g.Source), nil }
func (given) Release()                               {}
func (given) Close() error                           { return nil }

// OpenSources opens a table made of the given files.
func OpenSources(ctx context.Context, o Options, sources []fetch.Source) (*Dataset, error) {
	if len(sources) == 0 {
		return nil, fault.Schema("a table needs at least one source")
	}
	files, seen := make([]*File, len(sources)), map[string]bool{}
	for i, src := range sources {
		name := fmt.Sprintf("source %d", i)
		if named, ok := src.(interface{ Name() string }); ok {
			name = named.Name()
			if seen[name] {
				name = fmt.Sprintf("%s (source %d)", name, i)
			}
		}
		files[i], seen[name] = &File{name: name, source: given{src}}, true
	}
	return open(ctx, o, &Dataset{Files: files})
}

// open reads the metadata of those files that lack it, and closes all on failure.
func open(ctx context.Context, o Options, d *Dataset) (*Dataset, error) {
	d.Table = scan.Table{MemoryLimit: o.MemoryLimit, Concurrency: o.Concurrency, SkipChecksums: o.SkipChecksums}
	files := d.Files
	err := parallel.Each(len(files), min(o.Concurrency, maxKeptOpen), func(i int) error {
		var err error
		if files[i].Stored == nil {
			err = files[i].readMetadata(ctx, &o)
		}
		if err == nil && !o.Keys.Empty() && !o.AllowPlain {
			err = files[i].checkProtected()
		}
		return fault.InFile(err, files[i].name)
	})
	if err == nil {
		err = d.unify()
	}
	if err == nil {
		err = d.index()
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// index lists the files for scans and by name, and counts their rows.
func (d *Dataset) index() error {
	d.byName = make(map[string]int, len(d.Files))
	for i, f := range d.Files {
		for group := range f.Groups() {
			if f.Rows(group) > math.MaxInt64-d.Rows {
				return fault.InFile(fault.Corrupt("the row counts overflow"), f.name)
			}
			d.Rows += f.Rows(group)
		}
		d.Parts, d.byName[f.name] = append(d.Parts, f), i
	}
	return nil
}

// Find returns the position of the file with that name.
func (d *Dataset) Find(name string) (int, bool) {
	i, ok := d.byName[name]
	return i, ok
}

// Metadata returns the key-value pairs on which all the files agree, less those
// that restate a schema other than the dataset's.
func (d *Dataset) Metadata() map[string]string {
	count := map[format.KeyValue]int{}
	for i, f := range d.Files {
		for _, kv := range f.Metadata() {
			if count[kv] == i {
				count[kv]++
			}
		}
	}
	first, common := d.Files[0], map[string]string{}
	for _, kv := range first.Metadata() {
		if count[kv] == len(d.Files) && (!metadata.RestatesSchema(kv.Key) || first.Stored.Schema().String() == first.Schema().String()) {
			common[kv.Key] = kv.Value
		}
	}
	return common
}

// Close closes the files that the dataset opened. Later scans of them fail.
func (d *Dataset) Close() (first error) {
	for _, f := range d.Files {
		if err := f.Close(); first == nil {
			first = err
		}
	}
	if d.store != nil {
		first = cmp.Or(first, d.store.spool.Close())
	}
	return first
}

// schemaOf returns the file's own schema with its partition columns after it.
func (f *File) schemaOf(partitionTypes map[string]column.Type) column.Schema {
	s := f.ownSchema()
	for _, kv := range f.partition {
		if s.Index(kv.key) < 0 {
			n := len(s.Fields)
			s.Fields = append(s.Fields[:n:n], column.Field{Name: kv.key, Type: partitionTypes[kv.key], Nullable: true})
		}
	}
	return s
}

// ownSchema returns the columns that the file's catalog gives it, or else those that it stores.
func (f *File) ownSchema() column.Schema {
	if f.declared.Fields != nil {
		return f.declared
	}
	return f.Stored.Schema()
}
