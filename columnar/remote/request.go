package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/colophon/colophon/internal/sys/fault"
)

// defaultClient keeps enough connections for the requests that a scan overlaps.
var defaultClient = sync.OnceValue(func() *http.Client {
	return &http.Client{Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		MaxIdleConnsPerHost: 64,
		IdleConnTimeout:     90 * time.Second,
	}}
})

const maxRedirects = 10

// discreet returns a client like c whose redirects give away neither the URL nor
// the private headers, and never go from https to http.
func discreet(c *http.Client, private http.Header) *http.Client {
	d := *c
	d.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		switch {
		case len(via) > maxRedirects:
			return fault.Limit("more than %d redirects", maxRedirects)
		case via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme != "https":
			return fault.Unsupported("a redirect from https to %s", next.URL.Scheme)
		}
		next.Header.Del("Referer")
		if next.URL.Host != via[0].URL.Host {
			for key := range private {
				delete(next.Header, key)
			}
		}
		if c.CheckRedirect != nil {
			return c.CheckRedirect(next, via)
		}
		return nil
	}
	return &d
}

// A response is the bytes from start up to end of an object. Its body fails if
// it stalls.
type response struct {
	header           http.Header
	partial          bool
	start, end, size int64 // a size or an end of -1 is unknown

	body    io.ReadCloser
	ctx     context.Context
	cancel  context.CancelCauseFunc
	stall   *time.Timer
	timeout time.Duration
}

// get makes one request. The caller closes the response.
func (f *File) get(ctx context.Context, ranges string) (*response, error) {
	r := &response{body: http.NoBody, timeout: f.o.Timeout}
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	r.stall = time.AfterFunc(r.timeout, func() {
		r.cancel(fmt.Errorf("the server sent nothing for %v: %w", r.timeout, os.ErrDeadlineExceeded))
	})
	err := f.send(r, ranges)
	if err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (f *File) send(r *response, ranges string) error {
	request, err := http.NewRequestWithContext(r.ctx, http.MethodGet, f.url, nil)
	if err != nil {
		return withoutURL(err)
	}
	maps.Copy(request.Header, f.o.Header)
	request.Header.Set("Range", ranges)
	request.Header.Set("Accept-Encoding", "identity")
	if f.strong() { // a weak tag never matches
		request.Header.Set("If-Match", f.etag)
	}
	answer, err := f.o.Client.Do(request)
	if err != nil {
		return r.failure(err)
	}
	r.header, r.body = answer.Header, answer.Body
	switch code := answer.StatusCode; {
	case code == http.StatusOK:
		// Content-Range means nothing here, yet some servers send a part with this
		// status. They are believed only if the length bears them out.
		if answer.ContentLength < 0 || r.parseRange(answer.ContentLength) != nil {
			r.partial = false
			r.start = 0
			r.end = answer.ContentLength
			r.size = answer.ContentLength
		}
	case code == http.StatusPartialContent:
		err = r.parseRange(answer.ContentLength)
	case f.size >= 0 && code == http.StatusPreconditionFailed,
		f.size >= 0 && code == http.StatusRequestedRangeNotSatisfiable && r.statedSize() != f.size:
		return ErrChanged
	default:
		return refusal(code, r)
	}
	// Stores repeat whatever an upload put in this field, so only known codings count.
	if coding := r.listed("Content-Encoding", "gzip", "x-gzip", "deflate", "br", "zstd", "compress", "x-compress"); coding != "" {
		return fault.Unsupported("the server sends the object compressed with %s, which has no usable ranges", coding)
	}
	return err
}

// listed returns the first of words that a field lists, in any case, or "".
func (r *response) listed(field string, words ...string) string {
	for item := range strings.SplitSeq(strings.ToLower(strings.Join(r.header.Values(field), ",")), ",") {
		item = strings.TrimSpace(item)
		if slices.Contains(words, item) {
			return item
		}
	}
	return ""
}

// statedSize returns the object's size as a 416 gives it, or -1.
func (r *response) statedSize() int64 {
	digits, ok := strings.CutPrefix(strings.ToLower(r.header.Get("Content-Range")), "bytes */")
	if size, err := strconv.ParseInt(digits, 10, 64); ok && err == nil {
		return size
	}
	return -1
}

var contentRange = regexp.MustCompile(`^(?i:bytes) (\d{1,18})-(\d{1,18})/(\d{1,18}|\*)$`)

// parseRange reads the Content-Range of a body of that length, or of -1.
func (r *response) parseRange(length int64) error {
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
	case length == 0 && strings.HasSuffix(header, "/0"): // an empty object
		r.start = 0
		r.end = 0
		r.size = 0
	case r.start < 0 || r.end <= r.start || r.size >= 0 && r.end > r.size || length >= 0 && length != r.end-r.start:
		return fmt.Errorf("the server's Content-Range, %.80q, does not describe what it sent", header)
	}
	return nil
}

// Read gives errors that are worth another attempt, and io.EOF.
func (r *response) Read(p []byte) (int, error) {
	n, err := r.body.Read(p)
	r.stall.Reset(r.timeout)
	if err != nil && err != io.EOF {
		err = r.failure(err)
	}
	return n, err
}

// fill reads all of p.
func (r *response) fill(p []byte) (int, error) {
	n, err := io.ReadFull(r, p)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = transient{error: fmt.Errorf("the response broke off: %w", io.ErrUnexpectedEOF)}
	}
	return n, err
}

func (r *response) close() {
	r.stall.Stop()
	r.body.Close()
	r.cancel(nil)
}
