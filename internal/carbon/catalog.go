package carbon

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"sort"

	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/carbon/read"
	"github.com/colophon/colophon/internal/format"
)

// Catalog is the [format.Catalog] of CarbonData's tables, in both forms.
type Catalog struct{}

func (Catalog) Claims(dir format.Folder, entries []fs.DirEntry) bool {
	return read.IsTable(dir, entries)
}

// Encloses leaves a file of the SDK's to be read alone, unless rows have been deleted.
func (Catalog) Encloses(dir format.Folder, entries []fs.DirEntry) bool {
	return read.IsSparkTable(dir) || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return read.Suffix(e) == encoding.DeltaSuffix })
}

// List also returns whatever else is in a folder of the SDK's, which may be data too.
func (c Catalog) List(ctx context.Context, dir format.Folder, entries []fs.DirEntry) ([]format.Entry, error) {
	own, err := read.OpenTable(ctx, dir)
	if err != nil || read.IsSparkTable(dir) {
		return own, err
	}
	var all []format.Entry
	for _, e := range entries {
		if e.IsDir() && e.Name() != "LockFiles" || !e.IsDir() && c.Role(e.Name()) == format.Unrelated {
			all = append(all, format.Entry{Path: e.Name(), MayBeOther: true})
		}
	}
	at := 0
	if len(own) > 0 {
		at = sort.Search(len(all), func(i int) bool { return all[i].Path > own[0].Path })
	}
	return slices.Insert(all, at, own...), nil
}

func (Catalog) Role(name string) format.Role {
	switch path.Ext(name) {
	case encoding.DataSuffix:
		return format.Data
	case encoding.IndexSuffix, encoding.MergedSuffix, encoding.DeltaSuffix:
		return format.Record
	}
	return format.Unrelated
}

func isTableFile(name string) bool {
	return Catalog{}.Role(name) != format.Unrelated && path.Ext(name) != encoding.DeltaSuffix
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

func (Contents) Encloses(format.Folder, []fs.DirEntry) bool { return false }
