package publish

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// oldEntries lists the folder that is to be replaced, and fails if it must be kept.
func (d *Folder) oldEntries() (map[string]fs.DirEntry, error) {
	entries := map[string]fs.DirEntry{}
	err := walk(d.path, func(name string, e fs.DirEntry) error {
		entries[name] = e
		switch {
		case d.replaceable(e):
			return nil
		case IsTemporary(e.Name()):
			return fmt.Errorf("%w: replacing the folder would delete %q, the unfinished work of a writer that is running or has crashed", fs.ErrExist, name)
		}
		return fmt.Errorf("%w: replacing the folder would delete %q, which is not one of a table's files in this format", fs.ErrExist, name)
	})
	return entries, cause(err)
}

// supersede moves the folder into its place, and removes the one that was there.
func (d *Folder) supersede() error {
	if _, err := os.Lstat(d.path); errors.Is(err, fs.ErrNotExist) {
		return os.Rename(d.temp, d.path)
	}
	unlock, err := lock(d.path)
	if err != nil {
		return err
	}
	defer unlock()
	entries, err := d.oldEntries()
	if err == nil && d.Guard != nil {
		err = d.Guard(entries)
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
	if err := d.removeOld(old, entries); err != nil {
		d.untrack()
		return fmt.Errorf("the folder is in place, but some of the earlier one is left in %s: %w", old, cause(err))
	}
	return nil
}

// removeOld deletes the files that were listed. Any that came later move into the new folder.
func (d *Folder) removeOld(old string, listed map[string]fs.DirEntry) error {
	folders := []string{old}
	_ = os.Chmod(old, 0o700) // it may be read-only
	err := walk(old, func(name string, e fs.DirEntry) error {
		t := target{temp: filepath.Join(old, name), path: filepath.Join(d.path, name)}
		switch {
		case e.IsDir():
			folders = append(folders, t.temp)
			_ = os.Chmod(t.temp, 0o700)
			return nil
		case listed[name] != nil:
			return os.Remove(t.temp)
		}
		if err := os.MkdirAll(filepath.Dir(t.path), 0o777); err != nil {
			return err
		}
		return t.claim()
	})
	for i := len(folders) - 1; i >= 0 && err == nil; i-- {
		err = os.Remove(folders[i])
	}
	return err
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

// replace moves the folder at path aside, to the name that it returns, and
// then moves temp there.
func replace(temp, path string) (aside string, err error) {
	aside = hiddenBeside(temp)
	if err := os.Rename(path, aside); err != nil {
		return "", err
	}
	err = os.Rename(temp, path)
	if err != nil && os.Rename(aside, path) != nil {
		err = fmt.Errorf("%w; the earlier folder is now %s", cause(err), aside)
	}
	return aside, err
}
