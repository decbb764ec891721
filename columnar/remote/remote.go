// Package remote reads a file over HTTP with range requests, which is how web
// servers and the presigned URLs of S3, GCS and Azure serve parts of an object.
// Pass a [File] to columnar.OpenSources.
//
// Only GET is used. Failures that may pass are retried, an object that is
// replaced while it is open gives [ErrChanged], and neither a name nor an error
// shows a URL's query string or password.
package remote

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/tempfile"
)

// ErrChanged means that the object is no longer the one that was opened.
var ErrChanged = errors.New("the object has changed since it was opened")

// Options say how requests are made. Nil, or a zero field, means the default.
type Options struct {
	// Client makes the requests. Give it a Transport to sign them.
	Client *http.Client
	// Header is added to each request, but does not follow a redirect to another host.
	Header http.Header
	// Attempts is how many times in a row a request may fail, with a pause that
	// doubles from about 100 ms. The default is 6.
	Attempts int
	// Timeout is how long a request may go with nothing received. The default is 30 s.
	Timeout time.Duration
	// DownloadLimit is the most bytes that are copied to a temporary file when a
	// server ignores ranges. The default is 4 GiB.
	DownloadLimit int64
}

// A File is one object on a server. It is safe for concurrent use.
type File struct {
	o         Options
	url, name string

	// These are set by the first response.
	size           int64
	etag, modified string
	ends           fetch.Ends // with no head

	downloading chan struct{}                 // a lock that a context can stop waiting for
	whole       atomic.Pointer[tempfile.File] // a copy, if the server ignores ranges
	closed      atomic.Bool
}

// Open fetches the end of the object at an http or https URL, where both formats
// keep their metadata. ctx applies only to this call. A status of 404 or 410
// matches fs.ErrNotExist, and 401 or 403 matches fs.ErrPermission.
func Open(ctx context.Context, rawURL string, o *Options) (*File, error) {
	u, err := url.Parse(strings.TrimSpace(rawURL))
	if err != nil || u.Scheme != "" && u.Host == "" {
		return nil, fault.New(fs.ErrInvalid, "the URL is malformed") // its text may be secret
	}
	f := &File{url: u.String(), size: -1, downloading: make(chan struct{}, 1)}
	f.name = (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}).String()
	if u.Scheme != "http" && u.Scheme != "https" {
		return nil, f.fail(fault.Unsupported("only http and https URLs are read; for an object store, use a presigned URL"))
	}
	f.configure(cmp.Or(o, new(Options)))
	if err := f.readTail(ctx); err != nil {
		f.Close()
		return nil, f.fail(err)
	}
	return f, nil
}

func (f *File) configure(o *Options) {
	f.o = Options{
		Client:        discreet(cmp.Or(o.Client, defaultClient()), o.Header.Clone()),
		Header:        o.Header.Clone(),
		Attempts:      cmp.Or(max(o.Attempts, 0), 6),
		Timeout:       cmp.Or(max(o.Timeout, 0), 30*time.Second),
		DownloadLimit: cmp.Or(max(o.DownloadLimit, 0), 4<<30),
	}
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
func (f *File) ReadAtContext(ctx context.Context, p []byte, off int64) (n int, err error) {
	switch {
	case f.closed.Load():
		return 0, f.fail(fs.ErrClosed)
	case off < 0:
		return 0, f.fail(fs.ErrInvalid)
	case off >= f.size:
		return 0, io.EOF
	case int64(len(p)) > f.size-off:
		p, err = p[:f.size-off], io.EOF
	}
	missing, _ := f.ends.Fill(p, off, f.size)
	if n, err := f.fill(ctx, missing, off); err != nil {
		return n, f.fail(err)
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
