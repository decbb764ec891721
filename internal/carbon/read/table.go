package read

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
)

// A part is one data file of a table.
type part struct {
	Name string // a slash-separated path in the table's folder
	Size int64
	File *File

	info    fs.FileInfo
	deleted []format.Ranges
}

// IsTable reports whether a folder with these entries is a CarbonData table: it
// has data or index files, or perhaps the Metadata folder of a Spark table.
func IsTable(fsys fs.FS, entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		if e.Name() == metadataFolder {
			return IsSparkTable(fsys)
		}
		ext := Suffix(e)
		return ext == encoding.DataSuffix || ext == encoding.IndexSuffix || ext == encoding.MergedSuffix
	})
}

// Suffix returns the extension of a file that is not hidden, and else "".
func Suffix(e fs.DirEntry) string {
	if e.IsDir() || e.Name()[0] == '.' || e.Name()[0] == '_' {
		return ""
	}
	return path.Ext(e.Name())
}

// A tableOpener gathers the parts of one table.
type tableOpener struct {
	ctx   context.Context
	dir   format.Folder
	room  *cacheRoom
	last  *layout // of the last index, which the next is likely to share
	parts []part

	// These are set for a table of Spark's.
	schema   column.Schema
	defaults map[string]*column.Vector
	updates  map[updateKey]update
	segment  string // that is being added
}

// OpenTable returns the live data files of a table, in reading order. It reads
// the index files, and opens a data file only if they do not describe it.
func OpenTable(ctx context.Context, dir format.Folder) (entries []format.Entry, err error) {
	t := tableOpener{ctx: ctx, dir: dir, room: newCacheRoom(dir.Budget())}
	if IsSparkTable(dir) {
		err = t.addSparkTable()
	} else {
		err = t.addFolder(".", nil)
	}
	if err != nil {
		return nil, err
	}
	for _, p := range t.parts {
		entries = append(entries, format.Entry{Path: p.Name, IsFile: true, File: p.File, Info: p.info, Deleted: p.deleted, Digest: p.File.digest(), Schema: t.schema, Defaults: t.defaults})
	}
	return entries, nil
}

// readFile returns a whole file, if the budget allows.
func (t *tableOpener) readFile(name string) (data []byte, err error) {
	err = t.dir.Read(t.ctx, name, func(env *format.Env) error {
		data, err = readOwned(env, 0, env.Size())
		return err
	})
	return data, err
}

// addFolder adds the data files that the named index files of dir describe. With
// no names it adds all of dir's data files, described or not.
func (t *tableOpener) addFolder(dir string, indexes []string) error {
	entries, err := fs.ReadDir(t.dir, dir)
	if err != nil {
		return fault.InFile(err, dir)
	}
	described, all := map[string]*part{}, indexes == nil
	deltas := deltaFiles{}
	for _, e := range entries {
		switch ext := Suffix(e); {
		case ext == encoding.DeltaSuffix:
			deltas.add(e.Name())
		case ext == encoding.DataSuffix && all:
			described[e.Name()] = nil
		case (ext == encoding.IndexSuffix || ext == encoding.MergedSuffix) && all:
			indexes = append(indexes, e.Name())
		}
	}
	for _, name := range indexes {
		name = path.Join(dir, name)
		if err := t.readIndexFile(name, described); err != nil {
			return fault.InFile(err, name)
		}
	}
	for _, name := range slices.SortedFunc(maps.Keys(described), compareDataNames) {
		applied, isDead := t.deltasOf(name, deltas)
		if isDead {
			continue
		}
		if err := t.addPart(path.Join(dir, name), described[name]); err != nil {
			return err
		}
		if err := t.applyDeltas(&t.parts[len(t.parts)-1], applied); err != nil {
			return err
		}
	}
	return nil
}

// compareDataNames orders files by name, but part-9 before part-10, which keeps
// one writer's rows in the order that they were written.
func compareDataNames(a, b string) int {
	digits := func(name string) int { return strings.IndexByte(strings.TrimPrefix(name, "part-"), '-') }
	return cmp.Or(cmp.Compare(digits(a), digits(b)), strings.Compare(a, b))
}

// addPart adds a data file. What an index has said of it, if anything, is in p.
func (t *tableOpener) addPart(name string, p *part) error {
	info, err := fs.Stat(t.dir, name)
	switch {
	case p != nil && errors.Is(err, fs.ErrNotExist):
		return fault.InFile(fault.New(fs.ErrNotExist, "the index %s names this data file, which is missing", p.Name), name)
	case err != nil:
		return fault.InFile(err, name)
	case p != nil && (p.Size > 0 && p.Size != info.Size() || p.File != nil && p.File.footerAt >= info.Size()-encoding.TrailerBytes):
		return fault.InFile(fault.Corrupt("its %d bytes are not the size that the index %s gives: it is truncated, or has been replaced", info.Size(), p.Name), name)
	}
	live := part{Name: name, Size: info.Size(), info: info}
	if p != nil && p.File != nil {
		live.File = p.File
		if live.File.metadata == nil {
			live.File.metadata = sync.OnceValue(func() []format.KeyValue { return t.readMetadata(name, p.File.footerAt) })
		}
	} else {
		err = t.dir.Read(t.ctx, name, func(env *format.Env) (err error) {
			live.File, err = open(env, t.room)
			return err
		})
	}
	t.parts = append(t.parts, live)
	return err
}

// readMetadata fetches the one thing that a footer has and Java's index lacks.
// A footer that cannot be read has none; Verify reports it.
func (t *tableOpener) readMetadata(name string, footerAt int64) (all []format.KeyValue) {
	_ = t.dir.Read(context.WithoutCancel(t.ctx), name, func(env *format.Env) error {
		footer, err := readFooter(env, footerAt)
		if err == nil {
			all = userMetadata(footer.ExtraInfo)
		}
		return err
	})
	return all
}
