package rpc

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc/internal/message"
)

// answer runs the call, and reports whether it has encoded a reply.
func (c *session) answer() bool {
	method, known := c.server.Processor[c.name]
	// Many clients send a oneway call as an ordinary one.
	h, oneway := c.call.Header, method.Oneway || c.call.Type == message.Oneway
	var failure *ApplicationError
	if known {
		failure = c.run(method, oneway)
	} else {
		failure = &ApplicationError{UnknownMethod, fmt.Sprintf("there is no method %q", c.name)}
	}
	c.call.Done()
	c.call = message.Message{}
	if failure == nil {
		return !oneway
	}
	if oneway {
		c.server.logf("rpc: oneway call of %q: %s", c.name, failure.Message)
		return false
	}
	name, kind := message.Bare(c.name), int32(failure.Kind)
	if c.stream.EncodeException(h, name, kind, failure.Message) == nil {
		return true
	}
	if err := c.stream.EncodeException(h, name, kind, "the error's text is over MaxFrame"); err != nil {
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
	c.call.Done()
	h := &c.call.Header
	result, err := c.handle(method, args, h, oneway)
	if err == nil && !oneway {
		h.Type = message.Reply
		err = c.stream.Encode(h, message.Bare(c.name), result)
	}
	if err == nil {
		return nil
	}
	if e, ok := err.(*ApplicationError); ok {
		return &ApplicationError{e.Kind, e.Message}
	}
	return &ApplicationError{InternalError, c.name + ": " + err.Error()}
}

// handle runs the handler, and replaces the metadata in h with the reply's.
func (c *session) handle(method Method, args compact.Struct, h *message.Header, oneway bool) (compact.Struct, error) {
	ctx := c.handlerCtx
	if !oneway {
		ctx = c.callCtx
		c.stream.Watch(c.cancelCall)
		defer c.stream.Unwatch()
	}
	if h.Framing < message.HeaderFramed {
		return method.Handle(ctx, args)
	}
	in := &incoming{call: h.Metadata}
	ctx = context.WithValue(ctx, incomingKey{}, in)
	if timeout, ok := in.call.timeout(); ok && !oneway {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	result, err := method.Handle(ctx, args)
	h.Metadata = in.takeReply()
	return result, err
}
