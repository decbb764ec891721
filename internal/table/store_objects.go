package table

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/sys/objects"
	"github.com/colophon/colophon/internal/sys/parallel"
)

// The methods here save an object store requests. For other file systems they do nothing.

// loadGlob makes the one listing that a pattern needs.
func (s *store) loadGlob(pattern string) error {
	if s.tree == nil {
		return nil
	}
	at := strings.IndexAny(strings.TrimPrefix(pattern, s.rootOf(pattern)), `*?[`)
	if at < 0 {
		s.tree.Expect(pattern)
		return nil
	}
	at += len(s.rootOf(pattern))
	root, prefix := path.Split(pattern[:at])
	prefix, _, _ = strings.Cut(prefix, `\`)
	step, _, isNested := strings.Cut(pattern[len(root):], "/")
	extension := path.Ext(step)
	namesFiles := !isNested && extension != "" && !strings.ContainsAny(extension, `*?[]`)
	if !isNested && (!namesFiles || hasRole(step, format.Data)) { // a catalog may need to see the other files
		prefix = ""
	}
	return s.tree.Load(root, prefix, !namesFiles)
}

// rootOf returns the URL of a tree, whose host may be in brackets.
func (s *store) rootOf(name string) string {
	if s.tree == nil {
		return ""
	}
	return s.join(name, strings.Repeat("../", strings.Count(name, "/")))
}

// loadFolder lists all that is below a folder, and fetches the catalogs' records side by side.
func (w *walker) loadFolder(name string) error {
	if w.store.tree == nil || len(w.parents) > 0 {
		return nil
	}
	if err := w.store.tree.Load(name, "", true); err != nil {
		return err
	}
	var records []string
	dir := w.folder(name)
	err := fs.WalkDir(dir, ".", func(below string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case e.IsDir() && below != "." && hidden(e.Name()):
			return fs.SkipDir
		case !e.IsDir() && hasRole(below, format.Record):
			records = append(records, dir.name(below))
		}
		return err
	})
	if err != nil || w.options.Counters == nil {
		return err
	}
	return parallel.Each(len(records), w.store.tree.Requests(), func(i int) error {
		return fault.InFile(w.store.keepSmall(w.ctx, records[i], w.options), records[i])
	})
}

// smallObject is the size up to which one request for all of an object is quicker than two for its parts.
const smallObject = 256 << 10

// keepSmall copies a small object into memory, unless the table holds an eighth of its limit there.
func (s *store) keepSmall(ctx context.Context, name string, o *Options) error {
	if s.tree == nil {
		return nil
	}
	f := &storeFile{store: s, name: name}
	if err := f.open(ctx); err != nil {
		return err
	}
	defer f.Close()
	size := f.source.Size()
	s.mu.Lock()
	fits := !f.local && size <= smallObject && s.held+size <= memory.NewBudget(o.MemoryLimit).Limit()/8
	if fits {
		s.held += size
	}
	s.mu.Unlock()
	if !fits {
		return nil
	}
	data := make([]byte, size)
	if err := (&fetch.Direct{Ctx: ctx, Source: f.source, Counters: o.Counters}).ReadAt(data, 0); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.copies[name] = io.NewSectionReader(bytes.NewReader(data), 0, size)
	return nil
}

// copyOf returns nil if the file has not been copied.
func (s *store) copyOf(name string) *io.SectionReader {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.copies[name]
}

// loadWorkers returns how many files have their metadata read at once. Waiting takes no core.
func (d *Dataset) loadWorkers() int {
	const slowSources = 64
	for _, s := range d.stores {
		if s.tree != nil {
			return s.tree.Requests()
		}
	}
	switch {
	case len(d.stores) == 0 && d.listed[0].isSlow():
		return slowSources
	case len(d.stores) == 0 || d.stores[0].fsys == (disk{}):
		return min(d.options.Concurrency, maxKeptOpen)
	}
	return maxKeptOpen
}

// isSlow reports whether reads of the file are known to wait for a network.
func (f *File) isSlow() bool {
	switch s := f.source.(type) {
	case given:
		return !isLocal(s.Source)
	case *storeFile:
		return s.store.tree != nil && s.store.copyOf(s.name) == nil
	}
	return false
}

// committing is the catalog of a folder that a writer to an object store has not finished.
type committing struct{ unreadLog }

var unfinished = committing{unreadLog{marker: objects.Marker}}

func (committing) List(context.Context, format.Folder, []fs.DirEntry) ([]format.Entry, error) {
	return nil, fault.New(fs.ErrExist, "the folder has %s, so its files are not yet one table: "+
		"a writer is publishing it, and you can try again, or has died doing so, and it must be written again", objects.Marker)
}

// failure returns the first request that failed, which a catalog may have taken for an absent file.
func (s *store) failure(err error) error {
	if s.tree == nil {
		return err
	}
	return cmp.Or(err, s.tree.Err())
}
