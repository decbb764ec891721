package table

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
)

// List returns the files that OpenFS would read, without opening them. Of a
// table that has a log it returns every data and index file, live or not.
func List(ctx context.Context, fsys fs.FS, pattern string) (paths []string, err error) {
	s, pattern, err := storeOf(ctx, fsys, pattern)
	if err != nil {
		return nil, err
	}
	defer s.close()
	w := walker{ctx: ctx, options: new(Options), catalogs: contents}
	w.use(s)
	err = s.failure(w.walk(pattern, false, false))
	for _, f := range w.files {
		paths = append(paths, f.name)
	}
	return paths, err
}

// A walker lists the files of a table.
type walker struct {
	ctx        context.Context
	store      *store
	options    *Options
	catalogs   []format.Catalog
	isSeveral  bool // the table has more than one pattern
	enclosures map[enclosureKey]enclosure
	files      []*File
	dead       *File         // stands for a part of a table that has no live rows
	parents    []fs.FileInfo // of the folder being listed, to catch a loop of links

	// These are of the current pattern.
	top     folder // those below it may be partitions
	above   string // the folders down to top, if they may be partitions too
	isAlone bool   // it is the only one, and has no wildcard
}

// maxDepth ends a loop of links in a file system whose folders have no identity.
const maxDepth = 255

// use has w walk another store.
func (w *walker) use(s *store) {
	w.store = s
	w.enclosures = map[enclosureKey]enclosure{}
}

// walk adds the files of a pattern.
func (w *walker) walk(pattern string, isOneOfSeveral, moreFollow bool) error {
	found := len(w.files)
	w.dead = nil
	w.isSeveral = isOneOfSeveral
	if err := w.addPattern(pattern); err != nil {
		return err
	}
	mayBeEmpty := w.top.root == pattern && (found > 0 || moreFollow) // a folder among others
	switch {
	case len(w.files) > found:
	case w.dead != nil:
		w.files = append(w.files, w.dead)
	case !mayBeEmpty:
		return fault.InFile(fault.New(fs.ErrNotExist, "no data files are there"), pattern)
	}
	return nil
}

// addPattern takes several patterns to be what a shell has made of a glob. Nothing tells
// where its wildcards were, so all their folders may be partitions. So may those that a
// declared schema names.
func (w *walker) addPattern(pattern string) error {
	top, paths, err := glob(w.store, pattern)
	if err != nil {
		return fault.InFile(err, pattern)
	}
	w.top = top
	w.isAlone = !w.isSeveral && top.root == pattern
	if w.isSeveral || len(w.options.Schema.Fields) > 0 {
		w.above = filepath.ToSlash(top.root)
	}
	if w.isSeveral && hasRole(pattern, format.Record) {
		return nil
	}
	for _, below := range paths {
		info, err := w.stat(below)
		if err == nil {
			err = w.addMatch(format.Entry{Path: below}, info, w.isAlone)
		}
		if err != nil {
			return fault.InFile(err, top.name(below))
		}
	}
	return nil
}

func (w *walker) stat(below string) (fs.FileInfo, error) {
	if err := w.ctx.Err(); err != nil {
		return nil, err
	}
	info, err := fs.Stat(w.store.fsys, w.top.name(below))
	return info, withoutPath(err)
}

// addFound adds a file or a folder, whose path is relative to w.top.
func (w *walker) addFound(e format.Entry, info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return w.addFolder(e, info)
	case !info.Mode().IsRegular():
		return errNotRegular
	}
	w.addFile(e)
	return nil
}

func (w *walker) addFile(e format.Entry) {
	f := &File{
		name: w.top.name(e.Path), declared: e.Schema, defaults: e.Defaults, listedAs: e.Info,
		partition: parsePartition(path.Dir(path.Join(w.above, e.Path))), mayBeEmpty: !w.isAlone || e.Path != ".", mayBeOther: e.MayBeOther,
	}
	if e.File != nil {
		f.Stored = withoutRows(e.File, e.Deleted)
	}
	if e.Info != nil {
		f.size = e.Info.Size()
		f.digest = digestOf(f.size, e.Digest, e.Deleted)
	}
	w.files = append(w.files, f)
}

func (w *walker) addFolder(parent format.Entry, info fs.FileInfo) error {
	if len(w.parents) > maxDepth || slices.ContainsFunc(w.parents, func(p fs.FileInfo) bool { return os.SameFile(p, info) }) {
		return errors.New("a link leads back to a folder above it")
	}
	dir := w.folder(w.top.name(parent.Path))
	if err := w.loadFolder(dir.root); err != nil {
		return err
	}
	entries, err := dir.ReadDir(".")
	if err != nil {
		return err
	}
	at := slices.IndexFunc(w.catalogs, func(c format.Catalog) bool { return c.Claims(dir, entries) })
	live, err := w.ask(w.catalogs[at], dir, entries)
	if err != nil {
		return err
	}
	w.parents = append(w.parents, info)
	defer func() { w.parents = w.parents[:len(w.parents)-1] }()
	links := map[string]bool{}
	for _, e := range entries {
		if e.Type()&fs.ModeSymlink != 0 {
			links[e.Name()] = true
		}
	}
	for _, e := range live {
		if e.File == nil && hidden(path.Base(e.Path)) {
			continue
		}
		isLink := links[e.Path]
		e.Path = path.Join(parent.Path, e.Path)
		e.MayBeOther = e.MayBeOther || parent.MayBeOther
		if err := w.addEntry(e, isLink); err != nil {
			return fault.InFile(err, w.top.name(e.Path))
		}
	}
	return nil
}

func (w *walker) addEntry(e format.Entry, isLink bool) error {
	if e.IsFile && !isLink {
		w.addFile(e)
		return nil
	}
	info, err := w.stat(e.Path)
	if err != nil {
		return err
	}
	if isLink {
		return w.addMatch(e, info, true)
	}
	return w.addFound(e, info)
}

func (w *walker) folder(name string) folder {
	return folder{w.store, name, w.options, memory.NewBudget(w.options.MemoryLimit)}
}

// ask returns what a catalog says is live in a folder.
func (w *walker) ask(c format.Catalog, dir folder, entries []fs.DirEntry) ([]format.Entry, error) {
	live, err := c.List(w.ctx, dir, entries)
	if e, ok := err.(*fault.Error); ok {
		placed := *e
		placed.File = dir.name(e.File)
		return nil, &placed
	}
	return live, err
}
