package publish

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/colophon/colophon/internal/sys/parallel"
)

// A Folder is filled with files, and then committed or discarded.
type Folder struct {
	// Guard, if not nil, may refuse Commit the deletion of a file, given its last name.
	Guard func(name string) error

	target
	tree
	replaceable func(fs.DirEntry) bool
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
	t.track(removeFolder)
	return d, nil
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

// oldEntries lists the folder that is to be replaced, and fails if it must be kept.
func (d *Folder) oldEntries() (map[string]fs.DirEntry, error) {
	entries := map[string]fs.DirEntry{}
	err := walk(d.path, func(name string, e fs.DirEntry) error {
		entries[name] = e
		if !d.replaceable(e) {
			return fmt.Errorf("%w: replacing the folder would delete %q, which is not one of a table's files", fs.ErrExist, name)
		}
		if d.Guard != nil && !e.IsDir() {
			return d.Guard(e.Name())
		}
		return nil
	})
	return entries, cause(err)
}

// Create adds a file, whose name is separated by slashes. The caller closes it before Commit.
func (d *Folder) Create(name string) (p *Part, err error) {
	err = d.whilePending(func() error {
		path, err := d.prepare(name)
		if err == nil {
			p, err = d.start(path+unfinished, func() error { return nil })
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

// supersede moves the folder into its place, and removes the one that was there.
func (d *Folder) supersede() error {
	entries, err := d.oldEntries()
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
	if err != nil {
		return err
	}
	syncFolder(filepath.Dir(d.path))
	if err := d.rescue(old, entries); err != nil {
		d.untrack()
		return fmt.Errorf("the folder is in place, but files that came meanwhile are left in %s: %w", old, cause(err))
	}
	removeFolder(old)
	return nil
}

// rescue moves into the new folder any file that the old one got after it was listed.
func (d *Folder) rescue(old string, listed map[string]fs.DirEntry) error {
	return walk(old, func(name string, e fs.DirEntry) error {
		if e.IsDir() || listed[name] != nil {
			return nil
		}
		late := target{temp: filepath.Join(old, name), path: filepath.Join(d.path, name)}
		if err := os.MkdirAll(filepath.Dir(late.path), 0o777); err != nil {
			return err
		}
		return late.claim()
	})
}

// inherit gives the folder the mode and owner of the old one. Its files get those of the old
// files or, where these differ, the permissions that all of them have. So do its subfolders.
func (d *Folder) inherit(entries map[string]fs.DirEntry) error {
	folder, err := os.Stat(d.path)
	if err != nil {
		return err
	}
	owner := folder
	fileMode, folderMode := fs.ModePerm, folder.Mode()
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		info, err := os.Stat(filepath.Join(d.path, name))
		switch {
		case err != nil:
		case info.IsDir():
			folderMode &= info.Mode()
		default:
			owner = info
			fileMode &= info.Mode()
		}
	}
	err = walk(d.temp, func(name string, e fs.DirEntry) error {
		path := filepath.Join(d.temp, name)
		switch {
		case e.IsDir():
			inherit(path, folder, folderMode|0o700)
		case owner == folder:
			keepOwner(path, folder)
		default:
			inherit(path, owner, fileMode)
		}
		return nil
	})
	inherit(d.temp, folder, folder.Mode())
	return err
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
	d.abandon()
	_ = d.whilePending(func() error { // or else it is gone, or has become the old folder
		removeFolder(d.temp)
		return nil
	})
	d.untrack()
}
