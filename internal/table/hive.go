package table

import (
	"context"
	"io/fs"
	"strings"

	"github.com/colophon/colophon/internal/format"
)

// hive is the catalog of a plain folder, in which all that is not hidden is live.
type hive struct{}

func (hive) Claims(format.Folder, []fs.DirEntry) bool   { return true }
func (hive) Encloses(format.Folder, []fs.DirEntry) bool { return false }
func (hive) Role(string) format.Role                    { return format.Unrelated }

func (hive) List(_ context.Context, _ format.Folder, entries []fs.DirEntry) (live []format.Entry, _ error) {
	for _, e := range entries {
		live = append(live, format.Entry{Path: e.Name(), IsFile: e.Type().IsRegular()})
	}
	return live, nil
}

// hidden reports whether a name is one that engines keep beside their data, such
// as _SUCCESS, _temporary and .part-0.crc. A key may start with _.
func hidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=") || isMarker(name)
}

// isMarker reports whether a name is that of an empty object that stands for a folder,
// or of a file that Hadoop is still copying.
func isMarker(name string) bool {
	return strings.HasSuffix(name, "_$folder$") || strings.HasSuffix(name, "._COPYING_")
}
