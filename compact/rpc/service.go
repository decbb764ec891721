// Package rpc carries the calls of the services that thriftgen generates, to
// and from any Thrift peer.
//
// For a service S, generated code has an interface S, NewSProcessor, which
// gives a [Server] an implementation of it, and NewSClient, which implements it
// by calls through a [Client]. Messages travel in the compact, the binary or the
// JSON protocol: framed, unframed or by the header transport, with or without zlib
// and SASL, over a connection, any other stream, or datagrams. Package rpchttp
// carries them over HTTP.
package rpc

import (
	"context"
	"fmt"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc/internal/message"
)

// A Caller carries the calls of a generated client. [Client] is one; a type
// that wraps another Caller can add logging or retries, and finds declared
// exceptions with [Thrown].
type Caller interface {
	// Call sends args to the named method and decodes the reply into result,
	// which is the caller's to keep. A nil result makes the call oneway.
	Call(ctx context.Context, method string, args, result compact.Struct) error
}

// A Processor is a service's methods by their names in the IDL. Generated code
// makes one from an implementation of the service.
type Processor map[string]Method

// A Method is one method of a [Processor].
type Method struct {
	// Oneway methods get no reply.
	Oneway bool
	// NewArgs returns a struct to decode the arguments into.
	NewArgs func() compact.Struct
	// Handle is the [Handler] for what NewArgs returned.
	Handle func(ctx context.Context, args compact.Struct) (result compact.Struct, err error)
}

// Multiplex joins services into one processor, which tells them apart by the
// name that a client gives to [Client.Service]. The service named "" answers
// clients that give none.
func Multiplex(services map[string]Processor) Processor {
	all := Processor{}
	for service, p := range services {
		for name, m := range p {
			all[qualify(service, name)] = m
		}
	}
	return all
}

func qualify(service, method string) string {
	if service == "" {
		return method
	}
	return service + message.Separator + method
}

// An ApplicationError is a failed call that is not one of the method's declared
// exceptions. It is Thrift's TApplicationException. A handler may return one,
// unwrapped, to choose the kind.
type ApplicationError struct {
	Kind    ErrorKind
	Message string
}

func (e *ApplicationError) Error() string {
	return fmt.Sprintf("rpc: application exception (%v): %s", e.Kind, e.Message)
}

// An ErrorKind is the sort of an [ApplicationError].
type ErrorKind int32

// The kinds that this package reports. Other servers may send others.
const (
	UnknownMethod ErrorKind = 1 // the server lacks the method or the service
	MissingResult ErrorKind = 5 // the reply holds nothing that the client's IDL declares
	InternalError ErrorKind = 6 // the handler failed or panicked, or its result cannot be sent
	ProtocolError ErrorKind = 7 // the arguments cannot be decoded
)

var kindNames = map[ErrorKind]string{
	UnknownMethod: "unknown method",
	MissingResult: "missing result",
	InternalError: "internal error",
	ProtocolError: "protocol error",
}

// String names the kind in words.
func (k ErrorKind) String() string {
	if name, ok := kindNames[k]; ok {
		return name
	}
	return fmt.Sprintf("kind %d", int32(k))
}
