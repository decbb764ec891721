package rpc_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc"
	"github.com/colophon/colophon/internal/testkit/rpctest/base"
	"github.com/colophon/colophon/internal/testkit/rpctest/probe"
)

func TestPeer(t *testing.T) {
	s := newServer(&scripted{fail: func(ctx context.Context, _ string) error {
		peer := rpc.PeerOf(ctx)
		return fmt.Errorf("%v, TLS %v", peer.Addr, peer.TLS != nil && peer.TLS.HandshakeComplete)
	}})
	conn := must(net.Dial("tcp", serve(t, s, loopback()).String()))
	defer conn.Close()
	says(t, probe.NewProbeClient(rpc.NewClient(conn, nil)).Fail(t.Context(), ""), conn.LocalAddr().String()+", TLS false")
	listener, o := secure()
	says(t, probe.NewProbeClient(dial(t, serve(t, s, listener), o)).Fail(t.Context(), ""), "TLS true")
}

func TestMetadata(t *testing.T) {
	simulate(t, func(t *testing.T) {
		var inner *probe.ProbeClient
		s := newServer(&scripted{fail: func(ctx context.Context, how string) error {
			if how == "pass on" {
				return inner.Fail(ctx, "")
			}
			rpc.SetReplyMetadata(ctx, "seen", how)
			var left time.Duration
			if deadline, ok := ctx.Deadline(); ok {
				left = time.Until(deadline)
			}
			return &base.Refused{Reason: fmt.Sprint(rpc.MetadataOf(ctx), left)}
		}})
		client, _ := dialPipes(t, s, rpc.Options{Header: true})
		c := probe.NewProbeClient(client)
		inner = c
		var reply rpc.Metadata
		ctx := rpc.WithMetadata(t.Context(), rpc.Metadata{"a": "1", "b": "old"})
		ctx = rpc.CaptureMetadata(rpc.WithMetadata(ctx, rpc.Metadata{"b": "\x00é"}), &reply)
		reason := func(err error) string { return err.(*base.Refused).Reason }

		says(t, reason(c.Fail(ctx, "this")), "map[a:1 b:\x00é] 0s")
		says(t, reply, "map[seen:this]")
		is(t, c.Ping(ctx), nil)
		says(t, reply, "map[]")
		says(t, reason(c.Fail(t.Context(), "")), "map[] 0s")
		says(t, reason(c.Fail(within(t, 2*time.Second), "")), "map[client_timeout:2001] 2.001s")
		says(t, reason(c.Fail(ctx, "pass on")), "map[] 0s")
		for _, timeout := range []string{"-5", "soon", "9223372036854775807"} {
			says(t, reason(c.Fail(rpc.WithMetadata(t.Context(), rpc.Metadata{"client_timeout": timeout}), "")), "] 0s")
		}

		is(t, c.Ping(rpc.WithMetadata(ctx, rpc.Metadata{"a": strings.Repeat("x", 300_000)})), compact.ErrLimit)
		works(t, client)
	})
}

func TestMetadataBytes(t *testing.T) {
	var sent bytes.Buffer
	var reply rpc.Metadata
	// After the pairs comes a kind of information that is not known.
	in := strings.NewReader(headerFrame("\x02\x00\x01\x01\x01r\x01s\x09\xff\xff\xff", compactReply))
	c := probe.NewProbeClient(rpc.NewClient(duplex{in, &sent}, &rpc.Options{Header: true}))
	must(c.Multiply(rpc.CaptureMetadata(rpc.WithMetadata(t.Context(), rpc.Metadata{"key": "v"}), &reply), 6, -7))
	if want := headerFrame("\x02\x00\x01\x01\x03key\x01v\x00\x00", compactCall); sent.String() != want || reply["r"] != "s" {
		t.Errorf("sent %q, want %q; got %v", &sent, want, reply)
	}
}

// A spy is a client's middleware.
type spy struct {
	rpc.Caller
	log io.Writer
}

func (s spy) Call(ctx context.Context, method string, args, result compact.Struct) error {
	err := s.Caller.Call(ctx, method, args, result)
	fmt.Fprintf(s.log, "client %s %T %v; ", method, rpc.Thrown(result), err != nil)
	return err
}

func TestMiddleware(t *testing.T) {
	var seen strings.Builder
	s := newServer(nil)
	s.Processor = rpc.Multiplex(map[string]rpc.Processor{"P": s.Processor}).Wrap(func(method string, next rpc.Handler) rpc.Handler {
		return func(ctx context.Context, args compact.Struct) (compact.Struct, error) {
			result, err := next(ctx, args)
			fmt.Fprintf(&seen, "server %s %T %v; ", method, rpc.Thrown(result), err != nil)
			return result, err
		}
	})
	client, _ := dialPipes(t, s, rpc.Options{})
	c := probe.NewProbeClient(spy{client.Service("P"), &seen})
	for how, want := range map[string]string{"": "<nil> false", "refuse": "*base.Refused false", "overflow": "*probe.Overflow false", "oops": "<nil> true"} {
		seen.Reset()
		c.Fail(t.Context(), how)
		says(t, &seen, "server P:fail "+want+"; client fail "+want+"; ")
	}
	_, err := c.Multiply(t.Context(), 1<<20, 1<<20)
	says(t, &seen, "server P:multiply *probe.Overflow false; client multiply *probe.Overflow false")
	is(t, errors.Join(rpc.Thrown(nil), rpc.Thrown((*base.Refused)(nil))), nil)
	says(t, err, "Overflow")
}

func TestConflictingOptions(t *testing.T) {
	client := rpc.NewClient(new(bytes.Buffer), &rpc.Options{Binary: true, Protocol: compact.JSON})
	says(t, probe.NewProbeClient(client).Ping(t.Context()), "both Binary and the protocol")
}
