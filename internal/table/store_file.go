package table

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/sys/fault"
)

// maxKeptOpen is the most files of a table that keeps them open between scans.
// A larger table opens each only while it is being read.
const maxKeptOpen = 16

var (
	errChanged    = errors.New("the file has changed since the table was opened")
	errNotRegular = fault.Unsupported("not a regular file: a footer cannot be read from a pipe or a device")
)

// A storeFile opens a name when it is needed.
//
// file is open while it has users and, if keep is set, from its first use until Close.
type storeFile struct {
	store *store
	name  string
	keep  bool

	mu     sync.Mutex
	seen   fs.FileInfo // when it was listed, or else first opened
	file   fs.File
	source fetch.Source // of file
	local  bool         // reads of source cost little more than their bytes
	users  int
	closed bool
}

func (f *storeFile) Acquire(ctx context.Context) (fetch.Source, bool, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return nil, false, fs.ErrClosed
	}
	if f.file == nil {
		if err := f.open(ctx); err != nil {
			return nil, false, withoutPath(err)
		}
	}
	f.users++
	return f.source, f.local, nil
}

func (f *storeFile) open(ctx context.Context) error {
	file, err := f.store.fsys.Open(f.name)
	if err != nil {
		return err
	}
	if err := f.adopt(ctx, file); err != nil {
		file.Close()
		return err
	}
	f.file = file
	return nil
}

// adopt checks a file that has just been opened, and makes a source of it.
func (f *storeFile) adopt(ctx context.Context, file fs.File) error {
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errNotRegular
	case f.seen != nil && hasChanged(f.seen, info):
		return errChanged
	}
	f.seen = info
	if copied := f.store.copyOf(f.name); copied != nil {
		f.source, f.local = Copy{copied, f.name}, true
		return nil
	}
	switch file := file.(type) {
	case *os.File:
		f.source, f.local = &watched{file, info}, true
	case fetch.ContextReader:
		f.source = cancellable{file, info.Size()}
	case io.ReaderAt:
		f.source = sized{file, info.Size()}
	case io.ReadSeeker:
		f.source = sized{&seeker{file: file}, info.Size()}
	default:
		f.local = true
		f.source, err = f.store.spooled(ctx, f.name, file, info.Size())
	}
	return err
}

func hasChanged(old, now fs.FileInfo) bool {
	hasIdentity := os.SameFile(old, old) // only the system's own files do
	return now.Size() != old.Size() || !now.ModTime().Equal(old.ModTime()) || hasIdentity && !os.SameFile(old, now)
}

func (f *storeFile) Release() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.users--
	if f.users == 0 && !f.keep {
		f.shut() // nothing was written, so nothing can be lost
	}
}

// Close lets the scans that are reading the file finish with it.
func (f *storeFile) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed, f.keep = true, false
	if f.users > 0 {
		return nil
	}
	return f.shut()
}

func (f *storeFile) shut() error {
	file := f.file
	if file == nil {
		return nil
	}
	f.file, f.source = nil, nil
	return file.Close()
}

// CheckUnchanged is for a scan that may read none of the file. It asks only the system's
// own files, where that is cheap. One that is open has not changed by losing its name.
func (f *storeFile) CheckUnchanged() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if file, ok := f.source.(*watched); ok {
		return file.check()
	}
	if f.closed || f.seen == nil || !os.SameFile(f.seen, f.seen) {
		return nil
	}
	info, err := fs.Stat(f.store.fsys, f.name)
	if err == nil && hasChanged(f.seen, info) {
		return errChanged
	}
	return withoutPath(err)
}

// A watched file fails a read that may have met a later version of it.
type watched struct {
	file *os.File
	seen fs.FileInfo
}

func (w *watched) Size() int64 { return w.seen.Size() }

func (w *watched) ReadAt(p []byte, off int64) (int, error) {
	n, err := w.file.ReadAt(p, off)
	return n, cmp.Or(w.check(), err)
}

func (w *watched) check() error {
	info, err := w.file.Stat()
	if err == nil && hasChanged(w.seen, info) {
		return errChanged
	}
	return withoutPath(err)
}

// A sized file has the size that it had when it was opened.
type sized struct {
	io.ReaderAt
	size int64
}

func (f sized) Size() int64 { return f.size }

// A cancellable file is a sized one whose reads take a context.
type cancellable struct {
	fetch.ContextReader
	size int64
}

func (f cancellable) Size() int64 { return f.size }

func (f cancellable) ReadAt(p []byte, off int64) (int, error) {
	return f.ReadAtContext(context.Background(), p, off)
}

// A seeker reads at any offset of a file that has one position.
type seeker struct {
	mu   sync.Mutex
	file io.ReadSeeker
}

func (s *seeker) ReadAt(p []byte, off int64) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, err := s.file.Seek(off, io.SeekStart); err != nil {
		return 0, err
	}
	return io.ReadFull(s.file, p)
}
