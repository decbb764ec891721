package table

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/sys/fault"
)

// A Location is where some of a table's files are: a pattern, or else one source.
type Location struct {
	FS      fs.FS // nil for the disk
	Pattern string

	Source  fetch.Source // which the caller closes
	Folders string       // above the source, separated by slashes; those named key=value are its partition
}

// OpenLocations opens the files of all the locations, in order, as one table. Several
// are taken to be what a shell has made of a glob, as is one if isOneOfSeveral.
func OpenLocations(ctx context.Context, o Options, locations []Location, isOneOfSeveral bool) (*Dataset, error) {
	l := lister{walker: walker{ctx: ctx, options: &o, catalogs: catalogs}, names: map[string]bool{}}
	for i, at := range locations {
		if err := l.add(at, isOneOfSeveral || len(locations) > 1, i < len(locations)-1); err != nil {
			for _, s := range l.stores {
				s.close()
			}
			return nil, err
		}
	}
	for _, f := range l.files {
		if stored, ok := f.source.(*storeFile); ok {
			stored.keep = len(l.files) <= maxKeptOpen
		}
	}
	return open(ctx, o, l.files, l.stores)
}

// A lister walks one store after another.
type lister struct {
	walker
	stores []*store
	names  map[string]bool // of the sources
}

func (l *lister) add(at Location, isOneOfSeveral, moreFollow bool) error {
	if at.Source != nil {
		l.addSource(at)
		return nil
	}
	pattern := at.Pattern
	if at.FS != nil || l.store == nil || l.store.fsys != (disk{}) {
		s, name, err := storeOf(fetch.WithCounters(l.ctx, l.options.Counters), at.FS, pattern)
		if err != nil {
			return err
		}
		pattern = name
		l.stores = append(l.stores, s)
		l.use(s)
	}
	return l.addStored(pattern, isOneOfSeveral, moreFollow)
}

// addStored adds the files of a pattern in the current store.
func (l *lister) addStored(pattern string, isOneOfSeveral, moreFollow bool) error {
	first := len(l.files)
	if err := l.store.failure(l.walk(pattern, isOneOfSeveral, moreFollow)); err != nil {
		return err
	}
	for _, f := range l.files[first:] {
		f.source = &storeFile{store: l.store, name: f.name, seen: f.listedAs}
	}
	return nil
}

// addSource gives each source a name of its own.
func (l *lister) addSource(at Location) {
	name := fmt.Sprintf("source %d", len(l.files))
	if named, ok := at.Source.(interface{ Name() string }); ok {
		name = named.Name()
		if l.names[name] {
			name = fmt.Sprintf("%s (source %d)", name, len(l.files))
		}
	}
	l.names[name] = true
	l.files = append(l.files, &File{name: name, source: given{at.Source}, partition: parsePartition(at.Folders)})
}

// Open opens the table that files, folders or globs name.
func Open(ctx context.Context, o Options, patterns ...string) (*Dataset, error) {
	locations := make([]Location, len(patterns))
	for i, pattern := range patterns {
		locations[i].Pattern = pattern
	}
	return OpenLocations(ctx, o, locations, false)
}

// OpenFS is Open in a file system, or for nil on disk.
func OpenFS(ctx context.Context, o Options, fsys fs.FS, pattern string) (*Dataset, error) {
	return OpenLocations(ctx, o, []Location{{FS: fsys, Pattern: pattern}}, false)
}

// OpenSources opens a table made of the given files.
func OpenSources(ctx context.Context, o Options, sources []fetch.Source) (*Dataset, error) {
	if len(sources) == 0 {
		return nil, fault.Schema("a table needs at least one source")
	}
	locations := make([]Location, len(sources))
	for i, src := range sources {
		if src == nil {
			return nil, fault.Schema("source %d is nil", i)
		}
		locations[i].Source = src
	}
	return OpenLocations(ctx, o, locations, false)
}

// Keys returns the names of the location's partition keys, if it is a source.
func (at Location) Keys() (names []string) {
	for _, kv := range parsePartition(at.Folders) {
		names = append(names, kv.key)
	}
	return names
}
