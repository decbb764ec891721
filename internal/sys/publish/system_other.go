//go:build !unix

package publish

import (
	"errors"
	"io/fs"
	"os"
)

// keepOwner has nothing to do where files have no Unix owner.
func keepOwner(string, fs.FileInfo) bool { return true }

// duplicate is not reached on a system that has no /dev/fd.
func duplicate(int, string) (*os.File, error) { return nil, errors.ErrUnsupported }
