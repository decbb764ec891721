package columnar

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/objects"
	"github.com/colophon/colophon/internal/table"
	"github.com/colophon/colophon/internal/table/extsort"
	"github.com/colophon/colophon/internal/table/folder"
	"github.com/colophon/colophon/internal/table/metadata"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/arrow"
)

// NewWriter returns a writer of one Parquet file, or one CarbonData data file
// with no index file, to w. It does not close w. If w has a Name method, as an
// *os.File does, errors give that name. Only a goroutine that calls the writer
// uses w, and only during its call.
func NewWriter(w io.Writer, s column.Schema, o *WriterOptions) (*Writer, error) {
	if o != nil && (o.FileBytes > 0 || len(o.PartitionBy) > 0 || o.UniqueNames) {
		return nil, fault.Unsupported("UniqueNames, FileBytes and PartitionBy need Create or Append, since NewWriter makes one file")
	}
	out := sink{stream: w}
	if named, ok := w.(interface{ Name() string }); ok {
		out.name = named.Name()
	}
	return newWriter(out, s, o)
}

// Create returns a writer of a Parquet file, or of a folder: for CarbonData, PartitionBy or FileBytes.
// Either appears whole when [Writer.Close] succeeds, or not at all: until then,
// what was at path is untouched. What is replaced keeps its mode and owner.
// Symbolic links are followed, and a pipe, a device or /dev/stdout is written through.
//
// A folder is replaced only if it holds nothing but files of the format, and under PartitionBy
// key=value folders. If [Writer.WriteTable] has read from the folder, Close fails in place of
// deleting a file that it has not read, so a folder can be compacted where it is. Nor does it
// ever delete unread a file that [Append] published.
func Create(path string, s column.Schema, o *WriterOptions) (*Writer, error) {
	return newWriter(sink{name: path, isPath: true, exclusive: o != nil && o.Exclusive}, s, o)
}

// Append returns a writer that adds files to a folder, which it makes if need be. It publishes a
// file when that reaches FileBytes, and all the rows so far on [Writer.Flush] and [Writer.Close].
//
// Each file appears whole, under a name that no other writer takes, and no other file is touched.
// So several processes can append to one folder while others read it. A crash loses only what was
// not yet published.
func Append(dir string, s column.Schema, o *WriterOptions) (*Writer, error) {
	return newWriter(sink{name: dir, isPath: true, appends: true}, s, o)
}

// CreateFS is [Create] in a file system that remote.FS has given, where "." is what its URL names.
// ctx bounds all the writer's requests.
//
// An object appears whole or not at all. A folder cannot be renamed there, so its files appear
// one by one during Close, with CarbonData's indexes or _SUCCESS last. Meanwhile [OpenFS] refuses it.
func CreateFS(ctx context.Context, fsys fs.FS, name string, s column.Schema, o *WriterOptions) (*Writer, error) {
	return newStoreWriter(ctx, fsys, sink{name: name, exclusive: o != nil && o.Exclusive}, s, o)
}

// AppendFS is [Append] in a file system that remote.FS has given. ctx bounds all the writer's requests.
func AppendFS(ctx context.Context, fsys fs.FS, dir string, s column.Schema, o *WriterOptions) (*Writer, error) {
	return newStoreWriter(ctx, fsys, sink{name: dir, appends: true}, s, o)
}

func newStoreWriter(ctx context.Context, fsys fs.FS, out sink, s column.Schema, o *WriterOptions) (*Writer, error) {
	store, ok := fsys.(*objects.FS)
	if !ok {
		return nil, fault.Unsupported("only a file system from remote.FS can be written to")
	}
	sub, err := store.Sub(path.Clean(out.name))
	if err != nil {
		return nil, err
	}
	out.store = sub.(*objects.FS)
	out.ctx = ctx
	out.name = out.store.URL(".")
	out.isPath = true
	return newWriter(out, s, o)
}

func newWriter(out sink, s column.Schema, o *WriterOptions) (*Writer, error) {
	if o == nil {
		o = new(WriterOptions)
	}
	if out.appends && o.Exclusive {
		return nil, fault.Unsupported("Exclusive is for Create, since Append replaces nothing")
	}
	if err := cmp.Or(o.check(), vec.CheckSchema(s)); err != nil {
		return nil, err
	}
	if out.isPath && o.Format == Parquet && strings.EqualFold(filepath.Ext(filepath.Clean(out.name)), table.Drivers[CarbonData].Extension()) {
		return nil, fault.InFile(fault.Unsupported("the name is that of CarbonData, but Format is Parquet; set it, or choose another name"), out.name)
	}
	s = metadata.MarkDurations(column.Schema{Fields: vec.CloneFields(s.Fields)}, o.Metadata[arrow.Key])
	w := &Writer{schema: s, lossy: o.Lossy, decrypt: o.Decrypt, checker: vec.NewChecker(s), sink: out, timeUnit: column.Nanos}
	if o.Format == CarbonData {
		w.timeUnit = column.Millis
	}
	if err := w.start(o); err != nil {
		return nil, w.fail(err)
	}
	return w, nil
}

// start makes the output, and what stands before it.
func (w *Writer) start(o *WriterOptions) (err error) {
	w.layout, err = folder.NewLayout(w.schema, o.PartitionBy)
	if err != nil {
		return err
	}
	if o.Lossy { // keys that differ may then share a folder, whose rows must be in order
		changed := *o
		changed.SortBy = slices.DeleteFunc(slices.Clone(o.SortBy), func(key string) bool {
			path, _ := splitDirection(w.schema, key)
			return w.layout.IsKey(path)
		})
		o = &changed
	}
	options := o.forDriver(w.schema)
	var footers sync.Mutex // of a folder's files, which end side by side
	options.Metadata = func(stored format.Storage) ([]format.KeyValue, error) {
		footers.Lock()
		defer footers.Unlock()
		return w.metadata.Pairs(w.written, stored)
	}
	// CarbonData's own folders have one index for all their files.
	if w.sink.appends || o.UniqueNames || len(o.PartitionBy) > 0 || o.FileBytes > 0 && o.Format != CarbonData {
		err = w.startFolder(folder.Options{WriteOptions: *options, Driver: table.Drivers[o.Format], Append: w.sink.appends, TempDir: o.TempDir})
	} else {
		w.model, err = table.Drivers[o.Format].NewWriter(&w.sink, w.schema, options)
		w.out = w.model
	}
	if err != nil {
		return err
	}
	w.vet = w.out.RowCheck()
	_, rewrites := w.model.(format.Rewriter)
	sorted := len(o.SortBy) > 0
	w.metadata = metadata.NewMerger(metadata.Output{
		Schema: w.layout.Stored, Keys: w.layout.Keys, Given: o.Metadata, Sorted: sorted || w.folder != nil, Bare: !rewrites, Lossy: o.Lossy,
	})
	if err := w.metadata.CheckVariants(); err != nil {
		return err
	}
	if !rewrites { // so that pairs which the format cannot keep are refused now, and not by Close
		if _, err := w.metadata.Pairs(0, nil); err != nil {
			return err
		}
	}
	if sorted {
		w.sorter, err = extsort.New(w.schema, o.forSort(w.schema, w.out, w.sink.dir()))
	}
	return err
}

func (w *Writer) startFolder(o folder.Options) (err error) {
	w.folder, err = folder.NewWriter(w.layout, o)
	if err != nil {
		return err
	}
	w.out = w.folder
	w.model = w.folder.Model
	if s, ok := w.model.(format.Substituter); ok {
		return w.sink.startFolder(w.folder, s.StoredSchema())
	}
	return w.sink.startFolder(w.folder, w.layout.Stored)
}
