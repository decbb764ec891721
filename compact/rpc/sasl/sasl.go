// Package sasl has the mechanisms by which the clients and servers of package
// rpc authenticate: PLAIN, and interfaces for others, such as Kerberos.
//
// The terms are those of RFC 4422. A server sends challenges and a client sends
// responses, beginning with its initial response.
package sasl

import (
	"context"
	"errors"
)

// ErrRefused is matched by the error of a client whose server did not let it in.
var ErrRefused = errors.New("authentication refused")

// A Client is the client's side of a mechanism. It must be safe for concurrent use.
type Client interface {
	// Name returns the mechanism's name, such as "GSSAPI".
	Name() string
	// Start begins the exchange of one connection.
	Start(ctx context.Context) (ClientExchange, error)
}

// A ClientExchange authenticates one connection. It may also be a [Protector].
type ClientExchange interface {
	// Respond answers a challenge, which is nil for the initial response. done
	// says that it needs no more challenges.
	Respond(challenge []byte) (response []byte, done bool, err error)
}

// A Server is the server's side of a mechanism. It must be safe for concurrent use.
type Server interface {
	// Name returns the mechanism's name, such as "GSSAPI".
	Name() string
	// Accept begins the exchange of one connection.
	Accept(ctx context.Context) (ServerExchange, error)
}

// A ServerExchange authenticates one connection. It may also be a [Protector].
type ServerExchange interface {
	// Challenge checks a response. done says that the client is authenticated.
	// An error refuses it, and goes to the server's log but not to the client.
	Challenge(response []byte) (challenge []byte, done bool, err error)
	// User returns who the client is, once Challenge is done.
	User() string
}

// A Protector is an exchange that can negotiate a security layer.
type Protector interface {
	// Layer returns the layer once the exchange is done, or nil for none.
	Layer() Layer
}

// A Layer signs or encrypts all that follows the exchange, a frame at a time.
// Its methods may change their argument, and return part of it.
type Layer interface {
	Wrap(plain []byte) ([]byte, error)
	Unwrap(wrapped []byte) ([]byte, error)
}
