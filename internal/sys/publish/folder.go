package publish

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// A Folder is filled with files, and then committed or discarded.
type Folder struct {
	target
	replaceable func(name string) bool
	files       []*os.File
}

// NewFolder starts a folder. It replaces an earlier one only if that holds
// nothing but files whose names replaceable accepts, and under exclusive never.
func NewFolder(path string, exclusive bool, replaceable func(name string) bool) (*Folder, error) {
	t, err := locate(path, exclusive)
	if err != nil {
		return nil, err
	}
	d := &Folder{target: t, replaceable: replaceable}
	if t.old != nil && !t.old.IsDir() {
		return nil, syscall.ENOTDIR
	}
	if _, err := d.oldFiles(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	mode := fs.FileMode(0o777)
	if t.old != nil {
		mode = 0o700
	}
	if err := os.Mkdir(t.temp, mode); err != nil {
		return nil, cause(err)
	}
	t.track(removeFolder)
	return d, nil
}

// oldFiles lists the folder that is to be replaced, and fails if it must be kept.
func (d *Folder) oldFiles() ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(d.path)
	for _, e := range entries {
		if e.IsDir() || !d.replaceable(e.Name()) {
			return nil, fmt.Errorf("%w: replacing the folder would delete %q, which is not one of a table's files", fs.ErrExist, e.Name())
		}
	}
	return entries, cause(err)
}

// Create adds a file, which the caller closes before Commit.
func (d *Folder) Create(name string) (io.WriteCloser, error) {
	var f *os.File
	err := d.whilePending(func() (err error) {
		f, err = os.OpenFile(filepath.Join(d.temp, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		return err
	})
	if err != nil {
		return nil, cause(err)
	}
	d.files = append(d.files, f)
	return durable{f: f}, nil
}

// Commit puts the folder in its place. After a failure, call Discard.
func (d *Folder) Commit() error {
	syncFolder(d.temp)
	err := d.whilePending(func() error {
		if d.exclusive {
			return d.claim()
		}
		return d.supersede()
	})
	if err != nil {
		return cause(err)
	}
	d.untrack()
	syncFolder(filepath.Dir(d.path))
	return nil
}

// supersede moves the folder into its place, and removes the one that was there.
func (d *Folder) supersede() error {
	entries, err := d.oldFiles()
	if errors.Is(err, fs.ErrNotExist) {
		return os.Rename(d.temp, d.path)
	}
	if err == nil {
		err = d.inherit(entries)
	}
	old := d.temp
	if err == nil && !exchange(d.temp, d.path) {
		old, err = replace(d.temp, d.path)
	}
	if err == nil {
		syncFolder(filepath.Dir(d.path))
		removeFolder(old)
	}
	return err
}

// inherit gives the folder the mode and owner of the old one. Its files get those
// of the old files or, where these differ, the permissions that all of them have.
func (d *Folder) inherit(entries []fs.DirEntry) error {
	folder, err := os.Stat(d.path)
	if err != nil {
		return err
	}
	owner, mode := folder, fs.ModePerm
	for _, e := range entries {
		if info, err := os.Stat(filepath.Join(d.path, e.Name())); err == nil {
			owner = info
			mode &= info.Mode()
		}
	}
	for _, f := range d.files {
		if owner == folder {
			keepOwner(f.Name(), folder)
		} else {
			inherit(f.Name(), owner, mode)
		}
	}
	inherit(d.temp, folder, folder.Mode())
	return nil
}

// removeFolder removes a folder and its files, though it be read-only.
func removeFolder(path string) {
	_ = os.Chmod(path, 0o700)
	os.RemoveAll(path)
}

// replace moves the folder at path aside, to the name that it returns, and
// then moves temp there.
func replace(temp, path string) (aside string, err error) {
	aside = hiddenBeside(path)
	if err := os.Rename(path, aside); err != nil {
		return "", err
	}
	err = os.Rename(temp, path)
	if err != nil && os.Rename(aside, path) != nil {
		err = fmt.Errorf("%w; the earlier folder is now %s", cause(err), aside)
	}
	return aside, err
}

// Discard removes what has been written.
func (d *Folder) Discard() {
	for _, f := range d.files {
		f.Close()
	}
	removeFolder(d.temp)
	d.untrack()
}
