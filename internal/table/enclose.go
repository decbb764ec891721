package table

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colophon/colophon/internal/format"
)

// An enclosure is a table that a folder lies in, or is.
type enclosure struct {
	live  []format.Entry // nil if there is no such table
	below string         // the folder's path in the table
	err   error
}

// enclosureOf returns the outermost table around a folder, which has its real name. If
// the folder has a file that was asked for, catalogs are shown its entries.
func (w *walker) enclosureOf(name string, hasFile bool) enclosure {
	key := enclosureKey{name, hasFile}
	if e, ok := w.enclosures[key]; ok {
		return e
	}
	var e enclosure
	if parent := w.store.join(name, ".."); parent != name && name != "." {
		e = w.enclosureOf(parent, false)
		e.below = path.Join(e.below, filepath.Base(name))
	}
	if e.live == nil && e.err == nil {
		dir := w.folder(name)
		var entries []fs.DirEntry
		if hasFile {
			entries, _ = dir.ReadDir(".") // a file can be read where its folder cannot
		}
		e = enclosure{below: "."}
		if at := slices.IndexFunc(w.catalogs, func(c format.Catalog) bool { return c.Encloses(dir, entries) }); at >= 0 {
			e.live, e.err = w.ask(w.catalogs[at], dir, entries)
		}
	}
	w.enclosures[key] = e
	return e
}

type enclosureKey struct {
	name    string
	hasFile bool
}

// addMatch adds a path that was named, matched by a glob or linked to: the live files under
// it if it lies inside a table, and otherwise all that is there. A file that is chosen by
// itself needs no log.
func (w *walker) addMatch(match format.Entry, info fs.FileInfo, isChosen bool) error {
	below := match.Path
	isSubject := hasRole(info.Name(), format.Data)
	if isChosen && !info.IsDir() && !isSubject {
		return w.addFound(match, info)
	}
	real := w.store.resolve(w.top.name(below))
	parent := w.store.join(real, "..")
	if parent == real || real == "." {
		return w.addFound(match, info)
	}
	if w.store.tree != nil {
		w.store.tree.Peek(parent)
		if w.isSeveral && isSubject { // another pattern may have listed only some of the names beside it
			_ = w.store.tree.Load(parent, "", false) // Err has it
		}
	}
	table := w.enclosureOf(parent, !info.IsDir())
	if table.err != nil {
		return table.err
	}
	inside, found := path.Join(table.below, filepath.Base(real)), len(w.files)
	for _, e := range table.live {
		rest, ok := strings.CutPrefix(e.Path, inside)
		if ok && e.File != nil && (rest == "" || rest[0] == '/') {
			e.Path = path.Join(below, rest)
			w.addFile(e)
		}
	}
	switch {
	case len(w.files) > found:
	case table.live == nil || !isSubject && !slices.ContainsFunc(table.live, func(e format.Entry) bool { return e.Schema.Fields != nil }):
		return w.addFound(match, info)
	case table.live[0].File != nil:
		w.dead = &File{name: w.top.name(below), Stored: emptied{table.live[0].File}, declared: table.live[0].Schema}
	}
	return nil
}

func hasRole(name string, role format.Role) bool {
	return slices.ContainsFunc(catalogs, func(c format.Catalog) bool { return c.Role(name) == role })
}

// IsIndex reports whether a file is one that tells readers of others.
func IsIndex(name string) bool { return hasRole(name, format.Record) }
