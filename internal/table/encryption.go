package table

import (
	"context"
	"io/fs"
	"slices"

	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
)

// Protected returns the stored file if it is encrypted, in whole or in part, and else nil.
func (f *File) Protected() format.Protected {
	if p, ok := f.Stored.(format.Protected); ok && p.Encrypted() {
		return p
	}
	return nil
}

// Encrypted reports whether any of the files is.
func (d *Dataset) Encrypted() bool {
	return slices.ContainsFunc(d.Files, func(f *File) bool { return f.Protected() != nil })
}

// checkProtected refuses a file that someone without the keys could have put in
// the place of an encrypted one.
func (f *File) checkProtected() error {
	if f.Protected() == nil {
		return fault.New(fs.ErrPermission, "the file is not encrypted, though keys were given; AllowPlain (--allow-plain) reads it")
	}
	return f.Protected().CheckKeysApply()
}

// Verify checks every group of every file, and that no footer's signature went unchecked.
func (d *Dataset) Verify(ctx context.Context) error {
	for _, f := range d.Files {
		if f.Protected() != nil {
			if err := f.Protected().CheckSigned(); err != nil {
				return fault.InFile(err, f.name)
			}
		}
	}
	return d.Table.Verify(ctx)
}
