package table

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
)

// Open opens the table that a file, a folder or a glob names.
func Open(ctx context.Context, o Options, pattern string) (*Dataset, error) {
	return openStore(ctx, o, newDiskStore(), pattern)
}

// OpenFS is Open in a file system.
func OpenFS(ctx context.Context, o Options, fsys fs.FS, pattern string) (*Dataset, error) {
	if pattern == "" || !fs.ValidPath(path.Clean(pattern)) {
		return nil, fault.InFile(fault.New(fs.ErrInvalid, "a path in a file system cannot start with / or .., or be empty"), pattern)
	}
	return openStore(ctx, o, newStore(fsys), path.Clean(pattern))
}

func openStore(ctx context.Context, o Options, s *store, pattern string) (*Dataset, error) {
	w := walker{ctx: ctx, options: &o, catalogs: catalogs}
	if err := w.walk(s, pattern); err != nil {
		s.spool.Close()
		return nil, err
	}
	for _, f := range w.files {
		f.source = &storeFile{store: s, name: f.name, keep: len(w.files) <= maxKeptOpen}
	}
	return open(ctx, o, &Dataset{Files: w.files, store: s})
}

// List returns the files that Open would read, without opening them. Of a
// CarbonData table it returns every data and index file, live or not.
func List(ctx context.Context, pattern string) (paths []string, err error) {
	w := walker{ctx: ctx, options: new(Options), catalogs: slices.Concat(contents, catalogs)}
	err = w.walk(newDiskStore(), pattern)
	for _, f := range w.files {
		paths = append(paths, f.name)
	}
	return paths, err
}

// A walker lists the files of a table.
type walker struct {
	ctx      context.Context
	options  *Options
	catalogs []format.Catalog
	top      folder // those below it may be partitions
	files    []*File
	parents  []fs.FileInfo // of the folder being listed, to catch a loop of links
}

// maxDepth ends a loop of links in a file system whose folders have no identity.
const maxDepth = 255

func (w *walker) walk(s *store, pattern string) error {
	top, paths, err := glob(s, pattern)
	if err != nil {
		return fault.InFile(err, pattern)
	}
	w.top = top
	for _, p := range paths {
		if err := w.add(format.Entry{Path: p}); err != nil {
			return err
		}
	}
	if len(w.files) == 0 {
		return fault.InFile(fault.New(fs.ErrNotExist, "no data files are there"), pattern)
	}
	return nil
}

// add adds a file or a folder, whose path is relative to w.top.
func (w *walker) add(e format.Entry) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	name := w.top.name(e.Path)
	if !e.IsFile {
		info, err := fs.Stat(w.top.store.fsys, name)
		switch {
		case err != nil:
			return fault.InFile(withoutPath(err), name)
		case info.IsDir():
			return fault.InFile(w.addFolder(e.Path, info), name)
		case !info.Mode().IsRegular():
			return fault.InFile(errNotRegular, name)
		}
	}
	w.files = append(w.files, &File{
		name: name, Stored: e.File, declared: e.Schema, defaults: e.Defaults, partition: parsePartition(path.Dir(e.Path)),
	})
	return nil
}

func (w *walker) addFolder(below string, info fs.FileInfo) error {
	if len(w.parents) > maxDepth || slices.ContainsFunc(w.parents, func(p fs.FileInfo) bool { return os.SameFile(p, info) }) {
		return errors.New("a link leads back to a folder above it")
	}
	live, err := w.list(folder{w.top.store, w.top.name(below), w.options, memory.NewBudget(w.options.MemoryLimit)})
	if err != nil {
		return err
	}
	w.parents = append(w.parents, info)
	defer func() { w.parents = w.parents[:len(w.parents)-1] }()
	for _, e := range live {
		e.Path = path.Join(below, e.Path)
		if err := w.add(e); err != nil {
			return err
		}
	}
	return nil
}

// list asks the catalog that claims a folder what is live in it.
func (w *walker) list(dir folder) ([]format.Entry, error) {
	entries, err := dir.ReadDir(".")
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(w.catalogs, func(c format.Catalog) bool { return c.Claims(dir, entries) })
	live, err := w.catalogs[at].List(w.ctx, dir, entries)
	if e, ok := err.(*fault.Error); ok {
		placed := *e
		placed.File = dir.name(e.File)
		return nil, &placed
	}
	return live, err
}
