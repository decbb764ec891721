package remote

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/sys/fault"
)

// defaultClient keeps enough connections for the requests that a scan overlaps.
var defaultClient = sync.OnceValue(func() *http.Client { return &http.Client{Transport: newTransport()} })

func newTransport() *http.Transport {
	return &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 64, IdleConnTimeout: 90 * time.Second, WriteBufferSize: 64 << 10}
}

const maxRedirects = 10

// discreet returns a client like c, which may be nil, that counts its traffic. Its redirects give
// away neither the URL nor a private header, and never go from https to http. Only reads follow them.
func discreet(ctx context.Context, c *http.Client, private http.Header) *http.Client {
	c = cmp.Or(c, defaultClient())
	d := *c
	d.Transport = meter{cmp.Or(c.Transport, http.DefaultTransport), fetch.TotalOf(ctx)}
	d.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		switch {
		case via[0].Method != http.MethodGet, next.Response.Header.Get(regionHeader) != "":
			return http.ErrUseLastResponse
		case len(via) > maxRedirects:
			return fault.Limit("more than %d redirects", maxRedirects)
		}
		if err := checkRedirect(via[len(via)-1].URL, next.URL); err != nil {
			return err
		}
		next.Header.Del("Referer")
		if next.URL.Host != via[0].URL.Host {
			next.Header.Del("Authorization")
			next.Header.Del("X-Amz-Security-Token")
			for key := range private {
				next.Header.Del(key)
			}
		}
		if c.CheckRedirect != nil {
			return c.CheckRedirect(next, via)
		}
		return nil
	}
	return &d
}

func checkRedirect(from, to *url.URL) error {
	if from.Scheme == "https" && to.Scheme != "https" {
		return fault.Unsupported("a redirect from https to %s", to.Scheme)
	}
	return nil
}

// A meter counts each request, redirects and retries included, and the bytes of the bodies.
type meter struct {
	http.RoundTripper
	total *fetch.Counters
}

func (m meter) RoundTrip(r *http.Request) (*http.Response, error) {
	counters := [...]*fetch.Counters{m.total, fetch.CountersOf(r.Context())}
	for _, c := range counters {
		if r.Method == http.MethodGet || r.Method == http.MethodHead {
			c.Reads.Add(1)
		} else {
			c.Writes.Add(1)
			c.BytesWritten.Add(r.ContentLength)
		}
	}
	answer, err := m.RoundTripper.RoundTrip(r)
	if err == nil {
		answer.Body = meteredBody{answer.Body, counters}
	}
	return answer, err
}

type meteredBody struct {
	io.ReadCloser
	counters [2]*fetch.Counters
}

func (b meteredBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	for _, c := range b.counters {
		c.Bytes.Add(int64(n))
	}
	return n, err
}
