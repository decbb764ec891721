// Package objects is what all object stores share, with no HTTP: keys as a file system, listings
// that are made once for a table, uploads in parts, and folders that cannot be renamed.
// Package remote implements [Store].
package objects

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/colophon/colophon/internal/sys/parallel"
)

// A Store is one bucket, container or cluster. A key is a valid fs path, and the root's is "".
// All methods are safe for concurrent use, and have made their retries when they fail.
type Store interface {
	Traits() Traits

	// List returns one page of the entries whose keys start with q.Prefix.
	List(ctx context.Context, q Query) (Page, error)
	// Probe opens an object that has not been listed. It may return a folder, with no File.
	Probe(ctx context.Context, key string) (Info, File, error)
	// Open makes no request. Reads fail once the object is not the version that was listed.
	Open(listed Info) File

	// Upload makes no request. Under exclusive it ends in fs.ErrExist in place of replacing an object.
	Upload(key string, exclusive bool) Upload
	// Delete removes an object or an empty folder. It is no error if that is gone already.
	Delete(ctx context.Context, key string) error
}

// Traits are what callers need to know of a store.
type Traits struct {
	URL      string // of the root, with no secret and no last slash
	Requests int    // how many may be in flight
	// RealFolders is set for a file system. It has no deep listings, and takes an upload's parts in order.
	RealFolders bool
	PartBytes   int // of an upload's first parts
	MostParts   int
}

// A Query chooses entries.
type Query struct {
	Prefix string
	Deep   bool   // the objects below subfolders, in place of those folders
	Few    bool   // the caller wants only to know whether there are any
	Marker string // the Next of the last page
}

// A Page is some entries, in the order of their keys. It may be empty though more follow.
type Page struct {
	Entries []Info
	Next    string // "" after the last
}

// An Info describes an object or a folder. It is both an fs.FileInfo and an fs.DirEntry.
type Info struct {
	Key      string // with no last slash
	Bytes    int64
	Modified time.Time
	Version  string // its entity tag, if it has one
	Folder   bool
}

func (i Info) Name() string               { return path.Base(i.Key) }
func (i Info) Size() int64                { return i.Bytes }
func (i Info) ModTime() time.Time         { return i.Modified }
func (i Info) IsDir() bool                { return i.Folder }
func (i Info) Sys() any                   { return nil }
func (i Info) Type() fs.FileMode          { return i.Mode().Type() }
func (i Info) Info() (fs.FileInfo, error) { return i, nil }

func (i Info) Mode() fs.FileMode {
	if i.Folder {
		return fs.ModeDir | 0o555
	}
	return 0o444
}

// A File is one version of an object.
type File interface {
	io.Closer
	ReadAtContext(ctx context.Context, p []byte, off int64) (int, error)
}

// An Upload makes one object, which appears whole or not at all. Its user calls Put. Or it calls
// Start, then Part from any goroutines, and then Complete. After a failure it calls Abort, once no
// other call is running.
type Upload interface {
	Put(ctx context.Context, data []byte) error
	Start(ctx context.Context) error
	Part(ctx context.Context, index int, data []byte) error // from 0
	Complete(ctx context.Context, parts int) error
	Abort(ctx context.Context) error
}

// ErrInDoubt means that Put or Complete has failed, and could not learn whether it took effect.
var ErrInDoubt = errors.New("the object may have been written, whole")

// below returns the prefix of the keys in a folder.
func below(key string) string {
	if key == "" {
		return ""
	}
	return key + "/"
}

// parentOf returns the key of the folder that a key is in.
func parentOf(key string) string { return key[:max(0, strings.LastIndexByte(key, '/'))] }

var errEndless = errors.New("the store's listing repeats a page")

// listPages returns all the entries of a query. Under Few it stops at the first page that has any.
func listPages(ctx context.Context, s Store, q Query) (all []Info, err error) {
	seen := map[string]bool{}
	for !seen[q.Marker] {
		seen[q.Marker] = true
		page, err := s.List(ctx, q)
		all = append(all, page.Entries...)
		if err != nil || page.Next == "" || q.Few && len(all) > 0 {
			return all, err
		}
		q.Marker = page.Next
	}
	return nil, errEndless
}

// listDeep returns all that is below a prefix. Where folders are real it lists each, a level at
// a time, but not those that skip accepts.
func listDeep(ctx context.Context, s Store, prefix string, skip func(name string) bool) ([]Info, error) {
	if !s.Traits().RealFolders {
		return listPages(ctx, s, Query{Prefix: prefix, Deep: true})
	}
	var mu sync.Mutex
	var all []Info
	for level := []string{prefix}; len(level) > 0; {
		var next []string
		err := parallel.Each(len(level), s.Traits().Requests, func(i int) error {
			entries, err := listPages(ctx, s, Query{Prefix: level[i]})
			mu.Lock()
			defer mu.Unlock()
			all = append(all, entries...)
			for _, e := range entries {
				if e.Folder && below(e.Key) != level[i] && !skip(e.Name()) {
					next = append(next, below(e.Key))
				}
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		level = next
	}
	slices.SortFunc(all, func(a, b Info) int { return strings.Compare(a.Key, b.Key) })
	return all, nil
}

// hasEntries reports whether a key is that of a folder.
func hasEntries(ctx context.Context, s Store, key string) (bool, error) {
	entries, err := listPages(ctx, s, Query{Prefix: below(key), Few: true})
	return len(entries) > 0, err
}
