package message

import (
	"context"
	"crypto/tls"
	"io"
	"net"
)

// A Request is how package rpchttp gives a server the calls of one HTTP request,
// with what a connection would have told of the client.
type Request struct {
	io.Reader
	io.Writer
	Addr  net.Addr
	TLS   *tls.ConnectionState
	Plain []byte          // the client's credentials as a response of SASL PLAIN, or nil
	Gone  context.Context // ends when the client has gone
}
