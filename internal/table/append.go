package table

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/sys/fault"
)

// CheckAppend refuses a folder in which new files, partitioned by keys, would not be read: that
// of a table with a log, or one that has other partitions. The types of stored must go
// with those of the last file. It follows one path down.
func CheckAppend(ctx context.Context, fsys fs.FS, dir string, keys, stored column.Schema) error {
	s, dir, err := storeOf(ctx, fsys, dir)
	if err != nil {
		return err
	}
	defer s.close()
	if s.tree != nil {
		s.tree.Peek(dir)
	}
	w := walker{ctx: ctx, store: s, options: &Options{Concurrency: 1, Counters: new(fetch.Counters)}, catalogs: catalogs, enclosures: map[enclosureKey]enclosure{}}
	return s.failure(w.checkAppend(dir, keys, stored))
}

func (w *walker) checkAppend(dir string, keys, stored column.Schema) error {
	e := w.enclosureOf(w.store.resolve(dir), true)
	if errors.Is(e.err, fs.ErrExist) {
		return e.err
	}
	if e.live != nil || e.err != nil {
		return fault.Unsupported("the folder belongs to a table whose log or metadata says which files are live, and would not list new ones")
	}
	for _, key := range append(slices.Clip(keys.Fields), column.Field{}) {
		entries, err := fs.ReadDir(w.store.fsys, dir)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil {
			return withoutPath(err)
		}
		below := ""
		for _, e := range entries {
			found := parsePartition(e.Name())
			isPartition := len(found) > 0 && !e.Type().IsRegular()
			switch {
			case hidden(e.Name()):
			case isPartition && strings.EqualFold(found[0].key, key.Name):
				below = e.Name()
			case isPartition, isData(e) && key.Name != "":
				return fault.Schema("the folder has %q, so its partitions are not those of PartitionBy", e.Name())
			case isData(e):
				below = e.Name()
			}
		}
		if below == "" {
			return nil
		}
		dir = w.store.join(dir, below)
	}
	return w.checkTypes(dir, stored)
}

// checkTypes passes a file that cannot be opened, as one that is encrypted cannot.
func (w *walker) checkTypes(path string, s column.Schema) error {
	l := lister{walker: *w}
	if l.addStored(path, false, false) != nil {
		return nil
	}
	old, err := open(w.ctx, *w.options, l.files, nil)
	if err != nil {
		return nil
	}
	defer old.Close()
	var u union
	if err := cmp.Or(u.add(filepath.Base(path), old.Schema), u.add("", s)); err != nil {
		return err
	}
	if _, conflicts := u.result(); len(conflicts) > 0 {
		return conflicts[slices.Min(slices.Collect(maps.Keys(conflicts)))]
	}
	return nil
}
