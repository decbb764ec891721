package main

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/remote"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/objects"
	"github.com/colophon/colophon/internal/table"
)

var (
	// isURL reports whether path starts with a scheme and "://".
	isURL    = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+://`).MatchString
	isWebURL = regexp.MustCompile(`^(?i)https?://`).MatchString
)

func isStoreURL(path string) bool { return isURL(path) && !isWebURL(path) }

// stores are those that one run of a command has met.
type stores struct {
	byBucket map[string]objects.Store // with the environment's credentials
	listed   map[string]*objects.FS   // by a URL that a listing gave, which lacks any secret that was typed
}

func newStores() stores { return stores{map[string]objects.Store{}, map[string]*objects.FS{}} }

// note remembers the store in which some URLs were found.
func (s stores) note(in *objects.FS, urls []string) {
	for _, url := range urls {
		key := strings.TrimPrefix(url, in.Store.Traits().URL+"/")
		s.listed[url] = &objects.FS{Ctx: in.Ctx, Store: in.Store, Root: key}
	}
}

// store returns the file system whose root is a store's URL. A secret in that serves no other operand.
func (s *session) store(url string) (*objects.FS, error) {
	if f := s.stores.listed[url]; f != nil {
		return f, nil
	}
	fsys, err := remote.FS(s.ctx, url, &s.remote)
	if err != nil {
		return nil, err
	}
	f := fsys.(*objects.FS)
	if f.URL(".") == strings.TrimRight(url, "/") { // it has no secret
		bucket := f.Store.Traits().URL
		f.Store = cmp.Or(s.stores.byBucket[bucket], f.Store)
		s.stores.byBucket[bucket] = f.Store
	}
	return f, nil
}

// list returns the files of the table at a path or a store's URL.
func (s *session) list(path string) ([]string, error) {
	if !isStoreURL(path) {
		return table.List(s.ctx, nil, path)
	}
	store, err := s.store(path)
	if err != nil {
		return nil, err
	}
	urls, err := table.List(s.ctx, store, ".")
	s.stores.note(store, urls)
	return urls, err
}

var urlQuery = regexp.MustCompile(`(?s)://.*?(\?[\w.-]+=.+)`)

// withoutQueries takes the query strings of the URLs among args out of a message, which
// may quote one that was typed in the wrong place.
func withoutQueries(message string, args []string) string {
	for _, arg := range args {
		if match := urlQuery.FindStringSubmatch(strings.TrimSpace(arg)); match != nil {
			message = strings.ReplaceAll(message, match[1], "?...")
		}
	}
	return message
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
