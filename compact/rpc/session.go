package rpc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/colophon/colophon/compact/rpc/internal/message"
)

// A session is a server's side of one connection. It alternates between idle,
// in await, and busy, from a call's first byte until its reply is written.
//
// Invariants:
//   - Other goroutines use only request, idle, close and the cancel functions. The stream's
//     watcher runs only during a handler, and is stopped before the reply is encoded.
//   - call borrows from the stream, so its name is copied and its arguments are
//     decoded before the handler runs.
//   - If the server has SASL, no call is run before it has authenticated the client.
//   - peer does not change once a handler has seen it.
//   - await sets idle before it reads the server's closing, and Shutdown sets closing
//     before it reads idle, so at least one of them sees the other.
//   - close may be called any number of times, and ends ctx.
type session struct {
	server *Server
	stream *message.Stream
	call   message.Message
	name   string // of call, kept because the next is often the same
	peer   Peer

	// request says that the stream is an HTTP request's. Its call has begun with its
	// headers, so Shutdown does not take it for idle while the body is on its way.
	request bool

	// idle is set between calls. Whoever clears it decides whether another is
	// read: the session to go on, or Shutdown to stop it.
	idle atomic.Bool

	ctx        context.Context
	handlerCtx context.Context // that, with the peer
	callCtx    context.Context // that, but it also ends when the client has gone

	cancel, cancelCall context.CancelFunc
	close              func()
}

func newSession(ctx context.Context, s *Server, rw io.ReadWriter) *session {
	stream := message.NewStream(rw, s.limits())
	c := &session{server: s, stream: stream}
	_, c.request = rw.(*message.Request)
	c.ctx, c.cancel = context.WithCancel(ctx)
	c.handlerCtx = context.WithValue(c.ctx, peerKey{}, &c.peer)
	c.callCtx, c.cancelCall = context.WithCancel(c.handlerCtx)
	c.close = sync.OnceFunc(func() {
		c.cancel()
		stream.Close()
	})
	if s.MaxBuffered >= 0 {
		stream.Share(&s.budget, cmp.Or(s.MaxBuffered, defaultMaxBuffered), c.ctx.Done())
	}
	// What is no socket itself may hide one that drops the unread end of a datagram.
	if _, ok := rw.(net.Conn); !ok {
		stream.ReadWide()
	}
	stream.DetectZlib = true
	return c
}

func (c *session) timeout() time.Duration { return cmp.Or(c.server.Timeout, defaultTimeout) }

func (c *session) serve(rw io.ReadWriter) error {
	if isDatagram(rw) {
		return c.serveDatagrams(rw)
	}
	defer c.stream.Free()
	if request, ok := rw.(*message.Request); ok {
		defer context.AfterFunc(request.Gone, c.cancelCall)()
		if err := c.admitRequest(request); err != nil {
			return err
		}
		return c.serveCalls()
	}
	more, err := c.admitConn(rw)
	if more {
		err = c.serveCalls()
	}
	if foreign, ok := errors.AsType[*message.Foreign](err); ok {
		c.stream.Refuse(foreign)
	}
	return err
}

func (c *session) serveCalls() error {
	// Once the server is closing, only what has been read ahead is answered.
	for left := int64(math.MaxInt64); c.ctx.Err() == nil; {
		if more, err := c.await(c.idleTimeout()); !more {
			return err
		}
		c.stream.ReadWithin(c.timeout())
		if err := c.read(); err != nil {
			return err
		}
		left -= int64(c.call.Size)
		if c.answer() {
			c.stream.WriteWithin(c.timeout())
			if _, err := c.stream.Flush(); err != nil {
				if c.callCtx.Err() != nil {
					break // the client had given up
				}
				return fmt.Errorf("writing the reply of %q: %w", c.name, err)
			}
		}
		c.stream.Settle()
		if c.server.closing.Load() {
			left = min(left, int64(c.stream.Buffered()))
			if left <= 0 && !c.stream.InFrame() {
				break
			}
		}
	}
	return nil
}

func (c *session) idleTimeout() time.Duration { return cmp.Or(c.server.IdleTimeout, -1) }

// read reads the next call, and copies its name.
func (c *session) read() error {
	if err := c.stream.Read(&c.call); err != nil {
		return fmt.Errorf("reading a call: %w", err)
	}
	if t := c.call.Type; t != message.Call && t != message.Oneway {
		return fmt.Errorf("a message of type %d is no call", t)
	}
	if c.name != string(c.call.Name) {
		c.name = string(c.call.Name)
	}
	return nil
}

// await reports whether another call has begun to arrive.
func (c *session) await(timeout time.Duration) (bool, error) {
	if c.stream.Begun() {
		return true, nil
	}
	c.idle.Store(true)
	if c.server.closing.Load() {
		return false, nil
	}
	switch err := c.stream.WaitWithin(timeout); {
	case !c.idle.CompareAndSwap(true, false):
	case err == nil:
		return true, nil
	case err != io.EOF && !message.Interrupted(err) && !errors.Is(err, syscall.ECONNRESET):
		return false, fmt.Errorf("waiting for a call: %w", err)
	}
	return false, nil
}
