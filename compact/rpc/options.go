package rpc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc/internal/message"
	"github.com/colophon/colophon/compact/rpc/sasl"
)

// Options configure a [Client]. Nil, like the zero value, means the compact
// protocol in frames.
type Options struct {
	// Protocol is that of the calls.
	Protocol compact.Protocol
	// Binary is short for Protocol: compact.Binary.
	Binary bool

	// Unframed sends messages without their length, as Apache's buffered
	// transport does. SASL and UDP imply it.
	Unframed bool
	// Header chooses the header transport, which has frames of its own. They carry
	// each call's [Metadata] and deadline.
	Header bool
	// FramedHeader is Header with each of its frames inside a plain one, for a
	// server that has the header protocol on top of the framed transport.
	FramedHeader bool
	// Zlib compresses what is inside the frames or, with Unframed, all that is sent.
	Zlib bool
	// SASL authenticates each connection, as with [sasl.PlainClient].
	SASL sasl.Client

	// MaxFrame limits the bytes of a call or a reply, framed or not, and after
	// decompression. 0 means 16 MiB.
	MaxFrame int
	// MaxDepth and MaxMemory limit the decoding of each reply, as those of a
	// [compact.Decoder] do.
	MaxDepth  int
	MaxMemory int64

	// MaxConns limits the connections of a client from [Dial], and so its calls
	// in progress. 0 means 64.
	MaxConns int
	// DialContext makes the connections of a client from [Dial]. Nil means that
	// of a [net.Dialer]; a tls.Dialer has one too.
	DialContext func(ctx context.Context, network, address string) (net.Conn, error)
}

// maxUDP is the most that a UDP datagram holds over IPv4.
const maxUDP = 65507

// isDatagram reports whether each write to rw is a packet of its own.
func isDatagram(rw io.ReadWriter) bool {
	c, ok := rw.(interface{ LocalAddr() net.Addr })
	if !ok || c.LocalAddr() == nil {
		return false
	}
	network := c.LocalAddr().Network()
	return strings.HasPrefix(network, "udp") || network == "unixgram"
}

// header returns what the headers of all calls on one connection have in common.
func (o *Options) header(datagram bool) (h message.Header, err error) {
	h.Protocol = o.Protocol
	if o.Binary {
		h.Protocol = compact.Binary
	}
	switch {
	case o.FramedHeader:
		h.Framing = message.DoubleFramed
	case o.Header:
		h.Framing = message.HeaderFramed
	case o.Unframed || o.Zlib || o.SASL != nil || datagram:
		h.Framing = message.Unframed // any frames are those of a layer below
	}
	h.Deflated = o.Zlib && !o.Unframed && h.Framing != message.Unframed
	switch {
	case o.Binary && o.Protocol != compact.Compact && o.Protocol != compact.Binary:
		return h, fmt.Errorf("the options have both Binary and the protocol %v", o.Protocol)
	case datagram && (o.SASL != nil || o.Zlib && !h.Deflated):
		return h, errors.New("SASL and the zlib transport need a stream, not datagrams")
	}
	return h, nil
}

// describe says in words how the client speaks.
func (o *Options) describe(h message.Header) string {
	framing := h.Framing
	if o.Zlib && !o.Unframed && framing == message.Unframed {
		framing = message.Framed
	}
	words := fmt.Sprint(framing, " ", h.Protocol)
	if o.Zlib {
		words = "compressed " + words
	}
	return words
}
