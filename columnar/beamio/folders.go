package beamio

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/objects"
	"github.com/colophon/colophon/internal/sys/publish"
)

// A diskFolder is on a file system that all the workers share.
type diskFolder struct {
	fs.FS
	root string
}

func newDiskFolder(root string) diskFolder { return diskFolder{os.DirFS(root), root} }

func (d diskFolder) path(name string) string { return filepath.Join(d.root, filepath.FromSlash(name)) }

func (d diskFolder) create(dir string, s column.Schema, o *columnar.WriterOptions) (*columnar.Writer, error) {
	if err := os.MkdirAll(d.path(path.Dir(dir)), 0o777); err != nil {
		return nil, err
	}
	return columnar.Create(d.path(dir), s, o)
}

func (d diskFolder) put(name string, content io.Reader) error {
	f, err := publish.NewFile(d.path(name), true)
	if err != nil {
		return err
	}
	defer f.Discard()
	if _, err := io.Copy(f, content); err != nil {
		return err
	}
	return f.Commit()
}

func (d diskFolder) transfer(from, to string) error {
	if err := os.MkdirAll(d.path(path.Dir(to)), 0o777); err != nil {
		return err
	}
	if err := os.Rename(d.path(from), d.path(to)); err != nil {
		return err
	}
	// The new name must be durable before _SUCCESS is. Not every system can sync a folder.
	for to != "." {
		to = path.Dir(to)
		if dir, err := os.Open(d.path(to)); err == nil {
			_ = dir.Sync()
			dir.Close()
		}
	}
	return nil
}

func (d diskFolder) remove(name string) error {
	if err := os.Remove(d.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// A storeFolder cannot rename, so it copies through the worker.
type storeFolder struct{ *objects.FS }

func (s storeFolder) create(dir string, schema column.Schema, o *columnar.WriterOptions) (*columnar.Writer, error) {
	return columnar.CreateFS(s.Ctx, s.FS, dir, schema, o)
}

func (s storeFolder) put(name string, content io.Reader) error {
	object, err := objects.NewObject(s.Ctx, s.Store, s.Key(name), true)
	if err != nil {
		return err
	}
	_, err = io.Copy(object, content)
	if err == nil {
		err = object.Commit(s.Ctx)
	}
	if err != nil {
		return errors.Join(err, object.Discard())
	}
	return nil
}

func (s storeFolder) transfer(from, to string) error {
	f, err := s.Open(from)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	// Each read of an object is a request, so it takes a whole part.
	return s.put(to, bufio.NewReaderSize(f, int(min(info.Size(), int64(s.Store.Traits().PartBytes)))))
}

func (s storeFolder) remove(name string) error {
	key := s.Key(name)
	if strings.HasSuffix(name, "/") {
		key += "/"
	}
	return s.Store.Delete(s.Ctx, key)
}
