package table

import (
	"errors"
	"io/fs"
	"os"
	"sync"

	"github.com/colophon/colophon/internal/engine/fetch"
)

// maxKeptOpen is the most files of a table that keeps them open between scans.
// A larger table opens each only while it is being read.
const maxKeptOpen = 16

var errChanged = errors.New("the file has changed since the table was opened")

// A diskFile opens a path when it is needed.
type diskFile struct {
	path string
	keep bool

	mu     sync.Mutex
	seen   fs.FileInfo // when it was first opened
	file   *openFile
	users  int
	closed bool
}

func (d *diskFile) Acquire() (fetch.Source, bool, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return nil, false, fs.ErrClosed
	}
	if d.file == nil {
		if err := d.open(); err != nil {
			return nil, false, err
		}
	}
	d.users++
	return d.file, true, nil
}

func (d *diskFile) open() error {
	f, err := os.Open(d.path)
	if err != nil {
		return withoutPath(err)
	}
	info, err := f.Stat()
	if err == nil && d.seen != nil && (info.Size() != d.seen.Size() || !info.ModTime().Equal(d.seen.ModTime()) || !os.SameFile(info, d.seen)) {
		err = errChanged
	}
	if err != nil {
		f.Close()
		return withoutPath(err)
	}
	d.seen, d.file = info, &openFile{f, info.Size()}
	return nil
}

func (d *diskFile) Release() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.users--; d.users == 0 && !d.keep {
		d.shut() // nothing was written, so nothing can be lost
	}
}

// Close lets the scans that are reading the file finish with it.
func (d *diskFile) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed, d.keep = true, false; d.users > 0 {
		return nil
	}
	return d.shut()
}

func (d *diskFile) shut() (err error) {
	if d.file != nil {
		err, d.file = d.file.Close(), nil
	}
	return err
}

// withoutPath drops the path from an error that is about to get the file's name.
func withoutPath(err error) error {
	if e, ok := err.(*fs.PathError); ok {
		return e.Err
	}
	return err
}
