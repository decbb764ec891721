package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/sys/fault"
)

// readTail learns the object's size and version, and keeps its last bytes.
func (f *File) readTail(ctx context.Context) error {
	// Some stores, Azure among them, refuse or ignore a range counted from the end.
	err := f.probe(ctx, fmt.Sprintf("bytes=-%d", fetch.RemoteTail))
	if s, ok := errors.AsType[statusError](err); ok && s.refusesRange() {
		err = f.probe(ctx, "bytes=0-0")
	}
	if s, ok := errors.AsType[statusError](err); ok && s.code == http.StatusRequestedRangeNotSatisfiable && s.size <= 0 {
		f.size = 0 // it has no first byte
		return nil
	}
	if err != nil || f.ends.Tail != nil {
		return err
	}
	tail := make([]byte, min(f.size, fetch.RemoteTail))
	_, err = f.fill(ctx, tail, f.size-int64(len(tail)))
	f.ends.Tail = tail
	return err
}

// probe pins the object that answers a request, and keeps the body if it is the tail.
func (f *File) probe(ctx context.Context, ranges string) error {
	return f.retry(ctx, func() (bool, error) {
		f.size = -1
		f.etag = ""
		f.modified = ""
		r, err := f.get(ctx, ranges)
		if err != nil {
			return false, err
		}
		defer r.close()
		f.size = r.size
		f.etag = r.header.Get("ETag")
		f.modified = r.header.Get("Last-Modified")
		switch {
		case r.partial && r.size < 0:
			return false, fault.Unsupported("the server does not tell the object's size")
		case r.end == r.size && r.end-r.start == min(r.size, fetch.RemoteTail) && r.size >= 0:
			f.ends.Tail = make([]byte, r.end-r.start)
			_, err = r.fill(f.ends.Tail)
		case !r.partial && (r.size < 0 || r.listed("Accept-Ranges", "bytes") == ""):
			f.size, err = f.download(ctx, r)
		}
		if err != nil {
			f.ends.Tail = nil
		}
		return false, err
	})
}

// fill reads all of p, which lies inside the object. After a broken body it asks
// only for what is missing.
func (f *File) fill(ctx context.Context, p []byte, off int64) (done int, err error) {
	for done < len(p) && err == nil {
		err = f.retry(ctx, func() (bool, error) {
			n, err := f.readSome(ctx, p[done:], off+int64(done))
			done += n
			return n > 0, err
		})
	}
	return done, err
}

// readSome makes at most one request, and reads at least one byte or fails.
func (f *File) readSome(ctx context.Context, p []byte, off int64) (int, error) {
	if d := f.whole.Load(); d != nil {
		return d.ReadAt(p, off)
	}
	r, err := f.get(ctx, fmt.Sprintf("bytes=%d-%d", off, off+int64(len(p))-1))
	if err != nil {
		return 0, err
	}
	defer r.close()
	switch {
	case r.size >= 0 && r.size != f.size, differ(f.etag, r.header.Get("ETag")),
		!f.strong() && differ(f.modified, r.header.Get("Last-Modified")):
		return 0, ErrChanged
	case !r.partial:
		if _, err := f.download(ctx, r); err != nil {
			return 0, err
		}
		return f.readSome(ctx, p, off)
	case r.start > off || r.end <= off:
		return 0, fmt.Errorf("the server sent bytes %d-%d when asked for those from %d", r.start, r.end-1, off)
	}
	if _, err := io.CopyN(io.Discard, r, off-r.start); err != nil {
		return 0, transient{error: err}
	}
	return r.fill(p[:min(int64(len(p)), r.end-off)])
}

// strong reports whether the object's tag changes whenever its bytes do.
func (f *File) strong() bool { return strings.HasPrefix(f.etag, `"`) }

// differ reports whether two validators are both known, and not the same.
func differ(a, b string) bool {
	return a != "" && b != "" && strings.TrimPrefix(a, "W/") != strings.TrimPrefix(b, "W/")
}
