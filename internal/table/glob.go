package table

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colophon/colophon/internal/format"
)

// splitGlob returns the folder above a pattern's first wildcard, and the steps below
// it. A name that exists is meant as it is, whatever its characters.
func splitGlob(s *store, pattern string) (root string, steps []string) {
	isGlob := func(name string) bool {
		if !strings.ContainsAny(strings.TrimPrefix(name, s.rootOf(name)), "*?[") {
			return false
		}
		_, err := fs.Lstat(s.fsys, name)
		return err != nil
	}
	root = pattern
	for isGlob(root) {
		parent, step := path.Split(filepath.ToSlash(s.join(root)))
		if step == "" {
			break
		}
		root = cmp.Or(s.join(parent), ".")
		steps = slices.Insert(steps, 0, step)
	}
	return root, steps
}

// glob returns the folder above a pattern's first wildcard, and the paths in it that
// match, in order. A step of ** stands for any number of folders. A wildcard matches a
// hidden name only if its step starts as that name does.
func glob(s *store, pattern string) (folder, []string, error) {
	if err := s.loadGlob(pattern); err != nil {
		return folder{}, nil, err
	}
	root, steps := splitGlob(s, pattern)
	g := globber{root: folder{store: s, root: root}, seen: map[globState]bool{}}
	for _, step := range steps {
		if _, err := path.Match(step, ""); err != nil {
			return g.root, nil, filepath.ErrBadPattern
		}
	}
	err := g.match(".", steps)
	return g.root, slices.DeleteFunc(g.paths, g.inMatch), err
}

type globber struct {
	root  folder
	paths []string
	seen  map[globState]bool // several ** can lead to the same one
}

type globState struct {
	path  string
	steps int
}

// inMatch reports whether name is below a folder that matches, and is read whole.
func (g *globber) inMatch(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if g.seen[globState{dir, 0}] {
			return true
		}
	}
	return false
}

func (g *globber) match(dir string, steps []string) error {
	if len(steps) == 1 && steps[0] == "**" {
		steps = []string{"*"} // a folder that matches is read whole
	}
	state := globState{dir, len(steps)}
	if g.seen[state] {
		return nil
	}
	g.seen[state] = true
	if len(steps) == 0 {
		if dir == "." || !hasRole(dir, format.Record) {
			g.paths = append(g.paths, dir)
		}
		return nil
	}
	fsys, name := g.root.store.fsys, g.root.name(dir)
	if info, err := fs.Stat(fsys, name); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil
	}
	entries, err := fs.ReadDir(fsys, name)
	if err != nil {
		return err
	}
	rest := steps
	for len(rest) > 1 && rest[0] == "**" {
		rest = rest[1:]
	}
	for _, entry := range entries {
		name := entry.Name()
		if ok, _ := path.Match(rest[0], name); ok && (!hidden(name) || rest[0][0] == name[0] && !isMarker(name)) {
			if err := g.match(path.Join(dir, name), rest[1:]); err != nil {
				return err
			}
		}
		if steps[0] == "**" && entry.IsDir() && !hidden(name) {
			if err := g.match(path.Join(dir, name), steps); err != nil {
				return err
			}
		}
	}
	return nil
}

// Matches returns the files and folders that a path or a glob names, in a file system or for nil on disk.
func Matches(ctx context.Context, fsys fs.FS, pattern string) ([]string, error) {
	s, patterns, err := storeOf(ctx, fsys, pattern)
	if err != nil {
		return nil, err
	}
	defer s.close()
	top, paths, err := glob(s, patterns[0])
	for i := range paths {
		paths[i] = top.name(paths[i])
	}
	return paths, err
}
