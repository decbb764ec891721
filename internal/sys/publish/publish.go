// Package publish makes a file or a folder appear whole or not at all. Each is
// written under a hidden name beside its path, synced, and then renamed.
package publish

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A target is a path to publish, and what is there now.
type target struct {
	path      string      // absolute, and not a symbolic link
	temp      string      // in the same folder
	old       fs.FileInfo // nil if there is nothing
	exclusive bool        // nothing may be replaced
}

func locate(path string, exclusive bool) (t target, err error) {
	if path == "" {
		return t, errors.New("the path is empty")
	}
	t.old, err = os.Stat(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return t, cause(err)
	case err == nil && exclusive:
		return t, fs.ErrExist
	}
	t.path, err = Resolve(path)
	t.temp = hiddenBeside(t.path)
	t.exclusive = exclusive
	return t, err
}

// claim renames temp to a path that has to be free.
func (t target) claim() error {
	if renameIfFree(t.temp, t.path) {
		return nil
	}
	if _, err := os.Lstat(t.path); err == nil {
		return fs.ErrExist
	}
	return os.Rename(t.temp, t.path)
}

// inherit gives path the owner of old, and a mode. What the mode allows to a group
// is not handed to another one.
func inherit(path string, old fs.FileInfo, mode fs.FileMode) {
	if !keepOwner(path, old) {
		mode &^= 0o070 | fs.ModeSetgid
	}
	// Some file systems have no modes. After a failure, path is only more private.
	_ = os.Chmod(path, mode)
}

// Path returns the absolute path that is to be published.
func (t target) Path() string { return t.path }

// Dir returns the folder that holds the path, or "" for a stream.
func (t target) Dir() string {
	dir, _ := filepath.Split(t.path)
	return dir
}

const hiddenPrefix = ".colophon-"

// hiddenBeside returns a new name that readers of the folder pass over.
func hiddenBeside(path string) string {
	return filepath.Join(filepath.Dir(path), TemporaryName())
}

// TemporaryName returns a new name for what is unfinished.
func TemporaryName() string { return hiddenPrefix + rand.Text() + unfinished }

// IsTemporary reports whether [TemporaryName] has given a name.
func IsTemporary(name string) bool { return strings.HasPrefix(name, hiddenPrefix) }

// cause drops a temporary path from an error, as it means nothing to the user.
func cause(err error) error {
	switch e := err.(type) {
	case *fs.PathError:
		return e.Err
	case *os.LinkError:
		return e.Err
	}
	return err
}

// syncFolder makes a folder's entries durable where the system can. Not every
// one can, and the entries stand either way, so there is nothing to report.
func syncFolder(path string) {
	if f, err := os.Open(path); err == nil {
		_ = f.Sync()
		f.Close()
	}
}
