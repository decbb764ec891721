package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/colophon/colophon/internal/sys/fault"
)

// A client makes the requests of one store or one URL.
type client struct {
	Options
	service
	slots chan struct{} // one for each request in flight
}

// A service is what is particular to a kind of server.
type service interface {
	// prepare gives r its URL and its credentials. r has all its other headers.
	prepare(ctx context.Context, q *request, r *http.Request) error
	// judge returns the error for a refusal, which is transient if the service has learnt from it.
	judge(s statusError, q *request, r *response) error
}

func newClient(ctx context.Context, o Options, s service) *client {
	o.Client = discreet(ctx, o.Client, o.Header)
	return &client{o, s, make(chan struct{}, o.Requests)}
}

// A request is made anew for each attempt, by one goroutine.
type request struct {
	method string
	key    string
	query  url.Values
	header http.Header
	body   []byte

	url *url.URL // if not nil, a server has given it, and it gets no credentials

	// These are what the last attempt was signed with.
	credentials *Credentials
	region      string
}

// A response has a body that fails if it stalls.
type response struct {
	code    int
	header  http.Header
	length  int64  // or -1
	refusal []byte // the start of the body, if the status is one

	body    io.ReadCloser
	ctx     context.Context
	cancel  context.CancelCauseFunc
	stall   *time.Timer
	timeout time.Duration
	release func()
}

const (
	// writeGrace is how long a write goes on after its context has ended. One that was cut off
	// might take effect after the requests that are to undo it.
	writeGrace = time.Second
	// commitGrace lets a writer learn whether its last request has taken effect.
	commitGrace = 5 * time.Second
)

// withGrace returns a context that ends so long after ctx, unless it is cancelled first.
func withGrace(ctx context.Context, grace time.Duration) (context.Context, context.CancelCauseFunc) {
	late, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, func() { cancel(ctx.Err()) }) })
	return late, func(cause error) {
		stop()
		cancel(cause)
	}
}

// send makes one request. The caller closes the response.
func (c *client) send(ctx context.Context, q *request) (*response, error) {
	select {
	case c.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	r := &response{body: http.NoBody, timeout: c.Timeout, release: func() { <-c.slots }}
	isWrite := q.method != http.MethodGet && q.method != http.MethodHead
	if isWrite && ctx.Err() == nil {
		r.ctx, r.cancel = withGrace(ctx, writeGrace)
	} else {
		r.ctx, r.cancel = context.WithCancelCause(ctx)
	}
	if err := c.exchange(ctx, q, r); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (c *client) exchange(ctx context.Context, q *request, r *response) error {
	out := (&http.Request{Method: q.method, URL: q.url, Header: http.Header{}, ContentLength: int64(len(q.body))}).WithContext(r.ctx)
	maps.Copy(out.Header, q.header)
	out.Header.Set("Accept-Encoding", "identity")
	if q.url == nil {
		for key, values := range c.Header {
			if out.Header.Get(key) == "" {
				out.Header[http.CanonicalHeaderKey(key)] = values
			}
		}
		if err := c.prepare(ctx, q, out); err != nil {
			return err
		}
	}
	r.stall = time.AfterFunc(r.timeout, func() {
		r.cancel(fmt.Errorf("the server sent nothing for %v: %w", r.timeout, os.ErrDeadlineExceeded))
	})
	if len(q.body) > 0 {
		out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(watchedBody{bytes.NewReader(q.body), r}), nil }
		out.Body, _ = out.GetBody()
	}
	answer, err := c.Client.Do(out)
	if err != nil {
		return r.failure(err)
	}
	r.code = answer.StatusCode
	r.header = answer.Header
	r.length = answer.ContentLength
	r.body = answer.Body
	if r.code/100 == 2 {
		return nil
	}
	r.refusal, _ = io.ReadAll(io.LimitReader(r, 4<<10)) // the status is the news
	err = c.judge(statusOf(r), q, r)
	if s, ok := err.(statusError); ok && s.mayPass() {
		return transient{s, retryAfter(r.header)}
	}
	return err
}

// A watchedBody has not stalled while it is being taken.
type watchedBody struct {
	data io.Reader
	r    *response
}

func (b watchedBody) Read(p []byte) (int, error) {
	b.r.stall.Reset(b.r.timeout)
	return b.data.Read(p)
}

// maxReply bounds a body that is not an object's.
const maxReply = 64 << 20

// call makes a request until it succeeds, and has decode, which may be nil, take the body.
func (c *client) call(ctx context.Context, q *request, decode func([]byte) error) (header http.Header, err error) {
	err = c.retry(ctx, func() (_ bool, err error) {
		header, err = c.attempt(ctx, q, decode)
		return false, err
	})
	return header, err
}

func (c *client) attempt(ctx context.Context, q *request, decode func([]byte) error) (http.Header, error) {
	r, err := c.send(ctx, q)
	if err != nil {
		return nil, err
	}
	defer r.close()
	body, err := io.ReadAll(io.LimitReader(r, maxReply+1))
	switch {
	case err != nil:
	case len(body) > maxReply:
		err = fault.Limit("the server's reply is over %d MiB", maxReply>>20)
	case decode != nil:
		err = decode(body)
	}
	return r.header, err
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
	if r.stall != nil {
		r.stall.Stop()
	}
	r.body.Close()
	r.cancel(nil)
	r.release()
}
