package beamio

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/sys/objects"
)

// A snapshot is an open table. Two that have the same digest have the same rows in the same splits.
type snapshot struct {
	*columnar.Table
	splits []columnar.Split
	digest string
}

// openSnapshot leaves out the partitions that the filter rules out, unless only those have a column that T needs.
func openSnapshot[T any](ctx context.Context, s source) (*snapshot, error) {
	t, err := openPartitions[T](ctx, s, s.query().Where)
	if errors.Is(err, columnar.ErrSchema) {
		return openPartitions[T](ctx, s, columnar.Filter{})
	}
	return t, err
}

func openPartitions[T any](ctx context.Context, s source, partitions columnar.Filter) (*snapshot, error) {
	table, versionOf, err := openTable(ctx, s.Path, &columnar.Options{Partitions: partitions})
	if err != nil {
		return nil, err
	}
	// With no splits this gives no row, but finds a field or a filter that does not fit.
	for _, err := range columnar.Rows[T](ctx, table, s.query().Within(nil)) {
		table.Close()
		return nil, err
	}
	t := &snapshot{Table: table, splits: table.Splits()}
	hash := sha256.New()
	fmt.Fprintln(hash, table.Schema())
	for _, split := range t.splits {
		fmt.Fprintf(hash, "%#v\n", split)
		// A fingerprint is of the metadata, which other rows can have too.
		if split.Group == 0 {
			fmt.Fprintln(hash, versionOf(split.File))
		}
	}
	t.digest = fmt.Sprintf("%x", hash.Sum(nil))
	return t, nil
}

// openTable also returns a function that tells the version of one of the files, with no request.
func openTable(ctx context.Context, path string, o *columnar.Options) (*columnar.Table, func(file string) any, error) {
	if !isURL(path) {
		t, err := columnar.Open(ctx, path, o)
		return t, modified, err
	}
	fsys, err := openStore(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	store := &versionedStore{Store: fsys.Store}
	fsys.Store = store
	t, err := columnar.OpenFS(ctx, fsys, ".", o)
	return t, store.versionOf, err
}

func modified(file string) any {
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	return info.ModTime().UnixNano()
}

// A versionedStore notes the version of each object that it tells of.
type versionedStore struct {
	objects.Store
	versions sync.Map // by URL
}

func (s *versionedStore) entry(info objects.Info) (url, version string) {
	return s.Traits().URL + "/" + info.Key, fmt.Sprint(info.Version, " ", info.Modified.UnixNano())
}

func (s *versionedStore) List(ctx context.Context, q objects.Query) (objects.Page, error) {
	page, err := s.Store.List(ctx, q)
	for _, info := range page.Entries {
		s.versions.Store(s.entry(info))
	}
	return page, err
}

// Probe yields to a listing, which may spell the same version in another way.
func (s *versionedStore) Probe(ctx context.Context, key string) (objects.Info, objects.File, error) {
	info, file, err := s.Store.Probe(ctx, key)
	if err == nil {
		s.versions.LoadOrStore(s.entry(info))
	}
	return info, file, err
}

func (s *versionedStore) versionOf(url string) any {
	version, _ := s.versions.Load(url)
	return version
}
