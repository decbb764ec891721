package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/sys/fault"
)

// readEnd learns the object's size and version, and keeps its last bytes or its first.
func (f *File) readEnd(ctx context.Context, hasSuffixRanges bool) (err error) {
	if hasSuffixRanges {
		// Some servers, Azure among them, refuse or ignore a range counted from the end.
		err = f.pin(ctx, fmt.Sprintf("bytes=-%d", fetch.RemoteTail), false)
		if s, ok := errors.AsType[statusError](err); (!ok || !s.refusesRange()) && (err != nil || f.ends.Tail != nil) {
			return err
		}
	}
	err = f.pin(ctx, fmt.Sprintf("bytes=0-%d", fetch.RemoteTail/4-1), true)
	if s, ok := errors.AsType[statusError](err); ok && s.code == http.StatusRequestedRangeNotSatisfiable && s.size <= 0 {
		f.size = 0 // it has no first byte
		return nil
	}
	return err
}

// pin notes the object that answers a request, and keeps the body if it is one of the ends. If it
// is the whole object, and that is the last resort, it goes to a temporary file.
func (f *File) pin(ctx context.Context, ranges string, isLastResort bool) error {
	return f.client.retry(ctx, func() (bool, error) {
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
			err = fault.Unsupported("the server does not tell the object's size")
		case r.end == r.size && r.end-r.start == min(r.size, fetch.RemoteTail) && r.size >= 0:
			f.ends.Tail, err = r.readAll()
		case r.partial && r.start == 0 && r.end <= fetch.RemoteTail:
			f.ends.Head, err = r.readAll()
		case !r.partial && isLastResort:
			f.size, err = f.download(ctx, r)
		}
		return false, err
	})
}

// fill reads all of p, which lies inside the object. After a broken body it asks
// only for what is missing.
func (f *File) fill(ctx context.Context, p []byte, off int64) (int, error) {
	return f.client.fill(ctx, p, off, f.readSome)
}

// fill calls readSome, which makes at most one request, and reads at least one byte or fails.
func (c *client) fill(ctx context.Context, p []byte, off int64, readSome func(context.Context, []byte, int64) (int, error)) (done int, err error) {
	for done < len(p) && err == nil {
		err = c.retry(ctx, func() (bool, error) {
			n, err := readSome(ctx, p[done:], off+int64(done))
			done += n
			return n > 0, err
		})
	}
	return done, err
}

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
	case !r.partial && off == 0 && int64(len(p)) == f.size:
		return r.fill(p)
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
	return a != "" && b != "" && strings.Trim(strings.TrimPrefix(a, "W/"), `"`) != strings.Trim(strings.TrimPrefix(b, "W/"), `"`)
}

// A section is a response with the bytes from start up to end of an object.
type section struct {
	*response
	partial          bool
	start, end, size int64 // a size or an end of -1 is unknown
}

// get makes one request. The caller closes the section.
func (f *File) get(ctx context.Context, ranges string) (*section, error) {
	header := http.Header{"Range": {ranges}}
	if f.strong() { // a weak tag never matches
		header.Set("If-Match", f.etag)
	}
	answer, err := f.client.send(ctx, &request{method: http.MethodGet, key: f.key, header: header})
	if s, ok := errors.AsType[statusError](err); ok && f.size >= 0 &&
		(s.code == http.StatusPreconditionFailed || s.code == http.StatusRequestedRangeNotSatisfiable && s.size != f.size) {
		return nil, ErrChanged
	}
	if err != nil {
		return nil, err
	}
	r := &section{response: answer}
	if err := r.parse(); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *section) parse() (err error) {
	switch r.code {
	case http.StatusOK:
		// Content-Range means nothing here, yet some servers send a part with this
		// status. They are believed only if the length bears them out.
		if r.length < 0 || r.parseRange() != nil {
			*r = section{response: r.response, end: r.length, size: r.length}
		}
	case http.StatusPartialContent:
		err = r.parseRange()
	default:
		return statusError{code: r.code}
	}
	// Stores repeat whatever an upload put in this field, so only known codings count.
	for coding := range strings.SplitSeq(strings.ToLower(strings.Join(r.header.Values("Content-Encoding"), ",")), ",") {
		coding = strings.TrimSpace(coding)
		if slices.Contains([]string{"gzip", "x-gzip", "deflate", "br", "zstd", "compress", "x-compress"}, coding) {
			return fault.Unsupported("the server sends the object compressed with %s, which has no usable ranges", coding)
		}
	}
	return err
}

var contentRange = regexp.MustCompile(`^(?i:bytes) (\d{1,18})-(\d{1,18})/(\d{1,18}|\*)$`)

func (r *section) parseRange() error {
	header := r.header.Get("Content-Range")
	numbers := [...]int64{-1, -1, -1}
	if match := contentRange.FindStringSubmatch(header); match != nil {
		for i, digits := range match[1:] {
			if n, err := strconv.ParseInt(digits, 10, 64); err == nil {
				numbers[i] = n
			}
		}
	}
	r.partial = true
	r.start = numbers[0]
	r.end = numbers[1] + 1
	r.size = numbers[2]
	switch {
	case r.length == 0 && strings.HasSuffix(header, "/0"): // an empty object
		r.start = 0
		r.end = 0
		r.size = 0
	case r.start < 0 || r.end <= r.start || r.size >= 0 && r.end > r.size || r.length >= 0 && r.length != r.end-r.start:
		return fmt.Errorf("the server's Content-Range, %.80q, does not describe what it sent", header)
	}
	return nil
}

// readAll returns nil after a failure.
func (r *section) readAll() ([]byte, error) {
	data := make([]byte, r.end-r.start)
	if _, err := r.fill(data); err != nil {
		return nil, err
	}
	return data, nil
}
