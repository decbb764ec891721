// Package columnar reads and writes Apache Parquet and Apache CarbonData.
//
// [Open] gives a [Table]. Read it as Go values with [Rows], or a column at a
// time with [Table.Batches]; a [Query] chooses columns and rows, and the
// files' indexes decide what need not be read. [Create] gives a [Writer], which
// takes Go values through [Write] and batches through [Writer.WriteBatch].
//
// Bad input never panics and never gives a wrong value. It gives an [Error].
package columnar

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"runtime"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
	"github.com/colophon/colophon/internal/vec/variant"
)

// A Source is the bytes of one file. A *bytes.Reader and an *io.SectionReader
// are sources, and package remote makes one from a URL. It must allow reads at
// the same time. Two more methods are used if it has them:
//
//	Name() string // for errors and splits
//	ReadAtContext(ctx context.Context, p []byte, off int64) (int, error)
type Source interface {
	io.ReaderAt
	Size() int64
}

// Options say how a table is opened and scanned. Nil, or a zero field, means
// the default.
type Options struct {
	// MemoryLimit bounds the bytes of pages, dictionaries and batches that each
	// scan holds, and the size of each file's metadata. The default is 1 GiB, and
	// for a scan 32 times the largest file's size more, up to 16 GiB. No default is
	// above three quarters of GOMEMLIMIT.
	MemoryLimit int64
	// Concurrency is the most goroutines that decode for one scan, the caller's
	// included. The default is GOMAXPROCS.
	Concurrency int
	// SkipChecksums turns off the checking of checksums.
	SkipChecksums bool
	// Keys open encrypted Parquet files. With them, a file that is not encrypted is an
	// error that matches fs.ErrPermission, since anyone could have written it.
	Keys *Keys
	// AllowPlain lets a table that is opened with Keys have plain files.
	AllowPlain bool
	// Schema, if it has fields, is the table's, partition keys included. A file's columns
	// are matched by field id if both have ids, and otherwise by name. A column that it
	// lacks is null, and one of another type is cast, exactly or with an error.
	//
	// A partitioned table then needs no footer to open, and each scan reads only those
	// that its filter or its splits call for.
	Schema column.Schema
	// Partitions leaves out, unread, the files whose key=value folders cannot satisfy it.
	// It does not filter the rows of the others, so it may test any column. Without
	// Schema, the table has the columns of the files that are left.
	Partitions Filter
	// Stats, if not nil, has the reads that opening makes added to it.
	Stats *Stats
}

// A Table is one or more files that are read as one. It is immutable and safe
// for concurrent scans, so keeping it open is the footer cache.
type Table table.Handle

func (t *Table) data() *table.Dataset { return (*table.Handle)(t).Dataset() }

// Open opens a file, a folder or a glob, and tells each file's format from its
// content. In a glob, ** stands for any number of folders. In a folder it reads all
// the files below, in order of name, except those whose names start with a dot or
// an underscore. Folders named key=value become columns. Columns are matched by field
// id or by name, are null in files that lack them, and are widened where types differ.
func Open(ctx context.Context, path string, o *Options) (*Table, error) {
	return open(o, func(o table.Options) (*table.Dataset, error) { return table.Open(ctx, o, path) })
}

// OpenAll is [Open] for several paths, such as those that a shell has made of a glob. All
// their key=value folders become columns.
func OpenAll(ctx context.Context, paths []string, o *Options) (*Table, error) {
	if len(paths) == 0 {
		return nil, fault.Schema("a table needs at least one path")
	}
	return open(o, func(o table.Options) (*table.Dataset, error) { return table.Open(ctx, o, paths...) })
}

// OpenFS is [Open] in a file system, such as an embed.FS, a zip.Reader or a store from
// remote.FS. The pattern is separated by slashes, and "." is the root.
//
// Files are read through ReadAtContext (see [Source]), ReadAt or Seek. One that has none
// of them, as in a zip archive, is first copied to an encrypted temporary file.
func OpenFS(ctx context.Context, fsys fs.FS, pattern string, o *Options) (*Table, error) {
	return open(o, func(o table.Options) (*table.Dataset, error) { return table.OpenFS(ctx, o, fsys, pattern) })
}

// OpenSources is [Open] for files that the caller provides, and closes.
func OpenSources(ctx context.Context, o *Options, src ...Source) (*Table, error) {
	sources := make([]fetch.Source, len(src))
	for i := range src {
		sources[i] = src[i]
	}
	return open(o, func(o table.Options) (*table.Dataset, error) { return table.OpenSources(ctx, o, sources) })
}

func open(o *Options, how func(table.Options) (*table.Dataset, error)) (*Table, error) {
	if o == nil {
		o = new(Options)
	}
	if o.Partitions.err != nil {
		return nil, o.Partitions.err
	}
	if o.Partitions.keepsNone {
		return nil, fault.Schema("the filter of partitions is false, which leaves no file")
	}
	inner := table.Options{
		MemoryLimit: o.MemoryLimit, Concurrency: o.Concurrency, SkipChecksums: o.SkipChecksums, Keys: (*format.Keys)(o.Keys), AllowPlain: o.AllowPlain,
		Schema: o.Schema, Partitions: o.Partitions.cond, Counters: new(fetch.Counters),
	}
	if inner.Concurrency <= 0 {
		inner.Concurrency = runtime.GOMAXPROCS(0)
	}
	data, err := how(inner)
	o.Stats.add(inner.Counters, Stats{})
	if err != nil {
		return nil, err
	}
	return (*Table)(data.Handle()), nil
}

// Schema returns a copy of the table's columns, which the caller may change.
func (t *Table) Schema() column.Schema {
	return column.Schema{Fields: vec.CloneFields(t.data().Schema.Fields)}
}

// loaded returns the table with all its footers read, which only [Options.Schema] puts off.
func (t *Table) loaded() (*table.Dataset, error) { return t.data().Loaded(context.Background()) }

// NumRows returns the number of rows. It is -1 if [Options.Schema] has put off reading
// a footer, and that fails; a scan then gives the error.
func (t *Table) NumRows() int64 {
	data, err := t.loaded()
	if err != nil {
		return -1
	}
	return data.Rows
}

// Metadata returns a new map of the key-value pairs that all the table's files have. A
// pair that restates the files' schema, such as ARROW:schema, is left out if the
// table has other columns than they do.
func (t *Table) Metadata() map[string]string {
	data, err := t.loaded()
	if err != nil {
		return nil
	}
	return data.Metadata()
}

// Encrypted reports whether any of the table's files is encrypted, in whole or in part.
func (t *Table) Encrypted() bool {
	data, err := t.loaded()
	return err != nil || data.Encrypted()
}

// Verify decodes everything, and checks checksums, counts, bounds and indexes
// against the data. A plaintext footer's signature must be checked too, which takes
// the footer key.
func (t *Table) Verify(ctx context.Context) error {
	data, err := t.data().Loaded(ctx)
	if err != nil {
		return err
	}
	if err := data.Verify(ctx); err != nil {
		return err
	}
	return (*Table)(data.Handle()).verifyVariants(ctx, data.Schema)
}

// verifyVariants decodes what the formats take as bytes.
func (t *Table) verifyVariants(ctx context.Context, all column.Schema) error {
	var s column.Schema
	var q Query
	for _, f := range all.Fields {
		if variant.Within(&f.Type) {
			s.Fields = append(s.Fields, f)
			q.Columns = append(q.Columns, colpath.Join(f.Name))
		}
	}
	if q.Columns == nil {
		return nil
	}
	var failure error
	err := t.scan(ctx, q, func(b *scan.Batch) bool {
		good, err := variant.Check(s, &b.Batch)
		if err != nil {
			file, row := b.Locate(good)
			failure = fault.InFile(fault.AtRow(err, row), file)
		}
		return err == nil
	})
	return cmp.Or(failure, err)
}

// Close closes the files that [Open] or [OpenFS] opened.
func (t *Table) Close() error { return t.data().Close() }
