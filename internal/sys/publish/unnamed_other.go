//go:build !linux || purego

package publish

import (
	"errors"
	"os"
)

// createUnnamed reports that this system has no files without names.
func createUnnamed(string) *os.File { return nil }

// link is therefore not reached.
func link(*os.File, string) error { return errors.ErrUnsupported }
