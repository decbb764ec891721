package rpc

import (
	"context"
	"crypto/tls"
	"maps"
	"math"
	"net"
	"strconv"
	"sync"
	"time"
)

// A Peer is the client of a call.
type Peer struct {
	Addr net.Addr             // nil on a file or a buffer
	TLS  *tls.ConnectionState // nil without TLS
	User string               // whom the server's SASL mechanism authenticated
}

type (
	peerKey     struct{} // for a *Peer
	incomingKey struct{} // for an *incoming
	outgoingKey struct{} // for Metadata
	captureKey  struct{} // for a *Metadata
)

// PeerOf returns the client of the handler, or of the SASL mechanism, that was given ctx.
func PeerOf(ctx context.Context) Peer {
	if p, ok := ctx.Value(peerKey{}).(*Peer); ok {
		return *p
	}
	return Peer{}
}

// Metadata is the keys and values that the header transport carries beside a
// call or a reply. Other transports carry none.
type Metadata map[string]string

// WithMetadata returns a context whose calls send md, and what ctx had under other keys.
func WithMetadata(ctx context.Context, md Metadata) context.Context {
	all := Metadata{}
	earlier, _ := ctx.Value(outgoingKey{}).(Metadata)
	maps.Copy(all, earlier)
	maps.Copy(all, md)
	return context.WithValue(ctx, outgoingKey{}, all)
}

// CaptureMetadata returns a context whose calls set *md to the metadata of their
// reply. Use it for one call at a time.
func CaptureMetadata(ctx context.Context, md *Metadata) context.Context {
	return context.WithValue(ctx, captureKey{}, md)
}

// MetadataOf returns what came with the call of the handler that was given ctx.
// The handler's own calls do not pass it on.
func MetadataOf(ctx context.Context) Metadata {
	if in, ok := ctx.Value(incomingKey{}).(*incoming); ok {
		return maps.Clone(in.call)
	}
	return nil
}

// SetReplyMetadata adds to the reply of the handler that was given ctx, if that
// is a result or a declared exception.
func SetReplyMetadata(ctx context.Context, key, value string) {
	in, ok := ctx.Value(incomingKey{}).(*incoming)
	if !ok {
		return
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.reply == nil {
		in.reply = Metadata{}
	}
	in.reply[key] = value
}

// incoming is a server's metadata of one call.
type incoming struct {
	call  Metadata
	mu    sync.Mutex // guards reply
	reply Metadata
}

func (in *incoming) takeReply() Metadata {
	in.mu.Lock()
	defer in.mu.Unlock()
	reply := in.reply
	in.reply = nil
	return reply
}

// timeoutKey has the milliseconds for which the client will wait, as in fbthrift.
const timeoutKey = "client_timeout"

// outgoing returns the metadata of a call. It rounds the timeout up, so that the
// client's deadline comes before the server's.
func outgoing(ctx context.Context, oneway bool) Metadata {
	md, _ := ctx.Value(outgoingKey{}).(Metadata)
	deadline, ok := ctx.Deadline()
	if !ok || oneway {
		return md
	}
	timed := Metadata{}
	maps.Copy(timed, md)
	timed[timeoutKey] = strconv.FormatInt(max(time.Until(deadline).Milliseconds(), 0)+1, 10)
	return timed
}

// timeout returns how long the client will wait, if it has said.
func (md Metadata) timeout() (time.Duration, bool) {
	n, err := strconv.ParseInt(md[timeoutKey], 10, 64)
	return time.Duration(n) * time.Millisecond, err == nil && n > 0 && n < math.MaxInt64/int64(time.Millisecond)
}
