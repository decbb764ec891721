// Package table opens the files of a table, tells their formats apart, and
// makes them all present one schema.
package table

import (
	"cmp"
	"context"
	"encoding/binary"
	"io/fs"
	"math"
	"strconv"
	"sync"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/engine/filter"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/kernel/xxhash"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/table/metadata"
)

// A Dataset is a table's files.
type Dataset struct {
	scan.Table
	Files []*File // the same as Parts
	Rows  int64
	*common

	// A lazy dataset has a declared schema, and has read no file's metadata. It has no
	// Parts and no Rows: [Dataset.For] gives a dataset that has.
	lazy   bool
	byName func() map[string]int
}

// common is what a dataset shares with those that are made from it.
type common struct {
	options Options
	stores  []*store      // none for sources that the caller gave
	listed  []*File       // also those that were left out
	keys    column.Schema // the partition columns that can rule files out
	byID    bool          // the files' columns were matched by field id

	mu        sync.Mutex
	units     map[string]column.Type // see noteUnits
	timed     column.Schema          // see Timed
	borrowers []*func()              // see Borrow

	recalling sync.Mutex
}

// A Handle is what a columnar.Table is defined as. By converting between the two,
// the command reaches a table's files, and other modules cannot.
type Handle struct{ dataset *Dataset }

// Handle returns a handle of d.
func (d *Dataset) Handle() *Handle { return &Handle{d} }

// Dataset returns the dataset that h stands for.
func (h *Handle) Dataset() *Dataset { return h.dataset }

// Run gives work a columnar.Query in the engine's terms. Package columnar sets it, so that
// package arrowio reaches the engine and other modules cannot.
var Run func(ctx context.Context, h *Handle, query any, work func(*scan.Table, scan.Query, *scan.Stats) error) error

// Options say how to open and scan files.
type Options struct {
	MemoryLimit   int64
	Concurrency   int // at least 1
	SkipChecksums bool
	Keys          *format.Keys
	AllowPlain    bool              // even if there are Keys
	Schema        column.Schema     // if it has fields, the files are read as that
	Partitions    *filter.Condition // may be nil
	Counters      *fetch.Counters   // of the reads that opening makes
}

// A File is one file of a dataset, and a scan.Part.
type File struct {
	format.File             // with the dataset's schema
	Stored      format.File // with its own
	source

	name       string
	partition  []keyValue // from the names of its folders
	mayBeEmpty bool       // it was not named alone, so having no bytes is no error
	mayBeOther bool
	stored     column.Schema // that of Stored, perhaps with the units of durations
	size       int64
	digest     uint64 // of its size, its metadata and its deleted rows

	// These are what its catalog has said. See format.Entry.
	listedAs fs.FileInfo
	declared column.Schema
	defaults map[string]*column.Vector

	mu     sync.Mutex
	loaded bool
	bounds map[int]*format.Bounds
}

// A source gives out a file's bytes.
type source interface {
	Acquire(context.Context) (src fetch.Source, local bool, err error)
	Release()
	CheckUnchanged() error
	Close() error
}

// Name returns the file's path, or what its source calls it.
func (f *File) Name() string { return f.name }

// Size returns the bytes of the file.
func (f *File) Size() int64 { return f.size }

// NumRows returns the rows of all the file's groups.
func (f *File) NumRows() (rows int64) {
	for group := range f.Groups() {
		rows += f.Rows(group)
	}
	return rows
}

// Fingerprint is the same for every copy of the file, and is very likely to differ for
// one with other metadata or other deleted rows.
func (f *File) Fingerprint() string { return strconv.FormatUint(f.digest, 36) }

// digestOf returns that of a file's size, a hash of its metadata, and its deleted rows.
func digestOf(size int64, metadata uint64, deleted []format.Ranges) uint64 {
	words := []uint64{uint64(size), metadata}
	for group, ranges := range deleted {
		for _, r := range ranges {
			words = append(words, uint64(group), uint64(r.Start), uint64(r.End))
		}
	}
	all, _ := binary.Append(nil, binary.LittleEndian, words)
	return xxhash.Sum64(all)
}

// Faithful returns the stored file if the dataset has its columns under the same names
// and types, so that what it says of them holds. Otherwise it returns what presents them.
func (f *File) Faithful() format.File {
	for layer, ok := f.File.(*conformed); ok; layer, ok = layer.File.(*conformed) {
		if layer.altered {
			return f.File
		}
	}
	return f.Stored
}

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

func (g given) Acquire(context.Context) (fetch.Source, bool, error) {
	return g.Source, isLocal(g.Source), nil
}

func (given) Release()              {}
func (given) CheckUnchanged() error { return nil }
func (given) Close() error          { return nil }

// with returns a dataset of some of d's files, whose metadata has been read.
func (d *Dataset) with(files []*File) (*Dataset, error) {
	part := &Dataset{Table: d.Table, Files: files, common: d.common}
	part.Parts = make([]scan.Part, len(files))
	part.byName = sync.OnceValue(part.indexNames)
	part.SlowBytes = 0
	largest := int64(0)
	for i, f := range files {
		for group := range f.Groups() {
			if f.Rows(group) > math.MaxInt64-part.Rows {
				return nil, fault.InFile(fault.Corrupt("the row counts overflow"), f.name)
			}
			part.Rows += f.Rows(group)
		}
		part.Parts[i] = f
		largest = max(largest, f.size)
		if f.isSlow() {
			part.SlowBytes += f.size
		}
	}
	if d.options.MemoryLimit <= 0 && largest > 0 {
		part.MemoryLimit = memory.DefaultLimit(largest)
	}
	return part, nil
}

func (d *Dataset) indexNames() map[string]int {
	byName := make(map[string]int, len(d.Files))
	for i, f := range d.Files {
		byName[f.name] = i
	}
	return byName
}

// Find returns the position of the file with that name.
func (d *Dataset) Find(name string) (int, bool) {
	i, ok := d.byName()[name]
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
	common := map[string]string{}
	if len(d.Files) == 0 {
		return common
	}
	first := d.Files[0]
	for _, kv := range first.Metadata() {
		if kv.Key != metadata.PartitionsKey && count[kv] == len(d.Files) && (!metadata.RestatesSchema(kv.Key) || first.Stored.Schema().String() == first.Schema().String()) {
			common[kv.Key] = kv.Value
		}
	}
	return common
}

// Close closes the files that the dataset opened. Later scans of them fail.
func (d *Dataset) Close() (first error) {
	d.recall()
	for _, f := range d.listed {
		if err := f.Close(); first == nil {
			first = err
		}
	}
	for _, s := range d.stores {
		first = cmp.Or(first, s.close())
	}
	return first
}
