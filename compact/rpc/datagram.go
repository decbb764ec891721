package rpc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/colophon/colophon/compact/rpc/internal/message"
)

// serveDatagrams runs the oneway calls of each datagram. A bad one costs only itself.
func (c *session) serveDatagrams(conn io.ReadWriter) error {
	if c.server.SASL != nil {
		return errors.New("datagrams cannot be authenticated by SASL")
	}
	buffer, ctx := make([]byte, message.MaxDatagram), c.handlerCtx
	for {
		c.idle.Store(true)
		if c.server.closing.Load() {
			return nil
		}
		n, from, err := readDatagram(conn, buffer)
		if !c.idle.CompareAndSwap(true, false) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("waiting for a datagram: %w", err)
		}
		c.handlerCtx = context.WithValue(ctx, peerKey{}, &Peer{Addr: from})
		if err := c.runDatagram(buffer[:n]); err != nil {
			c.server.logf("rpc: %v; dropped the rest of a datagram from %v", err, from)
		}
	}
}

func readDatagram(conn io.Reader, buffer []byte) (int, net.Addr, error) {
	if c, ok := conn.(net.PacketConn); ok {
		return c.ReadFrom(buffer)
	}
	n, err := conn.Read(buffer)
	return n, nil, err
}

func (c *session) runDatagram(datagram []byte) error {
	c.stream = message.NewStream(bytes.NewBuffer(datagram), c.server.limits())
	defer c.stream.Free()
	for {
		if err := c.read(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		// A reply could be aimed at anyone, since a sender's address proves nothing.
		if method, known := c.server.Processor[c.name]; c.call.Type != message.Oneway && !method.Oneway {
			if !known {
				return fmt.Errorf("there is no method %q", c.name)
			}
			return fmt.Errorf("the call of %q is not oneway", c.name)
		}
		c.answer()
	}
}
