package rpc

import (
	"context"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/colophon/colophon/compact"
)

const defaultMaxConns = 64

// A Client sends calls to one server. It is safe for concurrent use: each call
// has a connection to itself until its reply has come. No call is sent twice.
type Client struct {
	// Invariants:
	//   - A call holds a slot from acquire to release, and in that time is the only
	//     user of its connection. It dials only if none is idle, so there are no
	//     more connections than slots.
	//   - conns has every open connection. Whoever removes one closes it.
	//   - idle has those that no call holds. It may also have one that its watcher
	//     has dropped, which acquire discards.
	//   - Once closed is done, no connection is added to conns.
	//   - mu guards the fields below it, and is not held during a dial or a call.

	options Options
	dial    func(context.Context) (net.Conn, error) // nil if there is just the one connection
	slots   chan struct{}                           // a semaphore for the calls in progress
	closed  context.Context
	close   context.CancelFunc

	mu    sync.Mutex
	conns map[*clientConn]bool
	idle  []*clientConn // the last is the one that was used last
	lost  error         // why the last connection was dropped
}

func newClient(o *Options, maxConns int) *Client {
	c := &Client{
		options: *o,
		slots:   make(chan struct{}, maxConns),
		conns:   map[*clientConn]bool{},
	}
	c.closed, c.close = context.WithCancel(context.Background())
	return c
}

// Dial connects to a server, on a network such as "tcp" or "unix", or for oneway
// calls "udp". The client opens more connections as concurrent calls need them, and
// replaces those that fail or that the server closes. ctx covers only the first,
// with its authentication.
func Dial(ctx context.Context, network, address string, o *Options) (*Client, error) {
	if o == nil {
		o = new(Options)
	}
	maxConns, dial := o.MaxConns, o.DialContext
	if maxConns <= 0 {
		maxConns = defaultMaxConns
	}
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	c := newClient(o, maxConns)
	c.dial = func(ctx context.Context) (net.Conn, error) { return dial(ctx, network, address) }
	cc, err := c.acquire(ctx)
	if err != nil {
		return nil, fmt.Errorf("rpc: %w", err)
	}
	err = cc.during(ctx, func() error { return cc.open(ctx) })
	c.release(cc)
	if err != nil {
		c.Close()
		return nil, fmt.Errorf("rpc: %w", err)
	}
	return c, nil
}

// NewClient returns a client whose calls take turns on rw: a connection, one end
// of a [net.Pipe], or for oneway calls a file or a buffer. It takes over rw's
// deadlines, and closes rw, if that is an [io.Closer], when it is closed itself
// or rw fails. The first call authenticates it, if the options have SASL.
//
// A call whose context ends leaves rw usable if rw has deadlines as a [net.Conn]
// has, unless the call was partly sent. Otherwise rw is closed to end the call.
func NewClient(rw io.ReadWriter, o *Options) *Client {
	if o == nil {
		o = new(Options)
	}
	c := newClient(o, 1)
	cc := c.newConn(rw)
	c.conns[cc], c.idle = true, []*clientConn{cc}
	return c
}

// Call implements [Caller]. When ctx ends first, the error matches ctx.Err(),
// and the method may or may not have run.
func (c *Client) Call(ctx context.Context, method string, args, result compact.Struct) error {
	cc, err := c.acquire(ctx)
	if err == nil {
		defer c.release(cc)
		err = cc.call(ctx, method, args, result)
	}
	if _, fromServer := err.(*ApplicationError); err == nil || fromServer {
		return err
	}
	return fmt.Errorf("rpc: calling %s: %w", method, err)
}

// Service returns the caller for one service of a multiplexed server.
func (c *Client) Service(name string) Caller { return multiplexed{c, name} }

type multiplexed struct {
	client  *Client
	service string
}

func (m multiplexed) Call(ctx context.Context, method string, args, result compact.Struct) error {
	return m.client.Call(ctx, qualify(m.service, method), args, result)
}

var errClientClosed = fmt.Errorf("the client is closed: %w", net.ErrClosed)

// Close closes the client's connections. Calls in progress, and later ones, fail
// with an error that matches [net.ErrClosed].
func (c *Client) Close() (err error) {
	c.close()
	c.mu.Lock()
	conns := c.conns
	c.conns, c.idle = nil, nil
	c.mu.Unlock()
	for cc := range conns {
		if closeErr := cc.Close(); closeErr != nil {
			err = closeErr
		}
	}
	return err
}

// acquire waits for a slot, and returns a connection that release must get back.
func (c *Client) acquire(ctx context.Context) (*clientConn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	select {
	case c.slots <- struct{}{}:
	default:
		select {
		case c.slots <- struct{}{}:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-c.closed.Done():
			return nil, errClientClosed
		}
	}
	for cc := c.pop(); cc != nil; cc = c.pop() {
		if cc.Unwatch() {
			return cc, nil
		}
	}
	cc, err := c.connect(ctx)
	if err != nil {
		<-c.slots
	}
	return cc, err
}

func (c *Client) pop() *clientConn {
	c.mu.Lock()
	defer c.mu.Unlock()
	last := len(c.idle) - 1
	if last < 0 {
		return nil
	}
	cc := c.idle[last]
	c.idle[last] = nil
	c.idle = c.idle[:last]
	return cc
}

func (c *Client) connect(ctx context.Context) (*clientConn, error) {
	if c.closed.Err() != nil {
		return nil, errClientClosed
	}
	if c.dial == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		return nil, fmt.Errorf("an earlier call lost the connection (%v): %w", c.lost, net.ErrClosed)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.closed, cancel)()
	conn, err := c.dial(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed.Err() != nil {
		if err == nil {
			conn.Close()
		}
		return nil, errClientClosed
	}
	if err != nil {
		// A dialer may notice the deadline before the context does.
		if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
			return nil, fmt.Errorf("%w: %w", err, context.DeadlineExceeded)
		}
		return nil, err
	}
	cc := c.newConn(conn)
	c.conns[cc] = true
	return cc, nil
}

// release frees a call's slot, and keeps its connection unless that is broken.
func (c *Client) release(cc *clientConn) {
	if cc.broken != nil {
		c.drop(cc)
	} else {
		if c.dial != nil && !cc.datagram {
			cc.Watch(cc.drop)
		}
		c.mu.Lock()
		if c.conns[cc] {
			c.idle = append(c.idle, cc)
		}
		c.mu.Unlock()
	}
	<-c.slots
}

func (c *Client) drop(cc *clientConn) {
	c.mu.Lock()
	open := c.conns[cc]
	delete(c.conns, cc)
	c.lost = cc.broken
	c.mu.Unlock()
	if open {
		cc.Close()
	}
}
