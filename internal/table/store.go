package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"
	"syscall"
	"unicode/utf8"

	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/sys/objects"
	"github.com/colophon/colophon/internal/sys/tempfile"
)

// A store is the file system of one open table. Its names are also those of errors and splits.
type store struct {
	fsys fs.FS
	join func(...string) string
	// resolve returns a name whose parents are those that hold the file.
	resolve func(string) string
	tree    *objects.Tree // fsys, if it is one

	// A file that can be read only from front to back, as one in a zip archive, is
	// copied once. So is a small object, into memory.
	spool  tempfile.Spool
	mu     sync.Mutex
	copies map[string]*io.SectionReader
	held   int64 // bytes of those in memory
}

func newDiskStore() *store {
	return &store{fsys: disk{}, join: filepath.Join, resolve: resolveOnDisk, copies: map[string]*io.SectionReader{}}
}

// storeOf returns the store of a file system, which is nil for the disk, and what that calls some names.
func storeOf(ctx context.Context, fsys fs.FS, names ...string) (*store, []string, error) {
	s := newDiskStore()
	if fsys == nil {
		return s, names, nil
	}
	s.fsys = fsys
	s.join = path.Join
	s.resolve = path.Clean
	nameOf := path.Clean
	if remote, ok := fsys.(*objects.FS); ok {
		s.tree = objects.NewTree(ctx, remote.Store, hidden)
		s.fsys = s.tree
		s.join = s.tree.Join
		s.resolve = func(name string) string { return s.join(name) }
		nameOf = remote.URL
	}
	own := make([]string, len(names))
	for i, name := range names {
		if name == "" || !fs.ValidPath(path.Clean(name)) {
			return nil, nil, fault.InFile(fault.New(fs.ErrInvalid, "a path in a file system cannot start with / or .., or be empty"), name)
		}
		own[i] = nameOf(name)
	}
	return s, own, nil
}

func (s *store) close() error {
	if s.tree != nil {
		s.tree.Close()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.copies)
	return s.spool.Close()
}

// disk is the system's files. Unlike os.DirFS it takes any path, as the user typed it.
type disk struct{}

func (disk) Open(name string) (fs.File, error)          { return openOnDisk(name) }
func (disk) Stat(name string) (fs.FileInfo, error)      { return os.Stat(name) }
func (disk) Lstat(name string) (fs.FileInfo, error)     { return os.Lstat(name) }
func (disk) ReadLink(name string) (string, error)       { return os.Readlink(name) }
func (disk) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }

// resolveOnDisk does what it can, since a name may be usable where a folder above it is not.
func resolveOnDisk(name string) string {
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	if real, err := filepath.EvalSymlinks(name); err == nil {
		return real
	}
	return name
}

// spooled returns a copy of f, the open file of that name.
func (s *store) spooled(name string, f fs.File, size int64) (*io.SectionReader, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if copied := s.copies[name]; copied != nil {
		return copied, nil
	}
	// Asking for a byte too many reaches the end, where an archive checks its checksum.
	copied, err := s.spool.Add(io.LimitReader(f, size+1))
	if err != nil {
		return nil, fmt.Errorf("copying it to a temporary file: %w", err)
	}
	if copied.Size() != size {
		return nil, errChanged
	}
	s.copies[name] = copied
	return copied, nil
}

// A folder is a [format.Folder]: what lies at and below one name of a store.
type folder struct {
	store *store
	root  string

	// These are needed only by a catalog.
	options *Options
	budget  *memory.Budget
}

// name returns what the store calls a path in the folder.
func (d folder) name(below string) string {
	if below == "." || below == "" {
		return d.root
	}
	return d.store.join(d.root, below)
}

var errBadName = fault.Corrupt("a table's file cannot have this name; the index or metadata that gives it may be damaged")

// inFolder applies op to a path in d, unless that leads out of it.
func inFolder[T any](d folder, below string, op func(fs.FS, string) (T, error)) (result T, err error) {
	if !filepath.IsLocal(below) {
		return result, errBadName
	}
	result, err = op(d.store.fsys, d.name(below))
	isImpossible := errors.Is(err, fs.ErrInvalid) || errors.Is(err, syscall.EINVAL) || errors.Is(err, syscall.ENAMETOOLONG) ||
		errors.Is(err, fs.ErrNotExist) && !utf8.ValidString(below)
	if isImpossible && below != "." {
		return result, errBadName
	}
	return result, withoutPath(err)
}

func (d folder) Open(name string) (fs.File, error)          { return inFolder(d, name, fs.FS.Open) }
func (d folder) Stat(name string) (fs.FileInfo, error)      { return inFolder(d, name, fs.Stat) }
func (d folder) ReadDir(name string) ([]fs.DirEntry, error) { return inFolder(d, name, fs.ReadDir) }
func (d folder) Name() string                               { return filepath.Base(d.root) }
func (d folder) Budget() *memory.Budget                     { return d.budget }

func (d folder) Read(ctx context.Context, name string, use func(*format.Env) error) error {
	f, err := inFolder(d, name, func(_ fs.FS, name string) (*storeFile, error) {
		f := &storeFile{store: d.store, name: name}
		return f, f.open()
	})
	if err != nil {
		return fault.InFile(err, name)
	}
	defer f.Close()
	in := &fetch.Direct{Ctx: ctx, Source: f.source, Counters: d.options.Counters}
	return fault.InFile(use(&format.Env{Input: in, Budget: d.budget, SkipChecksums: d.options.SkipChecksums}), name)
}

// withoutPath drops the path from an error that is about to get the file's name.
func withoutPath(err error) error {
	if e, ok := err.(*fs.PathError); ok {
		return e.Err
	}
	return err
}
