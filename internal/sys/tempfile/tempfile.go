// Package tempfile makes the files that last no longer than the work on them.
package tempfile

import (
	"errors"
	"os"
)

// A File is removed when it is closed. Where an open file can lose its name, which
// is everywhere but on Windows, not even a kill leaves it behind.
type File struct {
	*os.File
	unlinked bool
}

// Create makes a file in dir, or in the system's temporary folder if that is "".
func Create(dir string) (*File, error) {
	f, err := os.CreateTemp(dir, ".colophon-*.tmp")
	if err != nil {
		return nil, err
	}
	return &File{File: f, unlinked: os.Remove(f.Name()) == nil}, nil
}

// Close closes and removes the file.
func (f *File) Close() error {
	err := f.File.Close()
	if f.unlinked {
		return err
	}
	return errors.Join(err, os.Remove(f.Name()))
}
