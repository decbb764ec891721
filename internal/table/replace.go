package table

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	hivewriter "github.com/colophon/colophon/internal/table/folder"
)

// A Replacement knows which files of an old folder a new one may take the place of. A writer that
// has read from the folder is rewriting it, and must delete no rows that it lacks. No writer
// deletes unread what a service has appended.
type Replacement struct {
	Path string // or URL

	read      map[string][]fs.FileInfo // by their last names
	isInPlace bool
}

// Took notes that the new folder has the rows of a file.
func (r *Replacement) Took(f *File) {
	source, ok := f.source.(*storeFile)
	if !ok {
		return
	}
	if source.store.tree != nil {
		r.isInPlace = r.isInPlace || strings.HasPrefix(f.name, r.Path+"/")
	} else {
		r.isInPlace = r.isInPlace || strings.HasPrefix(resolveOnDisk(f.name), resolveOnDisk(r.Path)+string(filepath.Separator))
	}
	if _, isStandIn := f.Stored.(emptied); isStandIn {
		return
	}
	if r.read == nil {
		r.read = map[string][]fs.FileInfo{}
	}
	source.mu.Lock()
	defer source.mu.Unlock()
	name := filepath.Base(f.name)
	r.read[name] = append(r.read[name], source.seen)
}

// Check refuses the deletion of the old folder's entries, which are by path, if that would lose rows.
func (r *Replacement) Check(entries map[string]fs.DirEntry) error {
	indexed := map[string]bool{}
	for _, e := range entries {
		if hasRole(e.Name(), format.Record) {
			indexed[hivewriter.AppendedTag(e.Name())] = true
		}
	}
	for _, path := range slices.Sorted(maps.Keys(entries)) {
		e := entries[path]
		tag := hivewriter.AppendedTag(e.Name())
		if !isData(e) || tag == "" && !r.isInPlace {
			continue
		}
		info, err := e.Info()
		if e.Type()&fs.ModeSymlink != 0 {
			info, err = os.Stat(filepath.Join(r.Path, path))
		}
		if err != nil {
			return withoutPath(err)
		}
		// An index follows its data file at once, unless the writer has crashed.
		const indexDelay = 10 * time.Minute
		wasRead := slices.ContainsFunc(r.read[e.Name()], func(read fs.FileInfo) bool { return read != nil && !hasChanged(read, info) })
		switch {
		case !wasRead && r.isInPlace:
			return fault.New(fs.ErrExist, "the output lacks the rows of %s, which was left out or is newer than the open table, so it cannot replace the folder", path)
		case !wasRead:
			return fault.New(fs.ErrExist, "replacing the folder would delete %s, which Append published; to add to a folder use Append, and to drop its rows delete it", path)
		case tag != "" && hasRole(e.Name(), format.Data) && !indexed[tag] && time.Since(info.ModTime()) < indexDelay:
			return fault.New(fs.ErrExist, "%s is still being published, and has no index yet", path)
		}
	}
	return nil
}

func isData(e fs.DirEntry) bool {
	return !e.IsDir() && !hidden(e.Name()) && slices.ContainsFunc(Drivers, func(d format.Driver) bool { return filepath.Ext(e.Name()) == d.Extension() })
}
