package servers

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"sync"
	"sync/atomic"
)

// A Proxy stands before a server.
type Proxy struct {
	*httptest.Server
	Requests atomic.Int64
	Bytes    atomic.Int64 // of the replies to GET that state their length
}

// NewProxy starts a server that passes each request to the one at address, unchanged so that
// signatures hold. before sees the request first, and may delay it, or drop it by returning false.
func NewProxy(address string, before func(*http.Request) bool) *Proxy {
	p := new(Proxy)
	proxy := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme = "http"
			r.Out.URL.Host = address
		},
		ModifyResponse: func(r *http.Response) error {
			if r.Request.Method == http.MethodGet {
				p.Bytes.Add(max(r.ContentLength, 0))
			}
			return nil
		},
		Transport:  &http.Transport{MaxIdleConnsPerHost: 1024, DisableCompression: true},
		BufferPool: new(buffers),
		ErrorLog:   log.New(io.Discard, "", 0), // clients may hang up
	}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.Requests.Add(1)
		if !before(r) {
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, r)
	}))
	return p
}

// buffers are large, so that copying takes little of the cores from the clients.
type buffers struct{ pool sync.Pool }

type buffer = [256 << 10]byte

func (b *buffers) Put(p []byte) { b.pool.Put((*buffer)(p)) }

func (b *buffers) Get() []byte {
	if p, ok := b.pool.Get().(*buffer); ok {
		return p[:]
	}
	return new(buffer)[:]
}
