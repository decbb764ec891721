package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/sys/fault"
)

const query = "?X-Amz-Signature=s3cr3t"

var object = func() []byte {
	b := make([]byte, 200_000)
	rand.NewChaCha8([32]byte{}).Read(b)
	return b
}()

// A handler answers request n, counted from 1.
type handler func(w http.ResponseWriter, r *http.Request, n int)

func serveObject(w http.ResponseWriter, r *http.Request, _ int) {
	w.Header().Set("ETag", `"v1"`)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(object))
}

// serve starts a server, and returns the object's URL and the count of requests.
func serve(t *testing.T, h handler) (string, *atomic.Int64) {
	requests := new(atomic.Int64)
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			t.Errorf("a %s request", r.Method)
		}
		h(w, r, int(requests.Add(1)))
	}))
	t.Cleanup(s.Close)
	return s.URL + "/a%20b.parquet" + query, requests
}

// readAll opens url and reads all of it.
func readAll(ctx context.Context, url string, o *Options) ([]byte, error) {
	f, err := Open(ctx, url, o)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	got := make([]byte, f.Size())
	_, err = f.ReadAtContext(ctx, got, 0)
	return got, err
}

func TestFileIsAReaderAt(t *testing.T) {
	for _, size := range []int{0, 1, 300, fetch.RemoteTail, fetch.RemoteTail + 2} {
		url, requests := serve(t, func(w http.ResponseWriter, r *http.Request, _ int) {
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(object[:size]))
		})
		f, err := Open(t.Context(), " "+url+"#top\n", nil)
		if err != nil || f.Size() != int64(size) || requests.Load() != 1 || f.Name()+query != url {
			t.Fatalf("size %d: %+v, %v, after %d requests", size, f, err, requests.Load())
		}
		if err := iotest.TestReader(io.NewSectionReader(f, 0, f.Size()), object[:size]); err != nil {
			t.Error(err)
		}
		if n, err := f.ReadAt(make([]byte, size+1), 0); n != size || err != io.EOF {
			t.Errorf("past the end: %d, %v", n, err)
		}
		if _, err := f.ReadAt(make([]byte, 1), -1); !errors.Is(err, fs.ErrInvalid) {
			t.Errorf("before the start: %v", err)
		}
		f.Close()
		if _, err := f.ReadAt(make([]byte, 1), 0); !errors.Is(err, fs.ErrClosed) {
			t.Errorf("after Close: %v", err)
		}
	}
}

// A cutter breaks the connection after some of a body.
type cutter struct {
	http.ResponseWriter
	left int
}

func (c *cutter) Write(p []byte) (int, error) {
	n, _ := c.ResponseWriter.Write(p[:min(len(p), c.left)])
	c.left -= n
	if c.left == 0 {
		http.NewResponseController(c.ResponseWriter).Flush()
		panic(http.ErrAbortHandler)
	}
	return n, nil
}

func ignoreRange(w http.ResponseWriter, _ *http.Request, _ int) {
	w.Header().Set("Content-Length", strconv.Itoa(len(object)))
	w.Write(object)
}

func status(code int) handler {
	return func(w http.ResponseWriter, r *http.Request, _ int) {
		http.Error(w, "<Error><Code>Nope</Code><Request>"+r.URL.String()+"</Request></Error>", code)
	}
}

// on gives request n to odd, and serves the others properly.
func on(n int, odd handler) handler {
	return func(w http.ResponseWriter, r *http.Request, i int) {
		if i == n {
			odd(w, r, i)
		} else {
			serveObject(w, r, i)
		}
	}
}

// rewrite serves the range that f makes of the one that was asked for.
func rewrite(f func(first, last int) (int, int)) handler {
	return func(w http.ResponseWriter, r *http.Request, n int) {
		var first, last int
		if _, err := fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-%d", &first, &last); err == nil {
			first, last = f(first, last)
			r.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", first, last))
		}
		serveObject(w, r, n)
	}
}

func header(key, value string, code int) handler {
	return func(w http.ResponseWriter, _ *http.Request, _ int) {
		w.Header().Set(key, value)
		w.WriteHeader(code)
		w.Write([]byte("0123456789"))
	}
}

// relabel serves the range with that status, and a Content-Range that f has changed.
func relabel(w http.ResponseWriter, r *http.Request, code int, f func(string) string) {
	proper := httptest.NewRecorder()
	serveObject(proper, r, 0)
	w.Header().Set("Content-Range", f(proper.Header().Get("Content-Range")))
	w.Header().Set("Content-Length", strconv.Itoa(proper.Body.Len()))
	w.WriteHeader(code)
	w.Write(proper.Body.Bytes())
}

func TestServersThatCanBeRead(t *testing.T) {
	for name, c := range map[string]struct {
		handler
		requests int64
	}{
		"proper":            {serveObject, 2},
		"429 at open":       {on(1, status(429)), 3},
		"503 later":         {on(2, status(503)), 3},
		"hangs up":          {on(1, func(http.ResponseWriter, *http.Request, int) { panic(http.ErrAbortHandler) }), 3},
		"breaks the tail":   {on(1, func(w http.ResponseWriter, r *http.Request, n int) { serveObject(&cutter{w, 10}, r, n) }), 3},
		"caps ranges":       {rewrite(func(first, last int) (int, int) { return first, min(last, first+49_999) }), 4},
		"refuses a suffix":  {on(1, status(400)), 3},
		"416 for a suffix":  {on(1, status(416)), 3},
		"ignores ranges":    {ignoreRange, 2},
		"ignores one later": {on(2, ignoreRange), 2},
		"tells no length":   {func(w http.ResponseWriter, _ *http.Request, _ int) { w.Write(object) }, 2},
		"breaks a download": {func(w http.ResponseWriter, r *http.Request, n int) { ignoreRange(&cutter{w, n * 75_000}, r, n) }, 3},
		"ignores a suffix": {on(1, func(w http.ResponseWriter, r *http.Request, n int) {
			r.Header.Del("Range")
			serveObject(w, r, n)
		}), 3},
		"breaks every long body": {func(w http.ResponseWriter, r *http.Request, n int) {
			serveObject(&cutter{w, fetch.RemoteTail + 1}, r, n)
		}, 4},
		"breaks, and rounds ranges down": {func(w http.ResponseWriter, r *http.Request, n int) {
			rewrite(func(first, last int) (int, int) { return first &^ 4095, last })(&cutter{w, 100_000}, r, n)
		}, 3},
		"has its unit in capitals": {func(w http.ResponseWriter, r *http.Request, n int) {
			relabel(w, r, 206, strings.ToUpper)
		}, 2},
		"sends parts as 200": {func(w http.ResponseWriter, r *http.Request, n int) {
			relabel(w, r, 200, strings.ToLower)
		}, 2},
		"labels the whole as a part": {on(2, func(w http.ResponseWriter, r *http.Request, n int) {
			w.Header().Set("Content-Range", "bytes 5-134463/200000")
			w.Write(object)
		}), 2},
		"ignores a suffix, and sends no Accept-Ranges": {on(1, ignoreRange), 3},
		"has a weak tag": {func(w http.ResponseWriter, r *http.Request, _ int) {
			w.Header().Set("ETag", `W/"v1"`)
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(object))
		}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url, requests := serve(t, c.handler)
			got, err := readAll(t.Context(), url, &Options{Attempts: 2})
			if err != nil || !bytes.Equal(got, object) || requests.Load() != c.requests {
				t.Errorf("%d bytes and %v after %d requests, want %d", len(got), err, requests.Load(), c.requests)
			}
		})
	}
}

// replaced serves the object once, and then another that has these marks.
func replaced(etag string, modified time.Time, size int) handler {
	return func(w http.ResponseWriter, r *http.Request, n int) {
		data, at := object, time.Unix(1e9, 0)
		if etag != "" {
			w.Header().Set("ETag", fmt.Sprintf(etag, n))
		}
		if n > 1 {
			data, at = make([]byte, size), modified
		}
		http.ServeContent(w, r, "", at, bytes.NewReader(data))
	}
}

func TestFailuresNameTheirCauseAndNoSecret(t *testing.T) {
	same := time.Unix(1e9, 0)
	for name, c := range map[string]struct {
		handler
		is       error
		says     string
		requests int64
	}{
		"404":             {status(404), fs.ErrNotExist, "HTTP 404 Not Found (Nope)", 1},
		"403 later":       {on(2, status(403)), fs.ErrPermission, "HTTP 403 Forbidden", 2},
		"500 for good":    {status(500), nil, "attempt 2 of 2: HTTP 500", 2},
		"new tag":         {replaced(`"v%d"`, same, len(object)), ErrChanged, "changed", 2},
		"new weak tag":    {replaced(`W/"v%d"`, same, len(object)), ErrChanged, "changed", 2},
		"same weak tag":   {replaced(`W/"v%.0T"`, same.Add(time.Second), len(object)), ErrChanged, "changed", 2},
		"416, same size":  {on(2, header("Content-Range", "bytes */200000", 416)), nil, "HTTP 416", 2},
		"416, new size":   {on(2, header("Content-Range", "bytes */7", 416)), ErrChanged, "changed", 2},
		"416, not empty":  {header("Content-Range", "bytes */7", 416), nil, "HTTP 416", 2},
		"two codings":     {header("Content-Encoding", "aws-chunked, X-Gzip", 200), errors.ErrUnsupported, "x-gzip", 1},
		"many parts":      {header("Content-Type", "multipart/byteranges; boundary=x", 206), nil, "Content-Range", 1},
		"new date":        {replaced("", same.Add(time.Second), len(object)), ErrChanged, "changed", 2},
		"new size":        {replaced("", same, len(object)+1), ErrChanged, "changed", 2},
		"wrong range":     {rewrite(func(first, last int) (int, int) { return first + 1, last }), nil, "sent bytes 1-", 2},
		"bad range":       {header("Content-Range", "bytes 9-0/5", 206), nil, "Content-Range", 1},
		"wrong length":    {header("Content-Range", "bytes 0-4/5", 206), nil, "Content-Range", 1},
		"no size":         {header("Content-Range", "bytes 0-9/*", 206), errors.ErrUnsupported, "size", 1},
		"compressed":      {header("Content-Encoding", "gzip", 200), errors.ErrUnsupported, "gzip", 1},
		"redirect loop":   {header("Location", "/again"+query, 302), fault.ErrLimit, "10 redirects", 11},
		"bad redirect":    {header("Location", "/%zz"+query, 302), nil, "Location", 2},
		"large download":  {ignoreRange, fault.ErrLimit, "download limit of 100000", 2},
		"endless content": {func(w http.ResponseWriter, _ *http.Request, _ int) { io.Copy(w, rand.NewChaCha8([32]byte{})) }, fault.ErrLimit, "download limit", 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url, requests := serve(t, c.handler)
			_, err := readAll(t.Context(), strings.Replace(url, "//", "//me:s3cr3t@", 1), &Options{Attempts: 2, DownloadLimit: 100_000})
			if err == nil || c.is != nil && !errors.Is(err, c.is) || !strings.Contains(err.Error(), c.says) || requests.Load() != c.requests ||
				!strings.HasPrefix(err.Error(), strings.TrimSuffix(url, query)+": ") {
				t.Errorf("%v, after %d requests", err, requests.Load())
			}
			for ; err != nil; err = errors.Unwrap(err) {
				if strings.Contains(err.Error(), "s3cr3t") {
					t.Errorf("a secret in %v", err)
				}
			}
		})
	}
}

// A transport answers with no network.
type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) { return t(r) }

func offline(h handler) *Options {
	n := 0
	return &Options{Client: &http.Client{Transport: transport(func(r *http.Request) (*http.Response, error) {
		w := httptest.NewRecorder()
		n++
		h(w, r, n)
		if err := r.Context().Err(); err != nil {
			return nil, err
		}
		return w.Result(), nil
	})}}
}

func TestURLsThatAreRefused(t *testing.T) {
	for url, want := range map[string]string{
		"s3://bucket/key" + query:       "s3://bucket/key: Open takes http and https URLs, and FS those of stores",
		"http://host.test/%zz" + query:  "the URL is malformed",
		"http:me:s3cr3t@host.test/file": "the URL is malformed",
	} {
		if _, err := Open(t.Context(), url, offline(serveObject)); err == nil || err.Error() != want {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestPauses(t *testing.T) {
	stall := func(_ http.ResponseWriter, r *http.Request, _ int) { <-r.Context().Done() }
	for name, c := range map[string]struct {
		handler
		deadline, least, most time.Duration
		is                    error
	}{
		"doubling":       {status(503), time.Hour, 1550 * time.Millisecond, 3100 * time.Millisecond, statusError{code: 503, reason: "Nope", size: -1}},
		"as asked":       {on(1, header("Retry-After", "7", 429)), time.Hour, 7 * time.Second, 7 * time.Second, nil},
		"until a date":   {on(1, header("Retry-After", "Sat, 01 Jan 2000 00:00:09 GMT", 503)), time.Hour, 9 * time.Second, 9 * time.Second, nil},
		"not for ever":   {on(1, header("Retry-After", "99999", 429)), time.Hour, maxPause, maxPause, nil},
		"one stall":      {on(2, stall), time.Hour, 30 * time.Second, 31 * time.Second, nil},
		"only stalls":    {stall, time.Hour, 180 * time.Second, 184 * time.Second, os.ErrDeadlineExceeded},
		"stop a stall":   {stall, time.Second, time.Second, time.Second, context.DeadlineExceeded},
		"stop a waiting": {status(503), time.Second, time.Second, time.Second, context.DeadlineExceeded},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), c.deadline)
			defer cancel()
			start := time.Now()
			_, err := readAll(ctx, "http://store.test/x", offline(c.handler))
			if took := time.Since(start); !errors.Is(err, c.is) || took < c.least || took > c.most {
				t.Errorf("%s: %v after %v", name, err, took)
			}
		})
	}
}

func TestABodyThatStallsIsResumed(t *testing.T) {
	url, requests := serve(t, on(2, func(w http.ResponseWriter, r *http.Request, _ int) {
		w.Header().Set("Content-Range", "bytes 0-9999/200000")
		w.WriteHeader(http.StatusPartialContent)
		w.Write(object[:5000])
		http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	if got, err := readAll(t.Context(), url, &Options{Timeout: 300 * time.Millisecond}); err != nil || !bytes.Equal(got, object) || requests.Load() < 3 {
		t.Errorf("%v after %d requests", err, requests.Load())
	}
}

func TestRedirectsKeepSecrets(t *testing.T) {
	var seen []string
	o := offline(func(w http.ResponseWriter, r *http.Request, n int) {
		seen = append(seen, r.URL.Host+" "+r.Header.Get("X-Key")+r.Referer())
		w.Header().Set("Location", []string{"/b", "https://other.test/c", "http://other.test/d"}[n-1])
		w.WriteHeader(http.StatusFound)
	})
	o.Header = http.Header{"X-Key": {"k"}}
	_, err := Open(t.Context(), "https://store.test/a"+query, o)
	if got := strings.Join(seen, ","); got != "store.test k,store.test k,other.test " || !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("the servers saw %q; %v", got, err)
	}
}

func TestAnUntrustedServerIsTriedOnce(t *testing.T) {
	s := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serveObject(w, r, 0) }))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	defer s.Close()
	if _, err := Open(t.Context(), s.URL, nil); err == nil || strings.Contains(err.Error(), "attempt") {
		t.Errorf("untrusted: %v", err)
	}
	if got, err := readAll(t.Context(), s.URL, &Options{Client: s.Client()}); err != nil || !bytes.Equal(got, object) {
		t.Errorf("trusted: %v", err)
	}
}

func TestReadsShareOneDownload(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	url, requests := serve(t, func(w http.ResponseWriter, r *http.Request, n int) {
		if n > 1 {
			r.Header.Del("Range")
		}
		serveObject(w, r, n)
	})
	f, err := Open(t.Context(), url, nil)
	if err != nil {
		t.Fatal(err)
	}
	var wg sync.WaitGroup
	for i := range 4 {
		wg.Go(func() {
			for off := i * 100; off < 100_000; off += 5000 {
				p := make([]byte, 100)
				if _, err := f.ReadAt(p, int64(off)); err != nil || !bytes.Equal(p, object[off:off+100]) {
					t.Errorf("at %d: %v", off, err)
				}
			}
		})
	}
	wg.Wait()
	err = f.Close()
	if left, _ := os.ReadDir(dir); err != nil || len(left) > 0 || requests.Load() > 5 {
		t.Errorf("%v; %d requests; files left: %v", err, requests.Load(), left)
	}
}
