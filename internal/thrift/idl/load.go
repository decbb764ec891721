package idl

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Options say how to read IDL.
type Options struct {
	// IncludeDirs are searched for an include that is not beside its includer.
	IncludeDirs []string
	// NegativeIDs keeps field ids below 1 as written. Otherwise they are
	// numbered like missing ones: -1, -2 and so on.
	NegativeIDs bool
}

// Load reads and resolves the named files and all that they include. A file
// follows those that it includes.
func Load(paths []string, o Options) ([]*File, error) {
	l := loader{Options: o, loaded: map[string]*File{}}
	for _, path := range paths {
		if _, err := l.load(path, nil); err != nil {
			return nil, err
		}
	}
	return l.files, nil
}

// Parse resolves one file from its text. It cannot include others.
func Parse(path string, src []byte) (*File, error) {
	f, err := parse(path, src, false)
	if err != nil {
		return nil, err
	}
	if len(f.Includes) > 0 {
		return nil, f.Includes[0].Pos.Errorf("includes are not available here")
	}
	return f, resolve(f)
}

type loader struct {
	Options
	loaded map[string]*File // by real path; nil while its includes are being read
	files  []*File
	stack  []string
}

func (l *loader) load(path string, from *Include) (*File, error) {
	key, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if real, err := filepath.EvalSymlinks(key); err == nil {
		key = real
	}
	l.stack = append(l.stack, path)
	defer func() { l.stack = l.stack[:len(l.stack)-1] }()
	switch f, seen := l.loaded[key]; {
	case f != nil:
		return f, nil
	case seen:
		return nil, from.Pos.Errorf("includes form a cycle: %s", strings.Join(l.stack, " -> "))
	case len(l.stack) > MaxIncludeDepth:
		return nil, from.Pos.Errorf("includes are nested more than %d deep", MaxIncludeDepth)
	}
	l.loaded[key] = nil
	src, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	f, err := parse(path, src, l.NegativeIDs)
	if err != nil {
		return nil, err
	}
	for _, inc := range f.Includes {
		found, err := l.find(inc, filepath.Dir(path))
		if err != nil {
			return nil, err
		}
		inc.File, err = l.load(found, inc)
		if err != nil {
			return nil, err
		}
	}
	l.loaded[key] = f
	l.files = append(l.files, f)
	return f, resolve(f)
}

func (l *loader) find(inc *Include, beside string) (string, error) {
	dirs := slices.Concat([]string{beside}, l.IncludeDirs)
	for _, dir := range dirs {
		path := filepath.FromSlash(inc.Path)
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path, nil
		}
	}
	return "", inc.Pos.Errorf("cannot find %q in %s; name its directory with -I", inc.Path, strings.Join(dirs, ", "))
}
