package publish

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// A durable file is synced as it is closed.
type durable struct {
	f      *os.File
	stream bool // it has nothing to sync
}

func (d durable) Write(p []byte) (int, error) {
	n, err := d.f.Write(p)
	return n, cause(err)
}

func (d durable) Close() (err error) {
	if !d.stream {
		err = d.f.Sync()
	}
	if closed := d.f.Close(); err == nil {
		err = closed
	}
	return cause(err)
}

// A File is written, and then committed or discarded.
type File struct {
	target
	out durable
}

// NewFile starts a file. It gets the mode and owner of the one that it replaces,
// or under exclusive replaces none. A symbolic link is followed, and a stream is
// written through.
func NewFile(path string, exclusive bool) (*File, error) {
	if IsStream(path) {
		f, err := OpenStream(path)
		if err != nil {
			return nil, err
		}
		return &File{out: durable{f, true}}, nil
	}
	t, err := locate(path, exclusive)
	if err != nil {
		return nil, err
	}
	if t.old != nil && t.old.IsDir() || os.IsPathSeparator(path[len(path)-1]) {
		return nil, syscall.EISDIR
	}
	mode := fs.FileMode(0o666)
	if t.old != nil {
		mode = 0o600
	}
	f, err := os.OpenFile(t.temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, cause(err)
	}
	t.track(removeFile)
	return &File{t, durable{f: f}}, nil
}

func (f *File) Write(p []byte) (int, error) { return f.out.Write(p) }

// Commit puts the file in its place. After a failure, call Discard.
func (f *File) Commit() error {
	err := f.out.Close()
	if err != nil || f.out.stream {
		return err
	}
	if f.old != nil {
		inherit(f.temp, f.old, f.old.Mode())
	}
	err = f.whilePending(func() error {
		if f.exclusive {
			return f.claim()
		}
		return os.Rename(f.temp, f.path)
	})
	if err != nil {
		return cause(err)
	}
	f.untrack()
	syncFolder(filepath.Dir(f.path))
	return nil
}

// Discard removes what has been written.
func (f *File) Discard() {
	f.out.f.Close()
	if !f.out.stream {
		removeFile(f.temp)
		f.untrack()
	}
}

func removeFile(path string) { os.Remove(path) }
