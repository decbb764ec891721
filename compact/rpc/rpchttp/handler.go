// Package rpchttp carries the calls of package rpc over HTTP, as Apache's
// THttpClient and THttpServer do: a call is the body of a POST, and its reply the
// body of the response.
package rpchttp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strconv"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc"
	"github.com/colophon/colophon/compact/rpc/internal/message"
	"github.com/colophon/colophon/compact/rpc/sasl"
)

const contentType = "application/x-thrift"

// Handler returns a handler that has s answer the calls in POST requests, in
// whatever protocol they come. The contexts of s's handlers have the values of
// the request's. Timeouts and connections are the [http.Server]'s to limit.
//
// If s has SASL, a request must have basic authentication that s's mechanism
// PLAIN accepts.
func Handler(s *rpc.Server) http.Handler { return handler{s} }

type handler struct{ server *rpc.Server }

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "a Thrift call is a POST", http.StatusMethodNotAllowed)
		return
	}
	calls := &calls{Reader: r.Body}
	replies := &replies{limit: message.DefaultLimit}
	if h.server.MaxFrame > 0 {
		replies.limit = h.server.MaxFrame
	}
	request := &message.Request{Reader: calls, Writer: replies, TLS: r.TLS, Gone: r.Context()}
	if address, err := netip.ParseAddrPort(r.RemoteAddr); err == nil {
		request.Addr = net.TCPAddrFromAddrPort(address)
	}
	if user, password, ok := r.BasicAuth(); ok {
		request.Plain = []byte("\x00" + user + "\x00" + password)
	}
	// A oneway call outlives its client.
	switch err := h.server.ServeConn(context.WithoutCancel(r.Context()), request); {
	case errors.Is(err, sasl.ErrRefused):
		w.Header().Set("WWW-Authenticate", `Basic realm="thrift", charset="UTF-8"`)
		http.Error(w, "authentication failed", http.StatusUnauthorized)
	case errors.Is(err, compact.ErrLimit):
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
	case err != nil:
		http.Error(w, err.Error(), http.StatusBadRequest)
	case calls.err == io.EOF && calls.size == 0:
		http.Error(w, "the request has no Thrift call", http.StatusBadRequest)
	case calls.err != nil && calls.err != io.EOF:
		http.Error(w, "reading the request: "+calls.err.Error(), http.StatusBadRequest)
	case calls.size == 0 || calls.more():
		http.Error(w, "the Thrift server is shutting down", http.StatusServiceUnavailable)
	default:
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Content-Length", strconv.Itoa(replies.Len()))
		w.Write(replies.Bytes())
	}
}

// calls is a request's body, and how far the server came in it.
type calls struct {
	io.Reader
	size int64
	err  error
}

func (c *calls) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.size += int64(n)
	c.err = err
	return n, err
}

// more reports whether the server left some of the body unread.
func (c *calls) more() bool {
	if c.err != nil {
		return false
	}
	n, _ := c.Read(make([]byte, 1))
	return n > 0
}

// replies is the body of the response. It is held back, since HTTP/1 cannot read
// a request after it has begun to respond.
type replies struct {
	bytes.Buffer
	limit int
}

func (r *replies) Write(b []byte) (int, error) {
	if r.Len() > 0 && len(b) > r.limit-r.Len() {
		return 0, fmt.Errorf("the replies to one request are over MaxFrame, %d: %w", r.limit, compact.ErrLimit)
	}
	return r.Buffer.Write(b)
}
