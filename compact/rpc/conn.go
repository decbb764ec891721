package rpc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"syscall"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc/internal/exception"
	"github.com/colophon/colophon/compact/rpc/internal/message"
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
	header message.Header // of the last call
	reply  message.Message

	datagram bool
	opened   bool // its layers are in place
	heard    bool // the server has sent a reply

	seq      int32 // of the last call sent
	answered int32 // the seq of the last reply read; those between were oneway
	pending  bool  // the reply to the last call has not been read
	broken   error // why no more calls can be made

	// These are made once, so that a call does not allocate them.
	drop, interrupt func()
	interrupted     chan struct{}
}

func (c *Client) newConn(rw io.ReadWriter) *clientConn {
	cc := &clientConn{client: c, datagram: isDatagram(rw), interrupted: make(chan struct{}, 1)}
	limits := message.Limits{MaxFrame: c.options.MaxFrame, MaxDepth: c.options.MaxDepth, MaxMemory: c.options.MaxMemory}
	if cc.datagram && (limits.MaxFrame <= 0 || limits.MaxFrame > maxUDP) {
		limits.MaxFrame = maxUDP
	}
	cc.Stream = message.NewStream(rw, limits)
	cc.drop = func() { c.drop(cc) }
	cc.interrupt = func() {
		cc.Interrupt()
		cc.interrupted <- struct{}{}
	}
	return cc
}

// open adds the layers that the options ask for, unless it has done so.
func (cc *clientConn) open(ctx context.Context) error {
	if cc.opened {
		return nil
	}
	o := &cc.client.options
	header, err := o.header(cc.datagram)
	if err != nil {
		return err
	}
	if o.SASL != nil {
		if err := cc.Login(ctx, o.SASL); err != nil {
			if err == io.ErrUnexpectedEOF {
				err = fmt.Errorf("the server closed the connection; it may not use SASL: %w", err)
			}
			cc.broken = fmt.Errorf("SASL %s: %w", o.SASL.Name(), err)
			return cc.broken
		}
	}
	if o.Zlib && !header.Deflated {
		if !o.Unframed && o.SASL == nil {
			cc.UseChunks(nil)
		}
		cc.UseZlib()
	}
	cc.header, cc.opened = header, true
	return nil
}

func (cc *clientConn) call(ctx context.Context, method string, args, result compact.Struct) error {
	if cc.datagram && result != nil {
		return errors.New("datagrams carry only oneway calls")
	}
	err := cc.during(ctx, func() error { return cc.exchange(ctx, method, args, result == nil) })
	if err != nil || result == nil {
		return err
	}
	if md, ok := ctx.Value(captureKey{}).(*Metadata); ok && md != nil {
		*md = cc.reply.Metadata
	}
	return cc.decode(method, result)
}

// during runs f, whose reads and writes fail once ctx has ended.
func (cc *clientConn) during(ctx context.Context, f func() error) error {
	stop := func() bool { return true }
	if ctx.Done() != nil {
		stop = context.AfterFunc(ctx, cc.interrupt)
	}
	err := f()
	if !stop() {
		<-cc.interrupted
		// Where another connection can be had, none waits for an abandoned reply.
		if !cc.Resume() || err != nil && cc.client.dial != nil {
			cc.broken = ctx.Err()
		}
		if err != nil {
			return cc.abandoned(ctx.Err())
		}
	} else if message.Interrupted(err) {
		cc.broken = err // not by this call: TLS never recovers from a write that timed out
	}
	if err != nil && cc.client.closed.Err() != nil {
		return errClientClosed
	}
	return err
}

// abandoned explains why a context may have run out. A server that expects
// something else may wait in silence for the end of a line or a frame.
func (cc *clientConn) abandoned(err error) error {
	switch {
	case err != context.DeadlineExceeded:
	case !cc.opened:
		return fmt.Errorf("%w; the server has not finished the SASL negotiation, and may not use SASL", err)
	case cc.pending && !cc.heard && cc.Buffered() == 0:
		return fmt.Errorf("%w; the server has sent no reply on this connection: it is slow, or does not accept %s messages",
			err, cc.client.options.describe(cc.header))
	}
	return err
}

// exchange sends a call and, unless it is oneway, reads its reply.
func (cc *clientConn) exchange(ctx context.Context, method string, args compact.Struct, oneway bool) error {
	if err := cc.open(ctx); err != nil {
		return err
	}
	if err := cc.receive(); err != nil {
		return err
	}
	cc.reply.Done()
	h := &cc.header
	h.Type, h.Seq = message.Call, cc.seq+1
	if oneway {
		h.Type = message.Oneway
	}
	if h.Framing >= message.HeaderFramed {
		h.FrameSeq, h.Metadata = h.Seq, outgoing(ctx, oneway)
	}
	if err := cc.Encode(h, method, args); err != nil {
		return err
	}
	if n, err := cc.Flush(); err != nil {
		if !cc.datagram && (n > 0 || !message.Interrupted(err)) {
			cc.broken = err
		}
		return err
	}
	cc.seq, cc.pending = h.Seq, !oneway
	return cc.receive()
}

// receive reads the pending reply, if there is one.
func (cc *clientConn) receive() error {
	for cc.pending {
		cc.reply.Done()
		cc.Expect()
		switch err := cc.Read(&cc.reply); {
		case message.Interrupted(err):
			return err
		case err == io.EOF || errors.Is(err, syscall.ECONNRESET) && !cc.heard:
			if err == io.EOF {
				err = io.ErrUnexpectedEOF
			}
			cc.broken = fmt.Errorf("the server closed the connection without a reply; it may have stopped, expect TLS or SASL, or may not accept %s messages or one so large: %w",
				cc.client.options.describe(cc.header), err)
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
		cc.heard = true
	}
	return nil
}

func (cc *clientConn) decode(method string, result compact.Struct) error {
	m := &cc.reply
	defer m.Done()
	if m.Type == message.Exception {
		var e exception.Application
		if err := m.Decode(&e); err != nil {
			return fmt.Errorf("decoding the exception: %w", err)
		}
		return &ApplicationError{ErrorKind(e.Kind), e.Message}
	}
	if string(m.Name) != method && string(m.Name) != message.Bare(method) {
		cc.broken = fmt.Errorf("the reply is from method %q", m.Name)
		return cc.broken
	}
	if err := m.Decode(result); err != nil {
		return fmt.Errorf("decoding the reply: %w", err)
	}
	// An exception that the IDL lacks is skipped like any unknown field, which
	// would make a void method's failure look like success.
	if id := m.FirstField(); id != 0 {
		if known, err := compact.Marshal(result); err == nil && len(known) == 1 {
			return &ApplicationError{MissingResult, fmt.Sprintf("%s threw exception %d, which this client's IDL does not declare", method, id)}
		}
	}
	return nil
}
