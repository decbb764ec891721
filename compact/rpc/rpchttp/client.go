package rpchttp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc"
)

// A Client is an [rpc.Caller] that sends each call as a POST. It is safe for
// concurrent use, and its fields must not change once it is in use.
type Client struct {
	// URL is where calls go. A user and a password in it are sent by basic authentication.
	URL string
	// HTTP sends the requests. Nil means [http.DefaultClient]. Give it a Jar for a
	// server that keeps its sessions in cookies.
	HTTP *http.Client
	// Header is added to every request.
	Header http.Header
	// Options have the protocol and the limits. Unframed is implied, SASL is an
	// error, and MaxConns and DialContext are left to HTTP.
	Options rpc.Options
}

// A StatusError is a response that is not a success.
type StatusError struct {
	Code int
	Body string // its start
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("HTTP status %d %s: %q", e.Code, http.StatusText(e.Code), e.Body)
}

// maxQuoted is how much of a failed response is kept.
const maxQuoted = 300

// Call implements [rpc.Caller]. A oneway call returns when the server responds.
func (c *Client) Call(ctx context.Context, method string, args, result compact.Struct) error {
	return service{client: c}.Call(ctx, method, args, result)
}

// Service returns the caller for one service of a multiplexed server.
func (c *Client) Service(name string) rpc.Caller { return service{c, name} }

type service struct {
	client *Client
	name   string
}

func (s service) Call(ctx context.Context, method string, args, result compact.Struct) error {
	o := s.client.Options
	if o.SASL != nil {
		return errors.New("rpchttp: HTTP has no SASL; put the user and the password into the URL")
	}
	o.Unframed = true
	p := &post{ctx: ctx, client: s.client}
	defer p.finish()
	client := rpc.NewClient(p, &o)
	defer client.Close()
	return client.Service(s.name).Call(ctx, method, args, result)
}

// A post is a stream for one call: to write to it sends the request, and to read
// from it reads the response. Both end with ctx.
type post struct {
	ctx    context.Context
	client *Client
	body   io.ReadCloser
}

func (p *post) Write(call []byte) (int, error) {
	// The transport may still be reading the body after Do has returned.
	request, err := http.NewRequestWithContext(p.ctx, http.MethodPost, p.client.URL, bytes.NewReader(bytes.Clone(call)))
	// The errors of package http hide a password only if it stands before a host.
	if _, ok := errors.AsType[*url.Error](err); ok || err == nil && request.URL.Host == "" {
		return 0, errors.New("the URL is malformed: it should be like http://host:port/path")
	} else if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("Accept", contentType)
	maps.Copy(request.Header, p.client.Header.Clone())
	response, err := cmp.Or(p.client.HTTP, http.DefaultClient).Do(request)
	if err != nil {
		return 0, err
	}
	p.body = response.Body
	// After a redirect such as 302, the response is to a GET without the call.
	if response.Request != nil && response.Request.Method != http.MethodPost {
		return 0, fmt.Errorf("the server redirects to %s, in a way that drops the call", response.Request.URL.Redacted())
	}
	if response.StatusCode/100 != 2 {
		text, _ := io.ReadAll(io.LimitReader(response.Body, maxQuoted))
		return 0, &StatusError{response.StatusCode, string(bytes.TrimSpace(text))}
	}
	return len(call), nil
}

func (p *post) Read(b []byte) (int, error) { return p.body.Read(b) }

// finish frees the connection, which is used again if the response was read to its end.
func (p *post) finish() {
	if p.body != nil {
		p.body.Close()
	}
}
