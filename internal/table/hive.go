package table

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
)

// hive is the catalog of a plain folder, in which all that is not hidden is live.
type hive struct{}

func (hive) Claims(fs.FS, []fs.DirEntry) bool { return true }
func (hive) Keeps(string) bool                { return false }

func (hive) List(_ context.Context, _ format.Folder, entries []fs.DirEntry) (live []format.Entry, _ error) {
	for _, e := range entries {
		if !hidden(e.Name()) {
			live = append(live, format.Entry{Path: e.Name(), IsFile: e.Type().IsRegular()})
		}
	}
	return live, nil
}

// hidden reports whether a name is one that engines keep beside their data, such
// as _SUCCESS, _temporary, .part-0.crc and a_$folder$. A key may start with _.
func hidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=") || isMarker(name)
}

// isMarker reports whether a name is that of an empty object that stands for a folder.
func isMarker(name string) bool { return strings.HasSuffix(name, "_$folder$") }

// unreadLog refuses the folders of Delta Lake and Hudi, which hive would list with
// their dead files.
type unreadLog struct{}

func isLog(e fs.DirEntry) bool { return e.Name() == "_delta_log" || e.Name() == ".hoodie" }

func (unreadLog) Claims(_ fs.FS, entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, isLog)
}
func (unreadLog) Keeps(string) bool { return false }

func (unreadLog) List(_ context.Context, _ format.Folder, entries []fs.DirEntry) ([]format.Entry, error) {
	log := entries[slices.IndexFunc(entries, isLog)]
	return nil, fault.Unsupported("its %s folder says which files are live, and that is not read; name the files with a glob", log.Name())
}
