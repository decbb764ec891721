package carbon

import (
	"context"
	"io/fs"
	"path"

	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/carbon/read"
	"github.com/colophon/colophon/internal/format"
)

// Catalog is the [format.Catalog] of CarbonData's tables, in both forms.
type Catalog struct{}

func (Catalog) Claims(dir fs.FS, entries []fs.DirEntry) bool { return read.IsTable(dir, entries) }

func (Catalog) List(ctx context.Context, dir format.Folder, _ []fs.DirEntry) ([]format.Entry, error) {
	return read.OpenTable(ctx, dir)
}

// Keeps reports whether name is that of an index file.
func (Catalog) Keeps(name string) bool {
	return path.Ext(name) == encoding.IndexSuffix || path.Ext(name) == encoding.MergedSuffix
}

func isTableFile(name string) bool {
	return path.Ext(name) == encoding.DataSuffix || Catalog{}.Keeps(name)
}

// Contents is a catalog that lists every data and index file of a table, live or not,
// and reads none.
type Contents struct{ Catalog }

func (Contents) List(_ context.Context, dir format.Folder, _ []fs.DirEntry) (all []format.Entry, err error) {
	err = fs.WalkDir(dir, ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && isTableFile(read.Suffix(e)) {
			all = append(all, format.Entry{Path: name})
		}
		return err
	})
	return all, err
}
