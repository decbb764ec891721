package table

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
)

// CheckAppend refuses a folder in which new files, partitioned by keys, would not be read: that
// of a table with a log, or one that has other partitions. It follows one path down.
func CheckAppend(dir string, keys column.Schema) error {
	w := walker{ctx: context.Background(), store: newDiskStore(), options: new(Options), catalogs: catalogs, enclosures: map[enclosureKey]enclosure{}}
	if e := w.enclosureOf(resolveOnDisk(dir), true); e.live != nil || e.err != nil {
		return fault.Unsupported("the folder belongs to a table whose log or metadata says which files are live, and would not list new ones")
	}
	for _, key := range append(slices.Clip(keys.Fields), column.Field{}) {
		entries, err := os.ReadDir(dir)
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
			isData := slices.ContainsFunc(Drivers, func(d format.Driver) bool { return filepath.Ext(e.Name()) == d.Extension() }) && !e.IsDir()
			switch {
			case hidden(e.Name()):
			case isPartition && strings.EqualFold(found[0].key, key.Name):
				below = e.Name()
			case isPartition, isData && key.Name != "":
				return fault.Schema("the folder has %q, so its partitions are not those of PartitionBy", e.Name())
			}
		}
		if below == "" {
			return nil
		}
		dir = filepath.Join(dir, below)
	}
	return nil
}
