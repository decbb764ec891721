package publish

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/colophon/colophon/internal/sys/parallel"
)

// A Folder is filled with files, and then committed or discarded.
type Folder struct {
	// Guard, if not nil, may refuse Commit the deletion of the old folder's entries, by path.
	Guard func(entries map[string]fs.DirEntry) error

	target
	tree
	replaceable func(fs.DirEntry) bool
	staging     string // a private folder that holds temp, or temp itself
}

// Files have this suffix until the last moment, for readers whose globs look into hidden folders.
const unfinished = ".tmp"

// NewFolder starts a folder. It replaces an earlier one only if replaceable accepts all that is
// in it, at any depth, and under exclusive never.
func NewFolder(path string, exclusive bool, replaceable func(fs.DirEntry) bool) (*Folder, error) {
	t, err := locate(path, exclusive)
	if err != nil {
		return nil, err
	}
	d := &Folder{target: t, tree: tree{root: t.temp}, replaceable: replaceable}
	if t.old != nil && !t.old.IsDir() {
		return nil, syscall.ENOTDIR
	}
	if _, err := d.oldEntries(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	mode := fs.FileMode(0o777)
	if t.old != nil {
		mode = 0o700
	}
	if err := os.Mkdir(t.temp, mode); err != nil {
		return nil, cause(err)
	}
	d.leaveTable()
	d.track(func(temp string) {
		removeFolder(temp)
		os.Remove(d.staging)
	})
	return d, nil
}

// leaveTable moves the work on a partition out of its table, if that is allowed. Some readers
// look into hidden folders, and would see a second copy of the rows.
func (d *Folder) leaveTable() {
	d.staging = d.temp
	top := d.path
	for strings.Index(filepath.Base(top), "=") > 0 {
		top = filepath.Dir(top)
	}
	outside := hiddenBeside(top)
	if top == d.path || os.Mkdir(outside, 0o700) != nil {
		return
	}
	moved := filepath.Join(outside, "folder")
	if os.Rename(d.temp, moved) != nil {
		os.Remove(outside)
		return
	}
	d.staging = outside
	d.temp = moved
	d.root = moved
}

// walk visits all that is below a folder, with its name from there.
func walk(root string, visit func(name string, e fs.DirEntry) error) error {
	return filepath.WalkDir(root, func(path string, e fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		name, _ := filepath.Rel(root, path)
		return visit(name, e)
	})
}

// Create adds a file, whose name is separated by slashes. The caller closes it before Commit.
func (d *Folder) Create(name string) (p Part, err error) {
	err = d.whilePending(func() error {
		path, err := d.prepare(name)
		if err != nil {
			return err
		}
		f, err := createNew(path + unfinished)
		if err == nil {
			p = d.start(f, f.Name(), func() error { return nil })
		}
		return err
	})
	return p, cause(err)
}

// Commit puts the folder in its place. After a failure, call Discard.
func (d *Folder) Commit() error {
	err := d.finishFiles()
	err = d.whilePending(func() error {
		switch {
		case err != nil:
			return err
		case d.exclusive:
			return d.claim()
		}
		return d.supersede()
	})
	if err != nil {
		return cause(err)
	}
	os.Remove(d.staging)
	d.untrack()
	syncFolder(filepath.Dir(d.path))
	return nil
}

// finishFiles makes the files durable under their names. A disk serves many syncs in the time of one.
func (d *Folder) finishFiles() error {
	const syncsAtOnce = 8
	var files []string
	folders := []string{d.temp}
	err := walk(d.temp, func(name string, e fs.DirEntry) error {
		if e.IsDir() {
			folders = append(folders, filepath.Join(d.temp, name))
		} else {
			files = append(files, filepath.Join(d.temp, name))
		}
		return nil
	})
	if err == nil {
		err = parallel.Each(len(files), syncsAtOnce, func(i int) error { return syncFile(files[i]) })
	}
	for i := 0; i < len(files) && err == nil; i++ {
		err = os.Rename(files[i], strings.TrimSuffix(files[i], unfinished))
	}
	if err != nil {
		return err
	}
	return parallel.Each(len(folders), syncsAtOnce, func(i int) error {
		syncFolder(folders[i])
		return nil
	})
}

// removeFolder removes a folder and its files, though it be read-only.
func removeFolder(path string) {
	_ = os.Chmod(path, 0o700)
	os.RemoveAll(path)
}

// Discard removes what has been written.
func (d *Folder) Discard() {
	d.abandon()
	_ = d.whilePending(func() error { // or else it is gone, or has become the old folder
		removeFolder(d.temp)
		os.Remove(d.staging)
		return nil
	})
	d.untrack()
}
