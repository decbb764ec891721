package remote

import (
	"context"
	"io"
	"io/fs"
	"net/http"
	"sync/atomic"

	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/objects"
	"github.com/colophon/colophon/internal/sys/tempfile"
)

// A File is one object on a server. It is safe for concurrent use.
type File struct {
	client    *client
	key, name string

	// These are set by a listing or by the first response.
	size           int64
	etag, modified string
	ends           fetch.Ends

	downloading chan struct{}                 // a lock that a context can stop waiting for
	whole       atomic.Pointer[tempfile.File] // a copy, if the server ignores ranges
	closed      atomic.Bool
}

func (c *client) newFile(key, name string) *File {
	return &File{client: c, key: key, name: name, size: -1, downloading: make(chan struct{}, 1)}
}

// probe opens an object of which nothing is known.
func (c *client) probe(ctx context.Context, key, name string, hasSuffixRanges bool) (*File, error) {
	f := c.newFile(key, name)
	if err := f.readEnd(ctx, hasSuffixRanges); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// A bucket has the methods of an [objects.Store] that are plain HTTP.
type bucket struct {
	*client
	traits          objects.Traits
	hasSuffixRanges bool
}

func (b *bucket) Traits() objects.Traits { return b.traits }

func (b *bucket) Probe(ctx context.Context, key string) (objects.Info, objects.File, error) {
	f, err := b.probe(ctx, key, b.traits.URL+"/"+key, b.hasSuffixRanges)
	if err != nil {
		return objects.Info{}, nil, err
	}
	modified, _ := http.ParseTime(f.modified)
	return objects.Info{Key: key, Bytes: f.size, Modified: modified, Version: f.etag}, f, nil
}

func (b *bucket) Open(listed objects.Info) objects.File {
	f := b.newFile(listed.Key, b.traits.URL+"/"+listed.Key)
	f.size = listed.Bytes
	f.etag = listed.Version
	if !listed.Modified.IsZero() {
		f.modified = listed.Modified.UTC().Format(http.TimeFormat)
	}
	return f
}

func (b *bucket) Delete(ctx context.Context, key string) error {
	_, err := b.call(ctx, &request{method: http.MethodDelete, key: key}, nil)
	return unlessAbsent(err)
}

func (f *File) fail(err error) error { return fault.InFile(err, f.name) }

// Name returns the URL without its user, query string and fragment.
func (f *File) Name() string { return f.name }

// Size returns the object's length in bytes.
func (f *File) Size() int64 { return f.size }

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, off int64) (int, error) {
	return f.ReadAtContext(context.Background(), p, off)
}

// ReadAtContext is [File.ReadAt] with a context that can stop it.
func (f *File) ReadAtContext(ctx context.Context, p []byte, off int64) (int, error) {
	if f.closed.Load() {
		return 0, f.fail(fs.ErrClosed)
	}
	return readWithin(ctx, p, off, f.size, func(p []byte) (int, error) {
		missing, at := f.ends.Fill(p, off, f.size)
		n, err := f.fill(ctx, missing, at)
		return int(at-off) + n, f.fail(err)
	})
}

// readWithin has fill read the part of p that lies inside an object.
func readWithin(ctx context.Context, p []byte, off, size int64, fill func([]byte) (int, error)) (n int, err error) {
	fetch.CountsOwnRequests(ctx)
	switch {
	case off < 0:
		return 0, fs.ErrInvalid
	case off >= size:
		return 0, io.EOF
	case int64(len(p)) > size-off:
		p, err = p[:size-off], io.EOF
	}
	if n, err := fill(p); err != nil {
		return n, err
	}
	return len(p), err
}

// Close removes the temporary copy, if one was made. Later reads fail.
func (f *File) Close() error {
	f.closed.Store(true)
	if d := f.whole.Swap(nil); d != nil {
		return d.Close()
	}
	return nil
}
