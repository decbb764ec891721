package table

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func hasWildcard(path string) bool { return strings.ContainsAny(path, "*?[") }

// glob returns what pattern matches, in order, and the folder above its first
// wildcard. A step of ** stands for any number of folders. A wildcard matches a
// hidden name only if its step starts as that name does.
func glob(pattern string) (root string, paths []string, err error) {
	var steps []string
	for root = filepath.Clean(pattern); hasWildcard(root); root = filepath.Dir(root) {
		if _, err := os.Lstat(root); err == nil || root == filepath.Dir(root) {
			break // the name is meant as it is
		}
		if _, err := filepath.Match(filepath.Base(root), ""); err != nil {
			return "", nil, err
		}
		steps = slices.Insert(steps, 0, filepath.Base(root))
	}
	g := globber{seen: map[globState]bool{}}
	err = g.match(root, steps)
	return root, slices.DeleteFunc(g.paths, g.inMatch), err
}

type globber struct {
	paths []string
	seen  map[globState]bool // several ** can lead to the same one
}

type globState struct {
	path  string
	steps int
}

// inMatch reports whether path is below a folder that matches, and is read whole.
func (g *globber) inMatch(path string) bool {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if g.seen[globState{dir, 0}] {
			return true
		}
	}
	return false
}

func (g *globber) match(path string, steps []string) error {
	if len(steps) == 1 && steps[0] == "**" {
		steps = []string{"*"} // a folder that matches is read whole
	}
	if g.seen[globState{path, len(steps)}] {
		return nil
	}
	if g.seen[globState{path, len(steps)}] = true; len(steps) == 0 {
		if !strings.HasPrefix(filepath.Ext(path), ".carbonindex") {
			g.paths = append(g.paths, path)
		}
		return nil
	}
	if info, err := os.Stat(path); os.IsNotExist(err) || err == nil && !info.IsDir() {
		return nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	rest := steps
	for len(rest) > 1 && rest[0] == "**" {
		rest = rest[1:]
	}
	for _, entry := range entries {
		name := entry.Name()
		if ok, _ := filepath.Match(rest[0], name); ok && (!hidden(name) || rest[0][0] == name[0] && !isMarker(name)) {
			if err = g.match(filepath.Join(path, name), rest[1:]); err != nil {
				return err
			}
		}
		if steps[0] == "**" && entry.IsDir() && !hidden(name) {
			if err = g.match(filepath.Join(path, name), steps); err != nil {
				return err
			}
		}
	}
	return nil
}

// Matches returns the files and folders that a path or a glob names.
func Matches(pattern string) ([]string, error) {
	_, paths, err := glob(pattern)
	return paths, err
}
