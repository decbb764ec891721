package table

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	carbonread "github.com/colophon/colophon/internal/carbon/read"
	"github.com/colophon/colophon/internal/sys/fault"
)

// A walker lists the files of a table.
type walker struct {
	ctx     context.Context
	o       *Options // nil if the files are only listed
	root    string   // folders below it may be partitions
	files   []*File
	parents []fs.FileInfo // of the folder being listed, to catch a loop of links
}

// Open opens the table that a file, a folder or a glob names.
func Open(ctx context.Context, o Options, path string) (*Dataset, error) {
	w := walker{ctx: ctx, o: &o, root: path}
	if err := w.walk(path); err != nil {
		return nil, err
	}
	for _, f := range w.files {
		f.source.(*diskFile).keep = len(w.files) <= maxKeptOpen
	}
	return open(ctx, o, w.files)
}

// List returns the files that Open would read, without opening them. Of a
// CarbonData table it returns every data and index file, live or not.
func List(ctx context.Context, path string) (paths []string, err error) {
	w := walker{ctx: ctx, root: path}
	err = w.walk(path)
	for _, f := range w.files {
		paths = append(paths, f.name)
	}
	return paths, err
}

func (w *walker) walk(path string) error {
	paths := []string{path}
	if _, err := os.Lstat(path); err != nil && hasWildcard(path) {
		if w.root, paths, err = glob(path); err != nil {
			return fault.InFile(err, path)
		}
	}
	for _, p := range paths {
		if err := w.add(p); err != nil {
			return err
		}
	}
	if len(w.files) == 0 {
		return fault.InFile(fault.New(fs.ErrNotExist, "no data files are there"), path)
	}
	return nil
}

// hidden reports whether a name is one that engines keep beside their data, such
// as _SUCCESS, _temporary, .part-0.crc and a_$folder$. A key may start with _.
func hidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=") || isMarker(name)
}

// isMarker reports whether a name is that of an empty object that stands for a folder.
func isMarker(name string) bool { return strings.HasSuffix(name, "_$folder$") }

func (w *walker) add(path string) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		err = withoutPath(err)
	case info.IsDir():
		err = w.addFolder(path, info)
	case info.Mode().IsRegular():
		w.addFile(path)
	default:
		err = fault.Unsupported("not a regular file: a footer cannot be read from a pipe or a device")
	}
	return fault.InFile(err, path)
}

func (w *walker) addFile(path string) *File {
	f := &File{name: path, source: &diskFile{path: path}}
	if below, err := filepath.Rel(w.root, filepath.Dir(path)); err == nil {
		f.partition = parsePartition(filepath.ToSlash(below))
	}
	w.files = append(w.files, f)
	return f
}

func (w *walker) addFolder(path string, info fs.FileInfo) error {
	if slices.ContainsFunc(w.parents, func(p fs.FileInfo) bool { return os.SameFile(p, info) }) {
		return errors.New("a link leads back to a folder above it")
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return withoutPath(err)
	}
	if carbonread.IsTable(os.DirFS(path), entries) {
		return w.addCarbonTable(path)
	}
	w.parents = append(w.parents, info)
	defer func() { w.parents = w.parents[:len(w.parents)-1] }()
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == "_delta_log" || name == ".hoodie":
			return fault.Unsupported("its %s folder says which files are live, and that is not read; name the files with a glob", name)
		case !hidden(name):
			if err := w.add(filepath.Join(path, name)); err != nil {
				return err
			}
		}
	}
	return nil
}
