package rpc

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"runtime/debug"
	"slices"

	"github.com/colophon/colophon/compact/rpc/internal/message"
	"github.com/colophon/colophon/compact/rpc/sasl"
)

// admitConn waits for the client's first bytes and learns who it is. It reports
// whether its calls are to be served.
func (c *session) admitConn(rw io.ReadWriter) (bool, error) {
	if conn, ok := rw.(interface{ RemoteAddr() net.Addr }); ok {
		c.peer.Addr = conn.RemoteAddr()
	}
	// A stranger may not hold a connection for ever.
	timeout := c.idleTimeout()
	if c.server.SASL != nil {
		timeout = c.timeout()
	}
	more, err := c.await(timeout)
	if e, ok := errors.AsType[tls.RecordHeaderError](err); ok && e.Conn != nil {
		message.LastWords(e.Conn, message.TLSAlert)
	}
	if !more {
		return false, err
	}
	if conn, ok := rw.(interface{ ConnectionState() tls.ConnectionState }); ok {
		c.peer.TLS = new(conn.ConnectionState())
	}
	if c.server.SASL == nil {
		return true, nil
	}
	c.stream.ReadWithin(timeout)
	c.stream.WriteWithin(timeout)
	err = c.authenticate(func() (string, error) { return c.stream.Authenticate(c.handlerCtx, c.server.SASL) })
	return err == nil, err
}

// admitRequest is admitConn for HTTP, whose basic authentication stands for PLAIN.
func (c *session) admitRequest(r *message.Request) error {
	c.peer = Peer{Addr: r.Addr, TLS: r.TLS}
	if c.server.SASL == nil {
		return nil
	}
	err := c.authenticate(func() (string, error) {
		i := slices.IndexFunc(c.server.SASL, func(m sasl.Server) bool { return m.Name() == "PLAIN" })
		if i < 0 || r.Plain == nil {
			return "", errors.New("no credentials for PLAIN")
		}
		exchange, err := c.server.SASL[i].Accept(c.callCtx)
		if err != nil {
			return "", err
		}
		_, done, err := exchange.Challenge(r.Plain)
		if err != nil {
			return "", err
		}
		if !done {
			return "", errors.New("PLAIN asks for a second response")
		}
		return exchange.User(), nil
	})
	if err == nil {
		return nil
	}
	// Many clients send credentials only when they are asked.
	if r.Plain != nil {
		c.server.logf("rpc: %v; refused the request from %v", err, r.Addr)
	}
	return sasl.ErrRefused
}

// authenticate runs an exchange, which is the user's code as a handler is.
func (c *session) authenticate(exchange func() (user string, err error)) (err error) {
	defer func() {
		// The panic's value is not shown, since it may be the password.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("SASL: the mechanism panicked with a %T\n%s", cause, debug.Stack())
		}
	}()
	user, err := exchange()
	if err != nil {
		return fmt.Errorf("SASL: %w", err)
	}
	c.peer.User = user
	return nil
}
