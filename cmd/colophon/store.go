package main

import (
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/remote"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/objects"
)

var (
	// isURL reports whether path starts with a scheme and "://".
	isURL    = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+://`).MatchString
	isWebURL = regexp.MustCompile(`^(?i)https?://`).MatchString
)

func isStoreURL(path string) bool { return isURL(path) && !isWebURL(path) }

// store returns the file system whose root is a store's URL. A URL that a listing has given lacks
// any secret that was typed, so it gets the last store that has its bucket.
func (s *session) store(url string) (*objects.FS, error) {
	fsys, err := remote.FS(s.ctx, url, &s.remote)
	if err != nil {
		return nil, err
	}
	f := fsys.(*objects.FS)
	bucket := f.Store.Traits().URL
	if known := s.stores[bucket]; known != nil && f.URL(".") == strings.TrimRight(url, "/") {
		f.Store = known
	}
	s.stores[bucket] = f.Store
	return f, nil
}

// locate returns a file system, which is nil for the disk, and the name of path in it.
func (s *session) locate(path string) (fs.FS, string, error) {
	if !isStoreURL(path) {
		return nil, path, nil
	}
	f, err := s.store(path)
	return f, ".", err
}

// An object is one file of a store.
type object struct {
	objectFile
	name string
}

type objectFile interface {
	columnar.Source
	ReadAtContext(ctx context.Context, p []byte, off int64) (int, error)
}

func (o object) Name() string { return o.name }

func (s *session) openObject(url string) (columnar.Source, error) {
	store, err := s.store(url)
	if err != nil {
		return nil, err
	}
	f, err := store.Open(".")
	if e, ok := err.(*fs.PathError); ok {
		return nil, fault.InFile(e.Err, store.URL("."))
	}
	s.cleanup = append(s.cleanup, f.Close)
	file, ok := f.(objectFile)
	if !ok {
		return nil, fmt.Errorf("%s is a folder, not a file", store.URL("."))
	}
	return object{file, store.URL(".")}, nil
}
