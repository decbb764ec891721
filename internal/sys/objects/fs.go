package objects

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"syscall"
)

// An FS is what lies at and below one key of a store. It remembers nothing between calls.
type FS struct {
	Ctx   context.Context // for the calls that take none
	Store Store
	Root  string
}

// Key returns the key of a name.
func (f *FS) Key(name string) string { return keyOf(f.Root, name) }

// keyOf joins paths, of which none leads above the root.
func keyOf(paths ...string) string { return path.Clean("/" + path.Join(paths...))[1:] }

// URL returns what errors and splits call a name.
func (f *FS) URL(name string) string { return urlOf(f.Store, f.Key(name)) }

func urlOf(s Store, key string) string {
	if key == "" {
		return s.Traits().URL
	}
	return s.Traits().URL + "/" + key
}

// Sub implements fs.SubFS.
func (f *FS) Sub(dir string) (fs.FS, error) {
	if !fs.ValidPath(dir) {
		return nil, &fs.PathError{Op: "sub", Path: dir, Err: fs.ErrInvalid}
	}
	return &FS{f.Ctx, f.Store, f.Key(dir)}, nil
}

// Open implements fs.FS.
func (f *FS) Open(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	info, file, err := find(f.Ctx, f.Store, f.Key(name))
	switch {
	case err != nil:
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	case info.Folder:
		return &openFolder{info: info, list: func() ([]fs.DirEntry, error) { return f.ReadDir(name) }}, nil
	}
	return newOpenFile(f.Ctx, info, file), nil
}

// ReadDir implements fs.ReadDirFS.
func (f *FS) ReadDir(name string) ([]fs.DirEntry, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: fs.ErrInvalid}
	}
	return NewTree(f.Ctx, f.Store, nil).ReadDir(f.URL(name))
}

// find opens an object, or else tells of a folder, for which the File is nil.
func find(ctx context.Context, s Store, key string) (Info, File, error) {
	if key == "" {
		_, err := hasEntries(ctx, s, key)
		return Info{Folder: true}, nil, err
	}
	info, file, err := s.Probe(ctx, key)
	if err == nil && (info.Folder || info.Bytes > 0) || err != nil && !isAbsent(err) {
		return info, file, err
	}
	// An empty object may mark a folder.
	if isFolder, _ := hasEntries(ctx, s, key); isFolder {
		return Info{Key: key, Folder: true}, nil, nil
	}
	return info, file, err
}

// isAbsent reports whether err can mean that a key is unused. A store tells that only to those who may list it.
func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
}

// An openFile is an object as an fs.File.
type openFile struct {
	File
	*io.SectionReader
	info Info
}

func newOpenFile(ctx context.Context, info Info, f File) *openFile {
	return &openFile{f, io.NewSectionReader(boundFile{ctx, f}, 0, info.Bytes), info}
}

func (f *openFile) Stat() (fs.FileInfo, error) { return f.info, nil }

type boundFile struct {
	ctx  context.Context
	file File
}

func (b boundFile) ReadAt(p []byte, off int64) (int, error) {
	return b.file.ReadAtContext(b.ctx, p, off)
}

type openFolder struct {
	info    Info
	list    func() ([]fs.DirEntry, error) // nil once it has been called
	entries []fs.DirEntry
}

func (d *openFolder) Stat() (fs.FileInfo, error) { return d.info, nil }
func (d *openFolder) Read([]byte) (int, error)   { return 0, syscall.EISDIR }
func (d *openFolder) Close() error               { return nil }

func (d *openFolder) ReadDir(n int) (some []fs.DirEntry, err error) {
	if d.list != nil {
		d.entries, err = d.list()
		if err != nil {
			return nil, err
		}
		d.list = nil
	}
	if n > 0 && len(d.entries) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(d.entries) {
		n = len(d.entries)
	}
	some, d.entries = d.entries[:n], d.entries[n:]
	return some, nil
}
