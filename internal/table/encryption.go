package table

import (
	"context"
	"io/fs"
	"slices"

	"github.com/colophon/colophon/internal/parquet/read"
	"github.com/colophon/colophon/internal/sys/fault"
)

// Parquet returns the file as it is stored, or nil if it has another format.
func (f *File) Parquet() *read.File {
	p, _ := f.Stored.(*read.File)
	return p
}

// Encrypted reports whether the file is encrypted, in whole or in part.
func (f *File) Encrypted() bool { return f.Parquet() != nil && f.Parquet().Encrypted() }

// Encrypted reports whether any of the files is.
func (d *Dataset) Encrypted() bool { return slices.ContainsFunc(d.Files, (*File).Encrypted) }

// checkProtected refuses a file that someone without the keys could have put in
// the place of an encrypted one.
func (f *File) checkProtected() error {
	if !f.Encrypted() {
		return fault.New(fs.ErrPermission, "the file is not encrypted, though keys were given; AllowPlain (--allow-plain) reads it")
	}
	return f.Parquet().CheckKeysApply()
}

// Verify checks every group of every file, and that no footer's signature went unchecked.
func (d *Dataset) Verify(ctx context.Context) error {
	for _, f := range d.Files {
		if f.Encrypted() {
			if err := f.Parquet().CheckSigned(); err != nil {
				return fault.InFile(err, f.name)
			}
		}
	}
	return d.Table.Verify(ctx)
}
