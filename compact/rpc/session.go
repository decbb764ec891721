package rpc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc/internal/exception"
	"github.com/colophon/colophon/compact/rpc/internal/message"
)

// A session is a server's side of one connection. It alternates between idle,
// in await, and busy, from a call's first byte until its reply is written.
//
// Invariants:
//   - Other goroutines use only idle, close and the cancel functions. The stream's
//     watcher runs only during a handler, and is stopped before the reply is encoded.
//   - call borrows from the stream, so its name is copied and its arguments are
//     decoded before the handler runs.
//   - await sets idle before it reads the server's closing, and Shutdown sets closing
//     before it reads idle, so at least one of them sees the other.
//   - close may be called any number of times, and ends ctx.
type session struct {
	server *Server
	stream *message.Stream
	call   message.Message
	name   string // of call, kept because the next is often the same

	// idle is set between calls. Whoever clears it decides whether another is
	// read: the session to go on, or Shutdown to stop it.
	idle atomic.Bool

	ctx, callCtx       context.Context // callCtx also ends when the client has gone
	cancel, cancelCall context.CancelFunc
	close              func()
}

func newSession(ctx context.Context, s *Server, rw io.ReadWriter) *session {
	c := &session{server: s, stream: message.NewStream(rw, s.MaxFrame)}
	c.ctx, c.cancel = context.WithCancel(ctx)
	c.callCtx, c.cancelCall = context.WithCancel(c.ctx)
	c.close = sync.OnceFunc(func() {
		c.cancel()
		c.stream.Close()
	})
	return c
}

func (c *session) serve() error {
	timeout := cmp.Or(c.server.Timeout, defaultTimeout)
	// Once the server is closing, only what has been read ahead is answered.
	for left := int64(math.MaxInt64); c.ctx.Err() == nil; {
		if more, err := c.await(); !more {
			return err
		}
		c.stream.ReadWithin(timeout)
		if err := c.stream.Read(&c.call); err != nil {
			return fmt.Errorf("reading a call: %w", err)
		}
		if t := c.call.Type; t != message.Call && t != message.Oneway {
			return fmt.Errorf("a message of type %d is no call", t)
		}
		left -= int64(c.call.Size)
		if c.answer() {
			c.stream.WriteWithin(timeout)
			if _, err := c.stream.Flush(); err != nil {
				if c.callCtx.Err() != nil {
					break // the client had given up
				}
				return fmt.Errorf("writing the reply of %q: %w", c.name, err)
			}
		}
		if c.server.closing.Load() {
			left = min(left, int64(c.stream.Buffered()))
			if left <= 0 {
				break
			}
		}
	}
	return nil
}

// await reports whether another call has begun to arrive.
func (c *session) await() (bool, error) {
	if c.stream.Buffered() > 0 {
		return true, nil
	}
	c.idle.Store(true)
	if c.server.closing.Load() {
		return false, nil
	}
	c.stream.ReadWithin(cmp.Or(c.server.IdleTimeout, defaultIdleTimeout))
	switch err := c.stream.Wait(); {
	case !c.idle.CompareAndSwap(true, false):
	case err == nil:
		return true, nil
	case err != io.EOF && !message.Interrupted(err) && !errors.Is(err, syscall.ECONNRESET):
		return false, fmt.Errorf("waiting for a call: %w", err)
	}
	return false, nil
}

// answer runs the call, and reports whether it has encoded a reply.
func (c *session) answer() bool {
	if c.name != string(c.call.Name) {
		c.name = string(c.call.Name)
	}
	method, known := c.server.Processor[c.name]
	// Many clients send a oneway call as an ordinary one.
	h, oneway := c.call.Header, method.Oneway || c.call.Type == message.Oneway
	var failure *ApplicationError
	if known {
		failure = c.run(method, oneway)
	} else {
		failure = &ApplicationError{UnknownMethod, fmt.Sprintf("there is no method %q", c.name)}
	}
	c.call = message.Message{}
	if failure == nil {
		return !oneway
	}
	if oneway {
		c.server.logf("rpc: oneway call of %q: %s", c.name, failure.Message)
		return false
	}
	h.Type = message.Exception
	body := exception.Application{Kind: int32(failure.Kind), Message: failure.Message}
	if c.stream.Encode(h, bare(c.name), &body) == nil {
		return true
	}
	body.Message = "the error's text is over MaxFrame"
	if err := c.stream.Encode(h, bare(c.name), &body); err != nil {
		c.server.logf("rpc: no reply to %q fits: %v", c.name, err)
		c.close()
		return false
	}
	return true
}

// run decodes the arguments, runs the handler and encodes its result.
func (c *session) run(method Method, oneway bool) (failure *ApplicationError) {
	defer func() {
		if cause := recover(); cause != nil {
			c.server.logf("rpc: %s panicked: %v\n%s", c.name, cause, debug.Stack())
			failure = &ApplicationError{InternalError, c.name + " panicked"}
		}
	}()
	args := method.NewArgs()
	if err := c.call.Decode(args); err != nil {
		return &ApplicationError{ProtocolError, fmt.Sprintf("decoding the arguments of %s: %v", c.name, err)}
	}
	result, err := c.handle(method, args, oneway)
	if err == nil && !oneway {
		h := c.call.Header
		h.Type = message.Reply
		err = c.stream.Encode(h, bare(c.name), result)
	}
	if err == nil {
		return nil
	}
	if e, ok := err.(*ApplicationError); ok {
		return &ApplicationError{e.Kind, e.Message}
	}
	return &ApplicationError{InternalError, c.name + ": " + err.Error()}
}

func (c *session) handle(method Method, args compact.Struct, oneway bool) (compact.Struct, error) {
	if oneway {
		return method.Handle(c.ctx, args)
	}
	c.stream.Watch(c.cancelCall)
	defer c.stream.Unwatch()
	return method.Handle(c.callCtx, args)
}
