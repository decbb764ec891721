package rpc

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc/internal/exception"
	"github.com/colophon/colophon/compact/rpc/internal/message"
	"github.com/colophon/colophon/compact/wire"
)

//go:generate go run ../../cmd/thriftgen -out internal internal/exception.thrift

// A clientConn is one connection of a client. It carries one call at a time.
//
// Invariants:
//   - Only the call that acquired it writes its fields.
//   - No call is sent while a reply is pending, so an abandoned reply is read
//     before the next call and cannot be taken for that call's.
//   - Once broken is set it stays set, and release drops the connection.
//   - interrupted is empty between calls.
type clientConn struct {
	*message.Stream
	client *Client
	reply  message.Message

	seq      int32 // of the last call sent
	answered int32 // the seq of the last reply read; those between were oneway
	pending  bool  // the reply to the last call has not been read
	broken   error // why no more calls can be made

	// These are made once, so that a call does not allocate them.
	drop, interrupt func()
	interrupted     chan struct{}
}

func (c *Client) newConn(rw io.ReadWriter) *clientConn {
	cc := &clientConn{Stream: message.NewStream(rw, c.limit), client: c, interrupted: make(chan struct{}, 1)}
	cc.drop = func() { c.drop(cc) }
	cc.interrupt = func() {
		cc.Interrupt()
		cc.interrupted <- struct{}{}
	}
	return cc
}

func (cc *clientConn) call(ctx context.Context, method string, args, result compact.Struct) error {
	h := message.Header{Format: cc.client.format, Type: message.Call, Seq: cc.seq + 1}
	if result == nil {
		h.Type = message.Oneway
	}
	stop := func() bool { return true }
	if ctx.Done() != nil {
		stop = context.AfterFunc(ctx, cc.interrupt)
	}
	err := cc.exchange(h, method, args)
	if !stop() {
		<-cc.interrupted
		// Where another connection can be had, none waits for an abandoned reply.
		if !cc.Resume() || err != nil && cc.client.dial != nil {
			cc.broken = ctx.Err()
		}
		if err != nil {
			return ctx.Err()
		}
	} else if message.Interrupted(err) {
		cc.broken = err // not by this call: TLS never recovers from a write that timed out
	}
	switch {
	case err != nil && cc.client.closed.Err() != nil:
		return errClientClosed
	case err != nil || result == nil:
		return err
	}
	return cc.decode(method, result)
}

// exchange sends a call and, unless it is oneway, reads its reply.
func (cc *clientConn) exchange(h message.Header, method string, args compact.Struct) error {
	if err := cc.receive(); err != nil {
		return err
	}
	if err := cc.Encode(h, method, args); err != nil {
		return err
	}
	if n, err := cc.Flush(); err != nil {
		if n > 0 || !message.Interrupted(err) {
			cc.broken = err
		}
		return err
	}
	cc.seq, cc.pending = h.Seq, h.Type == message.Call
	return cc.receive()
}

// receive reads the pending reply, if there is one.
func (cc *clientConn) receive() error {
	for cc.pending {
		switch err := cc.Read(&cc.reply); {
		case message.Interrupted(err):
			return err
		case err == io.EOF:
			cc.broken = fmt.Errorf("the server closed the connection without a reply; it may have stopped, or may not accept %v messages or one so large: %w",
				cc.client.format, io.ErrUnexpectedEOF)
		case err != nil:
			cc.broken = fmt.Errorf("reading the reply: %w", err)
		case cc.reply.Type != message.Reply && cc.reply.Type != message.Exception:
			cc.broken = fmt.Errorf("the server sent a message of type %d, which is no reply", cc.reply.Type)
		case cc.reply.Seq == cc.seq:
			cc.answered, cc.pending = cc.seq, false
		case uint32(cc.reply.Seq-cc.answered-1) < uint32(cc.seq-cc.answered):
			// Some servers answer a oneway call that they do not know.
			cc.answered = cc.reply.Seq
		default:
			cc.broken = fmt.Errorf("the reply is to call number %d, not %d", cc.reply.Seq, cc.seq)
		}
		if cc.broken != nil {
			return cc.broken
		}
	}
	return nil
}

// bare returns a method's name without its service's, as replies have it.
func bare(method string) string {
	return method[strings.LastIndex(method, serviceSeparator)+1:]
}

func (cc *clientConn) decode(method string, result compact.Struct) error {
	m := &cc.reply
	defer func() { *m = message.Message{} }()
	if m.Type == message.Exception {
		var e exception.Application
		if err := m.Decode(&e); err != nil {
			return fmt.Errorf("decoding the exception: %w", err)
		}
		return &ApplicationError{ErrorKind(e.Kind), e.Message}
	}
	if string(m.Name) != method && string(m.Name) != bare(method) {
		cc.broken = fmt.Errorf("the reply is from method %q", m.Name)
		return cc.broken
	}
	if err := m.Decode(result); err != nil {
		return fmt.Errorf("decoding the reply: %w", err)
	}
	// An exception that the IDL lacks is skipped like any unknown field, which
	// would make a void method's failure look like success.
	if id, _, _, _ := wire.ReadField(m.Body(), 0, 0); id != 0 {
		if known, err := compact.Marshal(result); err == nil && len(known) == 1 {
			return &ApplicationError{MissingResult, fmt.Sprintf("%s threw exception %d, which this client's IDL does not declare", method, id)}
		}
	}
	return nil
}
